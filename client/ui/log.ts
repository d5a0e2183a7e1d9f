// The log, which holds chat and the page's own notes. What others wrote only ever becomes a text node.
import { element, make } from './element.js'
import { inVisitorsWords } from './refusals.js'

const MAX_LINES = 100

/** Keeps the latest line in view when the log changes its size, as it does beside a panel. */
export function followLog(): void {
  const log = element('log')
  new ResizeObserver(() => (log.scrollTop = log.scrollHeight)).observe(log)
}

export function addLine(className: string, ...parts: Array<Node | string>): void {
  const log = element('log')
  const isReadingBack = log.scrollTop + log.clientHeight < log.scrollHeight - 8
  log.append(make('p', { className }, ...parts))
  if (log.childElementCount > MAX_LINES) log.firstElementChild?.remove()
  if (!isReadingBack) log.scrollTop = log.scrollHeight
}

/** A line in the log from the page itself. */
export function note(...parts: Array<Node | string>): void {
  addLine('note', ...parts)
}

/** Says in the log what did not happen, and why. */
export function noteRefusal(outcome: string, error: unknown): void {
  note(`${outcome}: ${inVisitorsWords(error)}`)
}

/** Runs `action`, and says in the log if it throws or rejects. */
export function attempt(outcome: string, action: () => unknown): void {
  new Promise(resolve => resolve(action())).catch((error: unknown) => noteRefusal(outcome, error))
}
