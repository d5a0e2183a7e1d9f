// A range of the archive can get two shards, when one was only cut off. When they meet, the lesser dissolves into the other.
import type { Said } from '../../messaging/messages.js'
import { SAFE_MEMBERS, type Configuration, type Member } from '../../wire/configurations.js'
import { overlaps } from '../../wire/ring.js'
import { spokeOf, type KnownShard } from '../shards/directory.js'
import type { Needs } from './needs.js'
import type { ArchiveReplica } from './replica.js'

const MIN_CHALLENGE_MS = 2000
const MAX_CHALLENGE_MS = 600_000

export class ShardMerger {
  private readonly challenges = new WeakMap<KnownShard, { since: number; nextAt: number }>()

  constructor(private readonly parts: Needs<'archiveShards' | 'messenger'>) {}

  tick(): void {
    const { now } = this.parts
    const { replicas, directory } = this.parts.archiveShards
    for (const replica of replicas.all) {
      for (const rival of replica.raft.lead?.hasQuorum() ? directory.overlapping(replica.config) : []) {
        if (rival.config.era === replica.config.era) continue
        const { since, nextAt } = this.challenges.get(rival) ?? { since: now, nextAt: now }
        if (now < nextAt) continue
        // Most rivals are the dead shards that this one replaced.
        const waitMs = Math.min(MAX_CHALLENGE_MS, MIN_CHALLENGE_MS + (now - since) / 6)
        this.challenges.set(rival, { since, nextAt: now + waitMs })
        for (const member of rival.config.members) this.challenge(replica, member, false)
      }
    }
  }

  onChallenge(from: Member, { listing, isReply }: Said<'challenge'>): void {
    const { archiveShards } = this.parts
    const { replicas, directory } = archiveShards
    const theirs = listing.config
    if (!theirs.members.includes(from)) return
    const rivals = replicas.all.filter(({ config }) => config.era !== theirs.era && overlaps(config, theirs))
    if (!rivals.some(({ raft }) => raft.lead)) {
      const listings = directory.listingsFor(theirs.low).filter(({ config }) => config.era !== theirs.era)
      if (listings.length > 0 && !isReply) archiveShards.send(from, { kind: 'news', listings })
    }
    for (const replica of rivals) {
      if (!replica.raft.lead?.hasQuorum()) continue
      const known = directory.learn(listing)!
      if (replica.config.repairs > 0 && outranks(theirs, replica.config)) {
        directory.served(known, from)
        if (!replica.raft.successors) replica.reconfigure([])
      } else if (!isReply) this.challenge(replica, from, true)
    }
  }

  private challenge({ config }: ArchiveReplica, to: Member, isReply: boolean): void {
    const { directory } = this.parts.archiveShards
    directory.expectNews(spokeOf(config.low))
    this.parts.messenger.send(to, { kind: 'challenge', listing: directory.listingOf(config), isReply })
  }
}

/** The founder's line comes first; then a shard that has found members, so that one peer's does not displace a crowd's. */
function outranks(a: Configuration, b: Configuration): boolean {
  const standingOf = ({ repairs, members }: Configuration): number =>
    repairs === 0 ? 2 : Number(members.length >= SAFE_MEMBERS)
  return (standingOf(a) - standingOf(b) || b.repairs - a.repairs || b.era - a.era) > 0
}
