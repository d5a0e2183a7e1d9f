// What a seat's Raft replica gets of its peer: the time, the post, the disk and the keys.
import type { Core } from '../../world/core.js'
import { personIn } from '../../wire/configurations.js'
import type { Carried } from '../../messaging/keeper-messages.js'
import { LIVELY_MS } from '../raft/leader.js'
import type { Host } from '../raft/types.js'
import type { Seat } from './replica.js'
import type { Shards } from './shards.js'

export function raftHost(core: Core, shards: Shards, seat: Seat): Host<Carried> {
  const { directory, errands, rules } = shards
  const { keepers } = core
  const { charter } = seat
  return {
    self: keepers.member,
    get now() {
      return core.now
    },
    get patience() {
      return keepers.patience
    },
    get status() {
      const { load, rank } = keepers.volunteering
      return { load, rank }
    },
    // The archive can seat a range anew whose successor never starts. The ledger cannot.
    handoverMs: rules.isLedger ? Infinity : LIVELY_MS,
    random: core.random,

    send(to, message) {
      const mayLackSeat = message.kind === 'invite' || (message.kind === 'requestVote' && message.isPreVote)
      const listing = mayLackSeat ? directory.listingOf(directory.recall(charter, seat.seals)) : undefined
      shards.send(to, { kind: 'raft', charter: charter.id, listing, message })
    },
    persist: () => seat.save(),
    sign: statement => core.host.sign(statement),
    verify: (member, statement, signature) => core.sheets.verify(personIn(member), statement, signature),
    hasBandwidth: to => keepers.post.hasLine(to),

    led(leader) {
      Object.assign(directory.note(charter), { leader, failedAt: undefined })
      if (leader !== keepers.member) return rules.answered?.(charter)
      seat.takeOffice()
      errands.reconsider()
    },
    sealed(term, signatures) {
      const successors = seat.raft.successors!
      directory.succeed({ charter, term, successors: successors.map(({ id }) => id), signatures }, successors)
    }
  }
}
