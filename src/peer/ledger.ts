// The part of a `Peer` that rests on its world's keepers. The world checks the arguments.
import type { Peer, Vector3 } from '../api/types.js'
import type { Calls } from './driver/calls.js'

export type Ledger = Pick<
  Peer,
  'transact' | 'inventory' | 'balances' | 'drop' | 'offer' | 'readOffer' | 'accept' | 'resolve' | 'claimHome' | 'decree'
>

export function createLedger({ call, askKeeping, transact }: Calls, here: () => Vector3): Ledger {
  return {
    transact,
    inventory: () => askKeeping((keeping, now, done) => keeping.inventory(now, done)),
    balances: () => askKeeping((keeping, now, done) => keeping.balances(now, done)),
    drop: (id, position = here()) => transact(transaction => transaction.drop(id, position)),
    offer: terms => askKeeping((keeping, now, done) => keeping.offer(now, terms, done)),
    readOffer: offer => call(({ keeping }) => keeping.readOffer(offer)),
    accept: offer => transact(transaction => transaction.accept(offer)),
    resolve: path => transact(transaction => transaction.resolve(path)),
    claimHome: (claim = {}) => askKeeping((keeping, now, done) => keeping.claimHome(now, claim, done)),
    decree: decree => askKeeping<undefined>((keeping, now, done) => keeping.decree(now, decree, done))
  }
}
