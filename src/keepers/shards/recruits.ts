// The peers that have offered to join one ring's shards, and the calls that find them.
import { backOffMs } from '../../model/back-off.js'
import { peerOf, personIn, type Member } from '../../wire/configurations.js'
import { covers, startOf } from '../../wire/ring.js'
import type { Needs } from './needs.js'
import type { Replica } from './replica.js'

/** An answer counts for this long, and its peer is not asked again meanwhile. */
const FRESH_MS = 15_000
/** A peer that has not answered is left alone for longer. */
const SILENT_MS = 60_000
const CALLS_AT_ONCE = 8
const URGENT_MS = 500
const SEEK_MS = 3000
/** Calls that bring no recruit come ever more slowly. */
const PAUSES = { firstMs: 1000, maxMs: 10_000, factor: 1.3 }
/** Everyone asks its own shard something about this often. */
const CORRESPONDENT_MS = 360_000

export interface Volunteer {
  readonly member: Member
  readonly load: number
  readonly rank: number
  readonly upMs: number
  /** It leads a shard that is in use, whose requests would wait while it checks all that another shard holds. */
  readonly isServing: boolean
}

export class Recruits {
  private readonly answers = new Map<string, Volunteer>()
  private readonly calledAt = new Map<string, number>()
  private lastCallAt = -Infinity
  private vainCalls = 0

  constructor(private readonly parts: Needs<'member' | 'neighbours' | 'addressBook' | 'messenger'>) {}

  tick(): void {
    const { now } = this.parts
    for (const [id, at] of this.calledAt) {
      if (now - at <= (this.answers.has(id) ? FRESH_MS : SILENT_MS)) continue
      this.calledAt.delete(id)
      this.answers.delete(id)
    }
  }

  /** The best first: by rank, then the idle, then those that have stayed longest. */
  available(): Volunteer[] {
    const magnitude = ({ load }: Volunteer): number => Math.round(Math.log2(1 + load))
    return [...this.answers.values()].sort((a, b) => b.rank - a.rank || magnitude(a) - magnitude(b) || b.upMs - a.upMs)
  }

  engage({ member }: Volunteer): void {
    this.answers.delete(peerOf(member))
    this.calledAt.set(peerOf(member), this.parts.now - SILENT_MS + FRESH_MS / 2)
    this.vainCalls = 0
  }

  /** Those whose person's hash lies in the range come first: they are spread over the world, unlike neighbours. */
  call(replica: Replica, isUrgent: boolean): void {
    const { now, random, member, neighbours, addressBook } = this.parts
    if (now - this.lastCallAt < (isUrgent ? URGENT_MS : backOffMs(PAUSES, this.vainCalls))) return
    const againMs = isUrgent ? 6 * URGENT_MS : Infinity
    const taken = [member, ...replica.raft.lead!.followers.keys()].map(peerOf)
    const nearby = neighbours.others.flatMap(({ peerRecord }) => peerRecord?.id ?? [])
    const order = (id: string): number => random() - Number(covers(replica.config, startOf(personIn(id))))
    const fresh = [...new Set([...addressBook.heardSince(now - CORRESPONDENT_MS), ...nearby])]
      .filter(id => !taken.includes(id) && !this.answers.has(id))
      .filter(id => !this.calledAt.has(id) || (nearby.includes(id) && now - this.calledAt.get(id)! > againMs))
      .map(id => ({ id, order: order(id) }))
      .sort((a, b) => a.order - b.order)
    // Correspondents may be long gone, so half of the calls go to neighbours.
    const near = fresh.filter(({ id }) => nearby.includes(id)).slice(0, CALLS_AT_ONCE / 2)
    const called = [...new Set([...near, ...fresh])].slice(0, CALLS_AT_ONCE)
    this.lastCallAt = now
    this.vainCalls++
    for (const { id } of called) this.callOne(id)
  }

  /** For a peer that is wanted by name. */
  seek(id: string): Volunteer | undefined {
    const answer = this.answers.get(id)
    if (!answer && this.parts.now - (this.calledAt.get(id) ?? -Infinity) > SEEK_MS) this.callOne(id)
    return answer
  }

  onVolunteer(volunteer: Volunteer): void {
    const id = peerOf(volunteer.member)
    if (this.calledAt.has(id) && volunteer.rank > 0) this.answers.set(id, volunteer)
  }

  private callOne(id: string): void {
    this.calledAt.set(id, this.parts.now)
    this.parts.messenger.send(id, { kind: 'call' })
  }
}
