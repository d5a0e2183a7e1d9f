// What others wrote only ever becomes a text node.
import type { Peer, Sender } from '../../src/browser.js'
import { inkOf, nameOf } from '../looks.js'
import type { Shuns } from '../social/shuns.js'
import { element, make } from './element.js'

const MAX_LINES = 100

function addLine(className: string, ...parts: Array<Node | string>): void {
  const log = element('log', HTMLElement)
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
  note(`${outcome}: ${error instanceof Error ? error.message : String(error)}`)
}

/** Runs `action`, and says in the log if it throws or rejects. */
export function attempt(outcome: string, action: () => unknown): void {
  new Promise(resolve => resolve(action())).catch((error: unknown) => noteRefusal(outcome, error))
}

/** The chat log and its field. `onSpeech` hears every line, this peer's own too. */
export function showChat(peer: Peer, shuns: Shuns, onSpeech: (id: string, text: string) => void): void {
  const field = element('say', HTMLInputElement)

  const addSpeech = (from: Sender, text: string): void => {
    // <bdi> keeps a right-to-left name from reordering what follows it.
    const speaker = make('bdi', { className: 'speaker' }, nameOf(from))
    speaker.style.color = inkOf(from.id)
    addLine('speech', speaker, text)
    onSpeech(from.id, text)
  }

  peer.on('chat', ({ from, text }) => shuns.isSilenced(from.id) || addSpeech(from, text))
  peer.on('storage', ({ message }) => note(message))
  element('chat-form', HTMLFormElement).addEventListener('submit', event => {
    event.preventDefault()
    const text = field.value.toWellFormed().trim()
    try {
      if (text !== '') {
        peer.chat(text)
        addSpeech(peer.avatar, text)
      }
      field.value = ''
      field.blur()
    } catch (error) {
      noteRefusal('Not sent', error)
    }
  })
  addEventListener('keydown', event => {
    if (event.key === 'Escape') field.blur()
    if (event.key !== 'Enter' || (event.target as Element).matches('input, select, button') || event.repeat) return
    event.preventDefault()
    field.focus()
  })
}
