// When accounts of one peer differ, any of them may be the lie. So a few more links are asked, and most are believed.
import type { Core } from '../core.js'
import { siteOf } from '../geometry/site.js'
import type { Link } from '../links/link.js'
import { Pose } from '../motion/pose.js'
import type { Known } from '../peers/known.js'
import { NEVER } from '../tuning.js'
import { ASK_ABOUT, DISPUTE } from '../wire/codes.js'
import type { Sample } from '../wire/sample.js'
import { Bucket } from './bucket.js'
import { SPREADING_MS } from './sampling.js'

const OPINIONS = 3
/** A link that knows nothing of the peer does not answer. */
const PATIENCE_MS = 500
/** A closed inquiry keeps the same one from being opened again for this long. */
const REST_MS = 1500
const GROUNDS_MS = 5000
const INQUIRIES = { perSecond: 8, burst: 16 }
/** A link gets this long to learn its cell and report it. */
const SETTLING_MS = 800

interface Inquiry {
  openedAt: number
  /** Links that have yet to answer. None, once it is closed. */
  awaited: Link[]
  opinions: Array<{ witness: Link; sample: Sample; at: number }>
  /** The accounts that differed when it was opened. */
  claims: Array<{ source: Link; pose: Pose }>
}

export class Inquiries {
  /** By short id, oldest first. */
  private readonly all = new Map<number, Inquiry>()
  /** The short ids of the peers over which a link was doubted of late, and when; oldest first. */
  private readonly grounds = new Map<number, number>()
  private readonly ration = new Bucket(INQUIRIES)

  constructor(private readonly core: Core) {}

  /** No inquiry holds on to a link. */
  get isIdle(): boolean {
    return this.all.size === 0
  }

  open(shortId: number, known?: Known, witness?: Link): Inquiry | undefined {
    const { now, sampling } = this.core
    if (this.all.has(shortId) || !sampling.mayAsk || known?.listedLink || !this.ration.take(now)) return undefined
    const awaited = sampling.witnesses(OPINIONS, link => link !== witness && !known?.sources.includes(link))
    for (const link of awaited) sampling.ask(link, ASK_ABOUT, shortId)
    const inquiry = { openedAt: now, awaited, opinions: [], claims: [] }
    this.all.set(shortId, inquiry)
    return inquiry
  }

  /** `source` tells another story than the one that is held. */
  contest(known: Known, source: Link, pose: Pose): void {
    const claims = this.open(known.shortId, known)?.claims
    claims?.push({ source, pose: copyOf(pose) })
    if (known.speaker && known.speaker !== source) claims?.push({ source: known.speaker, pose: copyOf(known.pose) })
  }

  hear(witness: Link, sample: Sample): void {
    const { now, roster } = this.core
    const known = roster.byShortId(sample.shortId)
    const opinion = { witness, sample, at: now }
    const inquiry = this.all.get(sample.shortId)
    if (inquiry?.awaited.includes(witness)) {
      inquiry.opinions.push(opinion)
      inquiry.awaited = inquiry.awaited.filter(link => link !== witness)
      if (inquiry.awaited.length === 0) this.close(sample.shortId, inquiry)
    } else if (!this.isServed(known) || !this.agrees(known.pose, opinion)) {
      this.open(sample.shortId, known, witness)?.opinions.push(opinion)
    }
  }

  tick(): void {
    if (this.all.size + this.grounds.size === 0) return
    for (const [shortId, at] of this.grounds) {
      if (this.core.now - at < GROUNDS_MS) break
      this.grounds.delete(shortId)
    }
    for (const [shortId, inquiry] of this.all) {
      const ageMs = this.core.now - inquiry.openedAt
      if (ageMs < PATIENCE_MS) return
      if (inquiry.awaited.length > 0) this.close(shortId, inquiry)
      if (ageMs > REST_MS) this.all.delete(shortId)
    }
  }

  private close(shortId: number, inquiry: Inquiry): void {
    const { roster, doubts, hearing } = this.core
    const known = roster.byShortId(shortId)
    const opinions = inquiry.opinions.filter(({ witness }) => !witness.isDoubted)
    inquiry.awaited = []
    if (opinions.length < 2 || known?.listedLink) return
    if (!this.isServed(known)) return this.convict(this.answerableFor(known, opinions), shortId)
    const dissent = (pose: Pose): Inquiry['opinions'] => opinions.filter(opinion => !this.agrees(pose, opinion))
    const isWrong = (pose: Pose): boolean => 2 * dissent(pose).length > opinions.length
    for (const { source, pose } of inquiry.claims) if (isWrong(pose)) this.convict(source, shortId)
    if (2 * dissent(known.pose).length < opinions.length) {
      for (const { witness } of dissent(known.pose)) doubts.slipped(witness)
    } else if (isWrong(known.pose)) {
      // A speaker that has tried to put it right is not to blame.
      if (known.speaker && !known.unheard.includes(known.speaker)) this.convict(known.speaker, shortId)
      known.isRefuted = true
      hearing.turnToAnother(known)
    }
  }

  /** The link may have been lied to itself, so it is told, and the inquiry goes on upstream. */
  private convict(link: Link | undefined, shortId: number): void {
    const { now, doubts, sampling } = this.core
    if (link?.state !== 'active' || now - link.since < SETTLING_MS) return
    sampling.ask(link, DISPUTE, shortId)
    if (link.isDoubted) return
    // A peer that tells each link another story of itself must not get them all doubted.
    if (this.grounds.has(shortId)) return doubts.slipped(link)
    this.grounds.set(shortId, now)
    doubts.convict(link)
  }

  /** The link that keeps a peer from view, or else the one in whose cell two witnesses have it. */
  private answerableFor(known: Known | undefined, opinions: Inquiry['opinions']): Link | undefined {
    const { doubts, tuning } = this.core
    if (known?.isCurrent && known.speaker?.isTrusted && known.sources.includes(known.speaker)) return known.speaker
    const links = opinions.map(({ sample: { shortId, gridX, gridZ } }) =>
      doubts.answerableFor(siteOf(known?.incarnation ?? shortId, gridX, gridZ, tuning.gridMetres))
    )
    return links.find((link, index) => links.indexOf(link) < index)
  }

  /** Whether some link keeps it in view. */
  private isServed(known: Known | undefined): known is Known {
    const { now, self } = this.core
    if (!known?.isCurrent || known.place.zone !== self.place.zone) return false
    const lacksPeerRecord =
      !known.isPeerRecordCurrent && known.lackedSince !== NEVER && now - known.lackedSince > SPREADING_MS
    return !lacksPeerRecord && known.sources.some(source => source.isTrusted || source === known.speaker)
  }

  private agrees(pose: Pose, { sample, at }: Inquiry['opinions'][number]): boolean {
    return Math.hypot(pose.xAt(at) - sample.x, pose.zAt(at) - sample.z) <= this.core.hearing.toleranceMetres
  }
}

function copyOf(pose: Pose): Pose {
  const copy = new Pose()
  copy.copy(pose)
  return copy
}
