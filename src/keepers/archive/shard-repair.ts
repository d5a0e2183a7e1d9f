// A range of the archive that nobody answers for gets a new set, to which all who hold its items then offer them.
import type { Core } from '../../world/core.js'
import { KEEPERS } from '../../model/limits.js'
import { drawEra, firstCharter, type Charter } from '../../wire/configurations.js'
import { spokeOf } from '../shards/directory.js'
import { covers, overlaps, RING } from '../../wire/ring.js'
import { BLANK } from '../raft/types.js'
import type { ArchiveSeat } from './replica.js'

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
  /** The era to which a seat's items were last offered. */
  private readonly offeredTo = new WeakMap<ArchiveSeat, number>()

  constructor(private readonly core: Core) {}

  unanswered(position: number): void {
    const { now, random, keepers } = this.core
    const key = keepers.sets.directory.covering(position).at(0)?.charter.low ?? -1 - spokeOf(position)
    const silence = this.silences.get(key)
    if (silence) silence.askedAt = now
    else this.silences.set(key, { position, since: now, strangerMs: STRANGER_MS * (1 + random()), askedAt: now })
  }

  /** Someone leads this set. */
  answered(charter: Charter): void {
    const { sets, items, saving } = this.core.keepers
    const { seats } = sets
    for (const [key, { position }] of this.silences) if (covers(charter, position)) this.silences.delete(key)
    for (const seat of seats.all) {
      if (seat.charter.era === charter.era || !seats.isHeadless(seat) || !overlaps(seat.charter, charter)) continue
      if (this.offeredTo.get(seat) !== charter.era)
        for (const item of items.within(seat.charter)) saving.note(item, false)
      this.offeredTo.set(seat, charter.era)
    }
  }

  tick(): void {
    const { now, presence, keepers } = this.core
    if (!presence.isSettled) return this.silences.clear()
    for (const [key, silence] of this.silences) {
      if (now - silence.askedAt > ASKING_MS) this.silences.delete(key)
      else if (!keepers.volunteering.isRetiring) this.consider(silence)
    }
  }

  private consider({ position, since, strangerMs }: Silence): void {
    const { now, random, keepers } = this.core
    const { seats, directory } = keepers.sets
    const held = seats.covering(position)
    if (held.some(seat => !seats.isHeadless(seat))) return
    const survived = held.findLast(seat => seat.raft.stateTerm !== BLANK)
    const turn = survived?.raft.isVoter ? survived.charter.members.indexOf(keepers.member) : KEEPERS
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
    const charter = firstCharter(drawEra(random), keepers.member, { low, high, reseats, splits: lost?.splits ?? 0 })
    seats.found(charter)
    this.answered(charter)
  }
}
