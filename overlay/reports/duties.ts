// Who tells whom of whom. Each link hears from this peer of those in range whose sites lie in this peer's cell among
// its links, and of the corners of the triangles that the two share.
import type { Core } from '../core.js'
import { flank, squareApart } from '../geometry/site.js'
import { star } from '../geometry/star.js'
import { MAX_REPORTS } from '../limits.js'
import type { ActiveLink, Link } from '../links/link.js'
import { blankLink } from '../links/table.js'
import { clear, excluding, including, NONE, removeFrom, withRoom } from '../lists.js'
import { Known } from '../peers/known.js'
import { Pool } from '../pool.js'
import { NEVER } from '../tuning.js'
import { GONE, OWN_REFERENCE, UNBIND } from '../wire/codes.js'
import { gatherRivals, isUnrivalled, isWitness, strangerAt, wouldBorder } from './cell.js'
import { Report } from './report.js'

/** A corner in range is another link's to report. Only if it stays unlinked this long may that have failed. */
const CORNER_PATIENCE_MS = 800

/** Few peers in a town have less. */
const POOLED = 28

const nobody = new Known(0)
const nowhere = Object.assign(blankLink(), { peer: nobody })
const ringIndices = new Int32Array(256)

export class Duties {
  /** The peers whose cells touch this peer's, nearest first. */
  readonly ring = withRoom<Known>(12)
  private isRingStale = false
  private readonly changed = withRoom<Known>(16)
  private readonly pool = new Pool(POOLED, () => new Report(nowhere, nobody, 0))
  private reviews = 0
  private nextReviewAt = 0

  constructor(private readonly core: Core) {}

  /** Its sources or its link have changed. */
  peerChanged(known: Known): void {
    if (known.isChanged) return
    known.isChanged = true
    this.changed.push(known)
  }

  /** Its site has moved, or has begun or ceased to count. */
  siteChanged(known: Known): void {
    this.peerChanged(known)
    this.isRingStale = true
    if (known.link) known.link.isCellStale = true
    this.core.listings.outdateCells(known)
    // A newcomer has only moments to be seen.
    if (!known.place.isPlaced) this.nextReviewAt = 0
  }

  ownSiteChanged(): void {
    this.isRingStale = true
    for (const link of this.core.links.active) link.isCellStale = true
  }

  reportSelf(link: ActiveLink): void {
    this.start(link, this.core.self, OWN_REFERENCE)
  }

  tick(): void {
    const { core } = this
    if (core.now < this.nextReviewAt) return
    this.nextReviewAt = core.now + core.tuning.reviewMs
    this.redrawRing()
    for (const link of core.links.active) {
      if (link.isCellStale) this.reviewLink(link)
      else if (this.changed.length + link.upstream.length > 0) this.reviewChanged(link)
    }
    for (const known of this.changed) known.isChanged = false
    clear(this.changed)
  }

  /** Brings all of a link's reports up to date, if its cell may have changed. */
  reviewLink(link: ActiveLink): void {
    if (!link.isCellStale) return
    link.isCellStale = false
    const strangers = gatherRivals(this.core, link)
    link.guides = this.guidesFor(link)
    this.reviewAll(link, strangers)
    for (const known of link.guides) this.review(link, known)
  }

  /** Ends every report of a peer. */
  withdraw(known: Known, hasLeft: boolean): void {
    while (known.reports.length > 0) this.end(known.reports[0], hasLeft)
  }

  end(report: Report, hasLeft = false): void {
    const { link } = report
    const { now, outbox, tuning } = this.core
    report.subject.reports = excluding(report.subject.reports, report)
    removeFrom(link.reports, report)
    this.pool.release(report)
    if (!report.isOpen) link.references.free(now, report.reference)
    else {
      link.notices.push(hasLeft ? GONE : UNBIND, report.reference)
      outbox.flushWithin(link, hasLeft ? 0 : tuning.lazyMs)
    }
  }

  linkClosed(link: Link): void {
    for (const report of link.reports) {
      report.subject.reports = excluding(report.subject.reports, report)
      this.pool.release(report)
    }
  }

  /** Guides come from the ring, so every link is reviewed once that has other members, or one of them another site. */
  redrawRing(): void {
    if (!this.isRingStale) return
    this.isRingStale = false
    const { self, roster, linking, links } = this.core
    const count = star(self.siteX, self.siteZ, roster.sites, roster.all.length, ringIndices)
    let isChanged = count !== this.ring.length
    for (let i = 0; i < count; i++) isChanged ||= !roster.all[ringIndices[i]].isAdjacent
    if (isChanged || this.ring.some(known => known.isChanged)) for (const link of links.active) link.isCellStale = true
    if (!isChanged) return
    for (const known of this.ring) known.isAdjacent = false
    clear(this.ring)
    for (let i = 0; i < count; i++) this.ring.push(roster.all[ringIndices[i]])
    for (const known of this.ring) known.isAdjacent = true
    this.ring.sort((a, b) => squareApart(a, self) - squareApart(b, self))
    linking.reconsider()
  }

  private guidesFor(link: ActiveLink): readonly Known[] {
    const { self, joining, listings } = this.core
    let guides: readonly Known[] = link.peer.place.isPlaced ? NONE : joining.stepsToward(link.peer)
    for (let turn = -1; turn <= 1; turn += 2) {
      const corner = flank(self, link.peer, this.ring, turn)
      if (corner && !listings.has(link, corner) && wouldBorder(self, link, corner)) guides = guides.concat(corner)
    }
    return guides
  }

  private reviewChanged(link: ActiveLink): void {
    gatherRivals(this.core, link)
    for (const known of this.changed) this.review(link, known)
    // Who is their witness rests on other links' lists too. They are few, so they are simply looked at each time.
    for (let i = link.upstream.length - 1; i >= 0; i--) this.review(link, link.upstream[i])
  }

  private reviewAll(link: ActiveLink, strangers: number): void {
    const { self, roster, tuning } = this.core
    const { sites, all } = roster
    const { siteX, siteZ, index } = link.peer
    const { siteX: ownX, siteZ: ownZ } = self
    const rangeSquare = tuning.rangeMetres ** 2
    const review = ++this.reviews
    link.upstream = NONE
    for (let at = 0; at < strangers; at++) {
      const i = strangerAt(at)
      const x = sites[2 * i]
      const z = sites[2 * i + 1]
      const theirs = (x - siteX) ** 2 + (z - siteZ) ** 2
      const mine = (x - ownX) ** 2 + (z - ownZ) ** 2
      if (!(theirs <= rangeSquare) || i === index || !isUnrivalled(x, z, Math.min(mine, theirs))) continue
      if (theirs <= mine) this.review(link, all[i])
      else if (mayTell(link, all[i])) this.confirm(link, all[i], 0)
    }
    for (const report of link.reports) {
      if (report.confirmed !== review && report.subject !== self) this.review(link, report.subject)
    }
  }

  private review(link: ActiveLink, known: Known): void {
    const { self, tuning, now, listings } = this.core
    const { siteX, siteZ } = known
    const theirs = squareApart(known, link.peer)
    const mine = squareApart(known, self)
    const isInRange = theirs <= tuning.rangeMetres ** 2
    const mayBeTold = known.isCurrent && mayTell(link, known)
    const isUpstream = mayBeTold && isInRange && theirs <= mine && isUnrivalled(siteX, siteZ, theirs)
    if (!isUpstream) link.upstream = excluding(link.upstream, known)
    else if (!link.upstream.includes(known)) link.upstream = including(link.upstream, known)
    if (mayBeTold) {
      const isMine = isInRange && isUnrivalled(siteX, siteZ, mine)
      if (isMine || (isUpstream && isWitness(this.core, link, known))) return this.confirm(link, known, 0)
      if (link.guides.includes(known)) {
        return this.confirm(link, known, isInRange && link.peer.place.isPlaced ? CORNER_PATIENCE_MS : 0)
      }
    }
    const report = reportTo(link, known)
    if (!report || report.endsAt !== NEVER) return
    const needsOverlap = isInRange && report.isOpen && !listings.has(link, known)
    report.endsAt = now + (needsOverlap ? tuning.lingerMs : 0)
    report.touch()
  }

  private confirm(link: ActiveLink, known: Known, delayMs: number): void {
    let report = reportTo(link, known)
    if (!report) {
      // The other links have been asked to take over from one that is about to close.
      if (link.spareSince !== NEVER && !link.guides.includes(known)) return
      if (link.reports.length >= MAX_REPORTS || this.core.introductions.isOnTrial(known)) return
      const reference = link.references.take(this.core.now)
      if (reference === undefined) return
      report = this.start(link, known, reference)
      if (delayMs > 0) report.opensAt = this.core.now + delayMs
    }
    // A joiner hangs by this one link, so it gets the means to dial others without having to ask.
    if (!report.isOpen && !link.peer.place.isPlaced && link.guides.includes(known)) report.owesPeerRecord = true
    if (delayMs === 0 && report.opensAt !== 0) {
      report.opensAt = 0
      report.touch()
    }
    report.endsAt = NEVER
    report.confirmed = this.reviews
  }

  private start(link: ActiveLink, known: Known, reference: number): Report {
    const report = this.pool.house(new Report(link, known, reference))
    link.reports.push(report)
    known.reports = including(known.reports, report)
    report.touch()
    return report
  }
}

function reportTo(link: Link, known: Known): Report | undefined {
  for (const report of known.reports) if (report.link === link) return report
  return undefined
}

/** Nobody is told of itself, nor what it alone told this peer. */
export function mayTell(link: ActiveLink, known: Known): boolean {
  return known !== link.peer && (known.sources.length !== 1 || known.sources[0] !== link)
}
