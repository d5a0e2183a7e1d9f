// The visitor's own offers. The recipient can accept one without telling the seller, so the page polls the ledger.
import { VorldError, type Belonging, type Goods, type Peer, type Sender } from '../../src/browser.js'
import { nameOf, personOf } from '../avatar/looks.js'
import { titleOf } from '../objects/title.js'
import type { Messenger } from '../people/messenger.js'
import { make, makeButton } from '../ui/element.js'
import { attempt, note } from '../ui/log.js'

/** The wait between two polls grows from the first to the last. */
const POLL_MS = { first: 2000, last: 30_000 }

export type MakeOffer = (to: Sender, thing: Belonging, want: Goods) => Promise<void>

/** An offer's line in the log can withdraw it, until it is taken. */
export function setUpOutgoingOffers(peer: Peer, messenger: Messenger, onSold: () => void): MakeOffer {
  const polls = new Set<() => void>()
  // A page that has accepted says what it has paid.
  for (const kind of ['gift', 'counter'] as const) messenger.on(kind, () => polls.forEach(poll => poll()))

  return async (to, thing, want) => {
    const offer = await peer.offer({ give: { objects: [thing.id] }, want, to: to.id })
    messenger.send(to.id, 'offer', { offer })
    const ownerNow = (): Promise<string> => peer.transact(transaction => transaction.get(thing.id).owner)
    let turn: Promise<void> | undefined

    const close = (outcome: string): void => {
      polls.delete(poll)
      button.replaceWith(outcome)
    }
    /** Also tells a sale from a gift: only an offer that was accepted can no longer be withdrawn. */
    const withdraw = async (): Promise<void> => {
      if (!polls.has(poll)) return
      try {
        await peer.transact(transaction => transaction.withdraw(offer))
        close('It is withdrawn.')
      } catch (error) {
        if (!(error instanceof VorldError && error.code === 'taken')) throw error
        const isSold = (await ownerNow()) === personOf(to.id)
        if (!polls.has(poll)) return
        close(isSold ? 'It was accepted.' : 'It has lapsed.')
        if (!isSold) return
        note(make('bdi', {}, nameOf(to)), ` accepted your offer of ${titleOf(thing)}.`)
        onSold()
      }
    }
    const poll = (): void => {
      turn ??= ownerNow()
        .then(owner => (owner === personOf(peer.id) ? undefined : withdraw()))
        .catch(() => {})
        .finally(() => (turn = undefined))
    }
    const keepPolling = (ms: number): void => {
      if (!polls.has(poll)) return
      poll()
      setTimeout(() => keepPolling(Math.min(1.2 * ms, POLL_MS.last)), ms)
    }

    const button = makeButton('Withdraw', () => attempt('Not withdrawn', withdraw))
    note(`You made ${to.name} an offer. `, button)
    polls.add(poll)
    keepPolling(POLL_MS.first)
  }
}
