// The visitor's own offers. Anyone who has one can take it without a word, so the ledger is watched for the outcome.
import { VorldError, type Belonging, type Goods, type Peer, type Sender } from '../../src/browser.js'
import { nameOf, personOf } from '../avatar/looks.js'
import { titleOf } from '../objects/title.js'
import type { Post } from '../people/messenger.js'
import { make, makeButton } from '../ui/element.js'
import { attempt, note } from '../ui/log.js'

/** The wait between two looks grows from the first to the last. */
const LOOK_MS = { first: 2000, last: 30_000 }

export type MakeOffer = (to: Sender, thing: Belonging, want: Goods) => Promise<void>

/** An offer's line in the log can withdraw it, until it is taken. */
export function offerSelling(peer: Peer, post: Post, onSold: () => void): MakeOffer {
  const looks = new Set<() => void>()
  // A page that has accepted says what it has paid.
  for (const kind of ['gift', 'counter'] as const) post.on(kind, () => looks.forEach(look => look()))

  return async (to, thing, want) => {
    const offer = await peer.offer({ give: { objects: [thing.id] }, want, to: to.id })
    post.send(to.id, 'offer', { offer })
    const ownerNow = (): Promise<string> => peer.transact(transaction => transaction.get(thing.id).owner)
    let turn: Promise<void> | undefined

    const close = (outcome: string): void => {
      looks.delete(look)
      button.replaceWith(outcome)
    }
    /** That it cannot be withdrawn is what tells a sale from a gift. */
    const withdraw = async (): Promise<void> => {
      if (!looks.has(look)) return
      try {
        await peer.transact(transaction => transaction.withdraw(offer))
        close('It is withdrawn.')
      } catch (error) {
        if (!(error instanceof VorldError && error.code === 'taken')) throw error
        const isSold = (await ownerNow()) === personOf(to.id)
        if (!looks.has(look)) return
        close(isSold ? 'It was accepted.' : 'It has lapsed.')
        if (!isSold) return
        note(make('bdi', {}, nameOf(to)), ` accepted your offer of ${titleOf(thing)}.`)
        onSold()
      }
    }
    const look = (): void => {
      turn ??= ownerNow()
        .then(owner => (owner === personOf(peer.id) ? undefined : withdraw()))
        .catch(() => {})
        .finally(() => (turn = undefined))
    }
    const keepLooking = (ms: number): void => {
      if (!looks.has(look)) return
      look()
      setTimeout(() => keepLooking(Math.min(1.2 * ms, LOOK_MS.last)), ms)
    }

    const button = makeButton('Withdraw', () => attempt('Not withdrawn', withdraw))
    note(`You made ${to.name} an offer. `, button)
    looks.add(look)
    keepLooking(LOOK_MS.first)
  }
}
