// Text that comes by no single key: pasted, composed, or from a phone's keyboard. The last two need a field of this page,
// which only a phone shows.
import type { Send } from './controls.js'
import { MAX_TEXT_LENGTH } from './messages.js'

const MAX_PASTED_LENGTH = 16 * MAX_TEXT_LENGTH
const PIECE = new RegExp(`[^]{1,${MAX_TEXT_LENGTH / 2}}`, 'gu')
const KEY_CODES = { Backspace: 8, Enter: 13 }

/** Returns a function that is told whether a field of the world has the focus. */
export function forwardText(form: HTMLFormElement, hasTouch: boolean, send: Send): (isTyping: boolean) => void {
  const field = form.querySelector('input')!
  let sent: string[] = []
  form.classList.toggle('shown', hasTouch)

  const type = (whole: string): void => {
    for (const text of whole.slice(0, MAX_PASTED_LENGTH).match(PIECE) ?? []) send({ type: 'text', text })
  }
  const press = (key: keyof typeof KEY_CODES): void => {
    for (const isDown of [true, false])
      send({
        type: 'key',
        isDown,
        key,
        code: key,
        keyCode: KEY_CODES[key],
        repeat: false,
        shift: false,
        control: false
      })
  }
  const clear = (): void => {
    field.value = ''
    sent = []
  }

  // A phone corrects whole words, so only the difference says what was typed.
  field.addEventListener('input', event => {
    const wanted = Array.from(field.value)
    while (sent.some((character, index) => character !== wanted[index])) {
      sent.pop()
      press('Backspace')
    }
    type(wanted.slice(sent.length).join(''))
    sent = wanted
    if (!hasTouch && !(event as InputEvent).isComposing) clear()
  })
  field.addEventListener('compositionend', () => hasTouch || clear())
  field.addEventListener('keydown', ({ key }) => hasTouch && key === 'Backspace' && field.value === '' && press(key))
  addEventListener('click', () => hasTouch || field.focus())
  form.addEventListener('submit', event => {
    event.preventDefault()
    press('Enter')
    clear()
  })
  addEventListener(
    'paste',
    ({ target, clipboardData }) => target === field || type(clipboardData?.getData('text') ?? '')
  )

  return isTyping => {
    clear()
    form.hidden = !isTyping
    if (form.hidden) field.blur()
    else field.focus()
  }
}
