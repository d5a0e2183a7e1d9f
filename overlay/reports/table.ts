// Interest management: which peers are reported to which link. A link is told of the peers in its range whose sites lie
// in this peer's cell (see cell.ts), and of hints: the third corners of the Delaunay triangles that the two share.
import type { Core } from '../core.js'
import { flank, squareApart } from '../geometry/site.js'
import { star } from '../geometry/star.js'
import { MAX_REPORTS } from '../limits.js'
import type { ActiveLink, Link } from '../links/link.js'
import { blankLink } from '../links/table.js'
import { clear, excluding, including, NONE, removeFrom, withRoom } from '../lists.js'
import { KnownPeer } from '../peers/known.js'
import { Pool } from '../pool.js'
import { NEVER } from '../tuning.js'
import { GONE, OWN_REFERENCE, UNBIND } from '../wire/codes.js'
import { gatherRivals, isUnrivalled, feedsUpstream, strangerAt, wouldBorder } from './cell.js'
import { Report } from './report.js'

/** A hint that is in range is another link's to report, so it is sent only if it stays unlinked for this long. */
const CORNER_DELAY_MS = 800
/** A corner beyond range is often so only until the next new site arrives. One just heard of may mend a hole, and goes at once. */
const FAR_CORNER_DELAY_MS = 150
const FAMILIAR_MS = 1000

/** Few peers in a town have fewer reports. */
const POOLED = 28

const nobody = new KnownPeer(0)
const nowhere = Object.assign(blankLink(), { peer: nobody })
const enclosingIndices = new Int32Array(256)

export class ReportTable {
  /** The enclosing neighbours: the peers whose cells touch this peer's, nearest first. */
  readonly enclosing = withRoom<KnownPeer>(12)
  private isEnclosingStale = false
  private readonly changed = withRoom<KnownPeer>(16)
  private readonly pool = new Pool(POOLED, () => new Report(nowhere, nobody, 0))
  private reviews = 0
  private nextReviewAt = 0

  constructor(private readonly core: Core) {}

  /** Its sources or its link have changed. */
  peerChanged(known: KnownPeer): void {
    if (known.isChanged) return
    known.isChanged = true
    this.changed.push(known)
  }

  /** Its site has moved, or has begun or ceased to count. */
  siteChanged(known: KnownPeer): void {
    this.peerChanged(known)
    this.isEnclosingStale = true
    if (known.link) known.link.isCellStale = true
    this.core.linkLists.outdateCells(known)
    // Review at once for a joiner, and for a peer that appears within sight, as when a partition heals.
    const { now, self, tuning } = this.core
    const hasAppeared = known.addedAt === now && squareApart(known, self) < tuning.aoi ** 2
    if (!known.place.isPlaced || hasAppeared) this.nextReviewAt = 0
  }

  /** Its heartbeat is overdue. Its other links are about to lose it, so its share of their cells is taken over at once. */
  standInFor(known: KnownPeer): void {
    const { links, linkLists, now } = this.core
    for (const link of links.active) if (linkLists.has(link, known)) link.shrankAt = now
    linkLists.outdateCells(known)
    this.nextReviewAt = 0
  }

  ownSiteChanged(): void {
    this.isEnclosingStale = true
    for (const link of this.core.links.active) link.isCellStale = true
  }

  reportSelf(link: ActiveLink): void {
    this.start(link, this.core.self, OWN_REFERENCE)
  }

  tick(): void {
    const { core } = this
    if (core.now < this.nextReviewAt) return
    this.nextReviewAt = core.now + core.tuning.reviewMs
    this.updateEnclosing()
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
    link.hints = this.hintsFor(link)
    this.reviewAll(link, strangers)
    for (const known of link.hints) this.review(link, known)
  }

  /** Ends every report of a peer. */
  withdraw(known: KnownPeer, hasLeft: boolean): void {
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
      link.notify(hasLeft ? GONE : UNBIND, report.reference)
      outbox.flushWithin(link, hasLeft ? 0 : tuning.lazyMs)
    }
  }

  linkClosed(link: Link): void {
    for (const report of link.reports) {
      report.subject.reports = excluding(report.subject.reports, report)
      this.pool.release(report)
    }
  }

  /** Hints are enclosing neighbours, so every link is reviewed when that set changes, or one of them moves its site. */
  updateEnclosing(): void {
    if (!this.isEnclosingStale) return
    this.isEnclosingStale = false
    const { self, peerTable, selector, links } = this.core
    const count = star(self.siteX, self.siteZ, peerTable.sites, peerTable.all.length, enclosingIndices)
    let isChanged = count !== this.enclosing.length
    for (let i = 0; i < count; i++) isChanged ||= !peerTable.all[enclosingIndices[i]].isEnclosing
    if (isChanged || this.enclosing.some(known => known.isChanged))
      for (const link of links.active) link.isCellStale = true
    if (!isChanged) return
    for (const known of this.enclosing) known.isEnclosing = false
    clear(this.enclosing)
    for (let i = 0; i < count; i++) this.enclosing.push(peerTable.all[enclosingIndices[i]])
    for (const known of this.enclosing) known.isEnclosing = true
    this.enclosing.sort((a, b) => squareApart(a, self) - squareApart(b, self))
    selector.reconsider()
  }

  private hintsFor(link: ActiveLink): readonly KnownPeer[] {
    const { self, join, linkLists, tuning } = this.core
    let hints: readonly KnownPeer[] = link.peer.place.isPlaced ? NONE : join.stepsToward(link.peer)
    if (!tuning.hints) return hints
    for (let turn = -1; turn <= 1; turn += 2) {
      const corner = flank(self, link.peer, this.enclosing, turn)
      if (corner && !linkLists.has(link, corner) && wouldBorder(self, link, corner)) hints = hints.concat(corner)
    }
    return hints
  }

  private reviewChanged(link: ActiveLink): void {
    gatherRivals(this.core, link)
    for (const known of this.changed) this.review(link, known)
    // `feedsUpstream` depends on other links' lists too. These peers are few, so they are reviewed every time.
    for (let i = link.upstream.length - 1; i >= 0; i--) this.review(link, link.upstream[i])
  }

  private reviewAll(link: ActiveLink, strangers: number): void {
    const { self, peerTable, tuning } = this.core
    const { sites, all } = peerTable
    const { siteX, siteZ, index } = link.peer
    const { siteX: ownX, siteZ: ownZ } = self
    const rangeSquare = tuning.relays ? tuning.rangeMetres ** 2 : -1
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

  private review(link: ActiveLink, known: KnownPeer): void {
    const { self, tuning, now, linkLists } = this.core
    const { siteX, siteZ } = known
    const theirs = squareApart(known, link.peer)
    const mine = squareApart(known, self)
    const isInRange = tuning.relays === 1 && theirs <= tuning.rangeMetres ** 2
    const mayBeTold = known.isCurrent && mayTell(link, known)
    const isUpstream = mayBeTold && isInRange && theirs <= mine && isUnrivalled(siteX, siteZ, theirs)
    if (!isUpstream) link.upstream = excluding(link.upstream, known)
    else if (!link.upstream.includes(known)) link.upstream = including(link.upstream, known)
    if (mayBeTold) {
      const isMine = isInRange && isUnrivalled(siteX, siteZ, mine)
      if (isMine || (isUpstream && feedsUpstream(this.core, link, known))) return this.confirm(link, known, 0)
      if (link.hints.includes(known)) {
        const delayMs = isInRange ? CORNER_DELAY_MS : now - known.addedAt > FAMILIAR_MS ? FAR_CORNER_DELAY_MS : 0
        return this.confirm(link, known, link.peer.place.isPlaced ? delayMs : 0)
      }
    }
    const report = reportTo(link, known)
    if (!report || report.endsAt !== NEVER) return
    const needsOverlap = isInRange && report.isOpen && !linkLists.has(link, known)
    report.endsAt = now + (needsOverlap ? tuning.lingerMs : 0)
    report.touch()
  }

  private confirm(link: ActiveLink, known: KnownPeer, delayMs: number): void {
    let report = reportTo(link, known)
    if (!report) {
      // The other links have been asked to take over from one that is about to close.
      if (link.spareSince !== NEVER && !link.hints.includes(known)) return
      if (link.reports.length >= MAX_REPORTS || this.core.sybilQuota.isOnTrial(known)) return
      const reference = link.references.take(this.core.now)
      if (reference === undefined) return
      report = this.start(link, known, reference)
      if (delayMs > 0) report.opensAt = this.core.now + delayMs
    }
    // A joiner may have only this link, so it is sent the peer records of its hints without having to ask.
    if (!report.isOpen && !link.peer.place.isPlaced && link.hints.includes(known)) report.owesPeerRecord = true
    if (delayMs === 0 && report.opensAt !== 0) {
      report.opensAt = 0
      report.touch()
    }
    report.endsAt = NEVER
    report.confirmed = this.reviews
  }

  private start(link: ActiveLink, known: KnownPeer, reference: number): Report {
    const report = this.pool.acquire(new Report(link, known, reference))
    link.reports.push(report)
    known.reports = including(known.reports, report)
    report.touch()
    return report
  }
}

function reportTo(link: Link, known: KnownPeer): Report | undefined {
  for (const report of known.reports) if (report.link === link) return report
  return undefined
}

/** A peer is not reported to itself, nor back to its only source. */
export function mayTell(link: ActiveLink, known: KnownPeer): boolean {
  return known !== link.peer && (known.sources.length !== 1 || known.sources[0] !== link)
}
