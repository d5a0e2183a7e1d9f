import type { Peer } from '../../src/browser.js'
import { inkOf } from '../looks.js'
import { noteRefusal } from './chat.js'
import { element } from './element.js'

const STORAGE_KEY = 'vorld.name'
const MOODS = ['Swift', 'Quiet', 'Sunny', 'Brave', 'Misty', 'Lucky', 'Merry', 'Nimble', 'Dusky', 'Keen']
const ANIMALS = ['Otter', 'Heron', 'Fox', 'Lynx', 'Wren', 'Hare', 'Moth', 'Newt', 'Ibis', 'Stoat']

// A browser that is set to keep nothing throws on any touch of its storage; the name then lasts for one visit.
function keep(name: string): void {
  try {
    localStorage.setItem(STORAGE_KEY, name)
  } catch {}
}

function kept(): string | null {
  try {
    return localStorage.getItem(STORAGE_KEY)
  } catch {
    return null
  }
}

/** The name from the last visit, or a new one, so that nobody has to fill in a form before joining. */
export function visitorName(): string {
  const pick = (words: string[]): string => words[Math.floor(Math.random() * words.length)]
  const name = kept() || `${pick(MOODS)} ${pick(ANIMALS)}`
  keep(name)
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
    keep(field.value)
  })
  field.addEventListener('keydown', ({ key, isComposing }) => {
    if (key === 'Escape') field.value = peer.avatar.name
    if ((key === 'Enter' || key === 'Escape') && !isComposing) field.blur()
  })
}
