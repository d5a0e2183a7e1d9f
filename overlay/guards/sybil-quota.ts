// Identities cost nothing, so each link has a quota of peers that no other link has named. The rest are withheld: not
// shown, dialled or passed on. The link is then distrusted, so that others report its cell and confirm the real ones.
import type { Core } from '../core.js'
import type { Link } from '../links/link.js'
import type { KnownPeer } from '../peers/known.js'
import { NEVER } from '../tuning.js'

const ALLOWANCE = 32
/** Cells grow with the crowd. */
const ALLOWANCE_PER_CONFIRMED = 1 / 16
/** With fewer links there may be no second source. */
const MIN_LINKS = 4
/** Time for others to take over a cell and report it. */
const TRIAL_MS = 2500

export class SybilQuota {
  private allowance = ALLOWANCE

  constructor(private readonly core: Core) {}

  /** A joiner learns of everyone from its first few links, so the quota would starve it. */
  private get isExempt(): boolean {
    return !this.core.join.hasSettled || this.core.links.active.length < MIN_LINKS
  }

  /** `link` has begun to report a peer. */
  bound(known: KnownPeer, link: Link, isStranger: boolean): void {
    if (!isStranger) return this.confirm(known, link)
    const { links, linkLists } = this.core
    if (links.active.some(other => other !== link && other.isTrusted && linkLists.has(other, known))) return
    known.introducer = link
    known.isWithheld = link.introduced >= this.allowance && !this.isExempt
    link.introduced++
    if (known.isWithheld && link.excessiveSince === NEVER) link.excessiveSince = this.core.now
  }

  /** `link` has named a peer, in any way. */
  confirm(known: KnownPeer, link: Link): void {
    const { introducer } = known
    if (!introducer || (link !== known.link && (link === introducer || link.isDistrusted))) return
    introducer.introduced--
    known.introducer = undefined
    if (introducer.excessiveSince !== NEVER) this.core.reportTable.peerChanged(known)
    if (known.isWithheld || introducer.isDiscredited) this.release(known, link)
  }

  /** Peers introduced by a link that is over its quota are not reported onward. */
  isOnTrial({ introducer }: KnownPeer): boolean {
    return introducer !== undefined && introducer.introduced > this.allowance && !this.isExempt
  }

  forget(known: KnownPeer): void {
    if (known.introducer) known.introducer.introduced--
    known.introducer = undefined
  }

  sweep(confirmed: number): void {
    const { now, links, reputation } = this.core
    this.allowance = ALLOWANCE + Math.floor(confirmed * ALLOWANCE_PER_CONFIRMED)
    for (const link of links.active) {
      const isExcessive = link.introduced > this.allowance && !this.isExempt
      if (isExcessive) reputation.distrust(link, TRIAL_MS / 2)
      else if (link.excessiveSince !== NEVER) this.releaseAll(link)
      if (!isExcessive) link.excessiveSince = NEVER
      else if (link.excessiveSince === NEVER) link.excessiveSince = now
      link.hasFailedTrial = isExcessive && link.isDistrusted && now - link.excessiveSince >= TRIAL_MS
    }
  }

  private releaseAll(link: Link): void {
    link.hasFailedTrial = false
    for (const known of link.bindings) {
      if (known?.introducer !== link) continue
      this.core.reportTable.peerChanged(known)
      if (known.isWithheld) this.release(known)
    }
  }

  private release(known: KnownPeer, by?: Link): void {
    known.isWithheld = false
    // A link that has just bound it is about to say where it is.
    if (!by || !known.sources.includes(by)) this.core.updateFilter.failOver(known)
  }
}
