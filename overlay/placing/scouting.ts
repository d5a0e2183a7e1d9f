// Healing through the DHT. One peer in about seven stands for its patch: it lists itself there, and looks for strangers.
import { listens } from '../peer-record.js'
import type { Core } from '../core.js'
import type { Known } from '../peers/known.js'
import { FOREVER, NEVER } from '../tuning.js'
import type { Contact } from '../types.js'
import { ROOM_FOR_LISTED } from './probing.js'
import { TILE_LEVELS, tileAt } from './tiles.js'

/** A real query costs about 0.2 s of CPU across the swarm, so rounds are rare unless this may well be an island. */
const ROUTINE_MS = 60_000
const LONELY_MS = 15_000
const SHAKEN_MS = 10_000
/** Where most of the DHT has died, most look-ups fail, and one who has no link left may have no other way back. */
const STRANDED_MS = 2500
const STRANDED_FOR_MS = 60_000
const SHAKEN_ROUNDS = 5
const FIRST_ROUND_MS = 2000
/** Anyone inside a larger world knows a ring of about six, and some beyond it. */
const LONELY_BELOW = 7
const ROUTINE_PROBES = 2
const URGENT_PROBES = 6

export class Scouting {
  private nextRoundAt = FOREVER
  private lastRoundAt = NEVER
  private lookedAt = NEVER
  private listedAt = NEVER
  private listedLevels = 0
  private lookUps = 0
  private losses = 0
  private shakenRounds = 0
  private hadLinks = false
  private linkedAt = NEVER

  constructor(private readonly core: Core) {}

  /** It has lately lost more peers than it has links, or its last link. */
  get isShaken(): boolean {
    return this.shakenRounds > 0
  }

  get isLonely(): boolean {
    return this.core.roster.all.length < LONELY_BELOW
  }

  lost(): void {
    this.losses++
  }

  placed(): void {
    this.nextRoundAt = this.core.now + Math.round(FIRST_ROUND_MS * (1 + this.core.random()))
    this.listedAt = NEVER
  }

  lookedUp(contacts: readonly Contact[], servers: readonly Contact[]): void {
    const { probing } = this.core
    // After a mass crash most of the listed are dead, but whoever has just answered is not.
    if (this.isShaken) probing.probe(servers, ROUTINE_PROBES, ROOM_FOR_LISTED)
    probing.probe(contacts, this.isShaken || this.isLonely ? URGENT_PROBES : ROUTINE_PROBES, ROOM_FOR_LISTED)
  }

  sweep(): void {
    const { now, self, links, random, hasDht } = this.core
    const held = links.active.length
    const isStranded = held === 0 && (this.hadLinks || (this.isShaken && !self.place.isPlaced))
    if (this.losses > held || isStranded) this.shakenRounds = SHAKEN_ROUNDS
    this.hadLinks = held > 0
    if (this.hadLinks) this.linkedAt = now
    const gapMs = this.isShaken ? SHAKEN_MS : this.isLonely && this.lastRoundAt !== NEVER ? LONELY_MS : FOREVER
    // A walk does its own asking, unless it has broken off.
    const isWalking = !self.place.isPlaced && (held > 0 || !this.isShaken)
    if (isWalking) return
    if (now < this.nextRoundAt && now - this.lastRoundAt < gapMs) {
      const isNewlyAlone = held === 0 && now - this.linkedAt < STRANDED_FOR_MS
      if (hasDht && isNewlyAlone && now - this.lookedAt >= STRANDED_MS) this.lookUp(TILE_LEVELS - 1)
      return
    }
    if (hasDht) this.visit()
    this.nextRoundAt = now + Math.round(ROUTINE_MS * (0.75 + random() / 2))
    this.lastRoundAt = now
    this.losses >>= 1
    if (this.isShaken) this.shakenRounds--
  }

  private visit(): void {
    const { now, self, peerRecord, duties, roster, tuning, host } = this.core
    const isListening = listens(peerRecord)
    const outranks = (other: Known): boolean =>
      other.isCurrent &&
      (other.peerRecord && listens(other.peerRecord)
        ? !isListening || other.incarnation < self.incarnation
        : !isListening && other.incarnation < self.incarnation)
    if (self.place.isPlaced && duties.ring.some(outranks)) return
    const levels = roster.all.some(outranks) && !this.isShaken ? 1 : TILE_LEVELS
    if (
      isListening &&
      self.place.isPlaced &&
      (this.isShaken || levels > this.listedLevels || now - this.listedAt >= 0.75 * ROUTINE_MS)
    ) {
      for (let level = 0; level < levels; level++) host.register(tileAt(level, self, tuning))
      this.listedAt = now
      this.listedLevels = levels
    }
    // The first round follows a join, which has just found its way.
    if (this.lastRoundAt === NEVER && !this.isShaken) return
    // The widest tile lists peers from all over, and so most likely one from the mainland.
    const turn = this.lookUps++
    const isUrgent = this.isShaken || this.isLonely
    const level = !isUrgent ? turn : turn % 2 === 0 ? levels - 1 : turn >> 1
    this.lookUp(level % levels)
  }

  private lookUp(level: number): void {
    const { now, self, tuning, host, stats } = this.core
    this.lookedAt = now
    stats.lookUps++
    host.lookUp(tileAt(level, self, tuning))
  }
}
