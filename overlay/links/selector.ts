// Neighbour selection: link to the enclosing neighbours always, then to the nearest avatars, then a few across a crowd.
import { listens } from '../peer-record.js'
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { MAX_LINKS } from '../limits.js'
import type { KnownPeer } from '../peers/known.js'
import { mix } from '../random.js'
import { msUntilSight } from '../reports/patience.js'
import { EVICT_ABOVE, MAX_ENCLOSING_LINKS, NEVER, OPTIONAL_LINKS_UP_TO, SWEEP_MS } from '../tuning.js'
import { ESSENTIAL, EVICTED, UNNEEDED, USEFUL } from '../wire/codes.js'
import { askForPeerRecord } from '../peers/fetch-peer-record.js'
import type { ActiveLink, Link } from './link.js'

/** A new link is kept at least this long: it was expensive, and a join or a probe may be using it. */
const MIN_LINK_AGE_MS = 3000
/** Optional dials a second, and how many may be saved up for a join. */
const DIAL_RATE = 0.3
const DIAL_BURST = 8
/** Of two peers that want each other, the higher incarnation id waits this long for the other's dial. */
const YIELD_ESSENTIAL_MS = 900
const YIELD_USEFUL_MS = 2500
/** A change of links costs more at first than it saves, and makes others relay more. So they are shed slowly, short of starving. */
const SHED_GAP_MS = 3000
const MAX_PENDING_DIALS = 16
/** Where few are in sight, a link stays until its avatar is this far from coming into sight: in a fast world that is further. */
const RETURN_MS = 1000

let squares = new Float64Array(256)
const roundTrips = new Int32Array(MAX_LINKS)

export class LinkSelector {
  private isStale = false
  private shedAt = 0
  /** Scales the number of near links, and the rate of their dials. */
  private eagerness = 1
  private dialCredit = DIAL_BURST
  /** Square metres within which an avatar earns a link. */
  private nearSquare = 0
  /** The probability that an avatar in a crowd earns a long link. */
  private farShare = 0
  /** Avatars within the radius, at the last sweep. */
  crowd = 0

  constructor(private readonly core: Core) {}

  reconsider(): void {
    this.isStale = true
  }

  /** Whether to take an incoming link, evicting another if it must. */
  admit(link: Link, peer: KnownPeer): boolean {
    const held = this.listedCount()
    if (link.theirNeed !== ESSENTIAL && !peer.isEnclosing) return held < this.optionalLimit()
    return held < EVICT_ABOVE || this.evict()
  }

  /** Dials the enclosing neighbours, as soon as they change. */
  tick(): void {
    if (!this.isStale) return
    this.isStale = false
    const { core } = this
    if (!core.self.place.isPlaced) return
    const { enclosing } = core.reportTable
    for (let i = 0; i < enclosing.length && i < MAX_ENCLOSING_LINKS; i++) {
      const known = enclosing[i]
      if (known.link) this.setNeed(known.link, ESSENTIAL)
      else if (!known.peerRecord) askForPeerRecord(core, known)
      else if (this.mayDial(known) && (this.listedCount() < EVICT_ABOVE || this.evict())) {
        this.dialInTurn(known, ESSENTIAL)
      }
    }
  }

  sweep(): void {
    const { core } = this
    this.isStale = true
    this.measureEagerness()
    this.dialCredit = Math.min(DIAL_BURST, this.dialCredit + (this.eagerness * DIAL_RATE * SWEEP_MS) / 1000)
    this.measureCrowd()
    if (core.self.place.isPlaced) this.dialUseful()
    if (!core.budget.shedsOptionalLinks) this.shedAt = core.now + SHED_GAP_MS
    else if ((core.now >= this.shedAt || core.budget.isStarved) && this.evict(false))
      this.shedAt = core.now + SHED_GAP_MS
    let kept = core.links.active.filter(link => link.need !== UNNEEDED && link.need !== EVICTED).length
    for (const link of core.links.active) {
      let need = this.needFor(link)
      // Below `minLinks`, an unneeded link is kept, or taken back if it is still open.
      const isHeld = link.need !== UNNEEDED
      if (need === UNNEEDED && kept < core.tuning.minLinks + (isHeld ? 1 : 0) && !core.budget.shedsOptionalLinks)
        need = USEFUL
      if (link.need !== EVICTED) kept += Number(need !== UNNEEDED) - Number(isHeld)
      this.setNeed(link, need)
    }
  }

  mayDial(known: KnownPeer): boolean {
    const { now, quarantine } = this.core
    const { peerRecord, link, isBeingDialled, retryAt } = known
    return peerRecord !== undefined && !link && !isBeingDialled && now >= retryAt && !quarantine.refuses(peerRecord)
  }

  private needFor(link: ActiveLink): number {
    const { now, self, reportTable, tuning } = this.core
    const { peer } = link
    if (!self.place.isPlaced) return this.isLeftBehind(link) ? EVICTED : ESSENTIAL
    if (peer.isEnclosing && reportTable.enclosing.indexOf(peer) < MAX_ENCLOSING_LINKS) return ESSENTIAL
    const isInRange = squareApart(peer, self) <= tuning.rangeMetres ** 2
    if (now - link.since < MIN_LINK_AGE_MS && (isInRange || link.isProbe)) return USEFUL
    const maySoonReturn = isInRange && msUntilSight(this.core, self, peer) < RETURN_MS && this.crowd <= tuning.nearLinks
    return this.earnsLink(peer, tuning.hysteresis) || maySoonReturn || this.isBridge(link) ? USEFUL : UNNEEDED
  }

  /** A neighbour that cannot be dialled is seen through a common link. Both keep the same one: that of the lowest incarnation id. */
  private isBridge(link: ActiveLink): boolean {
    const { reportTable, links, linkLists } = this.core
    for (const known of reportTable.enclosing) {
      if (known.link || !linkLists.has(link, known)) continue
      const isBefore = (other: ActiveLink): boolean =>
        other.isListed && other.peer.incarnation < link.peer.incarnation && linkLists.has(other, known)
      if (!links.active.some(isBefore)) return true
    }
    return false
  }

  /** A joiner drops the links behind it, or a long walk would run into the cap on links. */
  private isLeftBehind({ peer, since }: ActiveLink): boolean {
    const { now, self, links } = this.core
    const nearer = links.active.filter(
      other => other.isListed && squareApart(other.peer, self) < squareApart(peer, self)
    )
    return now - since >= MIN_LINK_AGE_MS && nearer.length >= Math.max(1, this.core.tuning.minLinks)
  }

  private setNeed(link: Link, need: number): void {
    if (link.need === need || link.need === EVICTED) return
    const isRevived = link.spareSince !== NEVER
    link.need = need
    this.core.links.relist(link)
    if (isRevived || need === EVICTED) this.core.outbox.flushWithin(link, 0)
  }

  private earnsLink(known: KnownPeer, slack: number): boolean {
    const square = squares[known.index]
    if (square <= this.nearSquare * slack ** 2) return true
    if (this.farShare === 0 || square > (this.core.tuning.aoi * slack) ** 2) return false
    // Both ends compute the same hash, and so agree.
    return (mix(known.incarnation ^ this.core.self.incarnation) >>> 0) / 2 ** 32 < this.farShare * slack
  }

  /** A relay's detour takes about a round trip. Where an avatar can outrun the allowed error in that, more links pay. */
  private measureEagerness(): void {
    const { links, tuning, budget } = this.core
    const count = links.active.length
    for (let i = 0; i < count; i++) roundTrips[i] = links.active[i].clock.roundTripMs
    // The median, since a link can claim any round trip.
    const medianMs = count === 0 ? 0 : roundTrips.subarray(0, count).sort()[(count - 1) >> 1]
    const excess = (tuning.maxSpeed * medianMs) / 1000 / tuning.farErrorMetres
    this.eagerness = budget.coarseness > 1 ? 1 : Math.max(1, Math.min(tuning.eagerness, excess ** 2))
  }

  private measureCrowd(): void {
    const { now, avatar, peerTable } = this.core
    const { aoi, farLinks } = this.core.tuning
    const nearLinks = Math.round(this.eagerness * this.core.tuning.nearLinks)
    const count = peerTable.all.length
    if (squares.length < 2 * count) squares = new Float64Array(4 * count)
    const x = avatar.positionAt(now, 0)
    const z = avatar.positionAt(now, 2)
    this.crowd = 0
    for (let i = 0; i < count; i++) {
      const { pose, isCurrent } = peerTable.all[i]
      squares[i] = isCurrent ? (pose.xAt(now) - x) ** 2 + (pose.zAt(now) - z) ** 2 : Infinity
      if (squares[i] <= aoi * aoi) squares[count + this.crowd++] = squares[i]
    }
    this.nearSquare = aoi * aoi
    if (this.crowd > nearLinks) {
      this.nearSquare = squares.subarray(count, count + this.crowd).sort()[nearLinks - 1] ?? -1
    }
    this.farShare = this.crowd > 4 * this.core.tuning.nearLinks ? farLinks / this.crowd : 0
  }

  private dialUseful(): void {
    const { peerTable, links } = this.core
    const wanted: KnownPeer[] = []
    for (const known of peerTable.all) {
      if (known.isEnclosing || known.link) continue
      if (!this.earnsLink(known, 1)) known.wantedSince = NEVER
      else if (this.mayDial(known)) wanted.push(known)
    }
    for (const known of wanted.sort((a, b) => squares[a.index] - squares[b.index])) {
      if (this.dialCredit < 1 || links.all.length >= this.optionalLimit()) return
      if (this.dialInTurn(known, USEFUL)) this.dialCredit--
    }
  }

  private dialInTurn(known: KnownPeer, need: number): boolean {
    const { now, self, peerRecord, links } = this.core
    if (!known.peerRecord || links.all.length - links.active.length >= MAX_PENDING_DIALS) return false
    if (known.wantedSince === NEVER) known.wantedSince = now
    // One that cannot listen dials first; so does one that the other cannot have heard of yet.
    const goesFirst =
      !known.place.isPlaced ||
      (listens(peerRecord) === listens(known.peerRecord) ? self.incarnation < known.incarnation : !listens(peerRecord))
    if (!goesFirst && now - known.wantedSince < (need === ESSENTIAL ? YIELD_ESSENTIAL_MS : YIELD_USEFUL_MS))
      return false
    const link = links.dial(known.peerRecord, known)
    if (link) link.need = need
    return link !== undefined
  }

  /** Gives up the link that is needed least and leads furthest, unless all are young or essential to both ends. */
  private evict(mayBeEssentialToThem = true): boolean {
    const { now, self, links } = this.core
    let victim: ActiveLink | undefined
    const worth = (link: ActiveLink): number => (link.theirNeed === ESSENTIAL ? 3 : link.need + link.theirNeed)
    for (const link of links.active) {
      if (!link.isListed || link.need === ESSENTIAL) continue
      if (
        link.theirNeed === ESSENTIAL &&
        (!mayBeEssentialToThem || link.peer.isEnclosing || now - link.since < MIN_LINK_AGE_MS)
      )
        continue
      const order =
        victim && (worth(link) - worth(victim) || squareApart(victim.peer, self) - squareApart(link.peer, self))
      if (order === undefined || order < 0) victim = link
    }
    if (victim) this.setNeed(victim, EVICTED)
    return victim !== undefined
  }

  private listedCount(): number {
    let count = 0
    for (const link of this.core.links.active) if (link.isListed) count++
    return count
  }

  private optionalLimit(): number {
    return this.core.budget.refusesOptionalLinks ? 0 : OPTIONAL_LINKS_UP_TO
  }
}
