import type { Peer, Sender } from '../../src/browser.js'
import { nameOf, textColourOf } from '../avatar/looks.js'
import { element, make, onSubmit } from '../ui/element.js'
import { isTyping } from '../ui/keys.js'
import { addLine, followLog, note, noteRefusal } from '../ui/log.js'
import type { BlockList } from './block-list.js'

/** Chat, both ways. `onSpeech` is called with every line, this peer's own too. */
export function showChat(peer: Peer, blockList: BlockList, onSpeech: (id: string, text: string) => void): void {
  const field = element('say', HTMLInputElement)

  const addSpeech = (from: Sender, text: string): void => {
    // <bdi> keeps a right-to-left name from reordering what follows it.
    const speaker = make('bdi', { className: 'speaker' }, nameOf(from))
    speaker.style.color = textColourOf(from.id)
    addLine('speech', speaker, text)
    onSpeech(from.id, text)
  }

  followLog()
  peer.on('chat', ({ from, text }) => blockList.isSilenced(from.id) || addSpeech(from, text))
  peer.on('storage', ({ message }) => note(message))
  onSubmit('chat-form', () => {
    const text = field.value.toWellFormed().trim()
    try {
      if (text !== '') {
        if (peer.stats().links === 0) throw new Error('you have no link to anyone just now.')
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
    if (event.key !== 'Enter' || isTyping(event) || event.target instanceof HTMLButtonElement || event.repeat) return
    event.preventDefault()
    field.focus()
  })
}
