// The list of who is near, and the gestures that one can make to them.
import type { Avatar, Peer } from '../../src/browser.js'
import { onKey } from '../controls.js'
import { animationAfter, GESTURES } from '../gestures.js'
import type { KeptSet } from '../kept.js'
import { inkOf, nameOf, personOf } from '../looks.js'
import { element, fillList, make, makeButton, setText } from '../panels/element.js'
import { attempt } from '../panels/log.js'
import { isOpen } from '../panels/sheets.js'
import type { Shuns } from './shuns.js'

const MAX_LISTED = 50

export const metresBetween = (a: Avatar, b: Avatar): number =>
  Math.hypot(a.position[0] - b.position[0], a.position[2] - b.position[2])

export function nearestPeople(peer: Peer): Avatar[] {
  const self = peer.avatar
  return peer.look({ objects: false }).peers.sort((a, b) => metresBetween(a, self) - metresBetween(b, self))
}

export function offerGestures(peer: Peer): void {
  for (const [index, { name }] of GESTURES.entries()) {
    const begin = (): void => {
      const { position, velocity, animation } = peer.avatar
      peer.move({ position, velocity, animation: animationAfter(animation, index + 1) })
    }
    onKey(`Digit${index + 1}`, begin)
    element('gestures', HTMLElement).append(makeButton(name, begin, { title: `Key ${index + 1}` }))
  }
}

/** Returns a function that brings the list up to date. */
export function listPeople(
  peer: Peer,
  shuns: Shuns,
  goTo: (place: Avatar['position']) => Promise<void>,
  isSpeaking: (id: string) => boolean
): () => void {
  const list = element('near', HTMLElement)

  const switchFor = (caption: string, shunned: KeptSet, person: string): HTMLButtonElement => {
    const toggle = (): void => {
      shunned.set(person, !shunned.has(person))
      button.ariaPressed = String(shunned.has(person))
    }
    const button = makeButton(caption, toggle, { ariaPressed: String(shunned.has(person)) })
    return button
  }

  const rowOf = ({ id, position }: Avatar): HTMLElement => {
    const where = (): Avatar['position'] =>
      peer.look({ objects: false }).peers.find(avatar => avatar.id === id)?.position ?? position
    return make(
      'li',
      {},
      make('bdi'),
      make('small'),
      makeButton('Go', () => attempt('You cannot go there', () => goTo(where()))),
      switchFor('Mute', shuns.muted, personOf(id)),
      switchFor('Block', shuns.blocked, personOf(id))
    )
  }

  return () => {
    if (!isOpen('people')) return
    const self = peer.avatar
    const near = new Map(
      nearestPeople(peer)
        .slice(0, MAX_LISTED)
        .map(avatar => [avatar.id, avatar])
    )
    fillList(list, near, rowOf)
    for (const row of list.children) {
      const avatar = near.get(row.getAttribute('data-key')!)!
      const name = row.querySelector('bdi')!
      setText(name, nameOf(avatar))
      name.style.color = inkOf(avatar.id)
      name.classList.toggle('speaking', isSpeaking(avatar.id))
      setText(row.querySelector('small')!, `${Math.round(metresBetween(avatar, self))} m`)
    }
  }
}
