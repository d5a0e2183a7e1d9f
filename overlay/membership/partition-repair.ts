// A partition cannot tell that it is one, so each peer keeps probing, rarely, the peers that it lost without a goodbye.
// One link across is enough: reports and hints then merge the two triangulations.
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

export class PartitionRepair {
  private lostPeers: Contact[] = []
  private contacts: Contact[] = []
  private lostAt = 0
  private nextProbeAt = 0
  private nextIntroductionAt = 0

  constructor(private readonly core: Core) {}

  addContacts(contacts: readonly Contact[]): void {
    const kept = this.contacts.filter(old => !contacts.some(contact => equalBytes(contact.key, old.key)))
    this.contacts = [...contacts, ...kept].slice(0, MAX_CONTACTS)
    // A peer that was placed alone may be given a contact in another partition.
    for (const contact of contacts) if (this.core.self.place.isPlaced) this.lost(contact)
    this.lostAt = this.core.now
    this.nextProbeAt = this.core.now + ALONE_GAP_MS
    this.core.prober.probe(contacts.slice(0, ALONE_PROBES), ALONE_PROBES)
  }

  lost(contact: Contact): void {
    const { now } = this.core
    if (!listens(contact) || this.lostPeers.some(old => equalBytes(old.key, contact.key))) return
    // A full list drops a random entry, so that a stream of crashes does not push out all memory of an old partition.
    if (this.lostPeers.length >= MAX_LOST) this.lostPeers.splice(Math.floor(this.core.random() * MAX_LOST), 1)
    this.lostPeers.unshift(contact)
    this.lostAt = now
    this.nextProbeAt = Math.min(this.nextProbeAt, now + MIN_PROBE_GAP_MS)
    this.core.discovery.lost()
  }

  linked(link: ActiveLink): void {
    const { self, join, tuning, peerRecord, router, presence } = this.core
    if (this.lostPeers.length > 0) this.lostPeers = this.lostPeers.filter(old => !equalBytes(old.key, link.key))
    const isFar = squareApart(link.peer, self) > tuning.aoi ** 2
    if (!link.isProbe || !self.place.isPlaced || !isFar) return
    // The two may be in different partitions. The one that can be dialled is referred to its nearest peer in the other.
    if (listens(peerRecord)) join.routeReferral({ through: link })
    else router.send(link.peer, undefined, presence.referral(link.peer))
  }

  /** After a long stall, dials the former enclosing neighbours, and stops counting old poses as current. */
  resume(): void {
    const { reportTable, peerTable, now } = this.core
    const neighbours = reportTable.enclosing.flatMap(known => known.peerRecord ?? [])
    peerTable.outdate()
    this.core.prober.probe(neighbours, RESUME_PROBES)
    this.nextProbeAt = now + ALONE_GAP_MS
  }

  sweep(): void {
    const { now, links, random, peerTable, prober, discovery, budget, tuning, self } = this.core
    if (now >= this.nextProbeAt && (tuning.partitionRepair || !self.place.isPlaced)) {
      const gapMs = Math.min(MAX_PROBE_GAP_MS, (now - this.lostAt) * PROBE_GAP_SHARE)
      // A handful who have survived together are as cut off as one alone.
      const isAlone = links.active.length === 0 || (discovery.isRecovering && discovery.knowsFew)
      this.nextProbeAt = now + Math.max(isAlone ? ALONE_GAP_MS : MIN_PROBE_GAP_MS, gapMs) * (0.5 + random())
      if (isAlone || budget.hasRoom) prober.probe(this.lostPeers, isAlone ? ALONE_PROBES : 1)
      if (isAlone) prober.probe(this.contacts, ALONE_PROBES)
      // After heavy losses the lost are mostly dead, and cached peers from further off are as good a bet.
      if (isAlone || discovery.isRecovering) {
        prober.probe(peerTable.cache.peerRecords(), isAlone ? ALONE_PROBES : 1)
      }
    }
    discovery.sweep()
    this.introduceUnreachable()
  }

  /** An enclosing neighbour that cannot be dialled still needs its hints, so they are routed to it as referrals. */
  private introduceUnreachable(): void {
    const { now, self, reportTable, router, tuning, presence } = this.core
    if (now < this.nextIntroductionAt) return
    this.nextIntroductionAt = now + INTRODUCTION_MS
    for (const neighbour of reportTable.enclosing) {
      if (neighbour.link || neighbour.failedDials === 0) continue
      for (const corner of [
        self,
        flank(self, neighbour, reportTable.enclosing, 1),
        flank(self, neighbour, reportTable.enclosing, -1)
      ]) {
        // Within range, it hears of them anyway.
        if (!corner?.peerRecord || squareApart(corner, neighbour) <= tuning.rangeMetres ** 2) continue
        if (corner.link && this.core.linkLists.has(corner.link, neighbour)) continue
        router.send(neighbour, neighbour.incarnation, presence.referral(corner))
      }
    }
  }
}
