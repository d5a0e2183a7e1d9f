// Implements `Overlay`, the interface that drivers call, on top of `Core`.
import type { PeerRecord } from './peer-record.js'
import { Core } from './core.js'
import { MAX_PAYLOAD_BYTES } from './limits.js'
import { receive } from './links/inbox.js'
import { look, neighbourhood, vicinity } from './peers/view.js'
import { NEVER } from './tuning.js'
import type * as api from './types.js'

export function createOverlay(options: api.OverlayOptions): api.Overlay {
  return new PureOverlay(new Core(options))
}

class PureOverlay implements api.Overlay {
  /** The driver's time at the first call. */
  private epoch: number | undefined = undefined
  private hasLeft = false

  constructor(private readonly core: Core) {}

  get deadline(): number {
    const { core, epoch } = this
    if (epoch === undefined || this.hasLeft) return Infinity
    return epoch + (core.outbox.needsFlush ? core.now : core.nextTickAt)
  }

  get isPlaced(): boolean {
    return this.core.self.place.isPlaced && !this.core.presence.isTeleportOwed
  }

  get jumps(): number {
    return this.core.presence.jumps
  }

  get losses(): number {
    return this.core.links.losses
  }

  get props(): api.AvatarProps {
    return this.core.propsPublisher.own
  }

  get stats(): api.OverlayStats {
    const { stats, links, peerTable, budget } = this.core
    stats.links = 0
    for (const link of links.all) if (link.state !== 'dialling') stats.links++
    stats.known = peerTable.all.length
    stats.coarseness = budget.coarseness
    return stats
  }

  advance(now: number): void {
    const { core } = this
    if (!this.setTime(now)) return
    if (core.now >= core.nextTickAt) core.tick()
    else if (core.outbox.needsFlush) core.outbox.flushAll(false)
  }

  found(now: number): void {
    if (this.setTime(now) && !this.core.self.place.isPlaced) this.core.join.finish()
  }

  join(now: number, contacts: readonly api.Contact[]): void {
    if (this.setTime(now)) this.core.partitionRepair.addContacts(contacts)
  }

  meet(now: number, key: Uint8Array): void {
    if (this.setTime(now)) this.core.prober.dial({ key, addresses: [] })
  }

  leave(now: number): void {
    if (!this.setTime(now)) return
    const { links, outbox, reportTable, peerTable, linkLists } = this.core
    outbox.flushAll(false)
    // Refer the enclosing neighbours to each other, so that they close the hole, and leave no link without a contact.
    reportTable.updateEnclosing()
    for (const link of links.active) {
      const hasOthers = peerTable.all.some(known => linkLists.has(link, known))
      if (link.peer.isEnclosing || !hasOthers) outbox.sendReferrals(link, link.peer)
    }
    this.hasLeft = true
    for (const link of links.active) link.unacknowledged = link.queue = undefined
    while (links.all.length > 0) links.close(links.all[0], 'left')
  }

  setPeerRecord(now: number, peerRecord: PeerRecord): void {
    if (this.setTime(now)) this.core.presence.setPeerRecord(peerRecord)
  }

  setRules(now: number, rules: api.WorldRules): void {
    if (this.setTime(now)) this.core.setRules(rules)
  }

  move(now: number, motion: api.Motion): void {
    if (!this.setTime(now)) return
    const { core } = this
    if (core.presence.move(motion, false) || core.presence.isSurprising) core.hurry()
    else core.movedAsExpected()
  }

  teleport(now: number, position: Readonly<api.Vector3>): void {
    if (!this.setTime(now)) return
    this.core.presence.move({ position, velocity: [0, 0, 0] }, true)
    this.core.hurry()
  }

  self(now: number): api.AvatarState {
    this.setTime(now)
    return this.core.avatar.stateAt(this.core.now)
  }

  setProps(now: number, props: api.AvatarProps): void {
    if (this.setTime(now)) this.core.propsPublisher.set(props)
  }

  look(now: number, smooth = false, everyZone = false): api.Sighting[] {
    return this.setTime(now) ? look(this.core, smooth, everyZone) : []
  }

  neighbourhood(): api.Neighbourhood {
    return neighbourhood(this.core)
  }

  vicinity(): api.Vicinity {
    return vicinity(this.core)
  }

  setRole(now: number, zone: number, willingness: number): void {
    if (this.setTime(now)) this.core.presence.setRole(zone | 0, willingness & 127)
  }

  sendToLink(now: number, incarnation: number, payload: Uint8Array, patienceMs = 0): 'sent' | 'full' | 'unlinked' {
    const link = this.takes(now, payload) ? this.core.peerTable.get(incarnation)?.link : undefined
    if (!link || link.isSuspect) return 'unlinked'
    const message = { kind: 'link', queuedAt: this.core.now, payload: new Uint8Array(payload) } as const
    return this.core.messenger.queue(link, message, patienceMs) ? 'sent' : 'full'
  }

  sendToRange(now: number, payload: Uint8Array): boolean {
    return this.takes(now, payload) && this.core.broadcaster.send(new Uint8Array(payload))
  }

  sendToPeer(now: number, incarnation: number, payload: Uint8Array, near?: readonly [number, number]): boolean {
    if (!this.takes(now, payload)) return false
    const { peerTable, router, self } = this.core
    const known = incarnation === self.incarnation ? self : peerTable.get(incarnation)
    const target = known?.hasPlace ? known : near && { siteX: near[0], siteZ: near[1] }
    return target !== undefined && router.send(target, incarnation, new Uint8Array(payload))
  }

  sendToPoint(now: number, [siteX, siteZ]: readonly [number, number], payload: Uint8Array): boolean {
    return this.takes(now, payload) && this.core.router.send({ siteX, siteZ }, undefined, new Uint8Array(payload))
  }

  quarantine(now: number, peerRecord: PeerRecord, offence: api.Offence): void {
    if (this.setTime(now)) this.core.quarantine.add(peerRecord, offence)
  }

  isQuarantined(peerRecord: PeerRecord): boolean {
    return this.core.quarantine.refuses(peerRecord)
  }

  setBanned(now: number, persons: ReadonlySet<string>): void {
    if (this.setTime(now)) this.core.quarantine.setBanned(persons)
  }

  accept(now: number, key: Uint8Array): api.LinkId | undefined {
    return this.setTime(now) && this.core.gate.admits(key) ? this.core.links.accept(key)?.id : undefined
  }

  opened(now: number, id: api.LinkId): void {
    const { core } = this
    const link = this.setTime(now) ? core.links.get(id) : undefined
    if (link?.state !== 'dialling') return
    link.state = 'handshake'
    link.since = core.now
    core.outbox.sendHello(link)
  }

  closed(now: number, id: api.LinkId): void {
    const link = this.setTime(now) ? this.core.links.get(id) : undefined
    if (link) this.core.links.forget(link, 'timeout')
  }

  receive(now: number, id: api.LinkId, frame: Uint8Array): void {
    const link = this.setTime(now) ? this.core.links.get(id) : undefined
    if (link && link.state !== 'dialling') receive(this.core, link, frame)
  }

  drained(now: number, id: api.LinkId): void {
    const link = this.setTime(now) ? this.core.links.get(id) : undefined
    if (!link) return
    link.isBackedUp = false
    // A frame for each link that drains would fill the uplink again.
    if (link.flushAt !== NEVER) this.core.outbox.needsFlush = true
    if (link.queuedBytes > 0) this.core.outbox.flushWithin(link, 0)
  }

  lookedUp(now: number, tile: string, contacts: readonly api.Contact[], servers: readonly api.Contact[]): void {
    if (this.setTime(now) && !this.core.join.lookedUp(tile, contacts)) this.core.discovery.lookedUp(contacts, servers)
  }

  private takes(now: number, payload: Uint8Array): boolean {
    return this.setTime(now) && payload.length <= MAX_PAYLOAD_BYTES
  }

  /** Moves the clock; false once the peer has left. */
  private setTime(now: number): boolean {
    if (this.hasLeft) return false
    this.epoch ??= now
    this.core.setTime(Math.floor(now - this.epoch))
    return true
  }
}
