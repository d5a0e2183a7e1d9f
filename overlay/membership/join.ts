// Finds this peer's neighbours, after a start or a long jump. Three methods run at once: a greedy walk that dials the
// nearest known peer, a referral routed ahead that makes the nearest peer dial back, and the DHT when the way is long.
import { listens } from '../peer-record.js'
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { askForPeerRecord } from '../peers/fetch-peer-record.js'
import type { ActiveLink } from '../links/link.js'
import type { RouteOptions } from '../messages/router.js'
import type { KnownPeer } from '../peers/known.js'
import { NEVER } from '../tuning.js'
import type { Contact } from '../types.js'
import { ESSENTIAL } from '../wire/codes.js'
import { MAX_HOPS } from '../wire/messages.js'
import { ROOM_FOR_LISTED } from './prober.js'
import { TILE_LEVELS, tileAt } from './tiles.js'

/** A dial that takes longer may be to a peer that is dead or blocked, so the next best is tried beside it. */
const STEP_TIMEOUT_MS = 800
/** A peer whose peer record does not come may have been made up. */
const PEER_RECORD_TIMEOUT_MS = 2000
const REFERRAL_GAP_MS = 1500
const LOOK_UP_TIMEOUT_MS = 4000
/** If no linked peer is placed for this long, all of them are joining, and one must place itself to break the tie. */
const SETTLE_MS = 4000
/** The distance, in ranges, beyond which the DHT takes fewer hops than a routed referral, or less time than a walk. */
const FAR_FOR_ROUTING = 12
const FAR_FOR_DIALLING = 3
const PROBES_PER_ANSWER = 3

export class Join {
  private hops = 0
  private hopsAtLookUp = 0
  private nearestSquare = Infinity
  private beganAt = 0
  private progressAt = 0
  private referredAt = NEVER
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
    this.referredAt = this.lookedUpAt = NEVER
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
    this.core.selector.reconsider()
    this.core.discovery.placed()
    this.core.host.placed(this.hops)
  }

  linked(link: ActiveLink): void {
    const { core } = this
    core.partitionRepair.linked(link)
    if (core.self.place.isPlaced) return
    const square = squareApart(link.peer, core.self)
    if (square < this.nearestSquare) {
      const isFromDht = link.isProbe && this.level >= 0
      this.hops = (isFromDht ? this.hopsAtLookUp : this.hops) + 1
      // A peer from the DHT is a better first hop for a referral than any before it.
      if (isFromDht) this.referredAt = NEVER
    }
    this.nearestSquare = Math.min(square, this.nearestSquare)
    this.progressAt = core.now
    core.hurry()
  }

  /** The two placed links nearest to a joiner, if they are nearer than this peer: the next steps of its walk. */
  stepsToward(joiner: KnownPeer): KnownPeer[] {
    const { links, self } = this.core
    const ownSquare = self.place.isPlaced ? squareApart(self, joiner) : Infinity
    return links.active
      .flatMap(({ peer, isListed }) => (isListed && peer.place.isPlaced && peer !== joiner ? peer : []))
      .filter(peer => squareApart(peer, joiner) < ownSquare)
      .sort((a, b) => squareApart(a, joiner) - squareApart(b, joiner))
      .slice(0, 2)
  }

  /** Routes a referral for this peer toward its own site; the peer nearest to that will dial it. */
  routeReferral(route: RouteOptions): void {
    const { self, router, presence, peerRecord } = this.core
    if (listens(peerRecord)) router.send(self, undefined, presence.referral(), route)
  }

  tick(): void {
    const { core } = this
    if (core.self.place.isPlaced) return this.recheck()
    const next = this.nextStep()
    // A link's hints count only once it has heard of the jump.
    if (next?.link && Math.max(next.link.since, next.link.clock.confirmedAt) >= this.beganAt) return this.finish()
    if (next && next.wantedSince < this.beganAt) next.wantedSince = core.now
    if (next && !next.peerRecord) askForPeerRecord(core, next)
    if (next?.peerRecord && core.selector.mayDial(next)) {
      const link = core.links.dial(next.peerRecord, next)
      if (link) link.need = ESSENTIAL
      next.wantedSince = core.now
    }
    if (core.links.active.length === 0) return
    if (next) this.shortCut(Math.sqrt(squareApart(next, core.self)) / core.tuning.rangeMetres)
    else if (core.now - this.progressAt > SETTLE_MS && core.links.active.some(link => !link.isSuspect)) this.finish()
  }

  /** False if the answer is not for a join. */
  lookedUp(tile: string, contacts: readonly Contact[]): boolean {
    if (tile !== this.askedTile) return false
    this.askedTile = undefined
    const probed = this.core.prober.probe(contacts, PROBES_PER_ANSWER, ROOM_FOR_LISTED)
    if (probed === 0 && this.level + 1 < TILE_LEVELS) this.lookUp()
    else if (probed === 0) this.referredAt = this.lookedUpAt = NEVER
    return true
  }

  /**
   * A walk can end early, at a peer that has no links to the rest yet. The sign is a nearest neighbour that is new and
   * out of range, and a routed referral is then far quicker than following hints from triangle to triangle.
   */
  private recheck(): void {
    const { now, self, reportTable, tuning } = this.core
    const nearest = reportTable.enclosing.at(0)
    if (!nearest || nearest.link || nearest.failedDials > 0 || now - this.referredAt < REFERRAL_GAP_MS) return
    if (!tuning.routedJoins || squareApart(nearest, self) <= tuning.rangeMetres ** 2) return
    this.referredAt = now
    this.routeReferral({})
  }

  /** A peer that cannot listen is reached only through a common link, so one that has such a link goes first. */
  private nextStep(): KnownPeer | undefined {
    const { links, linkLists } = this.core
    const isReachable = (known: KnownPeer): boolean =>
      !known.peerRecord ||
      listens(known.peerRecord) ||
      links.active.some(link => link === known.link || linkLists.has(link, known))
    const nearest = this.nearestCandidate()
    if (!nearest || isReachable(nearest)) return nearest
    const reachable = this.nearestCandidate(isReachable)
    return reachable && !reachable.link ? reachable : nearest
  }

  /** The nearest placed peer that is linked, or may soon be. */
  private nearestCandidate(isWanted?: (known: KnownPeer) => boolean): KnownPeer | undefined {
    const { peerTable, self } = this.core
    let best: KnownPeer | undefined
    for (const known of peerTable.all) {
      const isNearer = !best || squareApart(known, self) < squareApart(best, self)
      if (!isNearer || !known.isCurrent || !known.place.isPlaced || !this.isCandidate(known)) continue
      if (!isWanted || isWanted(known)) best = known
    }
    return best
  }

  private isCandidate({ link, peerRecord, isBeingDialled, wantedSince, retryAt, sources }: KnownPeer): boolean {
    const { now, links, quarantine } = this.core
    if (link) return !link.isSuspect
    if (isBeingDialled) return now - wantedSince < STEP_TIMEOUT_MS
    if (!peerRecord && sources.every(source => source.isSuspect)) return false
    if (!peerRecord) return wantedSince < this.beganAt || now - wantedSince < PEER_RECORD_TIMEOUT_MS
    return now >= retryAt && !links.hasKey(peerRecord.key) && !quarantine.refuses(peerRecord)
  }

  private shortCut(rangesAway: number): void {
    const { now, peerRecord, hasDht, tuning } = this.core
    const isFar = rangesAway > (listens(peerRecord) ? FAR_FOR_ROUTING : FAR_FOR_DIALLING)
    if (hasDht && isFar && this.level < 0) this.lookUp()
    if (!tuning.routedJoins || now - this.referredAt < REFERRAL_GAP_MS || rangesAway < 0.5) return
    this.referredAt = now
    // A long way is left to the DHT, or the load on the peers along it would grow with the world.
    const isShort = isFar && now - this.lookedUpAt < LOOK_UP_TIMEOUT_MS
    // The first hop is to a peer that the count already holds.
    this.routeReferral({ isShort, hops: Math.max(0, Math.min(MAX_HOPS, this.hops) - 1) })
  }

  private lookUp(): void {
    const { self, tuning, host, stats } = this.core
    if (this.level < 0) [this.hopsAtLookUp, this.lookedUpAt] = [this.hops, this.core.now]
    this.askedTile = tileAt(++this.level, self, tuning)
    stats.lookUps++
    host.lookUp(this.askedTile)
  }
}
