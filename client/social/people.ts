// The lists of who is near and of who is shunned, and the gestures that one can make.
import type { Avatar, Peer } from '../../src/browser.js'
import { onKey } from '../controls.js'
import { animationAfter, GESTURES } from '../gestures.js'
import { inkOf, nameOf, personOf } from '../looks.js'
import { element, fillList, make, makeButton, setText } from '../panels/element.js'
import { attempt } from '../panels/log.js'
import { isOpen } from '../panels/sheets.js'
import type { Names } from './names.js'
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

/** Returns a function that brings the lists up to date. */
export function listPeople(
  peer: Peer,
  shuns: Shuns,
  names: Names,
  goTo: (place: Avatar['position']) => Promise<void>,
  isSpeaking: (id: string) => boolean
): () => void {
  const [list, shunnedList] = [element('near', HTMLElement), element('shunned', HTMLElement)]
  const switches = { Mute: shuns.muted, Block: shuns.blocked }

  const switchesFor = (person: string): HTMLButtonElement[] =>
    Object.entries(switches).map(([caption, shunned]) => {
      const toggle = (): void => {
        const avatar = nearestPeople(peer).find(({ id }) => personOf(id) === person)
        if (avatar) names.remember(avatar)
        shunned.set(person, !shunned.has(person))
        show()
      }
      return makeButton(caption, toggle, { name: caption })
    })
  const showSwitches = (row: Element, person: string): void => {
    for (const [caption, shunned] of Object.entries(switches))
      row.querySelector(`[name=${caption}]`)!.ariaPressed = String(shunned.has(person))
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
      ...switchesFor(personOf(id))
    )
  }

  function show(): void {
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
      showSwitches(row, personOf(avatar.id))
    }

    const listed = new Set([...near.keys()].map(personOf))
    const away = [...shuns.blocked.members, ...shuns.muted.members].filter(person => !listed.has(person))
    fillList(shunnedList, new Map(away.map(person => [person, person])), person =>
      make('li', {}, make('bdi'), ...switchesFor(person))
    )
    for (const row of shunnedList.children) {
      const person = row.getAttribute('data-key')!
      setText(row.querySelector('bdi')!, names.of(person))
      showSwitches(row, person)
    }
  }
  return show
}
