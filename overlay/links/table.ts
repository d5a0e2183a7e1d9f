// The links that exist, and what opening, listing and closing one does to the rest of the peer.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { MAX_LINKS } from '../limits.js'
import { removeFrom } from '../lists.js'
import type { KnownPeer } from '../peers/known.js'
import { Pool } from '../pool.js'
import { DIAL_TIMEOUT_MS, NEVER, QUIET_EXTRA_MS } from '../tuning.js'
import type { CloseReason, Contact, LinkId } from '../types.js'
import { equalBytes } from '../wire/bytes.js'
import { ESSENTIAL, EVICTED, OWN_REFERENCE, UNNEEDED } from '../wire/codes.js'
import { Link, OWES_PING, type ActiveLink, type LinkState } from './link.js'
import { mayBeQuiet } from './quiet.js'

const SLOT_SPAN = 64
const FIRST_RETRY_MS = 2000
const LAST_RETRY_MS = 60_000
/** Few peers in a town have fewer links, so little of the pool lies unused. */
const POOLED = 13
const NO_KEY = new Uint8Array(0)

export const blankLink = (): Link => new Link(0, 0, NO_KEY, false, 'closed', NEVER)

export class LinkTable {
  /** Every link, unfinished dials included: each takes one of `MAX_LINKS` slots. */
  readonly all: Link[] = []
  readonly active: ActiveLink[] = []
  readonly bySlot: Array<Link | undefined> = []
  /** Rises whenever a link is listed or unlisted. */
  listVersion = 0
  /** Active links that have ended with no goodbye. */
  losses = 0
  /** Some link has been pinged for its silence, as of the last tick. */
  hasOverdue = false
  private opened = 0
  /** No link was last heard before then. */
  private allHeardAt = 0
  private readonly pool = new Pool(POOLED, blankLink)

  constructor(private readonly core: Core) {}

  /** Ids only rise. */
  get latestId(): LinkId {
    return (this.opened + 1) * SLOT_SPAN - 1
  }

  get(id: LinkId): Link | undefined {
    const link = this.bySlot[id % SLOT_SPAN]
    return link?.id === id ? link : undefined
  }

  hasKey(key: Uint8Array): boolean {
    return equalBytes(key, this.core.peerRecord.key) || this.all.some(link => equalBytes(link.key, key))
  }

  accept(key: Uint8Array): Link | undefined {
    return this.add(key, false, 'handshake')
  }

  /** `known` is left out for a probe. */
  dial(target: Contact, known?: KnownPeer): Link | undefined {
    if (this.hasKey(target.key) || !this.core.gate.mayDial(target.key)) return undefined
    const link = this.add(target.key, true, 'dialling')
    if (!link) return undefined
    link.peer = known
    link.isProbe = !known
    if (known) known.isBeingDialled = true
    this.core.stats.dials++
    this.core.host.dial(link.id, target, known ? this.signallersFor(known) : [])
    return link
  }

  activate(link: Link, peer: KnownPeer): ActiveLink {
    const { core } = this
    if (link.peer) link.peer.isBeingDialled = false
    const active = Object.assign(link, { peer })
    link.state = 'active'
    link.since = link.heardAt = core.now
    link.bindings[OWN_REFERENCE] = peer
    peer.link = link
    peer.goneAt = peer.retryAt = peer.wantedSince = NEVER
    peer.failedDials = 0
    this.active.push(active)
    core.sybilQuota.confirm(peer, link)
    core.peerTable.addSource(peer, link)
    core.reportTable.reportSelf(active)
    this.relist(link)
    return active
  }

  /** Call after a change to a link's needs or to whether it is suspect. */
  relist(link: Link): void {
    const { core } = this
    const isSpare =
      link.need === EVICTED || link.theirNeed === EVICTED || (link.need === UNNEEDED && link.theirNeed === UNNEEDED)
    if (!isSpare) link.spareSince = NEVER
    else if (link.spareSince === NEVER) link.spareSince = core.now
    const isListed = link.state === 'active' && !link.isSuspect && !isSpare
    if (isListed === link.isListed) return
    link.isListed = isListed
    this.listVersion++
    if (link.peer) core.reportTable.peerChanged(link.peer)
    link.isCellStale ||= isListed
    if (isListed) return
    // Others must take over a lost link's cell: at once if it is dead, and before it closes if it is only spare.
    const delayMs = link.state === 'active' && !link.isSuspect ? core.tuning.lazyMs : 0
    for (const other of this.active) core.outbox.flushWithin(other, delayMs)
  }

  /** Ends a link from this side, and tells the other why. */
  close(link: Link, reason: CloseReason): void {
    if (link.state === 'closed') return
    if (link.state !== 'dialling') this.core.outbox.sendBye(link, reason)
    this.drop(link, reason)
  }

  /** Ends a link without a word: the other end has said goodbye, or cannot be reached. */
  drop(link: Link, reason: CloseReason): void {
    this.forget(link, reason)
    this.core.host.close(link.id, reason)
  }

  forget(link: Link, reason: CloseReason): void {
    const { core } = this
    const { peer, state } = link
    link.state = 'closed'
    link.since = core.now
    this.pool.release(link)
    this.bySlot[link.slot] = undefined
    removeFrom(this.all, link)
    core.selector.reconsider()
    if (!peer) return
    if (reason !== 'unneeded' || state !== 'active') this.backOff(peer, reason, state)
    if (state !== 'active') {
      peer.isBeingDialled = false
      return
    }
    removeFrom<Link>(this.active, link)
    core.linkLists.linkClosed(link)
    peer.link = undefined
    this.relist(link)
    core.reportTable.linkClosed(link)
    const isOnPurpose = reason === 'unneeded' || reason === 'full'
    for (const known of link.bindings) if (known) core.peerTable.removeSource(known, link, isOnPurpose)
    if (reason === 'timeout') this.losses++
    if (reason === 'left') core.peerTable.markGone(peer)
    else if (reason === 'timeout' && peer.peerRecord) core.partitionRepair.lost(peer.peerRecord)
    core.router.linkClosed(link)
    link.empty()
  }

  ping(link: Link): void {
    link.owed |= OWES_PING
    this.core.outbox.flushWithin(link, 0)
  }

  /** Leaves it out of the link list until it is heard from. */
  suspect(link: Link): void {
    if (!link.isPinged) this.ping(link)
    link.isPinged = link.isSuspect = true
    this.relist(link)
  }

  /** Pings, suspects and finally closes silent links. */
  checkSilence(): void {
    const { livenessTime, tuning } = this.core
    this.hasOverdue = false
    if (livenessTime - this.allHeardAt < tuning.pingAfterMs) return
    this.allHeardAt = livenessTime
    for (let i = this.active.length - 1; i >= 0; i--) {
      const link = this.active[i]
      this.allHeardAt = Math.min(this.allHeardAt, link.heardAt)
      if (livenessTime - link.heardAt >= tuning.pingAfterMs) this.endureSilence(link)
      this.hasOverdue ||= link.isPinged
    }
  }

  private endureSilence(link: ActiveLink): void {
    const { core } = this
    const { tuning } = core
    const silenceMs =
      core.livenessTime - link.heardAt - link.clock.roundTripMs / 2 - (mayBeQuiet(link) ? QUIET_EXTRA_MS : 0)
    if (silenceMs < tuning.pingAfterMs) return
    core.tickSoon()
    if (silenceMs > tuning.linkTimeoutMs) this.close(link, 'timeout')
    else if (!link.isPinged) {
      link.isPinged = true
      this.ping(link)
      core.reportTable.standInFor(link.peer)
    } else if (silenceMs > tuning.suspectAfterMs + link.clock.roundTripMs) this.suspect(link)
  }

  sweep(): void {
    const { now, tuning, livenessTime } = this.core
    // Long enough for the new link list to be sent and acted on.
    const spareMs = tuning.lazyMs + tuning.lingerMs
    for (let i = this.all.length - 1; i >= 0; i--) {
      const link = this.all[i]
      if (link.state !== 'active') {
        if (livenessTime - link.since > DIAL_TIMEOUT_MS) this.close(link, 'timeout')
      } else if (link.spareSince !== NEVER && now - link.spareSince > spareMs) this.closeSpare(link)
    }
  }

  private closeSpare(link: Link): void {
    if (link.peer && link.theirNeed === ESSENTIAL) this.core.outbox.sendReferrals(link, link.peer)
    this.close(link, link.need === EVICTED || link.theirNeed === EVICTED ? 'full' : 'unneeded')
  }

  private backOff(peer: KnownPeer, reason: CloseReason, state: LinkState): void {
    const { now, random } = this.core
    if (reason === 'garbage' || reason === 'version') peer.retryAt = now + LAST_RETRY_MS
    // A dial that crossed another, or a link that worked until now, says little about the next try.
    else if (reason === 'unneeded' || (state === 'active' && reason !== 'full')) peer.retryAt = now + 500
    else {
      const waitMs = Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** peer.failedDials++)
      peer.retryAt = now + Math.round(waitMs * (0.5 + random() / 2))
    }
  }

  private add(key: Uint8Array, isOutgoing: boolean, state: LinkState): Link | undefined {
    if (this.core.quarantine.refusesKey(key) || this.core.uplink.isJammed) return undefined
    if (this.all.length >= MAX_LINKS) {
      const spare = this.active.find(link => link.spareSince !== NEVER)
      if (spare) this.closeSpare(spare)
      else if (!this.core.gate.makeRoom()) return undefined
    }
    let slot = 0
    while (this.bySlot[slot]) slot++
    const fresh = new Link(++this.opened * SLOT_SPAN + slot, slot, key, isOutgoing, state, this.core.now)
    const link = this.pool.acquire(fresh, spare => this.isForgotten(spare))
    this.bySlot[slot] = link
    this.all.push(link)
    return link
  }

  /** Whether a closed link can be reused. Peer entries, and the caller that just closed it, may still hold it. */
  private isForgotten(link: Link): boolean {
    const { now, crossChecks, peerTable } = this.core
    const isCited = ({ primary, introducer }: KnownPeer): boolean => primary === link || introducer === link
    return link.since === NEVER || (link.since < now && crossChecks.isIdle && !peerTable.all.some(isCited))
  }

  /** The links that lead to a link of `known`, nearest to it first. */
  private signallersFor(known: KnownPeer): LinkId[] {
    const signallers = this.active.filter(link => !link.isSuspect && this.core.linkLists.has(link, known))
    signallers.sort((a, b) => squareApart(a.peer, known) - squareApart(b.peer, known))
    // A source may have linked to it since it last said.
    return (signallers.length > 0 ? signallers : known.sources).slice(0, 3).map(link => link.id)
  }
}
