// Moves a store to a slot, and a peer key, that no running peer of its person has.
import { multiaddr } from '@multiformats/multiaddr'
import { equalBytes, type Contact } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import { personFrom } from '../../identity/keys.js'
import { transportOf } from '../../net/node/addresses.js'
import type { Claim, RollCall } from '../../net/entry/roll-call.js'
import type { Endpoint } from '../../platform/platform.js'
import type { Store } from '../../storage/store.js'

const MAX_ROUNDS = 8
/** Peers that start together would move in step, so from the second move on each skips up to this many slots. */
const MAX_SKIP = 16

const claimOf = ({ slot, secrets }: Store): Claim => ({ slot: slot, key: personFrom(secrets.peer).key })

/** Returns the contacts that answered. */
export async function findSlot(
  store: Store,
  rollCall: RollCall,
  contacts: readonly Contact[],
  signal: AbortSignal
): Promise<Contact[]> {
  await rollCall.offer(() => claimOf(store))
  let asked = contacts
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { claims, present } = await rollCall.call(asked, signal)
    const own = claimOf(store)
    const isCopy = claims.some(({ key }) => equalBytes(key, own.key))
    const taken = new Set(claims.map(({ slot }) => slot))
    if (!isCopy && !taken.has(own.slot)) return present
    const lowest = round === 0 ? 0 : 1 + Math.floor(Math.random() * MAX_SKIP)
    await store.moveToFreeSlot(slot => slot >= lowest && !taken.has(slot), isCopy)
    asked = present
  }
  throw new VorldError('data-in-use', 'Other peers of this identity keep taking the slot that this one asks for.')
}

/** Where a folder's original would listen, if the port that the folder remembers is taken on this machine. */
export function formerSelf(store: Store, endpoint: Endpoint): Contact[] {
  const port = store.kept.ports?.tcp
  if (port === undefined || port === endpoint.keep?.ports?.tcp) return []
  const addresses = endpoint.addresses
    .filter(address => transportOf(address) === 'tcp')
    .map(address => multiaddr(address.getComponents().slice(0, 1)).encapsulate(`/tcp/${port}`).bytes)
  return [{ key: claimOf(store).key, addresses }]
}
