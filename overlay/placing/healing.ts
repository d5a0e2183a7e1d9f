// Finding the rest of the world again. An island cannot tell that it is one, so peers keep probing, rarely, those
// whom they lost in silence. One link across is enough; the cells do the rest.
import { listens } from '../peer-record.js'
import type { Core } from '../core.js'
import { flank, squareApart } from '../geometry/site.js'
import type { ActiveLink } from '../links/link.js'
import type { Contact } from '../types.js'
import { equalBytes } from '../wire/bytes.js'

const MAX_LOST = 32
const MAX_CONTACTS = 32
/** Probes thin out as a loss recedes, and never stop: a partition can last for hours. */
const PROBE_GAP_SHARE = 1 / 10
const MIN_PROBE_GAP_MS = 3000
const MAX_PROBE_GAP_MS = 60_000
const ALONE_GAP_MS = 500
const ALONE_PROBES = 3
const RESUME_PROBES = 6
const INTRODUCTION_MS = 2500

export class Healing {
  private lostPeers: Contact[] = []
  private contacts: Contact[] = []
  private lostAt = 0
  private nextProbeAt = 0
  private nextIntroductionAt = 0

  constructor(private readonly core: Core) {}

  addContacts(contacts: readonly Contact[]): void {
    const kept = this.contacts.filter(old => !contacts.some(contact => equalBytes(contact.key, old.key)))
    this.contacts = [...contacts, ...kept].slice(0, MAX_CONTACTS)
    // Someone who was placed alone may be given the way to another island.
    for (const contact of contacts) if (this.core.self.place.isPlaced) this.lost(contact)
    this.lostAt = this.core.now
    this.nextProbeAt = this.core.now + ALONE_GAP_MS
    this.core.probing.probe(contacts.slice(0, ALONE_PROBES), ALONE_PROBES)
  }

  lost(contact: Contact): void {
    const { now } = this.core
    if (!listens(contact) || this.lostPeers.some(old => equalBytes(old.key, contact.key))) return
    // A full list drops one by lot, so that a stream of crashes does not push out all memory of an old partition.
    if (this.lostPeers.length >= MAX_LOST) this.lostPeers.splice(Math.floor(this.core.random() * MAX_LOST), 1)
    this.lostPeers.unshift(contact)
    this.lostAt = now
    this.nextProbeAt = Math.min(this.nextProbeAt, now + MIN_PROBE_GAP_MS)
    this.core.scouting.lost()
  }

  linked(link: ActiveLink): void {
    const { self, joining, tuning, peerRecord, routing, presence } = this.core
    if (this.lostPeers.length > 0) this.lostPeers = this.lostPeers.filter(old => !equalBytes(old.key, link.key))
    const isFar = squareApart(link.peer, self) > tuning.aoi ** 2
    if (!link.isProbe || !self.place.isPlaced || !isFar) return
    // The two may be of different islands. Whichever can be dialled is made known to its nearest in the other.
    if (listens(peerRecord)) joining.seek({ through: link })
    else routing.send(link.peer, undefined, presence.lead(link.peer))
  }

  /** After a long stall, the cell's old neighbours are the way back, and what was known of them is no longer news. */
  resume(): void {
    const { duties, roster, now } = this.core
    const neighbours = duties.ring.flatMap(known => known.peerRecord ?? [])
    roster.outdate()
    this.core.probing.probe(neighbours, RESUME_PROBES)
    this.nextProbeAt = now + ALONE_GAP_MS
  }

  sweep(): void {
    const { now, links, random, roster, probing, scouting } = this.core
    if (now >= this.nextProbeAt) {
      const gapMs = Math.min(MAX_PROBE_GAP_MS, (now - this.lostAt) * PROBE_GAP_SHARE)
      // A handful who have survived together are as cut off as one alone.
      const isAlone = links.active.length === 0 || (scouting.isShaken && scouting.isLonely)
      this.nextProbeAt = now + Math.max(isAlone ? ALONE_GAP_MS : MIN_PROBE_GAP_MS, gapMs) * (0.5 + random())
      probing.probe(this.lostPeers, isAlone ? ALONE_PROBES : 1)
      if (isAlone) probing.probe(this.contacts, ALONE_PROBES)
      // After heavy losses the lost are mostly dead, and older acquaintances further off are as good a bet.
      if (isAlone || scouting.isShaken) {
        probing.probe(roster.acquaintances.peerRecords(), isAlone ? ALONE_PROBES : 1)
      }
    }
    scouting.sweep()
    this.introduceUnreachable()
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
        if (!corner?.peerRecord || squareApart(corner, neighbour) <= tuning.rangeMetres ** 2) continue
        if (corner.link && this.core.listings.has(corner.link, neighbour)) continue
        routing.send(neighbour, neighbour.incarnation, presence.lead(corner))
      }
    }
  }
}
