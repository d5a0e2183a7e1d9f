// When links disagree about a peer, either may be lying. So a few more are asked, and the majority is believed.
import type { Core } from '../core.js'
import { siteOf } from '../geometry/site.js'
import type { Link } from '../links/link.js'
import type { Pose } from '../motion/pose.js'
import type { KnownPeer } from '../peers/known.js'
import { NEVER } from '../tuning.js'
import { ASK_ABOUT, DISPUTE } from '../wire/codes.js'
import type { Sample } from '../wire/sample.js'
import { Bucket } from './token-bucket.js'
import { SPREADING_MS } from './spot-checks.js'

const OPINIONS = 3
/** A link that knows nothing of the peer does not answer. */
const TIMEOUT_MS = 500
/** A closed cross-check keeps the same one from being opened again for this long. */
const REST_MS = 1500
const BLAME_MS = 5000
const CROSS_CHECKS = { perSecond: 8, burst: 16 }
/** A link gets this long to learn its cell and report it. */
const SETTLING_MS = 800

interface CrossCheck {
  openedAt: number
  /** Links that have yet to answer. None, once it is closed. */
  awaited: Link[]
  opinions: Array<{ witness: Link; sample: Sample; at: number }>
  /** The poses that conflicted when it was opened. */
  claims: Array<{ source: Link; pose: Pose }>
}

export class CrossChecks {
  /** By short id, oldest first. */
  private readonly all = new Map<number, CrossCheck>()
  /** The short ids of the peers over which a link was recently distrusted, and when; oldest first. */
  private readonly blamedFor = new Map<number, number>()
  private readonly bucket = new Bucket(CROSS_CHECKS)

  constructor(private readonly core: Core) {}

  /** No cross-check refers to a link. */
  get isIdle(): boolean {
    return this.all.size === 0
  }

  open(shortId: number, known?: KnownPeer, witness?: Link): CrossCheck | undefined {
    const { now, spotChecks } = this.core
    if (this.all.has(shortId) || !spotChecks.mayAsk || known?.listedLink || !this.bucket.take(now)) return undefined
    const awaited = spotChecks.witnesses(OPINIONS, link => link !== witness && !known?.sources.includes(link))
    for (const link of awaited) spotChecks.ask(link, ASK_ABOUT, shortId)
    const check = { openedAt: now, awaited, opinions: [], claims: [] }
    this.all.set(shortId, check)
    return check
  }

  /** `source` reports a pose that conflicts with the one held. */
  contest(known: KnownPeer, source: Link, pose: Pose): void {
    const claims = this.open(known.shortId, known)?.claims
    claims?.push({ source, pose: pose.clone() })
    if (known.primary && known.primary !== source) claims?.push({ source: known.primary, pose: known.pose.clone() })
  }

  receive(witness: Link, sample: Sample): void {
    const { now, peerTable } = this.core
    const known = peerTable.byShortId(sample.shortId)
    const opinion = { witness, sample, at: now }
    const check = this.all.get(sample.shortId)
    if (check?.awaited.includes(witness)) {
      check.opinions.push(opinion)
      check.awaited = check.awaited.filter(link => link !== witness)
      if (check.awaited.length === 0) this.close(sample.shortId, check)
    } else if (!this.isServed(known) || !this.agrees(known.pose, opinion)) {
      this.open(sample.shortId, known, witness)?.opinions.push(opinion)
    }
  }

  tick(): void {
    if (this.all.size + this.blamedFor.size === 0) return
    for (const [shortId, at] of this.blamedFor) {
      if (this.core.now - at < BLAME_MS) break
      this.blamedFor.delete(shortId)
    }
    for (const [shortId, check] of this.all) {
      const ageMs = this.core.now - check.openedAt
      if (ageMs < TIMEOUT_MS) return
      if (check.awaited.length > 0) this.close(shortId, check)
      if (ageMs > REST_MS) this.all.delete(shortId)
    }
  }

  private close(shortId: number, check: CrossCheck): void {
    const { peerTable, reputation, updateFilter } = this.core
    const known = peerTable.byShortId(shortId)
    const opinions = check.opinions.filter(({ witness }) => !witness.isDistrusted)
    check.awaited = []
    if (opinions.length < 2 || known?.listedLink) return
    if (!this.isServed(known)) return this.penalize(this.responsibleFor(known, opinions), shortId)
    const dissent = (pose: Pose): CrossCheck['opinions'] => opinions.filter(opinion => !this.agrees(pose, opinion))
    const isWrong = (pose: Pose): boolean => 2 * dissent(pose).length > opinions.length
    for (const { source, pose } of check.claims) if (isWrong(pose)) this.penalize(source, shortId)
    if (2 * dissent(known.pose).length < opinions.length) {
      for (const { witness } of dissent(known.pose)) reputation.strike(witness)
    } else if (isWrong(known.pose)) {
      // A primary source whose correction was refused is not to blame.
      if (known.primary && !known.refusedSources.includes(known.primary)) this.penalize(known.primary, shortId)
      known.isRefuted = true
      updateFilter.failOver(known)
    }
  }

  /** The link may have been lied to itself, so it gets a `DISPUTE` and starts its own cross-check upstream. */
  private penalize(link: Link | undefined, shortId: number): void {
    const { now, reputation, spotChecks } = this.core
    if (link?.state !== 'active' || now - link.since < SETTLING_MS) return
    spotChecks.ask(link, DISPUTE, shortId)
    if (link.isDistrusted) return
    // A peer that gives each link a different position for itself must not get them all distrusted.
    if (this.blamedFor.has(shortId)) return reputation.strike(link)
    this.blamedFor.set(shortId, now)
    reputation.penalize(link)
  }

  /** Whom to blame for a missing peer: its primary source, or the link in whose cell two witnesses see it. */
  private responsibleFor(known: KnownPeer | undefined, opinions: CrossCheck['opinions']): Link | undefined {
    const { reputation, tuning } = this.core
    if (known?.isCurrent && known.primary?.isTrusted && known.sources.includes(known.primary)) return known.primary
    const links = opinions.map(({ sample: { shortId, gridX, gridZ } }) =>
      reputation.responsibleFor(siteOf(known?.incarnation ?? shortId, gridX, gridZ, tuning.gridMetres))
    )
    return links.find((link, index) => links.indexOf(link) < index)
  }

  /** Whether some link keeps it in view. */
  private isServed(known: KnownPeer | undefined): known is KnownPeer {
    const { now, self } = this.core
    if (!known?.isCurrent || known.place.zone !== self.place.zone) return false
    const lacksPeerRecord =
      !known.isPeerRecordCurrent && known.lackedSince !== NEVER && now - known.lackedSince > SPREADING_MS
    return !lacksPeerRecord && known.sources.some(source => source.isTrusted || source === known.primary)
  }

  private agrees(pose: Pose, { sample, at }: CrossCheck['opinions'][number]): boolean {
    return Math.hypot(pose.xAt(at) - sample.x, pose.zAt(at) - sample.z) <= this.core.updateFilter.toleranceMetres
  }
}
