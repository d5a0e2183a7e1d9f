// A range that nobody answers for gets a new set. It stores at once, and commits only after a long wait.
import type { Core } from '../core.js'
import { KEEPERS } from '../limits.js'
import type { Charter } from './charters.js'
import { spokeOf } from './directory.js'
import { covers, overlaps, RING } from './ring.js'
import { BLANK, type Seat } from './seat.js'

/** An election is over by then. */
const HEADLESS_MS = 5000
const PROBE_MS = 15_000
/** Of silence, before a survivor seats a new set; each of the others then gets a turn. Anyone else waits longer. */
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

export class Reseating {
  private readonly silences = new Map<number, Silence>()
  private readonly probed = new WeakSet<Seat>()
  /** The era to which a seat's items were last offered. */
  private readonly offeredTo = new WeakMap<Seat, number>()

  constructor(private readonly core: Core) {}

  unanswered(position: number): void {
    const { now, random, keepers } = this.core
    const key = keepers.directory.covering(position).at(0)?.charter.low ?? -1 - spokeOf(position)
    const silence = this.silences.get(key)
    if (silence) silence.askedAt = now
    else this.silences.set(key, { position, since: now, strangerMs: STRANGER_MS * (1 + random()), askedAt: now })
  }

  /** Someone leads this set. */
  answered(charter: Charter): void {
    const { seats, items, saving } = this.core.keepers
    for (const [key, { position }] of this.silences) if (covers(charter, position)) this.silences.delete(key)
    for (const seat of seats.all) {
      if (seat.charter.era === charter.era || !this.isHeadless(seat) || !overlaps(seat.charter, charter)) continue
      if (this.offeredTo.get(seat) !== charter.era)
        for (const item of items.within(seat.charter)) saving.note(item, false)
      this.offeredTo.set(seat, charter.era)
    }
  }

  tick(): void {
    const { now, presence, keepers } = this.core
    for (const seat of keepers.seats.all) if (this.isHeadless(seat) && !this.probed.has(seat)) this.probe(seat)
    if (!presence.isSettled) return this.silences.clear()
    for (const [key, silence] of this.silences) {
      if (now - silence.askedAt > ASKING_MS) this.silences.delete(key)
      else if (!keepers.volunteering.isRetiring) this.consider(silence)
    }
  }

  private isHeadless(seat: Seat): boolean {
    return !seat.lead && this.core.now - seat.heardAt >= HEADLESS_MS * this.core.keepers.patience
  }

  /** The set may have gone on without this peer. */
  private probe(seat: Seat): void {
    const { now, keepers } = this.core
    const { charter } = seat
    this.probed.add(seat)
    keepers.errands.ask(charter.low, { kind: 'ping' }, now + PROBE_MS, outcome => {
      keepers.later(1000, () => this.probed.delete(seat))
      if (!this.isHeadless(seat)) return
      const isReplaced = typeof outcome !== 'string' && (outcome.charter.id !== charter.id || !seat.isMember)
      const isStale =
        typeof outcome !== 'string' && outcome.charter.era === charter.era && outcome.charter.number < charter.number
      // Only a vote in a set that commits is worth remembering.
      if ((isReplaced && !isStale) || (outcome === 'waiting' && !(seat.isMember && seat.isOpen)))
        keepers.seats.retire(seat)
    })
  }

  private consider({ position, since, strangerMs }: Silence): void {
    const { now, keepers } = this.core
    const { seats, directory } = keepers
    const held = seats.covering(position)
    if (held.some(seat => !this.isHeadless(seat))) return
    const survived = held.findLast(seat => seat.stateTerm !== BLANK)
    const turn = survived?.isMember ? survived.charter.members.indexOf(keepers.member) : KEEPERS
    if (now - since < keepers.patience * (survived ? SURVIVOR_MS + turn * TURN_MS : strangerMs)) return
    const covering = directory.covering(position)
    const lost = survived?.charter ?? covering.at(0)?.charter
    let { low, high } = lost ?? { low: 0, high: RING }
    for (const { charter, failedAt } of directory.overlapping({ low, high })) {
      if (failedAt !== undefined || covers(charter, position)) continue
      if (charter.high <= position) low = Math.max(low, charter.high)
      else high = Math.min(high, charter.low)
    }
    const reseats = 1 + Math.max(0, ...covering.map(({ charter }) => Math.min(charter.reseats, 2 ** 30)))
    seats.found({ low, high, reseats, splits: lost?.splits ?? 0 }, survived)
    this.answered(seats.all.at(-1)!.charter)
  }
}
