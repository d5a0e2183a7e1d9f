// Spot checks. Each peer is reported by one link, so a link that leaves it out or misplaces it shows only against the
// word of another. A few samples a second find the first sign, and many are asked for only after that.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import type { ActiveLink, Link } from '../links/link.js'
import type { Known } from '../peers/known.js'
import { mayTell } from '../reports/duties.js'
import { HEARTBEAT_MS, NEVER, SWEEP_MS } from '../tuning.js'
import { ASK_ABOUT, ASK_SAMPLES, type DISPUTE } from '../wire/codes.js'
import { MAX_SAMPLES, type Sample } from '../wire/sample.js'

/** Links that are asked at each round, the time between rounds, and avatars in the radius for each sample of a link. */
const CALM = { links: 1, gapMs: 2 * SWEEP_MS, crowdPerSample: 100 }
const ALERT = { links: 4, gapMs: SWEEP_MS, crowdPerSample: 50 }
const ALERT_MS = 10_000
/** News of a newcomer, and its peer record, may take this long to get everywhere. */
export const SPREADING_MS = 2500
/** A witness speaks only of those whose heartbeat is not overdue. */
const FRESH_MS = HEARTBEAT_MS + 400
/** One to be wrong, and two to say so. */
const MIN_LINKS = 3
const DRAWS_PER_SAMPLE = 4

export class Sampling {
  private askedAt = NEVER

  constructor(private readonly core: Core) {}

  /** A peer that has to save has coarse neighbours as a rule, and no bytes for second opinions. */
  get mayAsk(): boolean {
    return this.core.joining.hasSettled && this.core.budget.coarseness === 1
  }

  sweep(): void {
    const { now, doubts, linking, links } = this.core
    const pace = now - doubts.raisedAt < ALERT_MS ? ALERT : CALM
    if (now - this.askedAt < pace.gapMs || links.active.length < MIN_LINKS || !this.mayAsk) return
    this.askedAt = now
    const count = Math.min(MAX_SAMPLES, 1 + Math.floor(linking.crowd / pace.crowdPerSample))
    for (const link of this.witnesses(pace.links)) this.ask(link, ASK_SAMPLES, count)
  }

  /** Answers `ASK_SAMPLES`, at leisure. */
  draw(link: ActiveLink, count: number): void {
    const { roster, random } = this.core
    for (let draws = DRAWS_PER_SAMPLE * count; draws > 0 && count > 0; draws--) {
      const known = roster.all[Math.floor(random() * roster.all.length)]
      if (!known.reports.some(report => report.link === link) && this.offer(link, known)) count--
    }
  }

  /** Answers `ASK_ABOUT`, at once. */
  answer(link: ActiveLink, shortId: number): void {
    const known = this.core.roster.byShortId(shortId)
    if (known && this.offer(link, known)) this.core.outbox.flushWithin(link, 1)
  }

  receive(witness: ActiveLink, sample: Sample): void {
    const { roster, inquiries, introductions, self } = this.core
    if (witness.samplesAsked === 0) return
    witness.samplesAsked--
    const known = roster.byShortId(sample.shortId)
    if (witness.isDoubted || sample.shortId === self.shortId || known?.link) return
    if (known) introductions.confirm(known, witness)
    inquiries.hear(witness, sample)
  }

  /** Within the radius, where the reports of honest links are accurate. */
  isInSight({ pose, place }: Known): boolean {
    const { now, self, tuning } = this.core
    const square = (pose.xAt(now) - self.pose.xAt(now)) ** 2 + (pose.zAt(now) - self.pose.zAt(now)) ** 2
    return square <= tuning.aoi ** 2 && place.zone === self.place.zone
  }

  /** `ASK_SAMPLES` waits for a frame to ride in, and the others go with the next tick. */
  ask(link: Link, code: typeof ASK_SAMPLES | typeof ASK_ABOUT | typeof DISPUTE, argument: number): void {
    if (link.isBackedUp) return
    link.notices.push(code, argument)
    const answers = code === ASK_SAMPLES ? argument : Number(code === ASK_ABOUT)
    link.samplesAsked = Math.min(2 * MAX_SAMPLES, link.samplesAsked + answers)
    if (code !== ASK_SAMPLES) this.core.outbox.flushWithin(link, 1)
  }

  /** By lot, of the trusted links that are near enough to share a view. */
  witnesses(count: number, isFit: (link: Link) => boolean = () => true): ActiveLink[] {
    const { links, random, self, tuning } = this.core
    const pool = links.active.filter(
      link => link.isTrusted && squareApart(link.peer, self) <= tuning.aoi ** 2 && isFit(link)
    )
    const drawn: ActiveLink[] = []
    while (drawn.length < count && pool.length > 0) drawn.push(...pool.splice(Math.floor(random() * pool.length), 1))
    return drawn
  }

  /** Only a peer that the other end ought to see by now. */
  private offer(link: ActiveLink, known: Known): boolean {
    const { now, tuning } = this.core
    const { pose } = link.peer
    const square = (known.pose.xAt(now) - pose.xAt(now)) ** 2 + (known.pose.zAt(now) - pose.zAt(now)) ** 2
    const isSure =
      this.mayAsk &&
      known.isCurrent &&
      known.place.isPlaced &&
      known.introducer === undefined &&
      now - known.metAt > SPREADING_MS &&
      now - known.pose.time < FRESH_MS &&
      (known.link !== undefined || known.speaker?.isTrusted === true) &&
      this.isInSight(known)
    const isOwed = square <= tuning.aoi ** 2 && known.place.zone === link.peer.place.zone
    if (!isSure || !isOwed || link.samples.length >= 2 * MAX_SAMPLES) return false
    if (!mayTell(link, known) || known.speaker === link || this.core.listings.has(link, known)) return false
    link.samples = link.samples.concat(known)
    return true
  }
}
