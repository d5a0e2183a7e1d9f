// What this peer answers when a shard looks for members.
import type { Member } from '../../wire/configurations.js'
import type { Needs } from './needs.js'
import type { Replica } from './replica.js'

const WEIGH_EVERY_MS = 3000

/** Of a peer that has a disk and room on it; one more if it can be dialled too. */
export const DISK_RANK = 4

type Parts = Needs<'options' | 'journal' | 'quota' | 'allReplicas' | 'neighbours' | 'messenger'>

export class Candidacy {
  isRetiring = false
  private startedAt?: number
  private weights = { at: -Infinity, byReplica: new WeakMap<Replica, number>() }

  constructor(private readonly parts: Parts) {}

  /** 0 declines. A disk counts for more than an address to be dialled at. */
  get rank(): number {
    const { options, journal, quota } = this.parts
    if (this.isRetiring || quota.isOverfull || journal.failure !== undefined) return 0
    if (quota.isFull) return 1
    return 2 + 2 * Number(options.disk.isLasting) + Number(this.parts.neighbours.self.peerRecord!.addresses.length > 0)
  }

  /** What it stores for its shards, and would once it has learnt all. A ledger in one piece is no reason to spare a host. */
  get load(): number {
    return this.parts.allReplicas
      .filter(({ shards, config }) => !shards.rules.isLedger || config.splits > 0)
      .reduce((sum, replica) => sum + this.weightOf(replica), 0)
  }

  reweigh(replica: Replica): void {
    this.weights.byReplica.delete(replica)
  }

  weightOf(replica: Replica): number {
    const { now } = this.parts
    if (now - this.weights.at > WEIGH_EVERY_MS) this.weights = { at: now, byReplica: new WeakMap() }
    let weight = this.weights.byReplica.get(replica)
    if (weight === undefined) {
      weight = Math.ceil(replica.items.within(replica.config).reduce((sum, item) => sum + item.weight, 4000))
      this.weights.byReplica.set(replica, weight)
    }
    return weight
  }

  tick(): void {
    this.startedAt ??= this.parts.now
  }

  onCall(from: Member): void {
    const { load, rank, parts } = this
    const upMs = parts.now - (this.startedAt ?? parts.now)
    const isServing = parts.allReplicas.some(({ isInUse }) => isInUse)
    parts.messenger.send(from, { kind: 'volunteer', load, rank, upMs, isServing })
  }
}
