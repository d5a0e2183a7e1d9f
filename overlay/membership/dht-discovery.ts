// Partition repair through the DHT. About one peer in seven, the lowest id among its enclosing neighbours, registers
// under its tile and looks there for peers that it does not know.
import { listens } from '../peer-record.js'
import type { Core } from '../core.js'
import type { KnownPeer } from '../peers/known.js'
import { FOREVER, NEVER } from '../tuning.js'
import type { Contact } from '../types.js'
import { ROOM_FOR_LISTED } from './prober.js'
import { DHT_RECORD_MS, TILE_LEVELS, tileAt } from './tiles.js'

/** A real query costs about 0.2 s of CPU across the swarm, so rounds are rare unless this may well be an island. */
const ROUTINE_MS = 60_000
/** The round after that still comes before the records lapse. */
const RELIST_MS = DHT_RECORD_MS - 1.5 * ROUTINE_MS
const FEW_KNOWN_MS = 15_000
const RECOVERY_MS = 10_000
/** Between the look-ups of a peer with no link left: it may have no other way back, and most may fail. */
const ISOLATED_MS = 2500
const ISOLATED_FOR_MS = 60_000
const RECOVERY_ROUNDS = 5
const FIRST_ROUND_MS = 2000
/** A peer inside a larger world knows about six enclosing neighbours, and some beyond them. */
const FEW_KNOWN = 7
const ROUTINE_PROBES = 2
const URGENT_PROBES = 6

export class DhtDiscovery {
  private nextRoundAt = FOREVER
  private lastRoundAt = NEVER
  private lookedAt = NEVER
  private listedAt = NEVER
  private listedLevels = 0
  private listedTile = ''
  private lookUps = 0
  private losses = 0
  private recoveryRounds = 0
  private hadLinks = false
  private linkedAt = NEVER

  constructor(private readonly core: Core) {}

  /** It has recently lost more peers than it has links, or its last link. */
  get isRecovering(): boolean {
    return this.recoveryRounds > 0
  }

  get knowsFew(): boolean {
    return this.core.peerTable.all.length < FEW_KNOWN
  }

  lost(): void {
    this.losses++
  }

  placed(): void {
    this.nextRoundAt = this.core.now + Math.round(FIRST_ROUND_MS * (1 + this.core.random()))
    this.listedAt = NEVER
  }

  lookedUp(contacts: readonly Contact[], servers: readonly Contact[]): void {
    const { prober } = this.core
    // After a mass crash most of the listed are dead, but whoever has just answered is not.
    if (this.isRecovering) prober.probe(servers, ROUTINE_PROBES, ROOM_FOR_LISTED)
    prober.probe(contacts, this.isRecovering || this.knowsFew ? URGENT_PROBES : ROUTINE_PROBES, ROOM_FOR_LISTED)
  }

  sweep(): void {
    const { now, self, links, random, hasDht } = this.core
    const held = links.active.length
    const isIsolated = held === 0 && (this.hadLinks || (this.isRecovering && !self.place.isPlaced))
    if (this.losses > held || isIsolated) this.recoveryRounds = RECOVERY_ROUNDS
    this.hadLinks = held > 0
    if (this.hadLinks) this.linkedAt = now
    const gapMs = this.isRecovering ? RECOVERY_MS : this.knowsFew && this.lastRoundAt !== NEVER ? FEW_KNOWN_MS : FOREVER
    // A join does its own look-ups, unless it has lost all its links.
    const isWalking = !self.place.isPlaced && (held > 0 || !this.isRecovering)
    if (isWalking) return
    if (now < this.nextRoundAt && now - this.lastRoundAt < gapMs) {
      const isNewlyAlone = held === 0 && now - this.linkedAt < ISOLATED_FOR_MS
      if (hasDht && isNewlyAlone && now - this.lookedAt >= ISOLATED_MS) this.lookUp(TILE_LEVELS - 1)
      return
    }
    if (hasDht) this.visit()
    this.nextRoundAt = now + Math.round(ROUTINE_MS * (0.75 + random() / 2))
    this.lastRoundAt = now
    this.losses >>= 1
    if (this.isRecovering) this.recoveryRounds--
  }

  private visit(): void {
    const { now, self, peerRecord, reportTable, peerTable, tuning, host } = this.core
    const isListening = listens(peerRecord)
    const outranks = (other: KnownPeer): boolean =>
      other.isCurrent &&
      (other.peerRecord && listens(other.peerRecord)
        ? !isListening || other.incarnation < self.incarnation
        : !isListening && other.incarnation < self.incarnation)
    if (self.place.isPlaced && reportTable.enclosing.some(outranks)) return
    const tile = tileAt(0, self, tuning)
    const levels = peerTable.all.some(outranks) && !this.isRecovering ? 1 : TILE_LEVELS
    if (
      isListening &&
      self.place.isPlaced &&
      (this.isRecovering || levels > this.listedLevels || tile !== this.listedTile || now - this.listedAt >= RELIST_MS)
    ) {
      for (let level = 0; level < levels; level++) host.register(tileAt(level, self, tuning))
      this.listedAt = now
      this.listedLevels = levels
      this.listedTile = tile
    }
    // The first round follows a join, which has just found its way.
    if (this.lastRoundAt === NEVER && !this.isRecovering) return
    // The widest tile lists peers from all over, and so most likely one from the largest partition.
    const turn = this.lookUps++
    const isUrgent = this.isRecovering || this.knowsFew
    const level = !isUrgent ? turn : turn % 2 === 0 ? levels - 1 : turn >> 1
    this.lookUp(level % levels)
  }

  private lookUp(level: number): void {
    const { now, self, tuning, host, stats } = this.core
    if (!tuning.partitionRepair) return
    this.lookedAt = now
    stats.lookUps++
    host.lookUp(tileAt(level, self, tuning))
  }
}
