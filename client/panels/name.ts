import type { Peer } from '../../src/browser.js'
import { keep, kept } from '../kept.js'
import { inkOf } from '../looks.js'
import { noteRefusal } from './chat.js'
import { element } from './element.js'

const MOODS = ['Swift', 'Quiet', 'Sunny', 'Brave', 'Misty', 'Lucky', 'Merry', 'Nimble', 'Dusky', 'Keen']
const ANIMALS = ['Otter', 'Heron', 'Fox', 'Lynx', 'Wren', 'Hare', 'Moth', 'Newt', 'Ibis', 'Stoat']

/** The name from the last visit, or a new one, so that nobody has to fill in a form before joining. */
export function visitorName(): string {
  const pick = (words: string[]): string => words[Math.floor(Math.random() * words.length)]
  const name = kept('name') || `${pick(MOODS)} ${pick(ANIMALS)}`
  keep('name', name)
  return name
}

export function showName(peer: Peer): void {
  const field = element('name', HTMLInputElement)
  field.value = peer.avatar.name
  element('swatch', HTMLElement).style.background = inkOf(peer.id)
  field.addEventListener('change', () => {
    const name = field.value.toWellFormed().trim()
    try {
      if (name !== '') peer.rename(name)
    } catch (error) {
      noteRefusal('Not renamed', error)
    }
    field.value = peer.avatar.name
    keep('name', field.value)
  })
  field.addEventListener('keydown', ({ key, isComposing }) => {
    if (key === 'Escape') field.value = peer.avatar.name
    if ((key === 'Enter' || key === 'Escape') && !isComposing) field.blur()
  })
}
