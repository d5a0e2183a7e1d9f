// A range of the archive that nobody answers for gets a new shard, to which all who hold its items then offer them.
import { KEEPERS } from '../../model/limits.js'
import { drawEra, firstConfig, type Configuration } from '../../wire/configurations.js'
import { covers, overlaps, RING } from '../../wire/ring.js'
import { BLANK } from '../raft/types.js'
import { spokeOf } from '../shards/directory.js'
import type { Needs } from './needs.js'
import type { ArchiveReplica } from './replica.js'

/** Of silence, before the first survivor founds a new shard; each of the others then gets a turn. Anyone else waits longer. */
const SURVIVOR_MS = 4000
const TURN_MS = 2000
const STRANGER_MS = 20_000
/** A silence is unbroken only if someone kept asking. */
const ASKING_MS = 8000

interface Silence {
  readonly position: number
  readonly since: number
  readonly strangerMs: number
  askedAt: number
}

type Parts = Needs<
  'overlay' | 'items' | 'archiveShards' | 'uploader' | 'member' | 'patience' | 'candidacy' | 'neighbours'
>

export class ShardRepair {
  private readonly silences = new Map<number, Silence>()
  /** The era to which a replica's items were last offered. */
  private readonly offeredTo = new WeakMap<ArchiveReplica, number>()

  constructor(private readonly parts: Parts) {}

  unanswered(position: number): void {
    const { now, random, archiveShards } = this.parts
    const key = archiveShards.directory.best(position)?.config.low ?? -1 - spokeOf(position)
    const silence = this.silences.get(key)
    if (silence) silence.askedAt = now
    else this.silences.set(key, { position, since: now, strangerMs: STRANGER_MS * (1 + random()), askedAt: now })
  }

  /** Someone leads this shard. */
  answered(config: Configuration): void {
    const { items, uploader } = this.parts
    const { replicas } = this.parts.archiveShards
    for (const [key, { position }] of this.silences) if (covers(config, position)) this.silences.delete(key)
    for (const replica of replicas.all) {
      if (replica.config.era === config.era || !replicas.isHeadless(replica) || !overlaps(replica.config, config))
        continue
      if (this.offeredTo.get(replica) !== config.era)
        for (const item of items.within(replica.config)) uploader.note(item, false)
      this.offeredTo.set(replica, config.era)
    }
  }

  /** A site's first visitor has nobody to ask and knows of no shard. By the next tick the second may have come. */
  foundIfFirst(): void {
    const { overlay, neighbours, candidacy, archiveShards } = this.parts
    if (archiveShards.directory.isEmpty && overlay.isPlaced && neighbours.company === 0 && !candidacy.isRetiring)
      this.found({ low: 0, high: RING, repairs: 1, splits: 0 })
  }

  tick(): void {
    const { now, neighbours, candidacy } = this.parts
    if (!neighbours.isSettled) return this.silences.clear()
    for (const [key, silence] of this.silences) {
      if (now - silence.askedAt > ASKING_MS) this.silences.delete(key)
      else if (!candidacy.isRetiring) this.consider(silence)
    }
  }

  private consider({ position, since, strangerMs }: Silence): void {
    const { now, archiveShards, member } = this.parts
    const { replicas, directory } = archiveShards
    const held = replicas.covering(position)
    if (held.some(replica => !replicas.isHeadless(replica))) return
    const survived = held.findLast(replica => replica.raft.stateTerm !== BLANK)
    const turn = survived?.raft.isVoter ? survived.config.members.indexOf(member) : KEEPERS
    if (now - since < this.parts.patience * (survived ? SURVIVOR_MS + turn * TURN_MS : strangerMs)) return
    const covering = directory.covering(position)
    const lost = survived?.config ?? covering.at(0)?.config
    let { low, high } = lost ?? { low: 0, high: RING }
    for (const { config, failedAt } of directory.overlapping({ low, high })) {
      if (failedAt !== undefined || covers(config, position)) continue
      if (config.high <= position) low = Math.max(low, config.high)
      else high = Math.min(high, config.low)
    }
    const repairs = 1 + Math.max(0, ...covering.map(({ config }) => Math.min(config.repairs, 2 ** 30)))
    this.found({ low, high, repairs, splits: lost?.splits ?? 0 })
  }

  private found(shape: Pick<Configuration, 'low' | 'high' | 'repairs' | 'splits'>): void {
    const { random, archiveShards, member } = this.parts
    const config = firstConfig(drawEra(random), member, shape)
    archiveShards.replicas.found(config)
    this.answered(config)
  }
}
