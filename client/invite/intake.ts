// A form that takes an invite, a code or an answer, pasted or scanned.
import { element, make, onSubmit, setText } from '../ui/element.js'
import { messageOf } from '../ui/refusals.js'
import { scan } from './scan.js'
import { tokenIn } from './tokens.js'

/** The form holds a field, and a button of the class `scan`. The camera stops when the form is hidden. */
export function setUpIntake(id: string, take: (token: string) => void, complain: (problem: string) => void): void {
  const form = element(id, HTMLFormElement)
  const [field, button] = [form.querySelector('input')!, form.querySelector<HTMLButtonElement>('.scan')!]
  let video: HTMLVideoElement | undefined

  const stop = (): void => {
    video?.remove()
    video = undefined
    setText(button, 'Scan')
  }
  const start = async (): Promise<void> => {
    const own = (video = make('video', { autoplay: true, muted: true, playsInline: true, ariaLabel: 'Your camera' }))
    setText(button, 'Stop')
    form.appendChild(own).scrollIntoView({ block: 'nearest' })
    try {
      const text = await scan(own, () => own.checkVisibility())
      if (text === undefined) return
      field.value = text
      form.requestSubmit()
    } catch (error) {
      complain(`The camera did not start (${messageOf(error)}). Allow it for this page, or paste instead.`)
    } finally {
      if (video === own) stop()
    }
  }

  // Plain HTTP has no camera.
  button.hidden = !('mediaDevices' in navigator)
  button.addEventListener('click', () => (video ? stop() : void start()))
  onSubmit(id, () => take(tokenIn(field.value) || field.value))
}
