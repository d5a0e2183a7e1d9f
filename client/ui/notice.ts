import { element, makeButton } from './element.js'

/** A notice that stays until its cause is over, or the visitor dismisses it. Returns a function that sets its text. */
export function noticeOf(id: string): (text: string | undefined) => void {
  const notice = element(id)
  const dismiss = makeButton('', () => (notice.hidden = true), { className: 'dismiss', ariaLabel: 'Dismiss' })
  return text => {
    notice.hidden = text === undefined
    notice.replaceChildren(text ?? '', dismiss)
  }
}
