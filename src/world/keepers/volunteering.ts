// What this peer answers when a set looks for members, and the answers that it has had itself.
import type { Core } from '../core.js'
import { peerOf, type Member } from './charters.js'
import type { Said } from './messages.js'
import { covers, positionOf } from './ring.js'
import type { Seat } from './seat.js'

/** An answer counts for this long, and its peer is not asked again meanwhile. */
const FRESH_MS = 15_000
const CALLS_AT_ONCE = 8
const CALL_EVERY_MS = 1000
/** Everyone asks its own set something about this often. */
const CORRESPONDENT_MS = 360_000
const WEIGH_EVERY_MS = 3000

export interface Volunteer {
  readonly member: Member
  readonly load: number
  readonly rank: number
  readonly upMs: number
  readonly at: number
}

export class Volunteering {
  isRetiring = false
  private readonly answers = new Map<string, Volunteer>()
  private readonly calledAt = new Map<string, number>()
  private callAt = -Infinity
  private startedAt: number | undefined = undefined
  private weights = { at: -Infinity, bySeat: new WeakMap<Seat, number>() }

  constructor(private readonly core: Core) {}

  /** 0 declines. A disk counts for more than an address to be dialled at. */
  get rank(): number {
    const { options, items, journal } = this.core.keepers
    if (this.isRetiring || journal.failure !== undefined) return 0
    if (items.isFull) return 1
    return 2 + 2 * Number(options.disk.isLasting) + Number(this.core.plans.self.card!.addresses.length > 0)
  }

  /** What it stores for its sets, and would once it has learnt all. */
  get load(): number {
    return this.core.keepers.seats.all.reduce((sum, seat) => sum + this.weightOf(seat), 0)
  }

  weightOf(seat: Seat): number {
    const { now, keepers } = this.core
    if (now - this.weights.at > WEIGH_EVERY_MS) this.weights = { at: now, bySeat: new WeakMap() }
    let weight = this.weights.bySeat.get(seat)
    if (weight === undefined) {
      weight = Math.ceil(keepers.items.within(seat.charter).reduce((sum, item) => sum + item.weight, 4000))
      this.weights.bySeat.set(seat, weight)
    }
    return weight
  }

  tick(): void {
    const { now } = this.core
    this.startedAt ??= now
    for (const [id, { at }] of this.answers) if (now - at > FRESH_MS) this.answers.delete(id)
    for (const [id, at] of this.calledAt)
      if (now - at > FRESH_MS * (this.answers.has(id) ? 1 : 4)) this.calledAt.delete(id)
  }

  /** The best first: by rank, then the idle, then those that have stayed longest. */
  available(): Volunteer[] {
    const magnitude = ({ load }: Volunteer): number => Math.round(Math.log2(1 + load))
    return [...this.answers.values()].sort((a, b) => b.rank - a.rank || magnitude(a) - magnitude(b) || b.upMs - a.upMs)
  }

  engage({ member }: Volunteer): void {
    this.answers.delete(peerOf(member))
    this.calledAt.set(peerOf(member), this.core.now - 3.5 * FRESH_MS)
  }

  /** Those whose person's hash lies in the range come first: they are spread over the world, unlike neighbours. */
  call(seat: Seat, isUrgent: boolean): void {
    const { now, plans, keepers, random } = this.core
    if (now < this.callAt) return
    const againMs = isUrgent ? 3 * CALL_EVERY_MS : Infinity
    const sitting = [keepers.member, ...seat.lead!.followers.keys()].map(peerOf)
    const neighbours = plans.vicinity.others.flatMap(({ card }) => card?.id ?? [])
    const order = (id: string): number => random() - Number(covers(seat.charter, positionOf(`home/${id.slice(0, 52)}`)))
    const fresh = [...new Set([...keepers.post.heardSince(now - CORRESPONDENT_MS), ...neighbours])]
      .filter(id => !sitting.includes(id) && !this.answers.has(id))
      .filter(id => !this.calledAt.has(id) || (neighbours.includes(id) && now - this.calledAt.get(id)! > againMs))
      .map(id => ({ id, order: order(id) }))
      .sort((a, b) => a.order - b.order)
    // Correspondents may be long gone, so half of the calls go to neighbours.
    const near = fresh.filter(({ id }) => neighbours.includes(id)).slice(0, CALLS_AT_ONCE / 2)
    const called = [...new Set([...near, ...fresh])].slice(0, CALLS_AT_ONCE)
    this.callAt = now + CALL_EVERY_MS * (isUrgent ? 0.5 : 2)
    for (const { id } of called) {
      this.calledAt.set(id, now)
      keepers.post.send(id, { kind: 'call' })
    }
  }

  onCall(from: Member): void {
    const { load, rank, core } = this
    core.keepers.post.send(from, { kind: 'volunteer', load, rank, upMs: core.now - (this.startedAt ?? core.now) })
  }

  onVolunteer(member: Member, { load, rank, upMs }: Said<'volunteer'>): void {
    const id = peerOf(member)
    if (this.calledAt.has(id) && rank > 0) this.answers.set(id, { member, load, rank, upMs, at: this.core.now })
  }
}
