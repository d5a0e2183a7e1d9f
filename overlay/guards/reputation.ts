// A link that passes on a lie may be honest, so one that others contradict is not dropped but distrusted: it is left
// out of this peer's link list, the other links take over its cell, and their reports take precedence over its own.
import type { Core } from '../core.js'
import { squareApart, type Sited } from '../geometry/site.js'
import type { ActiveLink, Link } from '../links/link.js'
import { NEVER } from '../tuning.js'

/** Probation doubles each time that a link is distrusted again, unless it has been clear for a long time. */
const FIRST_PROBATION_MS = 2000
const LAST_PROBATION_MS = 8000
const CLEAR_PROBATIONS = 4
/** Someone must be left to take over. */
const MAX_DISTRUSTED_SHARE = 0.5
/** An honest link is wrong when it has been lied to, so it takes this many strikes, each soon after the last. */
const STRIKES = 3
const STRIKE_WINDOW_MS = 4000
/** The share of its cell that a distrusted link may get wrong and still be cleared. */
const FORGIVEN_SHARE = 1 / 8

/** With this many poses wrong, and this share, all of a distrusted link's hearsay is refused. */
const LIAR_POSES = 6
const LIAR_SHARE = 1 / 3

/** One link's record of errors. */
export class Score {
  until = NEVER
  probationMs = 0
  strikes = 0
  struckAt = NEVER
  /** Poses that agreed with a trusted link's, and that did not, while it was distrusted. */
  right = 0
  wrong = 0
  /** So many were wrong that it cannot merely have been lied to. */
  isProvenLiar = false
}

export class Reputation {
  /** When a link was last found to be wrong. */
  raisedAt = NEVER

  constructor(private readonly core: Core) {}

  /** The link that should report a site, unless that is nearer to this peer than to any link. */
  responsibleFor(site: Sited, also?: ActiveLink): ActiveLink | undefined {
    const { links, self } = this.core
    let nearest: ActiveLink | undefined
    let least = squareApart(self, site)
    for (const link of links.active) {
      const square = squareApart(link.peer, site)
      if (square >= least || !(link.isTrusted || link === also)) continue
      nearest = link
      least = square
    }
    return nearest
  }

  /** Distrusts a link that has omitted or misplaced a peer in its cell. */
  penalize(link: Link): void {
    const { now } = this.core
    const { score } = link
    this.raisedAt = now
    if (link.isDistrusted || !this.core.spotChecks.mayAsk) return
    const isFresh = now - score.until > CLEAR_PROBATIONS * score.probationMs
    const forMs = isFresh ? FIRST_PROBATION_MS : Math.min(LAST_PROBATION_MS, 2 * score.probationMs)
    if (this.distrust(link, forMs)) score.probationMs = forMs
  }

  /** Counts an error that proves little by itself. */
  strike(link: Link): void {
    const { now } = this.core
    const { score } = link
    score.strikes = now - score.struckAt < STRIKE_WINDOW_MS ? score.strikes + 1 : 1
    score.struckAt = now
    if (link.isDistrusted) this.compare(link, false)
    if (score.strikes >= STRIKES) this.penalize(link)
  }

  /** Records whether a distrusted link's pose agreed with a trusted link's. */
  compare(link: Link, isRight: boolean): void {
    const { score } = link
    if (isRight) score.right++
    else if (++score.wrong >= LIAR_POSES && score.wrong > LIAR_SHARE * (score.right + score.wrong)) {
      score.isProvenLiar = true
    }
  }

  /** Has others take over a link's cell for a while. False if too few would be left. */
  distrust(link: Link, forMs: number): boolean {
    const { now, links } = this.core
    if (!link.isDistrusted) {
      const listed = links.active.filter(other => other.isListed)
      const distrusted = listed.filter(other => other.isDistrusted).length
      if (!link.isListed || distrusted + 1 > MAX_DISTRUSTED_SHARE * listed.length) return false
      this.setDistrusted(link, true)
    }
    link.score.until = Math.max(link.score.until, now + forMs)
    return true
  }

  sweep(): void {
    const { now, links } = this.core
    for (const link of links.active) {
      if (!link.isDistrusted || now < link.score.until) continue
      const { score } = link
      const isStillWrong = score.wrong > FORGIVEN_SHARE * (score.right + score.wrong)
      score.right = score.wrong = 0
      score.isProvenLiar &&= isStillWrong
      if (score.probationMs === 0 || !(isStillWrong || this.omits(link))) this.setDistrusted(link, false)
      else score.until = now + 2 * FIRST_PROBATION_MS
    }
  }

  /** A distrusted link still reports its cell, so it can be compared with the links that took the cell over. */
  private omits(link: ActiveLink): boolean {
    const { peerTable, self, tuning } = this.core
    let [owed, lacking] = [0, 0]
    for (const known of peerTable.all) {
      if (!known.isCurrent || known.link || squareApart(known, self) > tuning.rangeMetres ** 2) continue
      if (this.responsibleFor(known, link) !== link) continue
      owed++
      if (!known.sources.includes(link)) lacking++
    }
    return lacking > FORGIVEN_SHARE * owed
  }

  private setDistrusted(link: Link, isDistrusted: boolean): void {
    const { links, outbox, reportTable, updateFilter } = this.core
    link.isDistrusted = isDistrusted
    link.score.isProvenLiar = false
    links.listVersion++
    for (const known of link.bindings) {
      if (!known) continue
      reportTable.peerChanged(known)
      if (isDistrusted && known.primary === link) updateFilter.failOver(known)
    }
    if (isDistrusted) for (const other of links.active) outbox.flushWithin(other, 0)
  }
}
