// Partners compare a tile's hash after it changes. That gives a newcomer its snapshot, and repairs what gossip drops.
import { COPIES, type Address, type Said, type Sender } from '../../messaging/messages.js'
import { LAZY_MS } from '../../messaging/messenger.js'
import { ensure } from '../../model/lists.js'
import { squareTo } from '../../model/maths.js'
import { answerList, answerSum, type Sum } from '../../sync/reconciler.js'
import type { Plan } from '../objects/interest.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'

/** A change is left this long to arrive by itself; a tile that never rests is compared at the longer interval. */
const QUIET_MS = 700
const BUSY_MS = 4000
/** The partner that is further from the tile waits this much longer, and need not speak if it has heard its own sum. */
const SECOND_MS = 1000
/** A partner may have dropped a tile or a message since. */
const REFRESH_MS = 20_000
/** A refresh waits for the link's next heartbeat. */
const REFRESH_PATIENCE_MS = 4000
const AFTER_MISMATCH_MS = 2500
/** The news that explains a difference is often just behind. */
const PATIENCE_MS = 400
/** The sender may know that this peer has moved near the tile before this peer has noticed. */
const MAX_HELD_MS = 3000
const MAX_HELD = 4096
/** One partner at a time, or each would send the same snapshot. */
const TURN_MS = 1000
/** In place of an incarnation id, for the root of a tile that is far away. */
const UNKNOWN_ROOT = -1

interface Told {
  hash: number
  at: number
  dueAt: number
  /** A mismatch has been found since. */
  isInDoubt?: boolean
}

interface Exchange {
  told: Map<number, Told>
  busyUntil: number
  /** All contacts of this plan were told this hash, and none is due before then. */
  rest?: { plan: Plan; hash: number; until: number }
}

/** A partner's sum that is not answered yet. */
interface Held {
  sender: Sender
  tile: Tile
  sum: number
  at: number
}

export class AntiEntropy {
  private readonly exchanges = new WeakMap<Tile, Exchange>()
  private held: Held[] = []

  constructor(private readonly parts: Needs<'neighbours' | 'messenger' | 'store' | 'interest' | 'stateTransfer'>) {}

  get isIdle(): boolean {
    return this.held.length === 0
  }

  /** For a tile that this peer keeps. */
  review(tile: Tile): void {
    const { interest, neighbours, now } = this.parts
    const exchange = this.exchangeOf(tile)
    const plan = interest.of(tile)
    const { told: former, rest } = exchange
    if (rest?.plan === plan && rest.hash === tile.hash && now < rest.until) return
    let until = Infinity
    exchange.told = new Map()
    for (const target of interest.contacts(tile)) {
      const incarnation = 'incarnation' in target ? target.incarnation : UNKNOWN_ROOT
      let told = former.get(incarnation)
      const isSecond = incarnation !== UNKNOWN_ROOT && squareTo(target, tile) < squareTo(neighbours.self, tile)
      const asOf = now - (isSecond ? SECOND_MS : 0)
      const isChanged =
        told && told.hash !== tile.hash && (asOf - tile.changedAt >= QUIET_MS || asOf - told.at >= BUSY_MS)
      if (!told || isChanged || now >= told.dueAt) {
        const isRefresh = told?.hash === tile.hash && !told.isInDoubt
        this.tell(target, tile, isRefresh ? REFRESH_PATIENCE_MS : told ? LAZY_MS : 0)
        told = this.toldNow(tile, incarnation)
      }
      exchange.told.set(incarnation, told)
      until = Math.min(until, told.hash === tile.hash ? told.dueAt : now)
    }
    exchange.rest = { plan, hash: tile.hash, until }
  }

  /** An empty tile is not reviewed, but partners may still list what a repair or a removal has just taken off it. */
  noteRepaired(tile: Tile): void {
    const { interest } = this.parts
    if (tile.count > 0 || !this.exchanges.delete(tile) || interest.of(tile).isRemote) return
    for (const partner of interest.partners(tile)) this.tell(partner, tile, LAZY_MS)
  }

  /** For a tile that it no longer keeps. */
  forget(tile: Tile): void {
    this.exchanges.delete(tile)
  }

  onSum(sender: Sender, { tileId, prefix, sum }: Said<'tileSum'>): void {
    const tile = this.parts.store.tileAt(tileId)
    if (prefix !== '') return this.answer(sender, tile, { prefix, sum })
    if (!sender.isFromAfar) tile.isSpare = false
    const { ranked, isRoot } = this.parts.interest.of(tile)
    const isNeeded =
      ranked.length < COPIES || ranked.slice(0, COPIES).some(({ incarnation }) => incarnation === sender.incarnation)
    if (sender.isFromAfar && isRoot && !isNeeded) return this.parts.messenger.send(sender, { kind: 'spare', tileId })
    const held = { sender, tile, sum, at: this.parts.now }
    if (!this.resolve(held) && this.held.length < MAX_HELD) this.held.push(held)
  }

  /** This peer knew of too few who are nearer, and kept the tile in vain. */
  onSpare({ tileId }: Said<'spare'>): void {
    this.parts.store.tileAt(tileId).isSpare = true
  }

  onList(sender: Sender, said: Said<'tileList'>): void {
    const { store, stateTransfer, interest } = this.parts
    const tile = store.tileAt(said.tileId)
    const { toSend, toFetch } = answerList(tile.listing, said)
    this.expectAnotherRound(tile, sender)
    stateTransfer.sendByIds(sender, toSend)
    if (interest.of(tile).isKept) stateTransfer.want(sender, toFetch)
  }

  tick(): void {
    if (this.held.length > 0) this.held = this.held.filter(held => !this.resolve(held))
  }

  private resolve({ sender, sum, at, tile: tileId }: Held): boolean {
    const { interest, now, store } = this.parts
    const tile = store.tileAt(tileId)
    if (!interest.of(tile).isKept) return now - at > MAX_HELD_MS
    const exchange = this.exchangeOf(tile)
    if (sum === tile.hash) {
      // The sender has all that this peer could tell it of.
      if (!sender.isFromAfar) exchange.told.set(sender.incarnation, this.toldNow(tile, sender.incarnation))
      return true
    }
    // It was right when it was sent, and the change since brings a comparison of its own.
    const sentAt = at - sender.transitMs
    if (tile.count > 0 && tile.former.some(({ hash, until }) => hash === sum && until > sentAt)) return true
    if (now < exchange.busyUntil || (tile.count > 0 && now - at < PATIENCE_MS)) return false
    exchange.busyUntil = now + TURN_MS
    this.expectAnotherRound(tile, sender)
    this.answer(sender, tile, { prefix: '', sum })
    return true
  }

  private toldNow({ hash }: Tile, incarnation: number): Told {
    const { now, random } = this.parts
    const waitMs = REFRESH_MS * (0.75 + random() / 2) * (incarnation === UNKNOWN_ROOT ? 0.5 : 1)
    return { hash, at: now, dueAt: now + waitMs }
  }

  private tell(to: Address | Tile, tile: Tile, patienceMs: number): void {
    this.parts.messenger.send(to, { kind: 'tileSum', tileId: tile, prefix: '', sum: tile.hash }, patienceMs)
  }

  private answer(to: Address, tile: Tile, theirs: Sum): void {
    const { messenger } = this.parts
    const { sums, list } = answerSum(tile.listing, theirs)
    for (const sum of sums) messenger.send(to, { kind: 'tileSum', tileId: tile, ...sum })
    if (list) messenger.send(to, { kind: 'tileList', tileId: tile, ...list })
  }

  /** In case some of the exchange is lost. */
  private expectAnotherRound(tile: Tile, { incarnation }: Address): void {
    const exchange = this.exchangeOf(tile)
    const one = exchange.told.get(incarnation) ?? exchange.told.get(UNKNOWN_ROOT)
    exchange.rest = undefined
    tile.restsUntil = -Infinity
    if (one) Object.assign(one, { dueAt: Math.min(one.dueAt, this.parts.now + AFTER_MISMATCH_MS), isInDoubt: true })
  }

  private exchangeOf(tile: Tile): Exchange {
    return ensure(this.exchanges, tile, () => ({ told: new Map(), busyUntil: -Infinity }))
  }
}
