// Hearsay proves nothing against the link that passes it on, so a link that others contradict is only doubted: it is
// left out of this peer's lists, the others take over its cell, and their word then goes before its own.
import type { Core } from '../core.js'
import { squareApart, type Sited } from '../geometry/site.js'
import type { ActiveLink, Link } from '../links/link.js'
import { NEVER } from '../tuning.js'

/** It doubles each time that a link is doubted anew, unless that has long been clear. */
const FIRST_PROBATION_MS = 2000
const LAST_PROBATION_MS = 8000
const CLEAR_PROBATIONS = 4
/** Someone must be left to take over. */
const MAX_DOUBTED_SHARE = 0.5
/** An honest link slips when it has itself been lied to, so it takes this many slips, each soon after the last. */
const SLIPS = 3
const SLIP_MEMORY_MS = 4000
/** The share of its cell that a doubted link may get wrong and still be cleared. */
const FORGIVEN_SHARE = 1 / 8

/** With this many poses wrong, and this share, none of a doubted link's hearsay is taken. */
const PROOF = 6
const PROOF_SHARE = 1 / 3

/** How far one link is believed. */
export class Standing {
  until = NEVER
  probationMs = 0
  slips = 0
  slippedAt = NEVER
  /** Poses that agreed with a trusted link's, and that did not, while it was doubted. */
  right = 0
  wrong = 0
  /** So many were wrong that it cannot merely have been lied to. */
  isProven = false
}

export class Doubts {
  /** When a link was last found to be wrong. */
  raisedAt = NEVER

  constructor(private readonly core: Core) {}

  /** The link that should report a site, unless that is nearer to this peer than to any link. */
  answerableFor(site: Sited, also?: ActiveLink): ActiveLink | undefined {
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

  /** A link has left out or misplaced a peer that it answers for. */
  convict(link: Link): void {
    const { now } = this.core
    const { standing } = link
    this.raisedAt = now
    if (link.isDoubted || !this.core.sampling.mayAsk) return
    const isFresh = now - standing.until > CLEAR_PROBATIONS * standing.probationMs
    const forMs = isFresh ? FIRST_PROBATION_MS : Math.min(LAST_PROBATION_MS, 2 * standing.probationMs)
    if (this.doubt(link, forMs)) standing.probationMs = forMs
  }

  /** A link was wrong in a way that proves little by itself. */
  slipped(link: Link): void {
    const { now } = this.core
    const { standing } = link
    standing.slips = now - standing.slippedAt < SLIP_MEMORY_MS ? standing.slips + 1 : 1
    standing.slippedAt = now
    if (link.isDoubted) this.score(link, false)
    if (standing.slips >= SLIPS) this.convict(link)
  }

  /** Holds a doubted link's pose against a trusted one's. */
  score(link: Link, isRight: boolean): void {
    const { standing } = link
    if (isRight) standing.right++
    else if (++standing.wrong >= PROOF && standing.wrong > PROOF_SHARE * (standing.right + standing.wrong)) {
      standing.isProven = true
    }
  }

  /** Has others take over a link's cell for a while. False if too few would be left. */
  doubt(link: Link, forMs: number): boolean {
    const { now, links } = this.core
    if (!link.isDoubted) {
      const listed = links.active.filter(other => other.isListed)
      const doubted = listed.filter(other => other.isDoubted).length
      if (!link.isListed || doubted + 1 > MAX_DOUBTED_SHARE * listed.length) return false
      this.setDoubted(link, true)
    }
    link.standing.until = Math.max(link.standing.until, now + forMs)
    return true
  }

  sweep(): void {
    const { now, links } = this.core
    for (const link of links.active) {
      if (!link.isDoubted || now < link.standing.until) continue
      const { standing } = link
      const isStillWrong = standing.wrong > FORGIVEN_SHARE * (standing.right + standing.wrong)
      standing.right = standing.wrong = 0
      standing.isProven &&= isStillWrong
      if (standing.probationMs === 0 || !(isStillWrong || this.omits(link))) this.setDoubted(link, false)
      else standing.until = now + 2 * FIRST_PROBATION_MS
    }
  }

  /** A doubted link still reports its cell, so it can be held against those that took it over. */
  private omits(link: ActiveLink): boolean {
    const { roster, self, tuning } = this.core
    let [owed, lacking] = [0, 0]
    for (const known of roster.all) {
      if (!known.isCurrent || known.link || squareApart(known, self) > tuning.rangeMetres ** 2) continue
      if (this.answerableFor(known, link) !== link) continue
      owed++
      if (!known.sources.includes(link)) lacking++
    }
    return lacking > FORGIVEN_SHARE * owed
  }

  private setDoubted(link: Link, isDoubted: boolean): void {
    const { links, outbox, duties, hearing } = this.core
    link.isDoubted = isDoubted
    link.standing.isProven = false
    links.listVersion++
    for (const known of link.heard) {
      if (!known) continue
      duties.peerChanged(known)
      if (isDoubted && known.speaker === link) hearing.turnToAnother(known)
    }
    if (isDoubted) for (const other of links.active) outbox.flushWithin(other, 0)
  }
}
