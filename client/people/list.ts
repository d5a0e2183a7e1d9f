// The lists of who is near, and of who is muted or blocked.
import type { Avatar, Peer } from '../../src/browser.js'
import { nameOf, personOf, textColourOf } from '../avatar/looks.js'
import { metresBetween } from '../../kit/voice/bearing.js'
import { nearestPeople } from '../avatar/nearby.js'
import { element, fillList, make, makeButton, setText } from '../ui/element.js'
import { attempt } from '../ui/log.js'
import { isOpen } from '../ui/panels.js'
import type { BlockList } from './block-list.js'
import type { Names } from './names.js'

const MAX_LISTED = 50

interface Parts {
  blockList: BlockList
  names: Names
  goTo: (place: Avatar['position']) => Promise<void>
  isSpeaking: (id: string) => boolean
}

/** Returns a function that brings the lists up to date. */
export function listPeople(
  peer: Pick<Peer, 'avatar' | 'look'>,
  { blockList, names, goTo, isSpeaking }: Parts
): () => void {
  const [list, awayList] = [element('near'), element('shunned')]
  const switches = { Mute: blockList.muted, Block: blockList.blocked }

  const switchesFor = (person: string): HTMLButtonElement[] =>
    Object.entries(switches).map(([caption, people]) => {
      const toggle = (): void => {
        const avatar = nearestPeople(peer).find(({ id }) => personOf(id) === person)
        if (avatar) names.remember(avatar)
        people.set(person, !people.has(person))
        show()
      }
      return makeButton(caption, toggle, { name: caption })
    })
  const showSwitches = (row: Element, person: string): void => {
    for (const [caption, people] of Object.entries(switches))
      row.querySelector(`[name=${caption}]`)!.ariaPressed = String(people.has(person))
  }

  const rowOf = ({ id, position }: Avatar): HTMLElement => {
    const where = (): Avatar['position'] =>
      peer.look({ objects: false }).peers.find(avatar => avatar.id === id)?.position ?? position
    const go = makeButton('Go', () => attempt('You cannot go there', () => goTo(where())))
    return make('li', {}, make('bdi'), make('small'), go, ...switchesFor(personOf(id)))
  }

  function show(): void {
    if (!isOpen('people')) return
    const self = peer.avatar
    const nearest = nearestPeople(peer).slice(0, MAX_LISTED)
    const near = new Map(nearest.map(avatar => [avatar.id, avatar]))
    for (const [id, row] of fillList(list, [...near.keys()], id => rowOf(near.get(id)!))) {
      const avatar = near.get(id)!
      const name = row.querySelector('bdi')!
      setText(name, nameOf(avatar))
      name.style.color = textColourOf(avatar.id)
      name.classList.toggle('speaking', isSpeaking(avatar.id))
      setText(row.querySelector('small')!, `${Math.round(metresBetween(avatar, self))} m`)
      showSwitches(row, personOf(avatar.id))
    }

    const listed = new Set([...near.keys()].map(personOf))
    const away = [...blockList.blocked.members, ...blockList.muted.members].filter(person => !listed.has(person))
    const awayRowOf = (person: string): HTMLElement => make('li', {}, make('bdi'), ...switchesFor(person))
    for (const [person, row] of fillList(awayList, away, awayRowOf)) {
      setText(row.querySelector('bdi')!, names.of(person))
      showSwitches(row, person)
    }
  }
  return show
}
