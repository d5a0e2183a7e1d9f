// Whose invitation this peer follows. All its replicas share one store, so a shard that anyone made up must not get at it.
import type { Configuration } from '../../wire/configurations.js'
import { overlaps } from '../../wire/ring.js'
import type { Needs } from './needs.js'
import type { Replica } from './replica.js'
import type { Shards } from './shards.js'

const CHECK_MS = 4000
/** A shard that has served this recently is taken for alive. */
const ALIVE_MS = 10_000
const MAX_CHECKS = 64

export class Admission {
  /** By configuration: whether the search for its range's shard is over. */
  private readonly checks = new Map<string, boolean>()

  constructor(
    private readonly parts: Needs<'clock'>,
    private readonly shards: Shards
  ) {}

  /** Whether another shard, which this peer joined first, is alive in the same range. */
  isContested(config: Configuration): boolean {
    if (this.outranksAll(config)) return false
    for (const replica of this.shards.replicas.all) {
      if (replica.config.id === config.id) return false
      if (overlaps(replica.config, config) && (replica.raft.lead || replica.raft.livelyLeader)) return true
    }
    return false
  }

  /** Undefined for now, if the range must be asked first. */
  admit(config: Configuration, retry: () => void): Replica | undefined {
    const { replicas } = this.shards
    if (!this.outranksAll(config) && !this.isUnrivalled(config, retry)) return undefined
    const others = replicas.all.filter(other => overlaps(other.config, config))
    const isSameEra = (other: Replica): boolean => other.config.era === config.era
    if (others.some(other => isSameEra(other) && other.config.number > config.number)) return undefined
    const replica = replicas.admit(config)
    // Replicas share their items, so a superseded one must stop writing them.
    const isPassed = (other: Replica): boolean =>
      isSameEra(other) ? other.config.number < config.number : config.repairs === 0
    for (const other of replica ? others.filter(isPassed) : []) replicas.retire(other)
    return replica
  }

  /** Whether it is in the founder's line, by proof or by this peer's own replicas. A repair must not keep its members away. */
  private outranksAll({ id, repairs }: Configuration): boolean {
    const known = this.shards.directory.get(id)
    return repairs === 0 && known?.isSuperseded === false && (known.isHeir || this.shards.rules.isProven)
  }

  private isUnrivalled(config: Configuration, retry: () => void): boolean {
    const { now } = this.parts
    const { directory } = this.shards
    const others = directory.overlapping(config).filter(known => known.config.era !== config.era)
    const hasLivingRival = others.some(({ servedAt, failedAt }) => failedAt === undefined && now - servedAt < ALIVE_MS)
    if (hasLivingRival || this.isContested(config)) return false
    const best = directory.best(config.low)
    if (best?.config.id === config.id && (best.servedAt > -Infinity || this.checks.get(config.id))) return true
    this.check(config, retry)
    return false
  }

  private check({ id, low }: Configuration, retry: () => void): void {
    const { now, clock } = this.parts
    if (this.checks.has(id) || this.checks.size >= MAX_CHECKS) return
    this.checks.set(id, false)
    this.shards.shardClient.ask(low, { kind: 'ping' }, { endsAt: now + CHECK_MS }, () => {
      this.checks.set(id, true)
      clock.later(1000, () => this.checks.delete(id))
      retry()
    })
  }
}
