// The inventory, and what one can do with each thing in it.
import type { Belonging, Peer, Sender } from '../../src/browser.js'
import { placeAhead } from '../avatar/body.js'
import { nameOf, personOf } from '../avatar/looks.js'
import { nearestPeople } from '../avatar/nearby.js'
import { boundsOf, familyOf } from '../objects/family.js'
import type { Surroundings } from '../objects/surroundings.js'
import { shortened } from '../../kit/three/shortened.js'
import { titleOf } from '../objects/title.js'
import type { BlockList } from '../people/block-list.js'
import type { Messenger } from '../people/messenger.js'
import { protectKey } from '../profile/persistence.js'
import { element, fillList, make, makeButton, setText } from '../ui/element.js'
import { attempt, note } from '../ui/log.js'
import { isOpen } from '../ui/panels.js'
import type { OnResume } from '../ui/pauses.js'
import { Latest } from './latest.js'
import { setUpOutgoingOffers, type MakeOffer } from './outgoing-offers.js'
import { purseOf } from './purse.js'

const MAX_PARTNERS = 30
/** The inventory is polled, since an offer can be accepted without a message to its maker. */
const REFRESH_MS = 3000

type Holdings = [things: Belonging[], counts: Map<string, number>]

export interface Inventory {
  /** Reads the inventory and the counts from the ledger. */
  refresh(): Promise<Belonging[]>
  makeOffer: MakeOffer
}

/** Anyone can issue a counter of any name, so all but the founder's show their issuer. */
export function unitOf(counter: string): string {
  const [name, issuer] = counter.split('/').reverse()
  return `${shortened(name, 32)}${issuer ? ` (by …${issuer.slice(-6)})` : ''}`
}

export function chosenPartner(): Sender {
  const { value, selectedOptions } = element('partner', HTMLSelectElement)
  if (value === '') throw new Error('choose a person first.')
  return { id: value, name: selectedOptions[0].text }
}

export function setUpInventory(
  peer: Peer,
  messenger: Messenger,
  blockList: BlockList,
  around: Surroundings,
  onResume: OnResume
): Inventory {
  const makeOffer = setUpOutgoingOffers(peer, messenger, () => void refresh().catch(() => {}))
  const [price, unit] = [element('price', HTMLInputElement), element('unit', HTMLSelectElement)]
  const [inventory, remark] = [element('inventory'), element('things-note')]
  let hasAnswer = false

  const drop = async ({ id }: Belonging): Promise<void> => {
    const place = placeAhead(peer, around.board, 3)
    await peer.drop(id, [place.x, place.y + 0.6, place.z])
    // Its size is known only once it is in the world.
    const object = peer.object(id)
    if (!object) return
    const [x, y, z] = object.position
    await object.set({ position: [x, y + place.y - boundsOf(familyOf(peer, [object])).min.y, z] })
  }
  const give = async (thing: Belonging, to: Sender): Promise<void> => {
    await peer.transact(transaction => transaction.give(thing.id, to.id))
    note(`You gave ${titleOf(thing)} to ${to.name}.`)
    messenger.send(to.id, 'gift', { object: thing.id })
  }
  const trade = async (thing: Belonging, to: Sender): Promise<void> => {
    if (unit.value === '') {
      messenger.send(to.id, 'swap', { object: thing.id })
      return note(`You asked ${to.name} what they would give for ${titleOf(thing)}.`)
    }
    if (!Number.isInteger(price.valueAsNumber) || !price.checkValidity())
      throw new Error('give a price, as a whole number from 1 to a billion.')
    await makeOffer(to, thing, { counters: { [unit.value]: price.valueAsNumber } })
  }

  const rowOf = (thing: Belonging): HTMLElement => {
    const buttonFor = (caption: string, failure: string, act: () => Promise<void>): HTMLElement =>
      makeButton(caption, () => attempt(failure, () => act().finally(refresh)))
    return make(
      'li',
      {},
      make('bdi', {}, titleOf(thing)),
      buttonFor('Drop', 'Not dropped', () => drop(thing)),
      buttonFor('Give', 'Not given', () => give(thing, chosenPartner())),
      buttonFor('Trade', 'Not offered', () => trade(thing, chosenPartner()))
    )
  }

  const listPartners = (): void => {
    const others = nearestPeople(peer).filter(
      ({ id }) => personOf(id) !== personOf(peer.id) && !blockList.isBlocked(id)
    )
    const names = new Map([
      ['', 'Choose a person'],
      ...others.slice(0, MAX_PARTNERS).map(one => [one.id, nameOf(one)] as const)
    ])
    // When the chosen one goes, the list falls back to its first line, which is nobody.
    const options = fillList(element('partner'), [...names.keys()], value => make('option', { value }))
    for (const [id, option] of options) setText(option, names.get(id)!)
  }

  /** A list that is bare because the ledger did not answer must not pass for an empty inventory. */
  const showUnknown = (): void => {
    inventory.dataset.empty = ''
    setText(remark, `Your things cannot be looked up just now.${hasAnswer ? ' This may be out of date.' : ''}`)
  }

  const latest = new Latest<Holdings | undefined>(holdings => {
    if (!holdings) return showUnknown()
    const [things, counts] = holdings
    hasAnswer = true
    inventory.dataset.empty = 'Select a thing of yours in Build, and take it.'
    setText(remark, '')
    const byId = new Map(things.map(thing => [thing.id, thing]))
    fillList(inventory, [...byId.keys()], id => rowOf(byId.get(id)!))
    const held = [...counts].flatMap(([counter, count]) => (count > 0 ? [`${count} ${unitOf(counter)}`] : []))
    if (things.length + held.length > 0) protectKey()
    setText(element('purse'), held.join(' · ') || 'Your purse is empty.')
    const units = ['', ...counts.keys()]
    fillList(unit, units, value => make('option', { value }, value === '' ? 'a thing of theirs' : unitOf(value)))
  })

  async function refresh(): Promise<Belonging[]> {
    listPartners()
    const asking = Promise.all([peer.inventory(), peer.balances().then(purseOf)])
    await latest.read(asking.catch(() => undefined))
    const [things] = await asking
    return things
  }

  unit.addEventListener('change', () => (price.hidden = unit.value === ''))
  element('things').addEventListener('open', () => attempt('Your things are not known', refresh))
  setInterval(() => void (isOpen('things') && refresh().catch(() => {})), REFRESH_MS)
  onResume(refresh)
  return { refresh, makeOffer }
}
