// Finding the rest of the world again. An island cannot tell that it is one, so peers keep probing, rarely: those
// they lost in silence, and those that the DHT lists nearby. One link across is enough; the cells do the rest.
import type { Core } from '../core.js'
import { flank, squareApart } from '../geometry/site.js'
import type { ActiveLink } from '../links/link.js'
import { NEVER } from '../tuning.js'
import type { Contact } from '../types.js'
import { equalBytes } from '../wire/bytes.js'
import { ESSENTIAL } from '../wire/codes.js'
import { TILE_LEVELS, tileAt } from './tiles.js'

const MAX_LOST = 32
const MAX_CONTACTS = 32
/** Probes thin out as a loss recedes, and never stop: a partition can last for hours. */
const PROBE_GAP_SHARE = 1 / 10
const MIN_PROBE_GAP_MS = 3000
const MAX_PROBE_GAP_MS = 60_000
const ALONE_GAP_MS = 500
const ALONE_PROBES = 3
const MAX_PENDING_PROBES = 12
/** A real query costs about 0.2 s of CPU across the swarm. */
const DHT_ROUND_MS = 60_000
const FIRST_DHT_ROUND_MS = 2000
const INTRODUCTION_MS = 2500

export class Healing {
  /** Tried in turn, from the front. */
  private lostPeers: Contact[] = []
  private contacts: Contact[] = []
  private lostAt = 0
  private linkedAt = NEVER
  private nextProbeAt = 0
  private nextRoundAt = Infinity
  private lastRoundAt = NEVER
  private rounds = 0
  private lossesSinceRound = 0
  private nextIntroductionAt = 0

  constructor(private readonly core: Core) {}

  addContacts(contacts: readonly Contact[]): void {
    const kept = this.contacts.filter(old => !contacts.some(contact => equalBytes(contact.key, old.key)))
    this.contacts = [...contacts, ...kept].slice(0, MAX_CONTACTS)
    // Someone who was placed alone may be given the way to another island.
    for (const contact of contacts) if (this.core.self.place.isPlaced) this.lost(contact)
    this.lostAt = this.core.now
    this.nextProbeAt = this.core.now + ALONE_GAP_MS
    this.probeInTurn(this.contacts, Math.min(contacts.length, ALONE_PROBES))
  }

  lost(contact: Contact): void {
    const { now } = this.core
    if (contact.addresses.length === 0 || this.lostPeers.some(old => equalBytes(old.key, contact.key))) return
    // A full list drops one by lot, so that a stream of crashes does not push out all memory of an old partition.
    if (this.lostPeers.length >= MAX_LOST) this.lostPeers.splice(Math.floor(this.core.random() * MAX_LOST), 1)
    this.lostPeers.unshift(contact)
    this.lostAt = now
    this.nextProbeAt = Math.min(this.nextProbeAt, now + MIN_PROBE_GAP_MS)
    this.lossesSinceRound++
  }

  linked(link: ActiveLink): void {
    const { self, joining, tuning, card, routing, presence } = this.core
    if (this.lostPeers.length > 0) this.lostPeers = this.lostPeers.filter(old => !equalBytes(old.key, link.key))
    const isFar = squareApart(link.peer, self) > tuning.aoi ** 2
    if (!link.isProbe || !self.place.isPlaced || !isFar) return
    // The two may be of different islands. Whichever can be dialled is made known to its nearest in the other.
    if (card.addresses.length > 0) joining.seek({ through: link })
    else routing.send(link.peer, undefined, presence.lead(link.peer))
  }

  placed(): void {
    this.nextRoundAt = this.core.now + Math.round(FIRST_DHT_ROUND_MS * (1 + this.core.random()))
  }

  /** After a long stall, the cell's old neighbours are the way back, and what was known of them is no longer news. */
  resume(): void {
    const { duties, roster, now } = this.core
    const neighbours = duties.ring.flatMap(known => known.card ?? [])
    roster.outdate()
    this.probeSome(neighbours, MAX_PENDING_PROBES / 2)
    this.nextProbeAt = now + ALONE_GAP_MS
  }

  /** Dials up to `count` of those that are strangers here, chosen by lot, and returns how many. */
  probeSome(contacts: readonly Contact[], count: number): number {
    const { roster, random } = this.core
    const strangers = contacts.filter(
      ({ key }) => !roster.all.some(known => known.isCurrent && known.card && equalBytes(known.card.key, key))
    )
    let probed = 0
    while (probed < count && strangers.length > 0) {
      if (this.probe(strangers.splice(Math.floor(random() * strangers.length), 1)[0])) probed++
    }
    return probed
  }

  sweep(): void {
    const { now, links, random, roster } = this.core
    if (now >= this.nextProbeAt) {
      const gapMs = Math.min(MAX_PROBE_GAP_MS, (now - this.lostAt) * PROBE_GAP_SHARE)
      const isAlone = links.active.length === 0
      this.nextProbeAt = now + Math.max(isAlone ? ALONE_GAP_MS : MIN_PROBE_GAP_MS, gapMs) * (0.5 + random())
      this.probeInTurn(this.lostPeers, isAlone ? ALONE_PROBES : 1)
      if (isAlone) this.probeInTurn(this.contacts, ALONE_PROBES)
      // After heavy losses the lost are mostly dead, and older acquaintances further off are as good a bet.
      if (isAlone || this.lossesSinceRound > links.active.length) {
        this.probeSome(roster.acquaintances.cards(), isAlone ? ALONE_PROBES : 1)
      }
    }
    this.visitDht()
    this.introduceUnreachable()
  }

  private probeInTurn(queue: Contact[], count: number): void {
    for (let tried = 0, probed = 0; tried < queue.length && probed < count; tried++) {
      const [contact] = queue.splice(0, 1)
      queue.push(contact)
      probed += this.probeSome([contact], 1)
    }
  }

  private probe(contact: Contact): boolean {
    const { links } = this.core
    if (contact.addresses.length === 0 || links.all.length - links.active.length >= MAX_PENDING_PROBES) return false
    const link = links.dial(contact)
    if (link) link.need = ESSENTIAL
    return link !== undefined
  }

  /** One peer in about seven stands for its patch: it lists itself, and looks for strangers under the same tile. */
  private visitDht(): void {
    const { now, hasDht, self, card, duties, roster, links, tuning, host, stats, random } = this.core
    if (links.active.length > 0) this.linkedAt = now
    const isStranded = links.active.length === 0 && now - this.linkedAt < DHT_ROUND_MS
    const isShaken =
      (isStranded || this.lossesSinceRound > links.active.length) && now - this.lastRoundAt > DHT_ROUND_MS / 6
    if (!hasDht || !self.place.isPlaced || (now < this.nextRoundAt && !isShaken)) return
    this.nextRoundAt = now + DHT_ROUND_MS * (0.75 + random() / 2)
    this.lastRoundAt = now
    this.lossesSinceRound >>= 1
    const listens = card.addresses.length > 0
    const outranks = (other: (typeof roster.all)[number]): boolean =>
      other.isCurrent &&
      (other.card?.addresses.length ? !listens || other.tag < self.tag : !listens && other.tag < self.tag)
    if (duties.ring.some(outranks)) return
    const levels = roster.all.some(outranks) ? 1 : TILE_LEVELS
    for (let level = 0; listens && level < levels; level++) host.register(tileAt(level, self, tuning))
    // The first round follows a join, which has just found its way.
    if (this.rounds++ === 0 && !isShaken) return
    stats.lookUps++
    host.lookUp(tileAt(this.rounds % levels, self, tuning))
  }

  /** A neighbour that cannot be dialled still needs the corners of the triangles shared with it, so they are routed. */
  private introduceUnreachable(): void {
    const { now, self, duties, routing, tuning, presence } = this.core
    if (now < this.nextIntroductionAt) return
    this.nextIntroductionAt = now + INTRODUCTION_MS
    for (const neighbour of duties.ring) {
      if (neighbour.link || neighbour.failedDials === 0) continue
      for (const corner of [self, flank(self, neighbour, duties.ring, 1), flank(self, neighbour, duties.ring, -1)]) {
        // Within range, it hears of them anyway.
        if (!corner?.card || squareApart(corner, neighbour) <= tuning.rangeMetres ** 2) continue
        if (corner.link?.neighbours.includes(neighbour)) continue
        routing.send(neighbour, neighbour.tag, presence.lead(corner))
      }
    }
  }
}
