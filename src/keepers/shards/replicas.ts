// All of this peer's replicas in one ring: taking one up, passing it to a successor, and giving it up.
import { MAX_REPLICAS, retired as retiredShape } from '../../messaging/shard-messages.js'
import { MAX_RECONFIGURATIONS, type Configuration, type Reconfiguration } from '../../wire/configurations.js'
import { covers } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import { BLANK } from '../raft/types.js'
import type { Needs } from './needs.js'
import { storedReplica, type Replica } from './replica.js'
import type { Shards } from './shards.js'

const MAX_RETIRED = 256
/** An election is over by then. */
const HEADLESS_MS = 5000
const PROBE_MS = 15_000

export class Replicas<S extends Replica> {
  /** Replaced on each change, so that a loop over it may take up replicas and give them up. */
  all: readonly S[] = []
  /** Configurations in which this peer may have voted, and so must not join again with no memory of that. */
  retired: readonly string[] = []
  private readonly replicas = new Map<string, S>()
  private readonly probed = new WeakSet<S>()

  constructor(
    private readonly parts: Needs<'journal' | 'member' | 'patience' | 'clock'>,
    private readonly shards: Shards<S>
  ) {}

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const { space, directory } = this.shards
    for (const [key, bytes] of stored) {
      if (key === `${space}retired`) this.retired = s.decode(retiredShape, bytes)
      if (!key.startsWith(`${space}seat/`)) continue
      const { config, reconfigurations, raft } = s.decode(storedReplica, bytes)
      Object.assign(this.add(config), { reconfigurations }).raft.resume(raft)
      directory.recall(config, reconfigurations)
    }
  }

  get(id: string): S | undefined {
    return this.replicas.get(id)
  }

  covering(position: number): S[] {
    return this.all.filter(({ config }) => covers(config, position))
  }

  holds(position: number): boolean {
    return this.all.some(({ config }) => covers(config, position))
  }

  isHeadless({ raft }: S): boolean {
    return !raft.lead && this.parts.now - raft.heardAt >= HEADLESS_MS * this.parts.patience
  }

  /** A blank replica, for a leader to fill. */
  admit(config: Configuration): S | undefined {
    if (this.replicas.size >= MAX_REPLICAS || this.retired.includes(config.id)) return undefined
    const replica = this.add(config)
    replica.save()
    return replica
  }

  /** For the first configuration of an era, whose one member is this peer. */
  found(config: Configuration, reconfigurations: readonly Reconfiguration[] = []): S {
    const { directory } = this.shards
    const replica = Object.assign(this.add(config), { reconfigurations })
    replica.raft.begin(0)
    directory.served(directory.recall(config, reconfigurations), config.members[0])
    directory.remember()
    return replica
  }

  /** For a reconfiguration that was verified. A replica that holds the last entry holds all that its successors begin with. */
  succeed(step: Reconfiguration): void {
    const { directory } = this.shards
    const replica = this.replicas.get(step.config.id)
    if (!replica) return
    const { stateTerm, successors = [], clockMs, lead } = replica.raft
    const isWhole = stateTerm >= step.term && successors.map(({ id }) => id).join() === step.successors.join()
    const reconfigurations = [...replica.reconfigurations, step]
    for (const config of isWhole ? successors : []) {
      const { descent } = Object.assign(directory.recall(config, reconfigurations), { leader: config.members[0] })
      if (!config.members.includes(this.parts.member) || this.retired.includes(config.id)) continue
      const next = this.replicas.get(config.id) ?? this.add(config)
      if (next.raft.stateTerm !== BLANK) continue
      next.reconfigurations = reconfigurations.slice(-Math.max(MAX_RECONFIGURATIONS, descent.length))
      next.inherit(replica)
      next.raft.begin(clockMs)
    }
    this.retire(replica)
    if (lead) this.announce(step, lead.followers.keys())
    // The requests that waited go to the successors.
    replica.retryHeld()
    directory.remember()
  }

  retire(replica: S): void {
    const { config, raft } = replica
    if (!this.replicas.delete(config.id)) return
    this.all = [...this.replicas.values()]
    replica.erase()
    replica.vacate()
    if (!raft.isVoter) return
    this.retired = [...this.retired, config.id].slice(-MAX_RETIRED)
    this.parts.journal.set(`${this.shards.space}retired`, s.encode(retiredShape, this.retired))
  }

  tick(): void {
    for (const replica of this.all) if (this.isHeadless(replica) && !this.probed.has(replica)) this.probe(replica)
  }

  private add(config: Configuration): S {
    const replica = this.shards.rules.replicaIn(config)
    this.all = [...this.replicas.set(config.id, replica).values()]
    this.shards.directory.note(config).isHeir = true
    return replica
  }

  private announce(step: Reconfiguration, followers: Iterable<string>): void {
    const { directory } = this.shards
    const listings = step.successors.map(id => directory.listingOf(directory.get(id)!.config))
    if (listings.length === 0) listings.push({ ...directory.listingOf(step.config), reconfigurations: [step] })
    for (const member of followers) this.shards.send(member, { kind: 'news', listings })
  }

  /** The shard may have gone on without this peer. */
  private probe(replica: S): void {
    const { now, clock } = this.parts
    const { config } = replica
    this.probed.add(replica)
    this.shards.shardClient.ask(config.low, { kind: 'ping' }, { endsAt: now + PROBE_MS }, outcome => {
      clock.later(1000, () => this.probed.delete(replica))
      if (!this.isHeadless(replica) || typeof outcome === 'string') return
      const { id, era, number } = outcome.config
      const isReplaced = id === config.id ? !replica.raft.isVoter : era !== config.era || number > config.number
      if (isReplaced) this.retire(replica)
    })
  }
}
