// Each peer is reported by only one link, so an omission or a false position shows only against a second source. Links
// are asked for a few random samples a second, and for many more once one has been found wrong.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import type { ActiveLink, Link } from '../links/link.js'
import type { KnownPeer } from '../peers/known.js'
import { mayTell } from '../reports/table.js'
import { NEVER, SWEEP_MS } from '../tuning.js'
import { ASK_ABOUT, ASK_SAMPLES, type DISPUTE } from '../wire/codes.js'
import { MAX_SAMPLES, type Sample } from '../wire/sample.js'

/** Links asked in each round, the time between rounds, and avatars in the radius for each sample that is asked for. */
const CALM = { links: 1, gapMs: 2 * SWEEP_MS, crowdPerSample: 100 }
const ALERT = { links: 4, gapMs: SWEEP_MS, crowdPerSample: 50 }
const ALERT_MS = 10_000
/** News of a newcomer, and its peer record, may take this long to get everywhere. */
export const SPREADING_MS = 2500
/** A witness gives samples only of peers whose heartbeat is not overdue. */
const FRESH_EXTRA_MS = 400
/** One to be wrong, and two to outvote it. */
const MIN_LINKS = 3
const DRAWS_PER_SAMPLE = 4

export class SpotChecks {
  private askedAt = NEVER

  constructor(private readonly core: Core) {}

  /** A peer that is short of upload usually has coarse poses of its neighbours, and no bytes for spot checks. */
  get mayAsk(): boolean {
    const { tuning, join, budget } = this.core
    return tuning.spotChecks === 1 && join.hasSettled && budget.coarseness === 1
  }

  sweep(): void {
    const { now, reputation, selector, links } = this.core
    const pace = now - reputation.raisedAt < ALERT_MS ? ALERT : CALM
    if (now - this.askedAt < pace.gapMs || links.active.length < MIN_LINKS || !this.mayAsk) return
    this.askedAt = now
    const count = Math.min(MAX_SAMPLES, 1 + Math.floor(selector.crowd / pace.crowdPerSample))
    for (const link of this.witnesses(pace.links)) this.ask(link, ASK_SAMPLES, count)
  }

  /** Answers `ASK_SAMPLES`, piggybacked on a later frame. */
  draw(link: ActiveLink, count: number): void {
    const { peerTable, random } = this.core
    for (let draws = DRAWS_PER_SAMPLE * count; draws > 0 && count > 0; draws--) {
      const known = peerTable.all[Math.floor(random() * peerTable.all.length)]
      if (!known.reports.some(report => report.link === link) && this.offer(link, known)) count--
    }
  }

  /** Answers `ASK_ABOUT`, at once. */
  answer(link: ActiveLink, shortId: number): void {
    const known = this.core.peerTable.byShortId(shortId)
    if (known && this.offer(link, known)) this.core.outbox.flushWithin(link, 1)
  }

  receive(witness: ActiveLink, sample: Sample): void {
    const { peerTable, crossChecks, sybilQuota, self } = this.core
    if (witness.samplesAsked === 0) return
    witness.samplesAsked--
    const known = peerTable.byShortId(sample.shortId)
    if (witness.isDistrusted || sample.shortId === self.shortId || known?.link) return
    if (known) sybilQuota.confirm(known, witness)
    crossChecks.receive(witness, sample)
  }

  /** Within the radius, where the reports of honest links are accurate. */
  isInSight({ pose, place }: KnownPeer): boolean {
    const { now, self, tuning } = this.core
    const square = pose.squareApartAt(self.pose, now)
    return square <= tuning.aoi ** 2 && place.zone === self.place.zone
  }

  /** `ASK_SAMPLES` is piggybacked on a later frame, and the others go with the next tick. */
  ask(link: Link, code: typeof ASK_SAMPLES | typeof ASK_ABOUT | typeof DISPUTE, argument: number): void {
    if (link.isBackedUp) return
    link.notify(code, argument)
    const answers = code === ASK_SAMPLES ? argument : Number(code === ASK_ABOUT)
    link.samplesAsked = Math.min(2 * MAX_SAMPLES, link.samplesAsked + answers)
    if (code !== ASK_SAMPLES) this.core.outbox.flushWithin(link, 1)
  }

  /** A random choice of the trusted links that are near enough to share a view. */
  witnesses(count: number, isFit: (link: Link) => boolean = () => true): ActiveLink[] {
    const { links, random, self, tuning } = this.core
    const pool = links.active.filter(
      link => link.isTrusted && squareApart(link.peer, self) <= tuning.aoi ** 2 && isFit(link)
    )
    const drawn: ActiveLink[] = []
    while (drawn.length < count && pool.length > 0) drawn.push(...pool.splice(Math.floor(random() * pool.length), 1))
    return drawn
  }

  /** Queues a sample, but only of a peer that the other end ought to see by now. */
  private offer(link: ActiveLink, known: KnownPeer): boolean {
    const { now, tuning } = this.core
    const { pose } = link.peer
    const square = known.pose.squareApartAt(pose, now)
    const isSure =
      this.mayAsk &&
      known.isCurrent &&
      known.place.isPlaced &&
      known.introducer === undefined &&
      now - known.addedAt > SPREADING_MS &&
      now - known.pose.time < tuning.heartbeatMs + FRESH_EXTRA_MS &&
      (known.link !== undefined || known.primary?.isTrusted === true) &&
      this.isInSight(known)
    const isOwed = square <= tuning.aoi ** 2 && known.place.zone === link.peer.place.zone
    if (!isSure || !isOwed || link.samples.length >= 2 * MAX_SAMPLES) return false
    if (!mayTell(link, known) || known.primary === link || this.core.linkLists.has(link, known)) return false
    link.samples = link.samples.concat(known)
    return true
  }
}
