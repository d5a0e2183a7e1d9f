// What a replica's Raft replica gets of its peer: the time, the post, the disk and the keys.
import type { Core } from '../../world/wiring.js'
import { personIn } from '../../wire/configurations.js'
import type { Carried } from '../../messaging/shard-messages.js'
import { LIVELY_MS } from '../raft/leader.js'
import type { Host } from '../raft/types.js'
import type { Replica } from './replica.js'
import type { Shards } from './shards.js'

export function raftHost(core: Core, shards: Shards, replica: Replica): Host<Carried> {
  const { directory, shardClient, rules } = shards
  const { keepers } = core
  const { config } = replica
  return {
    self: keepers.member,
    get now() {
      return core.now
    },
    get patience() {
      return keepers.patience
    },
    get status() {
      const { load, rank } = keepers.candidacy
      return { load, rank }
    },
    // The archive can replica a range anew whose successor never starts. The ledger cannot.
    handoverMs: rules.isLedger ? Infinity : LIVELY_MS,
    random: core.random,

    send(to, message) {
      const mayLackReplica = message.kind === 'invite' || (message.kind === 'requestVote' && message.isPreVote)
      const listing = mayLackReplica
        ? directory.listingOf(directory.recall(config, replica.reconfigurations))
        : undefined
      shards.send(to, { kind: 'raft', config: config.id, listing, message })
    },
    persist: () => replica.save(),
    sign: statement => core.host.sign(statement),
    verify: (member, statement, signature) => core.proofs.verify(personIn(member), statement, signature),
    hasBandwidth: to => keepers.post.hasLine(to),

    led(leader) {
      Object.assign(directory.note(config), { leader, failedAt: undefined })
      if (leader !== keepers.member) return rules.answered?.(config)
      replica.takeOffice()
      shardClient.reconsider()
    },
    sealed(term, signatures) {
      const successors = replica.raft.successors!
      directory.succeed({ config, term, successors: successors.map(({ id }) => id), signatures }, successors)
    }
  }
}
