// The part of a `Peer` that rests on its world's keepers. The world checks the arguments.
import type { Peer, Vector3 } from '../api/types.js'
import { refuse } from '../api/checks.js'
import type { Runtime } from '../async/runtime.js'
import type { Calls } from './driver/calls.js'

type Trade = 'transact' | 'inventory' | 'balances' | 'drop' | 'offer' | 'readOffer' | 'accept'

type Methods = Pick<Peer, Trade | 'topHolders' | 'resolve' | 'claimHome' | 'save' | 'saved'>

export function createKeeping({ call, askKeeping, transact }: Calls, here: () => Vector3, runtime: Runtime): Methods {
  return {
    transact,
    inventory: () => askKeeping((keeping, now, done) => keeping.inventory(now, done)),
    balances: () => askKeeping((keeping, now, done) => keeping.balances(now, done)),
    topHolders: (counter, limit = 10) =>
      askKeeping((keeping, now, done) => keeping.topHolders(now, counter, limit, done)),
    drop: (id, position = here()) => transact(transaction => transaction.drop(id, position)),
    offer: terms => askKeeping((keeping, now, done) => keeping.offer(now, terms, done)),
    readOffer: offer => call(({ keeping }) => keeping.readOffer(offer)),
    accept: offer => transact(transaction => transaction.accept(offer)),
    resolve: path => transact(transaction => transaction.resolve(path)),
    claimHome: (claim = {}) => askKeeping((keeping, now, done) => keeping.claimHome(now, claim, done)),
    async save(key, value) {
      // A forgotten argument must not clear what was saved.
      if (value === undefined) refuse('The value', 'JSON, or null to clear it', value)
      await askKeeping<undefined>((keeping, now, done) => keeping.save(now, key, value, runtime.wallTime(), done))
    },
    saved: (key, person) => askKeeping((keeping, now, done) => keeping.saved(now, key, person, done))
  }
}
