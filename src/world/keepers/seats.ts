// All of this peer's seats: taking one up, passing it to a successor, and giving it up.
import type { Core } from '../core.js'
import { groupBy } from '../lists.js'
import * as s from '../records/shapes.js'
import { charterOf, id as idShape, MAX_SEALS, NO_PARENT, type Charter, type Seal, type Terms } from './charters.js'
import { FILING } from './docket.js'
import { Leader } from './leader.js'
import { filing } from './messages.js'
import { covers, RING } from './ring.js'
import { BLANK, Seat, SEAT, storedSeat, TRUSTING_MS } from './seat.js'

const MAX_SEATS = 512
const MAX_RETIRED = 256
const RETIRED = 'retired'
const retiredShape = s.list(idShape, MAX_RETIRED)

export class Seats {
  private readonly seats = new Map<string, Seat>()
  /** Charters in which this peer may have voted, and so must not sit again with no memory of it. */
  private retired: readonly string[] = []

  /** Replaced on each change, so that a loop over it may take up seats and give them up. */
  all: readonly Seat[] = []

  constructor(private readonly core: Core) {}

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const filed = [...stored].filter(([key]) => key.startsWith(FILING))
    const filings = groupBy(filed, ([key]) => key.split('/')[1])
    for (const [key, bytes] of stored) {
      if (key === RETIRED) this.retired = s.decode(retiredShape, bytes)
      if (!key.startsWith(SEAT)) continue
      const { charter, term, votedFor, stateTerm, standing } = s.decode(storedSeat, bytes)
      const own = (filings.get(charter.id) ?? []).map(([, value]) => s.decode(filing, value))
      const seat = Object.assign(this.add(charter), { term, votedFor, isWaking: true })
      seat.install(stateTerm, standing, own, true)
      const seal = standing.seals.at(-1)
      if (seal?.successors.includes(charter.id)) this.core.keepers.directory.recall(seal, charter)
    }
  }

  get(id: string): Seat | undefined {
    return this.seats.get(id)
  }

  covering(position: number): Seat[] {
    return this.all.filter(({ charter }) => covers(charter, position))
  }

  /** A blank seat, for a leader to fill. */
  admit(charter: Charter): Seat | undefined {
    if (this.seats.size >= MAX_SEATS || this.retired.includes(charter.id)) return undefined
    const seat = this.add(charter)
    seat.save()
    return seat
  }

  /** The founder's first set; or given a range, a new one for it, with what its survivor has on file. */
  found(anew?: Pick<Terms, 'low' | 'high' | 'reseats' | 'splits'>, survived?: Seat): void {
    const { keepers, random } = this.core
    const era = Math.floor(random() * 2 ** 24) * 2 ** 24 + Math.floor(random() * 2 ** 24)
    const { low = 0, high = RING, reseats = 0, splits = 0 } = anew ?? {}
    const seat = this.add(
      charterOf({ era, reseats, number: 0, splits, low, high, parent: NO_PARENT, members: [keepers.member] })
    )
    const cases = [...(survived?.docket.cases.values() ?? [])].map(one => one.filing)
    seat.install(0, { ...seat.standing, trustsUntilMs: anew ? TRUSTING_MS : 0 }, cases)
    this.lead(seat)
    keepers.directory.served(keepers.directory.note(seat.charter), keepers.member)
    keepers.directory.remember()
  }

  lead(seat: Seat, hasFollowers = false): void {
    const { keepers } = this.core
    const { clockMs } = seat
    seat.lead = new Leader(this.core, seat, hasFollowers)
    Object.assign(seat, { clockMs, stateTerm: seat.term, leader: keepers.member, isWaking: false })
    seat.save()
    Object.assign(keepers.directory.note(seat.charter), { leader: keepers.member, failedAt: undefined })
    keepers.errands.reconsider()
  }

  /** For a seal that was verified. A seat that holds the last operation holds all that its successors begin with. */
  succeed(seal: Seal): void {
    const { keepers } = this.core
    const seat = this.seats.get(seal.charter.id)
    if (!seat) return
    const isWhole =
      seat.stateTerm >= seal.term && seat.successors?.map(({ id }) => id).join() === seal.successors.join()
    const standing = {
      ...seat.standing,
      sequence: 0,
      seals: [...seat.seals, seal].slice(-MAX_SEALS),
      successors: undefined
    }
    const { lead } = seat
    for (const charter of isWhole ? seat.successors! : []) {
      Object.assign(keepers.directory.note(charter), { seal, leader: charter.members[0] })
      if (!charter.members.includes(keepers.member) || this.retired.includes(charter.id)) continue
      const next = this.seats.get(charter.id) ?? this.add(charter)
      if (next.stateTerm !== BLANK) continue
      next.install(0, standing, seat.docket.filings.values())
      if (next.term > 0) continue
      next.leader = charter.members[0]
      if (next.leader === keepers.member) this.lead(next, true)
    }
    // The set that has talked it into dissolving may not be what it claims.
    if (seal.successors.length === 0 && seat.isOpen)
      for (const item of keepers.items.within(seat.charter)) keepers.items.mark(item, { isOwn: true })
    this.retire(seat)
    lead?.announce(seal)
    keepers.directory.remember()
  }

  retire(seat: Seat): void {
    const { items, journal, saving } = this.core.keepers
    const { charter } = seat
    if (!this.seats.delete(charter.id)) return
    this.all = [...this.seats.values()]
    seat.erase()
    if (seat.isMember) {
      this.retired = [...this.retired, charter.id].slice(-MAX_RETIRED)
      journal.set(RETIRED, s.encode(retiredShape, this.retired))
    }
    const heirs = this.all.filter(other => other.charter.era === charter.era)
    for (const item of items.within(charter))
      if (!heirs.some(heir => covers(heir.charter, item.position))) saving.note(item, false)
  }

  private add(charter: Charter): Seat {
    const seat = new Seat(this.core, charter)
    this.all = [...this.seats.set(charter.id, seat).values()]
    this.core.keepers.directory.note(charter).isHeir = true
    return seat
  }
}
