// Everyone that this peer knows of, and how news of them expires.
import type { PeerRecord } from '../peer-record.js'
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { Bucket } from '../guards/bucket.js'
import { STRANGERS } from '../guards/rates.js'
import { MAX_KNOWN } from '../limits.js'
import { considerPeerRecord, sourceStopped } from '../links/asking.js'
import type { Link } from '../links/link.js'
import { minus, NONE, plus } from '../lists.js'
import { Fade } from '../motion/fade.js'
import type { Place } from '../motion/place.js'
import type { Pose } from '../motion/pose.js'
import { Pool } from '../pool.js'
import { askToRelay } from '../reports/zones.js'
import { EXPIRY_MS, NEVER, STALE_MS } from '../tuning.js'
import type { Lead } from '../wire/parcel.js'
import { Acquaintances } from './acquaintances.js'
import { Known } from './known.js'
import { RecordIndex } from './record-index.js'

/** Between one reporter stopping and the next one starting, a peer in range stays in view for this long. */
const HANDOVER_MS = 2500
/** Estimates of other clocks are good to well within this. */
const CLOCK_DOUBT_MS = 1000
const EVICTION_DRAWS = 16
/** In a town. */
export const USUAL_KNOWN = 48
const POOLED = 27

export class Roster {
  readonly all: Known[] = []
  /** The sites of `all` as pairs, NaN for those not current, so that geometry runs over one flat array. */
  sites = new Float64Array(2 * USUAL_KNOWN)
  readonly acquaintances = new Acquaintances()
  private readonly index = new RecordIndex()
  private readonly pool = new Pool(POOLED, () => new Known(0))
  private readonly strangers = new Bucket(STRANGERS)

  constructor(private readonly core: Core) {}

  get(incarnation: number): Known | undefined {
    return this.index.byIncarnation(incarnation)
  }

  /** A short id that fits two peers names neither, which costs only some reports sent twice. */
  byShortId(shortId: number): Known | undefined {
    return this.index.byShortId(shortId)
  }

  /** Finds or starts a record. A full roster may turn hearsay away, but not a peer that is here itself. */
  meet(incarnation: number, isFirstHand = false): Known | undefined {
    if (incarnation === this.core.self.incarnation) return undefined
    let known = this.get(incarnation)
    if (known || (this.all.length >= MAX_KNOWN && !this.makeRoom() && !isFirstHand)) return known
    known = this.pool.house(new Known(incarnation), spare => this.isForgotten(spare))
    known.metAt = this.core.now
    known.index = this.all.push(known) - 1
    if (this.sites.length < 2 * this.all.length) {
      const grown = new Float64Array(2 * this.sites.length)
      grown.set(this.sites)
      this.sites = grown
    }
    this.writeSite(known)
    this.index.add(known, this.all)
    this.acquaintances.recall(known)
    this.resolve(known.shortId)
    return known
  }

  takePlace(known: Known, place: Place, at: number): void {
    const { core } = this
    known.placeAt = at
    if (known.hasPlace && known.place.equals(place)) return
    if (known.link && place.zone !== known.place.zone) for (const report of known.link.reports) report.touch()
    const isSigned =
      known.hasPlace &&
      place.teleports !== known.place.teleports &&
      place.peerRecordRevision === known.peerRecord?.revision
    if (isSigned) known.jumpedAt = core.now
    for (const report of known.reports) {
      // A false place may have gone out under the true one's version.
      report.repeat()
      // Nobody believes a teleport without its peer record.
      if (isSigned && report.isOpen) report.owesPeerRecord = true
    }
    known.place.copy(place)
    known.locate(core.tuning.gridMetres)
    this.changed(known)
  }

  takePose(known: Known, pose: Pose, isJump: boolean): void {
    const { core } = this
    if (isJump || !this.isVisible(known)) known.fade = undefined
    else if (core.fadeMs > 0) (known.fade ??= new Fade(core.fadeMs)).correct(core.now, known.pose, pose)
    known.pose.copy(pose)
    for (const report of known.reports) report.touch()
    if (!known.isCurrent) this.reassess(known)
  }

  follow(lead: Lead): void {
    if (!this.get(lead.peerRecord.incarnation) && !this.strangers.take(this.core.now)) return
    const known = this.meet(lead.peerRecord.incarnation)
    if (!known) return
    this.takePeerRecord(known, lead.peerRecord)
    known.releasedAt = NEVER
    this.core.hearing.hearLead(known, lead.pose, lead.place)
    this.reassess(known)
  }

  takePeerRecord(known: Known, peerRecord: PeerRecord, isFirstHand = false): void {
    if (!isFirstHand && known.peerRecord && (known.link || known.peerRecord.revision >= peerRecord.revision)) return
    known.peerRecord = peerRecord
    known.lackedSince = NEVER
    this.core.linking.reconsider()
    for (const report of known.reports) {
      if (!report.owesPeerRecord) continue
      report.touch()
      this.core.outbox.flushWithin(report.link, 0)
    }
  }

  addSource(known: Known, link: Link): void {
    known.sources = plus(known.sources, link)
    link.heardCount++
    known.releasedAt = NEVER
    // Nobody is told of a peer that it alone told of, so a second source can widen the duties.
    if (known.sources.length <= 2) this.core.duties.peerChanged(known)
    this.reassess(known)
  }

  /** A source that broke says nothing about the peer; one that stopped on purpose says that it is out of reach. */
  removeSource(known: Known, link: Link, isOnPurpose: boolean): void {
    known.sources = minus(known.sources, link)
    known.unheard = minus(known.unheard, link)
    link.heardCount--
    if (known.speaker === link) this.core.hearing.turnToAnother(known)
    sourceStopped(this.core, known, link)
    if (known.sources.length === 1) this.core.duties.peerChanged(known)
    if (known.sources.length > 0 || !isOnPurpose) return
    known.releasedAt = this.core.now
    this.reassess(known)
  }

  /** The peer has left: it vanishes at once, here and for all who heard of it from here. */
  bury(known: Known, by?: Link): void {
    known.buriedBy = by?.id
    known.goneAt = this.core.now + CLOCK_DOUBT_MS
    known.pose.time = NEVER
    this.core.duties.withdraw(known, true)
    this.reassess(known)
  }

  /** The link that said that a peer had left reports it again. */
  revive(known: Known, by: Link): void {
    known.goneAt = NEVER
    known.buriedBy = undefined
    this.core.doubts.slipped(by)
  }

  isVisible(known: Known): boolean {
    return this.core.blameAt - known.pose.time <= EXPIRY_MS
  }

  /** Takes those not heard of lately out of the cells at once, though they may stay in view. */
  outdate(): void {
    for (const known of this.all) this.reassess(known)
  }

  sweep(): void {
    const { core } = this
    let confirmed = 0
    for (let i = this.all.length - 1; i >= 0; i--) {
      const known = this.all[i]
      const ageMs = core.blameAt - known.pose.time
      if (known.isCurrent && !known.introducer) confirmed++
      if (known.unheard.length > 0) core.hearing.sweep(known)
      if (known.peerRecord === undefined && known.isCurrent) considerPeerRecord(core, known)
      if (known.place.zone !== core.self.place.zone) askToRelay(core, known)
      if (ageMs <= STALE_MS && known.releasedAt === NEVER) continue
      this.reassess(known)
      if (ageMs > EXPIRY_MS) {
        core.duties.withdraw(known, false)
        if (known.peerRecord && known.pose.time !== NEVER) core.healing.lost(known.peerRecord)
        known.pose.time = NEVER
      }
      if (known.sources.length > 0 || known.isBeingDialled) continue
      if (ageMs > EXPIRY_MS || (known.releasedAt !== NEVER && !this.awaitsHandover(known))) this.remove(known)
    }
    core.introductions.sweep(confirmed)
  }

  /** Drops a record that shows nobody, of the link that tells of most: one link's flood must not crowd out the rest. */
  private makeRoom(): boolean {
    const load = (known: Known): number => known.sources.at(0)?.heardCount ?? 0
    let victim: Known | undefined
    for (let draw = 0; draw < EVICTION_DRAWS; draw++) {
      const known = this.all[Math.floor(this.core.random() * this.all.length)]
      if (known.link || known.isBeingDialled || (known.peerRecord && this.isVisible(known))) continue
      if (!victim || load(known) > load(victim)) victim = known
    }
    if (!victim) return false
    for (const link of victim.sources) {
      link.heard[link.heard.indexOf(victim)] = undefined
      link.heardCount--
    }
    victim.sources = victim.unheard = NONE
    victim.pose.time = NEVER
    this.reassess(victim)
    this.remove(victim)
    return true
  }

  private awaitsHandover(known: Known): boolean {
    const { blameAt, self, tuning } = this.core
    return blameAt - known.releasedAt < HANDOVER_MS && squareApart(known, self) <= tuning.rangeMetres ** 2
  }

  private reassess(known: Known): void {
    const isCurrent = known.hasPlace && known.releasedAt === NEVER && this.core.now - known.pose.time <= STALE_MS
    if (isCurrent === known.isCurrent) return
    known.isCurrent = isCurrent
    this.changed(known)
  }

  private changed(known: Known): void {
    this.writeSite(known)
    for (const report of known.reports) report.touch()
    this.core.duties.siteChanged(known)
  }

  private writeSite({ index, isCurrent, siteX, siteZ }: Known): void {
    this.sites[2 * index] = isCurrent ? siteX : NaN
    this.sites[2 * index + 1] = isCurrent ? siteZ : NaN
  }

  private remove(known: Known): void {
    this.core.duties.withdraw(known, false)
    const last = this.all.pop()
    if (last && last !== known) {
      this.all[known.index] = last
      this.core.listings.moved(last.index, known.index)
      last.index = known.index
      this.writeSite(last)
    }
    known.index = -1
    known.speaker = undefined
    this.core.introductions.forget(known)
    this.index.remove(known)
    this.resolve(known.shortId)
    // Withheld peers must not push out those worth remembering.
    if (known.hasPlace) this.acquaintances.remember(known, this.core.now)
    this.pool.release(known)
  }

  private resolve(shortId: number): void {
    for (let known = this.index.chainOf(shortId); known; known = known.nextInChain) {
      if (known.shortId === shortId) this.core.listings.resolve(known)
    }
  }

  /** For a record that was removed. Reviews and frames that are still due may hold it for a moment. */
  private isForgotten(known: Known): boolean {
    const holds = ({ guides, upstream, samples }: Link): boolean =>
      guides.includes(known) || upstream.includes(known) || samples.includes(known)
    return !known.isChanged && !known.isAdjacent && !this.core.links.active.some(holds)
  }
}
