// Which keeper set holds which range, as far as this peer has heard.
import type { Core } from '../../world/core.js'
import { MAX_COORDINATE } from '../../../overlay/index.js'
import * as s from '../../wire/schema.js'
import type { Address } from '../../messaging/mail.js'
import { isSealed, MAX_SEALS, type Charter, type Member, type Seal } from '../../wire/configurations.js'
import { listing as listingShape, MAX_LISTINGS, type Listing, type Said } from '../../messaging/keeper-messages.js'
import type { Shards } from './shards.js'
import { covers, overlaps, RING, type Range } from '../../wire/ring.js'

const MAX_KNOWN = 1024
const MAX_REMEMBERED = 48
/** Sets register with the peers that lie furthest out in these many directions, each for its part of the ring. */
const SPOKES = 8
const REGISTERED_MS = 100_000
const LOOK_UP_EVERY_MS = 500
/** Where some set is known, whose members are being asked too. */
const LOOK_AGAIN_EVERY_MS = 2000
/** Listings are taken only this soon after asking, or from a set's own members. */
const ASKED_MS = 10_000
const REMEMBER_EVERY_MS = 2000
const ANCIENT_MS = 600_000

export const remembered = s.list(listingShape, MAX_REMEMBERED)
const spokes: Address[] = Array.from({ length: SPOKES }, (_, index) => {
  // Off the axes, along which worlds are often laid out.
  const angle = (2 * Math.PI * (index + 0.3)) / SPOKES
  return { tag: 0, x: MAX_COORDINATE * Math.cos(angle), z: MAX_COORDINATE * Math.sin(angle) }
})

export interface KnownSet {
  readonly charter: Charter
  /** The one that names it, if known. */
  seal: Seal | undefined
  /** The seals that prove it to a stranger, where that is needed. */
  descent: readonly Seal[]
  leader: Member | undefined
  /** When it last registered here, and when it, or a set that it is sealed to follow, last served this peer. */
  registeredAt: number
  servedAt: number
  /** Nobody led it when it was last asked. */
  failedAt: number | undefined
  /** When it was last asked, when all its members were, and when its leader last answered. */
  triedAt: number
  probedAt: number
  answeredAt: number
  /** When a member last said that it has a leader. */
  ledAt: number
  /** When each member last replied to this peer, with anything. */
  readonly repliedAt: Map<Member, number>
  isSuperseded: boolean
  /** This peer has sat in it, or in a set that it is sealed to follow. */
  isHeir: boolean
  /** Its own clock, as it last told this peer, and when it was asked. */
  clock?: { ms: number; at: number }
}

export function spokeOf(position: number): number {
  return Math.floor((SPOKES * position) / RING)
}

export class Directory {
  private readonly sets = new Map<string, KnownSet>()
  private readonly lookedUpAt = new Array<number>(SPOKES).fill(-Infinity)
  private rememberAt = Infinity

  constructor(
    private readonly core: Core,
    private readonly shards: Shards
  ) {}

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const bytes = stored.get(`${this.shards.space}sets`)
    for (const listing of bytes ? s.decode(remembered, bytes) : []) {
      this.core.keepers.post.learn(listing, ANCIENT_MS)
      this.recall(listing.charter, listing.seals).leader = listing.leader
    }
  }

  get all(): Iterable<KnownSet> {
    return this.sets.values()
  }

  /** For a new epoch. */
  clear(): void {
    this.sets.clear()
    this.changed()
  }

  get(id: string): KnownSet | undefined {
    return this.sets.get(id)
  }

  /** The likeliest first: one that works, then one that has served, so that hearsay never displaces a living set. */
  covering(position: number): KnownSet[] {
    const found: KnownSet[] = []
    for (const known of this.sets.values()) if (covers(known.charter, position)) found.push(known)
    const hasEnded = hasEndedAmong(found)
    const doubt = (known: KnownSet): number => (hasEnded(known) ? 2 : Number(known.failedAt !== undefined))
    return found.sort(
      (a, b) =>
        doubt(a) - doubt(b) ||
        Math.max(b.servedAt, -1) - Math.max(a.servedAt, -1) ||
        b.charter.reseats - a.charter.reseats ||
        b.charter.number - a.charter.number
    )
  }

  overlapping(range: Range): KnownSet[] {
    return [...this.sets.values()].filter(known => !known.isSuperseded && overlaps(known.charter, range))
  }

  /** The set that this peer takes for the position's, if it is that charter or follows from it. */
  heirOf(id: string, position: number): KnownSet | undefined {
    const best = this.covering(position).at(0)
    if (!best || (best.failedAt !== undefined && best.charter.id !== id)) return undefined
    for (let at: KnownSet | undefined = best; at; at = this.sets.get(at.charter.parent))
      if (at.charter.id === id || at.charter.parent === id) return best
    return undefined
  }

  note(charter: Charter): KnownSet {
    let known = this.sets.get(charter.id)
    if (known) return known
    if (this.sets.size >= MAX_KNOWN) this.thin()
    const never = -Infinity
    known = {
      charter,
      seal: undefined,
      descent: [],
      leader: undefined,
      registeredAt: never,
      servedAt: never,
      failedAt: undefined,
      triedAt: never,
      probedAt: never,
      answeredAt: never,
      ledAt: never,
      repliedAt: new Map(),
      isSuperseded: false,
      isHeir: false
    }
    this.sets.set(charter.id, known)
    return known
  }

  /** Undefined for a set that does not prove what it must. */
  learn(listing: Listing): KnownSet | undefined {
    const { keepers, sheets } = this.core
    const { charter, seals, leader } = listing
    const { rules } = this.shards
    const descent = this.sets.get(charter.id)?.descent ?? rules.descentOf(charter, seals, sheets.verify)
    if (!descent) return undefined
    const known = Object.assign(this.note(charter), { descent })
    keepers.post.learn(listing)
    if (leader && charter.members.includes(leader)) known.leader = leader
    for (const [index, seal] of seals.entries()) {
      const before = this.sets.get(seal.charter.id)
      const next = seals.at(index + 1)?.charter ?? charter
      const after = before && next.parent === seal.charter.id && seal.successors.includes(next.id) ? next : undefined
      const isNews =
        before &&
        (!before.isSuperseded || (after && !this.sets.get(after.id)?.seal) || this.shards.seats.get(seal.charter.id))
      if (isNews && isSealed(sheets.verify, seal, rules.isLedger)) this.succeed(seal, after ? [next] : [])
    }
    return known
  }

  /** For a seal that was verified. */
  succeed(seal: Seal, successors: readonly Charter[]): void {
    const before = this.note(seal.charter)
    before.isSuperseded = true
    for (const successor of successors) {
      const known = this.recall(successor, [...before.descent, seal])
      known.servedAt = Math.max(known.servedAt, before.servedAt)
      known.isHeir ||= before.isHeir
      known.clock ??= before.clock
      known.leader ??= successor.members[0]
    }
    this.changed()
    this.shards.seats.succeed(seal)
  }

  /** For seals that were verified, or are from this peer's own disk: it can then tell those who missed them. */
  recall(charter: Charter, seals: readonly Seal[]): KnownSet {
    const known = this.note(charter)
    const seal = seals.at(-1)
    if (!seal?.successors.includes(charter.id)) return known
    this.note(seal.charter).isSuperseded = true
    return Object.assign(known, { seal, descent: this.shards.rules.descentOf(charter, seals) ?? known.descent })
  }

  served(known: KnownSet, leader: Member): void {
    if (known.servedAt === -Infinity) this.changed()
    Object.assign(known, { leader, servedAt: this.core.now, failedAt: undefined })
  }

  changed(): void {
    this.rememberAt = Math.min(this.rememberAt, this.core.now + REMEMBER_EVERY_MS)
  }

  /** With the seals that lead to it from a charter that the receiver knows, as far as this peer has them. */
  listingOf(known: KnownSet, since?: string): Listing {
    const { charter, leader } = known
    const { post } = this.core.keepers
    if (charter.id === since)
      return { charter, seals: [], leader, whereabouts: post.whereaboutsOf(leader ? [leader] : []) }
    const seals: Seal[] = []
    const most = since === undefined || !this.sets.get(since)?.isSuperseded ? 4 : MAX_SEALS
    for (
      let at: KnownSet | undefined = known;
      at?.seal && seals.length < most;
      at = this.sets.get(at.seal.charter.id)
    ) {
      seals.unshift(at.seal)
      if (since === undefined || at.seal.charter.id === since) break
    }
    const longer = seals.length < known.descent.length ? known.descent : seals
    return { charter, seals: longer, leader, whereabouts: post.whereaboutsOf(charter.members) }
  }

  listingsFor(position: number, since?: string): Listing[] {
    const living = this.covering(position).filter(({ isSuperseded }) => !isSuperseded)
    const freshest = living.toSorted((a, b) => freshness(b) - freshness(a))
    return [...new Set([...living.slice(0, 1), ...freshest.slice(0, 2)])].map(known => this.listingOf(known, since))
  }

  /** Asks two neighbours, who are quick, and the spoke, which is up to date. */
  lookUp(position: number, isKnown = false): void {
    const { now, random, keepers } = this.core
    const spoke = spokeOf(position)
    // A newcomer wants many positions at once, and the first answer often covers them all.
    const lastAt = this.sets.size === 0 ? Math.max(...this.lookedUpAt) : this.lookedUpAt[spoke]
    if (now - lastAt < (isKnown ? LOOK_AGAIN_EVERY_MS : LOOK_UP_EVERY_MS)) return
    this.lookedUpAt[spoke] = now
    const { linked } = keepers.post
    const first = Math.floor(random() * linked.length)
    const asked = [linked.at(first), linked.at(first - 1)].filter(id => id !== undefined)
    for (const to of [...new Set(asked), spokes[spoke]]) this.shards.send(to, { kind: 'where', position })
  }

  expectNews(spoke: number): void {
    this.lookedUpAt[spoke] = Math.max(this.lookedUpAt[spoke], this.core.now - LOOK_UP_EVERY_MS)
  }

  register(known: KnownSet, spoke: number): void {
    this.expectNews(spoke)
    this.shards.send(spokes[spoke], { kind: 'register', listing: this.listingOf(known) })
  }

  onWhere(from: Member, { position }: Said<'where'>): void {
    const listings = this.listingsFor(position)
    if (listings.length > 0) this.shards.send(from, { kind: 'news', listings })
  }

  onNews(from: Member, { listings }: Said<'news'>): void {
    for (const listing of listings) {
      const { charter, seals } = listing
      const askedAt = Math.max(...this.lookedUpAt.slice(spokeOf(charter.low), spokeOf(charter.high - 1) + 1))
      const isSealedNews = seals.some(
        seal => this.sets.has(seal.charter.id) && [seal.charter, charter].some(({ members }) => members.includes(from))
      )
      if (this.core.now - askedAt < ASKED_MS || isSealedNews) this.learn(listing)
    }
    this.shards.errands.reconsider()
  }

  /** A set is told of its rivals, and of its own successors: its leader may have been put back from a backup. */
  onRegister(from: Member, { listing }: Said<'register'>): void {
    const { now } = this.core
    const { id, era, number, members } = listing.charter
    const registered = members.includes(from) ? this.learn(listing) : undefined
    if (!registered) return
    Object.assign(registered, { registeredAt: now, failedAt: undefined })
    const others = this.overlapping(listing.charter).filter(
      ({ charter, registeredAt }) =>
        (charter.era !== era || charter.number > number) && now - registeredAt < REGISTERED_MS
    )
    const listings = others.slice(0, MAX_LISTINGS).map(known => this.listingOf(known, id))
    if (listings.length > 0) this.shards.send(from, { kind: 'news', listings })
  }

  tick(): void {
    if (this.core.now >= this.rememberAt) this.remember()
  }

  remember(): void {
    const { seats } = this.shards
    const worth = (known: KnownSet): number => (seats.get(known.charter.id) ? 2 ** 50 : freshness(known))
    const living = [...this.sets.values()].filter(({ isSuperseded }) => !isSuperseded)
    const best = living.sort((a, b) => worth(b) - worth(a)).slice(0, MAX_REMEMBERED)
    // Those who missed the ledger's last seal may have nobody else to hear it from.
    const sealsOf = ({ seal, descent }: KnownSet): readonly Seal[] =>
      descent.length === 0 && seal && this.shards.rules.isLedger ? [seal] : descent
    const listings = best.map(known => ({ ...this.listingOf(known), seals: sealsOf(known) }))
    this.rememberAt = Infinity
    this.core.keepers.journal.set(`${this.shards.space}sets`, s.encode(remembered, listings))
  }

  private thin(): void {
    const { seats } = this.shards
    const worth = (known: KnownSet): number => freshness(known) - (known.isSuperseded ? ANCIENT_MS : 0)
    const spare = [...this.sets.values()].filter(({ charter }) => !seats.get(charter.id))
    for (const { charter } of spare.sort((a, b) => worth(a) - worth(b)).slice(0, MAX_KNOWN / 4))
      this.sets.delete(charter.id)
  }
}

/** For sets at one position. Seals get missed, but a set has followed all those of its era that have a lower number. */
export function hasEndedAmong(sets: readonly KnownSet[]): (known: KnownSet) => boolean {
  let latest: KnownSet | undefined
  for (const known of sets) if (known.answeredAt > (latest?.answeredAt ?? -Infinity)) latest = known
  return ({ charter, isSuperseded }) =>
    isSuperseded || (charter.era === latest?.charter.era && charter.number < latest.charter.number)
}

function freshness({ registeredAt, servedAt }: KnownSet): number {
  return Math.max(registeredAt, servedAt, -1)
}
