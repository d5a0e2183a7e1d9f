// Peer records cost nothing, so one link may vouch for only so many peers that no other link has named. The rest are withheld:
// not shown, dialled or passed on. The link is then doubted, so that others report its cell and name those who are real.
import type { Core } from '../core.js'
import type { Link } from '../links/link.js'
import type { Known } from '../peers/known.js'
import { NEVER } from '../tuning.js'

const ALLOWANCE = 32
/** Cells grow with the crowd. */
const ALLOWANCE_PER_CONFIRMED = 1 / 16
/** With fewer links there may be no second word to be had. */
const MIN_LINKS = 4
/** Time for others to take over a cell and report it. */
const TRIAL_MS = 2500

export class Introductions {
  private allowance = ALLOWANCE

  constructor(private readonly core: Core) {}

  /** A joiner has everything from its first few links. */
  private get isCredulous(): boolean {
    return !this.core.joining.hasSettled || this.core.links.active.length < MIN_LINKS
  }

  /** `link` has begun to report a peer. */
  bound(known: Known, link: Link, isStranger: boolean): void {
    if (!isStranger) return this.confirm(known, link)
    const { links, listings } = this.core
    if (links.active.some(other => other !== link && other.isTrusted && listings.has(other, known))) return
    known.introducer = link
    known.isWithheld = link.introduced >= this.allowance && !this.isCredulous
    link.introduced++
    if (known.isWithheld && link.excessiveSince === NEVER) link.excessiveSince = this.core.now
  }

  /** `link` has named a peer, in any way. */
  confirm(known: Known, link: Link): void {
    const { introducer } = known
    if (!introducer || (link !== known.link && (link === introducer || link.isDoubted))) return
    introducer.introduced--
    known.introducer = undefined
    if (introducer.excessiveSince !== NEVER) this.core.duties.peerChanged(known)
    if (known.isWithheld || introducer.isDiscredited) this.release(known, link)
  }

  /** What a link under trial has introduced goes no further. */
  isOnTrial({ introducer }: Known): boolean {
    return introducer !== undefined && introducer.introduced > this.allowance && !this.isCredulous
  }

  forget(known: Known): void {
    if (known.introducer) known.introducer.introduced--
    known.introducer = undefined
  }

  sweep(confirmed: number): void {
    const { now, links, doubts } = this.core
    this.allowance = ALLOWANCE + Math.floor(confirmed * ALLOWANCE_PER_CONFIRMED)
    for (const link of links.active) {
      const isExcessive = link.introduced > this.allowance && !this.isCredulous
      if (isExcessive) doubts.doubt(link, TRIAL_MS / 2)
      else if (link.excessiveSince !== NEVER) this.releaseAll(link)
      if (!isExcessive) link.excessiveSince = NEVER
      else if (link.excessiveSince === NEVER) link.excessiveSince = now
      link.hasFailedTrial = isExcessive && link.isDoubted && now - link.excessiveSince >= TRIAL_MS
    }
  }

  private releaseAll(link: Link): void {
    link.hasFailedTrial = false
    for (const known of link.heard) {
      if (known?.introducer !== link) continue
      this.core.duties.peerChanged(known)
      if (known.isWithheld) this.release(known)
    }
  }

  private release(known: Known, by?: Link): void {
    known.isWithheld = false
    // A link that has just bound it is about to say where it is.
    if (!by || !known.sources.includes(by)) this.core.hearing.turnToAnother(known)
  }
}
