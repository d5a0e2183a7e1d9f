// Finding one's place, after a start or a long jump. Three ways run together: dialling the nearest peer heard of,
// a lead routed ahead that makes the nearest peer dial back, and the DHT when the way is long.
import { listens } from '../peer-record.js'
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { askForPeerRecord } from '../links/asking.js'
import type { ActiveLink } from '../links/link.js'
import type { Way } from '../messages/routing.js'
import type { Known } from '../peers/known.js'
import { NEVER } from '../tuning.js'
import type { Contact } from '../types.js'
import { ESSENTIAL } from '../wire/codes.js'
import { MAX_HOPS } from '../wire/parcel.js'
import { ROOM_FOR_LISTED } from './probing.js'
import { TILE_LEVELS, tileAt } from './tiles.js'

/** A dial that takes longer may be to a peer that is dead or blocked, so the next best is tried beside it. */
const STEP_PATIENCE_MS = 800
/** A peer whose peer record does not come may have been made up. */
const PEER_RECORD_PATIENCE_MS = 2000
const SEEK_PATIENCE_MS = 1500
const LOOK_UP_PATIENCE_MS = 4000
/** With links but no placed peer among them for this long, everyone here is lost together, and one must begin. */
const SETTLE_MS = 4000
/** In ranges: from where a look-up takes fewer hops than a routed lead, and less time than a walk by dials. */
const FAR_FOR_ROUTING = 12
const FAR_FOR_DIALLING = 3
const PROBES_PER_ANSWER = 3

export class Joining {
  private hops = 0
  private hopsAtLookUp = 0
  private nearestSquare = Infinity
  private beganAt = 0
  private progressAt = 0
  private soughtAt = NEVER
  /** The tile that the DHT is being asked about, and its level. */
  private askedTile: string | undefined = undefined
  private level = -1
  private lookedUpAt = NEVER
  private placedAt = NEVER

  constructor(private readonly core: Core) {}

  /** It has been in its place for long enough to have its links, and their reports. */
  get hasSettled(): boolean {
    return this.core.self.place.isPlaced && this.core.now - this.placedAt >= SETTLE_MS
  }

  begin(): void {
    this.hops = 0
    this.nearestSquare = Infinity
    this.progressAt = this.core.now
    this.soughtAt = this.lookedUpAt = NEVER
    this.askedTile = undefined
    this.level = -1
    this.beganAt = this.core.now
    this.core.presence.setPlaced(false)
    for (const link of this.core.links.active) this.core.links.ping(link)
  }

  finish(): void {
    this.askedTile = undefined
    this.placedAt = this.core.now
    this.core.presence.setPlaced(true)
    for (const link of this.core.links.active) this.core.outbox.flushWithin(link, 0)
    this.core.linking.reconsider()
    this.core.scouting.placed()
    this.core.host.placed(this.hops)
  }

  linked(link: ActiveLink): void {
    const { core } = this
    core.healing.linked(link)
    if (core.self.place.isPlaced) return
    const square = squareApart(link.peer, core.self)
    if (square < this.nearestSquare) {
      const isFromDht = link.isProbe && this.level >= 0
      this.hops = (isFromDht ? this.hopsAtLookUp : this.hops) + 1
      // A peer from the DHT is a better start for a lead than any before it.
      if (isFromDht) this.soughtAt = NEVER
    }
    this.nearestSquare = Math.min(square, this.nearestSquare)
    this.progressAt = core.now
    core.hurry()
  }

  /** The two placed links nearest to a joiner, if they are nearer than this peer: the next steps of its walk. */
  stepsToward(joiner: Known): Known[] {
    const { links, self } = this.core
    const ownSquare = self.place.isPlaced ? squareApart(self, joiner) : Infinity
    return links.active
      .flatMap(({ peer, isListed }) => (isListed && peer.place.isPlaced && peer !== joiner ? peer : []))
      .filter(peer => squareApart(peer, joiner) < ownSquare)
      .sort((a, b) => squareApart(a, joiner) - squareApart(b, joiner))
      .slice(0, 2)
  }

  /** Sends word of this peer toward its own site; whoever is nearest there will dial it. */
  seek(way: Way): void {
    const { self, routing, presence, peerRecord } = this.core
    if (listens(peerRecord)) routing.send(self, undefined, presence.lead(), way)
  }

  tick(): void {
    const { core } = this
    if (core.self.place.isPlaced) return this.recheck()
    const next = this.nearestHope()
    // A link's word on who is nearer counts only once it has heard of the jump.
    if (next?.link && Math.max(next.link.since, next.link.clock.confirmedAt) >= this.beganAt) return this.finish()
    if (next && next.wantedSince < this.beganAt) next.wantedSince = core.now
    if (next && !next.peerRecord) askForPeerRecord(core, next)
    if (next?.peerRecord && core.linking.mayDial(next)) {
      const link = core.links.dial(next.peerRecord, next)
      if (link) link.need = ESSENTIAL
      next.wantedSince = core.now
    }
    if (core.links.active.length === 0) return
    if (next) this.shortCut(Math.sqrt(squareApart(next, core.self)) / core.tuning.rangeMetres)
    else if (core.now - this.progressAt > SETTLE_MS) this.finish()
  }

  /** False if the answer is not for a join. */
  lookedUp(tile: string, contacts: readonly Contact[]): boolean {
    if (tile !== this.askedTile) return false
    this.askedTile = undefined
    const probed = this.core.probing.probe(contacts, PROBES_PER_ANSWER, ROOM_FOR_LISTED)
    if (probed === 0 && this.level + 1 < TILE_LEVELS) this.lookUp()
    else if (probed === 0) this.soughtAt = this.lookedUpAt = NEVER
    return true
  }

  /**
   * A walk can end early, at a peer that has no links to the rest yet. The sign is a nearest neighbour that is new and
   * out of range, and a routed lead is then far quicker than creeping on from corner to corner.
   */
  private recheck(): void {
    const { now, self, duties, tuning } = this.core
    const nearest = duties.ring.at(0)
    if (!nearest || nearest.link || nearest.failedDials > 0 || now - this.soughtAt < SEEK_PATIENCE_MS) return
    if (squareApart(nearest, self) <= tuning.rangeMetres ** 2) return
    this.soughtAt = now
    this.seek({})
  }

  /** The nearest placed peer that is linked, or may soon be. */
  private nearestHope(): Known | undefined {
    const { roster, self } = this.core
    let best: Known | undefined
    for (const known of roster.all) {
      const isNearer = !best || squareApart(known, self) < squareApart(best, self)
      if (isNearer && known.isCurrent && known.place.isPlaced && this.isHope(known)) best = known
    }
    return best
  }

  private isHope({ link, peerRecord, isBeingDialled, wantedSince, retryAt }: Known): boolean {
    const { now, links, shunning } = this.core
    if (link) return !link.isSuspect
    if (isBeingDialled) return now - wantedSince < STEP_PATIENCE_MS
    if (!peerRecord) return wantedSince < this.beganAt || now - wantedSince < PEER_RECORD_PATIENCE_MS
    return now >= retryAt && !links.hasKey(peerRecord.key) && !shunning.refuses(peerRecord)
  }

  private shortCut(rangesAway: number): void {
    const { now, peerRecord, hasDht } = this.core
    const isFar = rangesAway > (listens(peerRecord) ? FAR_FOR_ROUTING : FAR_FOR_DIALLING)
    if (hasDht && isFar && this.level < 0) this.lookUp()
    if (now - this.soughtAt < SEEK_PATIENCE_MS || rangesAway < 0.5) return
    this.soughtAt = now
    // A long way is left to the DHT, or those on it would carry more the larger the world is.
    const isShort = isFar && now - this.lookedUpAt < LOOK_UP_PATIENCE_MS
    // The first hop is to a peer that the count already holds.
    this.seek({ isShort, hops: Math.max(0, Math.min(MAX_HOPS, this.hops) - 1) })
  }

  private lookUp(): void {
    const { self, tuning, host, stats } = this.core
    if (this.level < 0) [this.hopsAtLookUp, this.lookedUpAt] = [this.hops, this.core.now]
    this.askedTile = tileAt(++this.level, self, tuning)
    stats.lookUps++
    host.lookUp(this.askedTile)
  }
}
