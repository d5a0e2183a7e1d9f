// The protocol's face to its drivers.
import type { PeerRecord } from './peer-record.js'
import { Core } from './core.js'
import { MAX_PAYLOAD_BYTES } from './limits.js'
import { receive } from './links/inbox.js'
import { look, neighbourhood, vicinity } from './peers/view.js'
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
    return epoch + (core.outbox.isPressed ? core.now : core.nextTickAt)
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

  get stats(): api.OverlayStats {
    const { stats, links, roster, budget } = this.core
    stats.links = 0
    for (const link of links.all) if (link.state !== 'dialling') stats.links++
    stats.known = roster.all.length
    stats.coarseness = budget.coarseness
    return stats
  }

  advance(now: number): void {
    const { core } = this
    if (!this.reach(now)) return
    if (core.now >= core.nextTickAt) core.tick()
    else if (core.outbox.isPressed) core.outbox.flushAll(false)
  }

  found(now: number): void {
    if (this.reach(now) && !this.core.self.place.isPlaced) this.core.joining.finish()
  }

  join(now: number, contacts: readonly api.Contact[]): void {
    if (this.reach(now)) this.core.healing.addContacts(contacts)
  }

  leave(now: number): void {
    if (!this.reach(now)) return
    const { links, outbox, duties, roster, listings } = this.core
    outbox.flushAll(false)
    // The neighbours close the hole themselves, given each other; and nobody is left without a way on.
    duties.redrawRing()
    for (const link of links.active) {
      const hasOthers = roster.all.some(known => listings.has(link, known))
      if (link.peer.isAdjacent || !hasOthers) outbox.sendLeads(link, link.peer)
    }
    this.hasLeft = true
    for (const link of links.active) link.unacknowledged.length = link.mail.length = 0
    while (links.all.length > 0) links.close(links.all[0], 'left')
  }

  setPeerRecord(now: number, peerRecord: PeerRecord): void {
    if (this.reach(now)) this.core.presence.setPeerRecord(peerRecord)
  }

  move(now: number, motion: api.Motion): void {
    if (!this.reach(now)) return
    this.core.presence.move(motion, false)
    this.core.hurry()
  }

  teleport(now: number, position: Readonly<api.Vector3>): void {
    if (!this.reach(now)) return
    this.core.presence.move({ position, velocity: [0, 0, 0] }, true)
    this.core.hurry()
  }

  self(now: number): api.AvatarState {
    this.reach(now)
    return this.core.avatar.stateAt(this.core.now)
  }

  look(now: number, smooth = false, everyZone = false): api.Sighting[] {
    return this.reach(now) ? look(this.core, smooth, everyZone) : []
  }

  neighbourhood(): api.Neighbourhood {
    return neighbourhood(this.core)
  }

  vicinity(): api.Vicinity {
    return vicinity(this.core)
  }

  setRole(now: number, zone: number, willingness: number): void {
    if (this.reach(now)) this.core.presence.setRole(zone | 0, willingness & 255)
  }

  sendToLink(now: number, incarnation: number, payload: Uint8Array, patienceMs = 0): 'sent' | 'full' | 'unlinked' {
    const link = this.takes(now, payload) ? this.core.roster.get(incarnation)?.link : undefined
    if (!link || link.isSuspect) return 'unlinked'
    return this.core.post.queue(
      link,
      { kind: 'note', queuedAt: this.core.now, payload: new Uint8Array(payload) },
      patienceMs
    )
      ? 'sent'
      : 'full'
  }

  sendToRange(now: number, payload: Uint8Array): boolean {
    return this.takes(now, payload) && this.core.shouting.send(new Uint8Array(payload))
  }

  sendToPeer(now: number, incarnation: number, payload: Uint8Array, near?: readonly [number, number]): boolean {
    if (!this.takes(now, payload)) return false
    const { roster, routing, self } = this.core
    const known = incarnation === self.incarnation ? self : roster.get(incarnation)
    const target = known?.hasPlace ? known : near && { siteX: near[0], siteZ: near[1] }
    return target !== undefined && routing.send(target, incarnation, new Uint8Array(payload))
  }

  sendToPoint(now: number, [siteX, siteZ]: readonly [number, number], payload: Uint8Array): boolean {
    return this.takes(now, payload) && this.core.routing.send({ siteX, siteZ }, undefined, new Uint8Array(payload))
  }

  quarantine(now: number, peerRecord: PeerRecord, offence: api.Offence): void {
    if (this.reach(now)) this.core.shunning.quarantine(peerRecord, offence)
  }

  isQuarantined(peerRecord: PeerRecord): boolean {
    return this.core.shunning.refuses(peerRecord)
  }

  setBanned(now: number, persons: ReadonlySet<string>): void {
    if (this.reach(now)) this.core.shunning.setBanned(persons)
  }

  accept(now: number, key: Uint8Array): api.LinkId | undefined {
    return this.reach(now) && this.core.door.admits(key) ? this.core.links.accept(key)?.id : undefined
  }

  opened(now: number, id: api.LinkId): void {
    const { core } = this
    const link = this.reach(now) ? core.links.get(id) : undefined
    if (link?.state !== 'dialling') return
    link.state = 'greeting'
    link.since = core.now
    core.outbox.sendHello(link)
  }

  closed(now: number, id: api.LinkId): void {
    const link = this.reach(now) ? this.core.links.get(id) : undefined
    if (link) this.core.links.forget(link, 'timeout')
  }

  receive(now: number, id: api.LinkId, frame: Uint8Array): void {
    const link = this.reach(now) ? this.core.links.get(id) : undefined
    if (link && link.state !== 'dialling') receive(this.core, link, frame)
  }

  drained(now: number, id: api.LinkId): void {
    const link = this.reach(now) ? this.core.links.get(id) : undefined
    if (!link) return
    link.isBackedUp = false
    this.core.outbox.flushWithin(link, 0)
  }

  lookedUp(now: number, tile: string, contacts: readonly api.Contact[], servers: readonly api.Contact[]): void {
    if (this.reach(now) && !this.core.joining.lookedUp(tile, contacts)) this.core.scouting.lookedUp(contacts, servers)
  }

  private takes(now: number, payload: Uint8Array): boolean {
    return this.reach(now) && payload.length <= MAX_PAYLOAD_BYTES
  }

  /** Moves the clock; false once the peer has left. */
  private reach(now: number): boolean {
    if (this.hasLeft) return false
    this.epoch ??= now
    this.core.reach(Math.floor(now - this.epoch))
    return true
  }
}
