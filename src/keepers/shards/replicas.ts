// All of this peer's seats in one ring: taking one up, passing it to a successor, and giving it up.
import type { Core } from '../../world/core.js'
import * as s from '../../wire/schema.js'
import { MAX_SEALS, type Charter, type Seal } from '../../wire/configurations.js'
import { MAX_SEATS, retired as retiredShape } from '../../messaging/keeper-messages.js'
import { BLANK } from '../raft/types.js'
import { covers } from '../../wire/ring.js'
import { storedSeat, type Seat } from './replica.js'
import type { Shards } from './shards.js'

const MAX_RETIRED = 256
/** An election is over by then. */
const HEADLESS_MS = 5000
const PROBE_MS = 15_000

export class Seats<S extends Seat> {
  /** Replaced on each change, so that a loop over it may take up seats and give them up. */
  all: readonly S[] = []
  /** Charters in which this peer may have voted, and so must not sit again with no memory of it. */
  retired: readonly string[] = []
  private readonly seats = new Map<string, S>()
  private readonly probed = new WeakSet<S>()

  constructor(
    private readonly core: Core,
    private readonly shards: Shards<S>
  ) {}

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const { space, directory } = this.shards
    for (const [key, bytes] of stored) {
      if (key === `${space}retired`) this.retired = s.decode(retiredShape, bytes)
      if (!key.startsWith(`${space}seat/`)) continue
      const { charter, seals, raft } = s.decode(storedSeat, bytes)
      Object.assign(this.add(charter), { seals }).raft.resume(raft)
      directory.recall(charter, seals)
    }
  }

  get(id: string): S | undefined {
    return this.seats.get(id)
  }

  covering(position: number): S[] {
    return this.all.filter(({ charter }) => covers(charter, position))
  }

  isHeadless({ raft }: S): boolean {
    return !raft.lead && this.core.now - raft.heardAt >= HEADLESS_MS * this.core.keepers.patience
  }

  /** A blank seat, for a leader to fill. */
  admit(charter: Charter): S | undefined {
    if (this.seats.size >= MAX_SEATS || this.retired.includes(charter.id)) return undefined
    const seat = this.add(charter)
    seat.save()
    return seat
  }

  /** For the first charter of an era, whose one member is this peer. */
  found(charter: Charter): S {
    const { directory } = this.shards
    const seat = this.add(charter)
    seat.raft.begin(0)
    directory.served(directory.note(charter), charter.members[0])
    directory.remember()
    return seat
  }

  /** For a seal that was verified. A seat that holds the last entry holds all that its successors begin with. */
  succeed(seal: Seal): void {
    const { directory } = this.shards
    const seat = this.seats.get(seal.charter.id)
    if (!seat) return
    const { stateTerm, successors = [], clockMs, lead } = seat.raft
    const isWhole = stateTerm >= seal.term && successors.map(({ id }) => id).join() === seal.successors.join()
    const seals = [...seat.seals, seal]
    for (const charter of isWhole ? successors : []) {
      const { descent } = Object.assign(directory.recall(charter, seals), { leader: charter.members[0] })
      if (!charter.members.includes(this.core.keepers.member) || this.retired.includes(charter.id)) continue
      const next = this.seats.get(charter.id) ?? this.add(charter)
      if (next.raft.stateTerm !== BLANK) continue
      next.seals = seals.slice(-Math.max(MAX_SEALS, descent.length))
      next.inherit(seat)
      next.raft.begin(clockMs)
    }
    this.retire(seat)
    if (lead) this.announce(seal, lead.followers.keys())
    // The requests that waited go to the successors.
    seat.retryHeld()
    directory.remember()
  }

  retire(seat: S): void {
    const { charter, raft } = seat
    if (!this.seats.delete(charter.id)) return
    this.all = [...this.seats.values()]
    seat.erase()
    seat.vacate()
    if (!raft.isVoter) return
    this.retired = [...this.retired, charter.id].slice(-MAX_RETIRED)
    this.core.keepers.journal.set(`${this.shards.space}retired`, s.encode(retiredShape, this.retired))
  }

  tick(): void {
    for (const seat of this.all) if (this.isHeadless(seat) && !this.probed.has(seat)) this.probe(seat)
  }

  private add(charter: Charter): S {
    const seat = this.shards.rules.seatIn(charter)
    this.all = [...this.seats.set(charter.id, seat).values()]
    this.shards.directory.note(charter).isHeir = true
    return seat
  }

  private announce(seal: Seal, followers: Iterable<string>): void {
    const { directory } = this.shards
    const listings = seal.successors.map(id => directory.listingOf(directory.get(id)!))
    if (listings.length === 0) listings.push({ ...directory.listingOf(directory.note(seal.charter)), seals: [seal] })
    for (const member of followers) this.shards.send(member, { kind: 'news', listings })
  }

  /** The set may have gone on without this peer. */
  private probe(seat: S): void {
    const { now, keepers } = this.core
    const { charter } = seat
    this.probed.add(seat)
    this.shards.errands.ask(charter.low, { kind: 'ping' }, { endsAt: now + PROBE_MS }, outcome => {
      keepers.later(1000, () => this.probed.delete(seat))
      if (!this.isHeadless(seat) || typeof outcome === 'string') return
      const { id, era, number } = outcome.charter
      const isReplaced = id === charter.id ? !seat.raft.isVoter : era !== charter.era || number > charter.number
      if (isReplaced) this.retire(seat)
    })
  }
}
