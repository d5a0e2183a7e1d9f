// Which shard holds which range, as far as this peer has heard.
import { MAX_COORDINATE } from '../../../overlay/index.js'
import type { Address } from '../../messaging/messages.js'
import { listing as listingShape, MAX_LISTINGS, type Listing, type ShardSaid } from '../../messaging/shard-messages.js'
import { groupBy } from '../../model/lists.js'
import type { Configuration, Member, Reconfiguration } from '../../wire/configurations.js'
import { isCertified, MAX_RECONFIGURATIONS } from '../../wire/configurations.js'
import { covers, overlaps, RING, type Range } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import type { Needs } from './needs.js'
import type { Shards } from './shards.js'

const MAX_KNOWN = 1024
const MAX_REMEMBERED = 48
/** Shards register with the peers that lie furthest out in these many directions, each for its part of the ring. */
const SPOKES = 8
const REGISTERED_MS = 100_000
const LOOK_UP_EVERY_MS = 500
/** Where some shard is known, whose members are being asked too. */
const LOOK_AGAIN_EVERY_MS = 2000
/** Listings are taken only this soon after asking, or from a shard's own members. */
const ASKED_MS = 10_000
const REMEMBER_EVERY_MS = 2000
const ANCIENT_MS = 600_000

export const remembered = s.list(listingShape, MAX_REMEMBERED)
const spokes: Address[] = Array.from({ length: SPOKES }, (_, index) => {
  // Off the axes, along which worlds are often laid out.
  const angle = (2 * Math.PI * (index + 0.3)) / SPOKES
  return { incarnation: 0, x: MAX_COORDINATE * Math.cos(angle), z: MAX_COORDINATE * Math.sin(angle) }
})

export class KnownShard {
  /** The one that names it, if known. */
  reconfiguration?: Reconfiguration
  /** The reconfigurations that prove it to a stranger, where that is needed. */
  descent: readonly Reconfiguration[] = []
  leader?: Member
  /** When it last registered here, and when it or a predecessor last served this peer. */
  registeredAt = -Infinity
  servedAt = -Infinity
  /** Nobody led it when it was last asked. */
  failedAt?: number
  /** When it was last asked, when all its members were, and when its leader last answered. */
  triedAt = -Infinity
  probedAt = -Infinity
  answeredAt = -Infinity
  /** When a member last said that it has a leader. */
  ledAt = -Infinity
  /** When each member last replied to this peer, with anything. */
  readonly repliedAt = new Map<Member, number>()
  isSuperseded = false
  /** This peer has had a replica of it, or of a predecessor. */
  isHeir = false
  /** Its own clock, as it last told this peer, and when it was asked. */
  clock?: { ms: number; at: number }

  constructor(readonly config: Configuration) {}
}

export function spokeOf(position: number): number {
  return Math.floor((SPOKES * position) / RING)
}

export class Directory {
  private readonly known = new Map<string, KnownShard>()
  private readonly lookedUpAt = new Array<number>(SPOKES).fill(-Infinity)
  private rememberAt = Infinity

  constructor(
    private readonly parts: Needs<'journal' | 'proofs' | 'neighbours' | 'addressBook'>,
    private readonly shards: Shards
  ) {}

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const bytes = stored.get(`${this.shards.space}sets`)
    for (const listing of bytes ? s.decode(remembered, bytes) : []) {
      this.parts.addressBook.learn(listing, ANCIENT_MS)
      this.recall(listing.config, listing.reconfigurations).leader = listing.leader
    }
  }

  get all(): Iterable<KnownShard> {
    return this.known.values()
  }

  get isEmpty(): boolean {
    return this.known.size === 0
  }

  /** For a new epoch. */
  clear(): void {
    this.known.clear()
    this.changed()
  }

  get(id: string): KnownShard | undefined {
    return this.known.get(id)
  }

  /** The likeliest first: one that works, then one that has served, so that hearsay never displaces a living shard. */
  covering(position: number): KnownShard[] {
    const found: KnownShard[] = []
    for (const known of this.known.values()) if (covers(known.config, position)) found.push(known)
    const hasEnded = hasEndedAmong(found)
    const doubt = (known: KnownShard): number => (hasEnded(known) ? 2 : Number(known.failedAt !== undefined))
    return found.sort(
      (a, b) =>
        doubt(a) - doubt(b) ||
        Math.max(b.servedAt, -1) - Math.max(a.servedAt, -1) ||
        b.config.repairs - a.config.repairs ||
        b.config.number - a.config.number
    )
  }

  best(position: number): KnownShard | undefined {
    return this.covering(position).at(0)
  }

  /** By the shard that each most likely belongs to, or by its spoke if none is known. */
  group<T extends { readonly position: number }>(things: readonly T[]): T[][] {
    const byPosition = groupBy(things, ({ position }) => position)
    const byShard = groupBy(byPosition, ([at]) => this.best(at) ?? spokeOf(at))
    return [...byShard.values()].map(group => group.flatMap(([, some]) => some))
  }

  overlapping(range: Range): KnownShard[] {
    return [...this.known.values()].filter(known => !known.isSuperseded && overlaps(known.config, range))
  }

  /** The shard that this peer takes for the position's, if it is that configuration or follows from it. */
  heirOf(id: string, position: number): KnownShard | undefined {
    const best = this.best(position)
    if (!best || (best.failedAt !== undefined && best.config.id !== id)) return undefined
    for (let at: KnownShard | undefined = best; at; at = this.get(at.config.parent))
      if (at.config.id === id || at.config.parent === id) return best
    return undefined
  }

  note(config: Configuration): KnownShard {
    if (!this.known.has(config.id)) {
      if (this.known.size >= MAX_KNOWN) this.thin()
      this.known.set(config.id, new KnownShard(config))
    }
    return this.get(config.id)!
  }

  /** Undefined for a shard that does not prove what it must. */
  learn(listing: Listing): KnownShard | undefined {
    const { proofs, addressBook } = this.parts
    const { config, reconfigurations, leader } = listing
    const { rules } = this.shards
    const descent = this.get(config.id)?.descent ?? rules.descentOf(config, reconfigurations, proofs.verify)
    if (!descent) return undefined
    const known = Object.assign(this.note(config), { descent })
    addressBook.learn(listing)
    if (leader && config.members.includes(leader)) known.leader = leader
    for (const [index, step] of reconfigurations.entries()) {
      const { id } = step.config
      const before = this.get(id)
      if (!before) continue
      const next = reconfigurations.at(index + 1)?.config ?? config
      const follows = next.parent === id && step.successors.includes(next.id)
      const isNews =
        !before.isSuperseded || (follows && !this.get(next.id)?.reconfiguration) || this.shards.replicas.get(id)
      if (isNews && isCertified(proofs.verify, step, rules.isLedger)) this.succeed(step, follows ? [next] : [])
    }
    return known
  }

  /** For a reconfiguration that was verified. */
  succeed(reconfiguration: Reconfiguration, successors: readonly Configuration[]): void {
    const before = this.note(reconfiguration.config)
    before.isSuperseded = true
    for (const successor of successors) {
      const known = this.recall(successor, [...before.descent, reconfiguration])
      known.servedAt = Math.max(known.servedAt, before.servedAt)
      known.isHeir ||= before.isHeir
      known.clock ??= before.clock
      known.leader ??= successor.members[0]
    }
    this.changed()
    this.shards.replicas.succeed(reconfiguration)
  }

  /** For reconfigurations that were verified, or are from this peer's own disk: it can then tell those who missed them. */
  recall(config: Configuration, reconfigurations: readonly Reconfiguration[]): KnownShard {
    const known = this.note(config)
    const reconfiguration = reconfigurations.at(-1)
    if (!reconfiguration?.successors.includes(config.id)) return known
    this.note(reconfiguration.config).isSuperseded = true
    known.descent = this.shards.rules.descentOf(config, reconfigurations) ?? known.descent
    return Object.assign(known, { reconfiguration })
  }

  served(known: KnownShard, leader: Member): void {
    if (known.servedAt === -Infinity) this.changed()
    Object.assign(known, { leader, servedAt: this.parts.now, failedAt: undefined })
  }

  private changed(): void {
    this.rememberAt = Math.min(this.rememberAt, this.parts.now + REMEMBER_EVERY_MS)
  }

  /** With the reconfigurations that lead to it from a configuration that the receiver knows, as far as this peer has them. */
  listingOf(config: Configuration, since?: string): Listing {
    const known = this.note(config)
    const { leader } = known
    const { addressBook } = this.parts
    if (config.id === since)
      return { config, reconfigurations: [], leader, whereabouts: addressBook.whereaboutsOf(leader ? [leader] : []) }
    const reconfigurations: Reconfiguration[] = []
    const most = since === undefined || !this.get(since)?.isSuperseded ? 4 : MAX_RECONFIGURATIONS
    for (let step = known.reconfiguration; step && reconfigurations.length < most;) {
      reconfigurations.unshift(step)
      if (since === undefined || step.config.id === since) break
      step = this.get(step.config.id)?.reconfiguration
    }
    const longer = reconfigurations.length < known.descent.length ? known.descent : reconfigurations
    return { config, reconfigurations: longer, leader, whereabouts: addressBook.whereaboutsOf(config.members) }
  }

  listingsFor(position: number, since?: string): Listing[] {
    const living = this.covering(position).filter(({ isSuperseded }) => !isSuperseded)
    const freshest = living.toSorted((a, b) => freshness(b) - freshness(a))
    return [...new Set([...living.slice(0, 1), ...freshest.slice(0, 2)])].map(known =>
      this.listingOf(known.config, since)
    )
  }

  /** Asks two neighbours, who are quick, and the spoke, which is up to date. */
  lookUp(position: number, isKnown = false): void {
    const { now, random, neighbours } = this.parts
    const spoke = spokeOf(position)
    // A newcomer wants many positions at once, and the first answer often covers them all.
    const lastAt = this.known.size === 0 ? Math.max(...this.lookedUpAt) : this.lookedUpAt[spoke]
    if (now - lastAt < (isKnown ? LOOK_AGAIN_EVERY_MS : LOOK_UP_EVERY_MS)) return
    this.lookedUpAt[spoke] = now
    const { linked } = neighbours
    const first = Math.floor(random() * linked.length)
    const asked = [linked.at(first), linked.at(first - 1)].filter(id => id !== undefined)
    for (const to of [...new Set(asked), spokes[spoke]]) this.shards.send(to, { kind: 'where', position })
  }

  expectNews(spoke: number): void {
    this.lookedUpAt[spoke] = Math.max(this.lookedUpAt[spoke], this.parts.now - LOOK_UP_EVERY_MS)
  }

  register(config: Configuration, spoke: number): void {
    this.expectNews(spoke)
    this.shards.send(spokes[spoke], { kind: 'register', listing: this.listingOf(config) })
  }

  onWhere(from: Member, { position }: ShardSaid<'where'>): void {
    const listings = this.listingsFor(position)
    if (listings.length > 0) this.shards.send(from, { kind: 'news', listings })
  }

  onNews(from: Member, { listings }: ShardSaid<'news'>): void {
    for (const listing of listings) {
      const { config, reconfigurations } = listing
      const askedAt = Math.max(...this.lookedUpAt.slice(spokeOf(config.low), spokeOf(config.high - 1) + 1))
      const isCertifiedNews = reconfigurations.some(
        step => this.known.has(step.config.id) && [step.config, config].some(({ members }) => members.includes(from))
      )
      if (this.parts.now - askedAt < ASKED_MS || isCertifiedNews) this.learn(listing)
    }
    this.shards.shardClient.reconsider()
  }

  /** A shard is told of its rivals, and of its own successors: its leader may have been put back from a backup. */
  onRegister(from: Member, { listing }: ShardSaid<'register'>): void {
    const { now } = this.parts
    const { id, era, number, members } = listing.config
    const registered = members.includes(from) ? this.learn(listing) : undefined
    if (!registered) return
    Object.assign(registered, { registeredAt: now, failedAt: undefined })
    const others = this.overlapping(listing.config).filter(
      ({ config, registeredAt }) => (config.era !== era || config.number > number) && now - registeredAt < REGISTERED_MS
    )
    const listings = others.slice(0, MAX_LISTINGS).map(known => this.listingOf(known.config, id))
    if (listings.length > 0) this.shards.send(from, { kind: 'news', listings })
  }

  tick(): void {
    if (this.parts.now >= this.rememberAt) this.remember()
  }

  remember(): void {
    const { replicas } = this.shards
    const worth = (known: KnownShard): number => (replicas.get(known.config.id) ? 2 ** 50 : freshness(known))
    const living = [...this.known.values()].filter(({ isSuperseded }) => !isSuperseded)
    const best = living.sort((a, b) => worth(b) - worth(a)).slice(0, MAX_REMEMBERED)
    // Those who missed the ledger's last reconfiguration may have nobody else to hear it from.
    const reconfigurationsOf = ({ reconfiguration, descent }: KnownShard): readonly Reconfiguration[] =>
      descent.length === 0 && reconfiguration && this.shards.rules.isLedger ? [reconfiguration] : descent
    const listings = best.map(known => ({
      ...this.listingOf(known.config),
      reconfigurations: reconfigurationsOf(known)
    }))
    this.rememberAt = Infinity
    this.parts.journal.set(`${this.shards.space}sets`, s.encode(remembered, listings))
  }

  private thin(): void {
    const { replicas } = this.shards
    const worth = (known: KnownShard): number => freshness(known) - (known.isSuperseded ? ANCIENT_MS : 0)
    const spare = [...this.known.values()].filter(({ config }) => !replicas.get(config.id))
    for (const { config } of spare.sort((a, b) => worth(a) - worth(b)).slice(0, MAX_KNOWN / 4))
      this.known.delete(config.id)
  }
}

/** For shards at one position. Reconfigurations get missed, so one that has answered ends those of its era with a lower number. */
export function hasEndedAmong(shards: readonly KnownShard[]): (known: KnownShard) => boolean {
  let latest: KnownShard | undefined
  for (const known of shards) if (known.answeredAt > (latest?.answeredAt ?? -Infinity)) latest = known
  return ({ config, isSuperseded }) =>
    isSuperseded || (config.era === latest?.config.era && config.number < latest.config.number)
}

function freshness({ registeredAt, servedAt }: KnownShard): number {
  return Math.max(registeredAt, servedAt, -1)
}
