// The founder gives the ledger to a keeper who is not there. Raft cannot do that, since a new voter must first be sent the
// state. But a ledger that holds nothing has no state to send, so the founder can begin an epoch in the keeper's name.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { HOME_VOLUME, memberOf } from '../../messaging/envelopes.js'
import { Refusal } from '../../model/refusal.js'
import { configOf, firstConfig, personIn, reconfigurationStatement } from '../../wire/configurations.js'
import { idFrom } from '../../wire/ids.js'
import { checkedPerson } from './arguments.js'
import type { Needs } from './needs.js'

type Parts = Needs<'ledger' | 'decrees' | 'options' | 'member' | 'host'>

/** Says whether this peer has no vote left to hand over. If it has, that happens when the two meet. */
export function appoint(parts: Parts, given: string): boolean {
  const { ledger, decrees, founder, member } = parts
  const keeper = checkedPerson(given)
  if (parts.person !== founder) throw new Refusal('forbidden', 'Only the founder hands the ledger to a keeper.')
  if (!decrees.namings.get(keeper)?.some(({ by, isInForce }) => by === founder && isInForce)) {
    const former = ledger.voters.length === 1 ? ledger.voters[0] : founder
    decrees.issue({ keeper })
    if (former !== keeper) decrees.issue({ keeper: former, undo: true })
  }
  if (keeper === founder) return true
  if (isBlank(parts)) beginFor(parts, keeper)
  return !ledger.shards.replicas.all.some(({ config: { members } }) => {
    return members.includes(member) && !members.some(one => personIn(one) === keeper)
  })
}

function isBlank({ ledger, options, member }: Parts): boolean {
  const replica = ledger.shards.replicas.all.at(0)
  return (
    // A keeper's disk from version 0.1 is no home disk.
    options.worldFormat > 1 &&
    replica?.config.members.join() === member &&
    replica.lockTable.open.size === 0 &&
    ledger.stores.every(({ bytes }) => bytes === 0)
  )
}

function beginFor({ ledger: { epochs }, member, host }: Parts, keeper: string): void {
  const { number, first: former } = epochs.current!
  // If the founder's old folder is put back and does this again, that is the same epoch, and fences nobody.
  const era = Number.parseInt(idFrom(utf8ToBytes(former.id + keeper)).slice(0, 12), 16)
  // The keeper's certificates must prove their descent from the founder, so a configuration of the founder's comes before.
  const config = firstConfig(era, member)
  const first = configOf({ ...config, parent: config.id, number: 1, members: [memberOf(keeper, HOME_VOLUME)] })
  const signatures = [{ index: 0, signature: host.sign(reconfigurationStatement(config, 0, [first.id])) }]
  epochs.begin(
    { number: number + 1, first, formerEra: former.era },
    { config, term: 0, successors: [first.id], signatures }
  )
}
