// The lists of who is near, and of who is muted or blocked.
import type { Avatar, Peer } from '../../src/browser.js'
import { inkOf, nameOf, personOf } from '../avatar/looks.js'
import { metresBetween, nearestPeople } from '../avatar/nearby.js'
import { element, fillList, make, makeButton, setText } from '../ui/element.js'
import { attempt } from '../ui/log.js'
import { isOpen } from '../ui/panels.js'
import type { Shuns } from './block-list.js'
import type { Names } from './names.js'

const MAX_LISTED = 50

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
