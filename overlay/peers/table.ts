// The peers that this peer knows of, and how their entries expire.
import type { PeerRecord } from '../peer-record.js'
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { Bucket } from '../guards/token-bucket.js'
import { STRANGERS } from '../guards/rates.js'
import { MAX_KNOWN } from '../limits.js'
import { considerPeerRecord, sourceStopped } from './fetch-peer-record.js'
import type { Link } from '../links/link.js'
import { mayBeQuiet } from '../links/quiet.js'
import { minus, NONE, plus } from '../lists.js'
import { Fade } from '../motion/fade.js'
import type { Place } from '../motion/place.js'
import type { Pose } from '../motion/pose.js'
import { Pool } from '../pool.js'
import { askToRelay } from '../reports/zones.js'
import { NEVER, QUIET_EXTRA_MS } from '../tuning.js'
import type { Referral } from '../wire/messages.js'
import { PeerCache } from './cache.js'
import { KnownPeer } from './known.js'
import { PeerIndex } from './peer-index.js'

/** Between one reporter stopping and the next one starting, a peer in range stays in view for this long. */
const HANDOVER_MS = 2500
/** Estimates of other clocks are good to well within this. */
const CLOCK_DOUBT_MS = 1000
const EVICTION_DRAWS = 16
/** In a town. */
export const USUAL_KNOWN = 48
const POOLED = 27

export class PeerTable {
  readonly all: KnownPeer[] = []
  /** The sites of `all` as pairs, NaN for those not current, so that geometry runs over one flat array. */
  sites = new Float64Array(2 * USUAL_KNOWN)
  readonly cache = new PeerCache()
  private readonly index = new PeerIndex()
  private readonly pool = new Pool(POOLED, () => new KnownPeer(0))
  private readonly strangers = new Bucket(STRANGERS)

  constructor(private readonly core: Core) {}

  get(incarnation: number): KnownPeer | undefined {
    return this.index.byIncarnation(incarnation)
  }

  /** A short id that fits two peers names neither, which costs only some reports sent twice. */
  byShortId(shortId: number): KnownPeer | undefined {
    return this.index.byShortId(shortId)
  }

  /** A full table may refuse a peer known only by hearsay, but never one that is linking to this peer. */
  getOrAdd(incarnation: number, isFirstHand = false): KnownPeer | undefined {
    if (incarnation === this.core.self.incarnation) return undefined
    let known = this.get(incarnation)
    if (known || (this.all.length >= MAX_KNOWN && !this.makeRoom() && !isFirstHand)) return known
    known = this.pool.acquire(new KnownPeer(incarnation), spare => this.isForgotten(spare))
    known.addedAt = this.core.now
    known.index = this.all.push(known) - 1
    if (this.sites.length < 2 * this.all.length) {
      const grown = new Float64Array(2 * this.sites.length)
      grown.set(this.sites)
      this.sites = grown
    }
    this.writeSite(known)
    this.index.add(known, this.all)
    this.cache.recall(known)
    this.resolve(known.shortId)
    return known
  }

  takePlace(known: KnownPeer, place: Place, at: number): void {
    const { core } = this
    known.placeAt = at
    if (known.hasPlace && known.place.equals(place)) return
    if (known.link && place.zone !== known.place.zone) for (const report of known.link.reports) report.touch()
    const isSignedJump =
      known.hasPlace &&
      place.teleports !== known.place.teleports &&
      place.peerRecordRevision === known.peerRecord?.revision
    if (isSignedJump) known.jumpedAt = core.now
    const isOnlyNewSite = place.hasStatusOf(known.place) && place.isNewerThan(known.place)
    for (const report of known.reports) {
      // A false place may have gone out under the true one's version.
      report.repeat(isOnlyNewSite)
      // Receivers accept a teleport only with the revised peer record.
      if (isSignedJump && report.isOpen) report.owesPeerRecord = true
    }
    if (!known.hasPlace) known.arrivedWithProps = place.hasProps
    known.place.copy(place)
    known.locate(core.tuning.gridMetres)
    this.changed(known)
  }

  takePose(known: KnownPeer, pose: Pose, isJump: boolean): void {
    const { core } = this
    if (isJump || !this.isVisible(known)) known.fade = undefined
    else if (core.fadeMs > 0) (known.fade ??= new Fade(core.fadeMs)).correct(core.now, known.pose, pose)
    known.pose.copy(pose)
    for (const report of known.reports) report.touch()
    if (!known.isCurrent) this.reassess(known)
  }

  follow(referral: Referral): void {
    if (!this.get(referral.peerRecord.incarnation) && !this.strangers.take(this.core.now)) return
    const known = this.getOrAdd(referral.peerRecord.incarnation)
    if (!known) return
    this.takePeerRecord(known, referral.peerRecord)
    known.releasedAt = NEVER
    this.core.updateFilter.receiveReferral(known, referral.pose, referral.place)
    this.reassess(known)
  }

  takePeerRecord(known: KnownPeer, peerRecord: PeerRecord, isFirstHand = false): void {
    if (!isFirstHand && known.peerRecord && (known.link || known.peerRecord.revision >= peerRecord.revision)) return
    known.peerRecord = peerRecord
    known.lackedSince = NEVER
    if (known.isPeerRecordCurrent) known.peerRecordAskedOf = undefined
    this.core.selector.reconsider()
    for (const report of known.reports) {
      if (!report.owesPeerRecord) continue
      report.touch()
      this.core.outbox.flushWithin(report.link, 0)
    }
  }

  addSource(known: KnownPeer, link: Link): void {
    known.sources = plus(known.sources, link)
    link.boundCount++
    known.releasedAt = NEVER
    // A peer is never reported back to its only source, so a second source can add a report.
    if (known.sources.length <= 2) this.core.reportTable.peerChanged(known)
    this.reassess(known)
  }

  /** A source that broke says nothing about the peer; one that stopped on purpose says that it is out of reach. */
  removeSource(known: KnownPeer, link: Link, isOnPurpose: boolean): void {
    known.sources = minus(known.sources, link)
    known.refusedSources = minus(known.refusedSources, link)
    known.propsSources = minus(known.propsSources, link)
    link.boundCount--
    if (known.primary === link) this.core.updateFilter.failOver(known)
    sourceStopped(this.core, known, link)
    if (known.sources.length === 1) this.core.reportTable.peerChanged(known)
    if (known.sources.length > 0 || !isOnPurpose) return
    known.releasedAt = this.core.now
    this.reassess(known)
  }

  /** The peer has left: it vanishes at once, here and for all who heard of it from here. */
  markGone(known: KnownPeer, by?: Link): void {
    known.goneAccordingTo = by?.id
    known.goneAt = this.core.now + CLOCK_DOUBT_MS
    known.pose.time = NEVER
    this.core.reportTable.withdraw(known, true)
    this.reassess(known)
  }

  /** The link that said that a peer had left reports it again. */
  retractGone(known: KnownPeer, by: Link): void {
    known.goneAt = NEVER
    known.goneAccordingTo = undefined
    this.core.reputation.strike(by)
  }

  isVisible(known: KnownPeer): boolean {
    return this.core.livenessTime - known.pose.time <= this.core.tuning.expiryMs
  }

  /** Takes those not heard of lately out of the cells at once, though they may stay in view. */
  outdate(): void {
    for (const known of this.all) this.reassess(known)
  }

  sweep(): void {
    const { core } = this
    const { staleMs, expiryMs } = core.tuning
    let confirmed = 0
    for (let i = this.all.length - 1; i >= 0; i--) {
      const known = this.all[i]
      const ageMs = core.livenessTime - known.pose.time
      if (known.isCurrent && !known.introducer) confirmed++
      if (known.refusedSources.length > 0) core.updateFilter.sweep(known)
      if (known.peerRecord === undefined && known.isCurrent) considerPeerRecord(core, known)
      if (known.isCurrent) core.propsSubscriber.consider(known)
      if (known.place.zone !== core.self.place.zone) askToRelay(core, known)
      if (ageMs <= staleMs && known.releasedAt === NEVER) continue
      this.reassess(known)
      if (ageMs > expiryMs) {
        core.reportTable.withdraw(known, false)
        if (known.peerRecord && known.pose.time !== NEVER) core.partitionRepair.lost(known.peerRecord)
        known.pose.time = NEVER
      }
      if (known.sources.length > 0 || known.isBeingDialled) continue
      if (ageMs > expiryMs || (known.releasedAt !== NEVER && !this.awaitsHandover(known))) this.remove(known)
    }
    core.sybilQuota.sweep(confirmed)
  }

  /** Evicts an entry that is not shown, from the link that reports most, so that a flood displaces only itself. */
  private makeRoom(): boolean {
    const load = (known: KnownPeer): number => known.sources.at(0)?.boundCount ?? 0
    let victim: KnownPeer | undefined
    for (let draw = 0; draw < EVICTION_DRAWS; draw++) {
      const known = this.all[Math.floor(this.core.random() * this.all.length)]
      if (known.link || known.isBeingDialled || (known.peerRecord && this.isVisible(known))) continue
      if (!victim || load(known) > load(victim)) victim = known
    }
    if (!victim) return false
    for (const link of victim.sources) {
      link.bindings[link.bindings.indexOf(victim)] = undefined
      link.boundCount--
    }
    victim.sources = victim.refusedSources = victim.propsSources = NONE
    victim.pose.time = NEVER
    this.reassess(victim)
    this.remove(victim)
    return true
  }

  private awaitsHandover(known: KnownPeer): boolean {
    const { livenessTime, self, tuning } = this.core
    return livenessTime - known.releasedAt < HANDOVER_MS && squareApart(known, self) <= tuning.rangeMetres ** 2
  }

  private reassess(known: KnownPeer): void {
    const staleMs = this.core.tuning.staleMs + (known.link && mayBeQuiet(known.link) ? QUIET_EXTRA_MS / 2 : 0)
    const isCurrent = known.hasPlace && known.releasedAt === NEVER && this.core.now - known.pose.time <= staleMs
    if (isCurrent === known.isCurrent) return
    known.isCurrent = isCurrent
    this.changed(known)
  }

  private changed(known: KnownPeer): void {
    this.writeSite(known)
    for (const report of known.reports) report.touch()
    this.core.reportTable.siteChanged(known)
  }

  private writeSite({ index, isCurrent, siteX, siteZ }: KnownPeer): void {
    this.sites[2 * index] = isCurrent ? siteX : NaN
    this.sites[2 * index + 1] = isCurrent ? siteZ : NaN
  }

  private remove(known: KnownPeer): void {
    this.core.reportTable.withdraw(known, false)
    const last = this.all.pop()
    if (last && last !== known) {
      this.all[known.index] = last
      this.core.linkLists.moved(last.index, known.index)
      last.index = known.index
      this.writeSite(last)
    }
    known.index = -1
    known.primary = undefined
    this.core.sybilQuota.forget(known)
    this.index.remove(known)
    this.resolve(known.shortId)
    // Withheld peers have no place, and must not push real ones out of the cache.
    if (known.hasPlace) this.cache.remember(known, this.core.now)
    this.pool.release(known)
  }

  private resolve(shortId: number): void {
    for (let known = this.index.chainOf(shortId); known; known = known.nextInChain) {
      if (known.shortId === shortId) this.core.linkLists.resolve(known)
    }
  }

  /** Whether a removed entry can be reused. Pending reviews and frames may hold it for a moment. */
  private isForgotten(known: KnownPeer): boolean {
    const holds = ({ hints, upstream, samples }: Link): boolean =>
      hints.includes(known) || upstream.includes(known) || samples.includes(known)
    return !known.isChanged && !known.isEnclosing && !this.core.links.active.some(holds)
  }
}
