// What a replica's Raft node gets of its peer: the time, the messenger, the disk and the keys.
import { MAX_ENTRIES, type Carried } from '../../messaging/shard-messages.js'
import { personIn } from '../../wire/configurations.js'
import { LIVELY_MS } from '../raft/leader.js'
import type { Host } from '../raft/types.js'
import type { Needs } from './needs.js'
import type { Replica } from './replica.js'
import type { Shards } from './shards.js'

type Parts = Needs<'journal' | 'member' | 'patience' | 'candidacy' | 'host' | 'proofs' | 'addressBook'>

export function raftHost(parts: Parts, shards: Shards, replica: Replica): Host<Carried> {
  const { directory, shardClient, rules } = shards
  const { member, candidacy, addressBook, proofs } = parts
  const { config } = replica
  return {
    self: member,
    get now() {
      return parts.now
    },
    get patience() {
      return parts.patience
    },
    get isBehind() {
      return parts.journal.isBehind
    },
    get status() {
      const { load, rank } = candidacy
      return { load, rank }
    },
    // The archive can repair a range whose successor never starts. The ledger cannot.
    handoverMs: rules.isLedger ? Infinity : LIVELY_MS,
    maxEntries: MAX_ENTRIES,
    random: parts.random,

    send(to, message) {
      const mayLackReplica = message.kind === 'invite' || (message.kind === 'requestVote' && message.isPreVote)
      if (mayLackReplica) directory.recall(config, replica.reconfigurations)
      const listing = mayLackReplica ? directory.listingOf(config) : undefined
      shards.send(to, { kind: 'raft', config: config.id, listing, message })
    },
    persist: () => replica.save(),
    sign(statement) {
      const signature = parts.host.sign(statement)
      proofs.votes.trust(parts.person, statement, signature)
      return signature
    },
    verify: (member, statement, signature) => proofs.votes.verify(personIn(member), statement, signature),
    hasBandwidth: to => addressBook.hasStream(to),

    led(leader) {
      Object.assign(directory.note(config), { leader, failedAt: undefined })
      if (leader !== member) return rules.answered?.(config)
      replica.becomeLeader()
      shardClient.reconsider()
    },
    reconfigured(term, signatures) {
      const successors = replica.raft.successors!
      directory.succeed({ config, term, successors: successors.map(({ id }) => id), signatures }, successors)
    }
  }
}
