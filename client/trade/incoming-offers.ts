// Offers and gifts that come in. What a card says of the goods is read from the ledger, never from the sender.
import { VorldError, type Belonging, type Goods, type Peer, type Sender } from '../../src/browser.js'
import { nameOf, personOf } from '../avatar/looks.js'
import { titleOf } from '../objects/title.js'
import type { Messenger } from '../people/messenger.js'
import { element, make, makeButton } from '../ui/element.js'
import { attempt, note } from '../ui/log.js'
import { unitOf, type Inventory } from './inventory.js'

const MAX_CARDS = 3
/** Each message costs a read from the keepers. */
const MAX_BEING_READ = 4

export function setUpIncomingOffers(peer: Peer, messenger: Messenger, things: Inventory): void {
  const tray = element('offers')
  const cards = new Map<string, HTMLElement>()
  let beingRead = 0

  /** Failures are not shown: an invalid message is its sender's mistake, not the visitor's. */
  const quietly = (read: () => Promise<unknown>): void => {
    if (beingRead === MAX_BEING_READ) return
    beingRead++
    read()
      .catch(() => {})
      .finally(() => beingRead--)
  }
  const thingOf = (id: string): Promise<Belonging> => peer.transact(transaction => transaction.get(id))

  const inWords = async ({ objects = [], counters = {} }: Goods): Promise<string> => {
    const goods = await peer.transact(transaction => objects.map(id => transaction.get(id)))
    // A thing may be named like an amount, or like another thing.
    const names = goods.map(
      one => `the ${one.stowed ? 'thing' : 'placed thing'} “${titleOf(one).replace(/["“”]/g, '')}”`
    )
    const amounts = Object.entries(counters).map(([counter, amount]) => `${amount} ${unitOf(counter)}`)
    return [...names, ...amounts].join(' and ') || 'nothing'
  }

  /** A sender has one card, and a new one takes the place of their last. */
  const showCard = (from: Sender, words: Array<Node | string>, caption: string, agree: () => Promise<void>): void => {
    const close = (): void => {
      card.remove()
      if (cards.get(from.id) === card) cards.delete(from.id)
    }
    /** After a failure the card stays for another try, unless the offer is void. */
    const tryToAgree = async (): Promise<void> => {
      yes.disabled = true
      try {
        await agree()
        close()
      } catch (error) {
        if (error instanceof VorldError && error.code === 'taken') close()
        yes.disabled = false
        throw error
      }
    }
    const yes = makeButton(caption, () => attempt('No trade', tryToAgree), { className: 'main' })
    const text = make('p', {}, make('bdi', {}, nameOf(from)), ...words)
    const card = make('div', { className: 'panel' }, text, yes, makeButton('Decline', close))
    // Disabled for a moment, or a click meant for the previous card could accept this one.
    yes.disabled = cards.size > 0
    if (yes.disabled) setTimeout(() => (yes.disabled = false), 1000)
    const [replaced] = cards.has(from.id) || cards.size < MAX_CARDS ? [from.id] : cards.keys()
    cards.get(replaced)?.remove()
    cards.delete(replaced)
    cards.set(from.id, card)
    tray.append(card)
  }

  const onOffer = async (from: Sender, text: string): Promise<void> => {
    const offer = peer.readOffer(text)
    if (offer.from !== personOf(from.id)) return
    const [given, wanted] = await Promise.all([offer.give, offer.want].map(inWords))
    showCard(from, [' offers ', make('bdi', {}, given), ' for ', make('bdi', {}, wanted), '.'], 'Accept', async () => {
      await peer.accept(text)
      note(`You traded ${wanted} for ${given}.`)
      quietly(async () => {
        await things.refresh()
        for (const object of offer.want.objects ?? []) messenger.send(from.id, 'gift', { object })
        for (const counter of Object.keys(offer.want.counters ?? {})) messenger.send(from.id, 'counter', { counter })
      })
    })
  }

  const onSwap = async (from: Sender, id: string): Promise<void> => {
    const [theirs, own] = await Promise.all([thingOf(id), things.refresh()])
    if (theirs.owner !== personOf(from.id)) return
    if (own.length === 0) return note(`${nameOf(from)} would swap ${titleOf(theirs)}, but your inventory is empty.`)
    const options = own.map(thing => make('option', { value: thing.id }, titleOf(thing)))
    const choice = make('select', { ariaLabel: 'What you give' }, ...options)
    showCard(from, [' would swap ', make('bdi', {}, titleOf(theirs)), ' for your ', choice], 'Offer it', () =>
      things.makeOffer(from, own[choice.selectedIndex], { objects: [id] })
    )
  }

  const onGift = async (from: Sender, id: string): Promise<void> => {
    const thing = await thingOf(id)
    if (thing.owner !== personOf(peer.id)) return
    note(`From ${nameOf(from)}: ${titleOf(thing)} is yours now.`)
    await things.refresh()
  }

  messenger.on('offer', (from, { offer }) => quietly(() => onOffer(from, offer)))
  messenger.on('swap', (from, { object }) => quietly(() => onSwap(from, object)))
  messenger.on('gift', (from, { object }) => quietly(() => onGift(from, object)))
  messenger.on('counter', () => quietly(() => things.refresh()))
}
