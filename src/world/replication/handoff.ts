// What a peer does for objects that it does not follow: hands them on before it forgets them, renews its leases,
// and tells their homes where they are, so that an old copy left elsewhere meets the new one.
import { mix } from '../../../overlay/index.js'
import { COPIES, MAX_IDS, type Address, type Said, type Sender } from '../../messaging/messages.js'
import { LAZY_MS } from '../../messaging/messenger.js'
import { chunks, ensure, groupBy } from '../../model/lists.js'
import { squareTo } from '../../model/maths.js'
import { differing, type KeyHash } from '../../sync/reconciler.js'
import { FAR } from '../objects/interest.js'
import type { LiveObject } from '../objects/live-object.js'
import { shortIdOf } from '../objects/store.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'
import { withAncestors } from './state-transfer.js'

/** An avatar at the edge of a tile's range often comes back. */
const KEEP_MS = 3000
const HAND_ON_EVERY_MS = 3000
/** By then whoever took it has passed it to two others, or is known to have gone. */
const DOUBT_MS = 5000
/** How long an answer may have been on its way, and how long a crash may go unnoticed. */
const IN_FLIGHT_MS = 3000
const UNNOTICED_MS = 12_000
const HOME_EVERY_MS = 8000
/** Old copies are flushed out long before this. */
const PARKED_MS = 60_000
/** A tombstone outlasts most partitions, after which the archive may be slow to refute an old copy. */
const TOMBSTONE_MS = 3_600_000

interface Times {
  /** Infinite while it is kept. */
  keptAt: number
  offeredAt: number
  reportedAt: number
}

type Parts = Needs<
  'overlay' | 'neighbours' | 'messenger' | 'leases' | 'store' | 'interest' | 'stateTransfer' | 'failureDetector'
>

export class Handoff {
  private readonly times = new WeakMap<Tile, Times>()
  /** When the second check found each object still there. */
  private readonly assuredAt = new Map<LiveObject, number>()
  /** Objects that were handed on and may have been lost with their taker, with the time at which they were parked. */
  private readonly doubted = new WeakMap<LiveObject, number>()
  /** When a call on the ledger last asked for each. It is not forgotten while that call may be running. */
  private readonly soughtAt = new WeakMap<LiveObject, number>()
  private losses = 0
  private lostAt = -Infinity

  constructor(private readonly parts: Parts) {}

  /** Whoever said that it had an object may have crashed since. Neighbours crash together, so a lost link is a sign. */
  sweep(): void {
    const { overlay, now } = this.parts
    if (overlay.losses !== this.losses) [this.losses, this.lostAt] = [overlay.losses, now]
    for (const [object, at] of this.assuredAt) {
      const isShaken = this.lostAt >= at - IN_FLIGHT_MS
      if (isShaken && object.parkedAt !== undefined) this.doubted.set(object, object.parkedAt)
      if (isShaken || now - at >= UNNOTICED_MS) this.assuredAt.delete(object)
    }
  }

  review(tile: Tile): void {
    const { interest, store, now } = this.parts
    const { isKept, isRoot, isRemote } = interest.of(tile)
    const times = ensure(this.times, tile, () => ({ keptAt: now, offeredAt: -Infinity, reportedAt: -Infinity }))
    times.keptAt = isKept ? Infinity : Math.min(times.keptAt, now)
    for (const object of tile.parked) {
      if (this.isShakenRemoval(object)) this.doubted.set(object, object.parkedAt!)
      // List it again if perhaps nobody else has it, or if the scene's definition alone would misplace it.
      if (object.isOfScene ? isKept : !isRemote && this.isInDoubt(object) && !object.hasVanished) store.list(object)
      else if (this.isExpired(object, isKept)) store.evict(object)
    }
    if (isRemote && now - times.offeredAt >= HAND_ON_EVERY_MS) {
      const letGo = now - times.keptAt >= KEEP_MS ? [...tile.objects] : []
      const unwanted = letGo.filter(object => object.hash !== 0 && !this.parts.leases.isOwn(object))
      const objects = [...unwanted, ...[...tile.parked].filter(object => this.isDoubted(object))]
      if (objects.length > 0) times.offeredAt = now
      this.check(tile, 'handoff', objects)
    }
    if (isRoot && now - times.reportedAt >= (tile.changedAt > times.reportedAt ? HOME_EVERY_MS / 4 : HOME_EVERY_MS)) {
      times.reportedAt = now
      this.reportHome(tile)
    }
  }

  /** Those who are near often leave together, so a tile's root also leaves a copy with the nearest who is not. */
  leave(): void {
    const { store, interest, stateTransfer, neighbours } = this.parts
    for (const tile of store.stocked) {
      const { isKept, isRoot, ranked } = interest.of(tile)
      if (isKept && !isRoot) continue
      const outsiders = neighbours.others.filter(
        peer => interest.tierOf(peer, tile) === FAR && !ranked.slice(0, COPIES).includes(peer)
      )
      const heir = isRoot ? outsiders.sort((a, b) => squareTo(a, tile) - squareTo(b, tile)).at(0) : tile
      const doubted = [...tile.parked].filter(object => this.isInDoubt(object))
      if (heir) stateTransfer.send(heir, [...tile.objects, ...tile.away, ...doubted], { isHandedOn: true })
    }
  }

  /** Renews leases on a tile that this peer does not follow. Ancestors are checked too: they may move or end them. */
  renew(tile: Tile, objects: readonly LiveObject[]): void {
    this.check(tile, 'lease', [...withAncestors(objects)])
  }

  confirm(to: Address, listed: readonly KeyHash[]): void {
    const { store, interest, neighbours, messenger } = this.parts
    const sender = neighbours.peer(to.incarnation)
    // Two peers that each thought the other nearer must not both let go.
    const safe = listed.filter(({ key }) => {
      const { isParked, tile } = store.objects.get(key)!
      return isParked || !sender || interest.of(tile).isKept || !interest.of(tile).ranked.includes(sender)
    })
    if (safe.length > 0) messenger.send(to, haveOf(safe), LAZY_MS)
  }

  onCheck(sender: Sender, { purpose, listed }: Said<'check'>): void {
    const { store, interest, failureDetector, stateTransfer } = this.parts
    // Whoever walks away misses the next edits, and its copy then has nothing to add.
    const isOutdated = ({ key, hash }: KeyHash): boolean => {
      const object = store.objects.get(key)
      return purpose === 'handoff' && !!object && !object.isParked && object.formerHashes.includes(hash)
    }
    const others = listed.filter(one => !isOutdated(one))
    const lacking = differing(others, id => {
      const object = store.objects.get(id)
      if (!object || purpose === 'home') return object && whereabouts(object)
      // A parent may lie on a tile that is not kept here.
      const counts = !object.isParked || (purpose === 'lease' && !interest.of(object.tile).isKept)
      return counts ? object.hash : undefined
    })
    if (purpose === 'lease') failureDetector.heard(sender)
    const isHeld = ({ key }: KeyHash): boolean => !lacking.includes(key)
    if (purpose === 'handoff') this.confirm(sender, listed.filter(isHeld))
    stateTransfer.want(sender, lacking, purpose === 'handoff')
  }

  onHave({ listed }: Said<'have'>): void {
    const { store, interest, leases, now } = this.parts
    for (const { shortId, hash } of listed) {
      const object = store.allWithShortId(shortId).find(one => one.hash === hash)
      if (!object) continue
      if (this.isDoubted(object)) {
        this.doubted.delete(object)
        this.assuredAt.set(object, now)
      } else if (!object.isParked && !interest.of(object.tile).isKept && !leases.isOwn(object)) {
        store.park(object)
        this.doubted.set(object, now)
      }
    }
  }

  isInDoubt(object: LiveObject): boolean {
    return object.isParked && this.doubted.get(object) === object.parkedAt
  }

  retain(id: string): void {
    const { store, now } = this.parts
    const object = store.objects.get(id)
    if (object) this.soughtAt.set(object, now)
  }

  private isDoubted(object: LiveObject): boolean {
    return this.isInDoubt(object) && this.parts.now - object.parkedAt! >= DOUBT_MS
  }

  /** The others who heard of it may have crashed before any keeper did, so its tombstone is handed on like an object. */
  private isShakenRemoval({ hasVanished, isLasting, parkedAt }: LiveObject): boolean {
    const isRecent = hasVanished && isLasting && this.parts.now - parkedAt! < UNNOTICED_MS
    return isRecent && this.lostAt >= parkedAt! - IN_FLIGHT_MS
  }

  private isExpired(object: LiveObject, isKept: boolean): boolean {
    const soughtAt = [object, object.parent].map(one => (one && this.soughtAt.get(one)) ?? -Infinity)
    const lifeMs = isKept && object.hasVanished && object.isLasting ? TOMBSTONE_MS : PARKED_MS
    if (this.parts.now - Math.max(object.parkedAt!, ...soughtAt) <= lifeMs) return false
    return !(object.home.away.has(object) && this.parts.interest.of(object.home).isKept)
  }

  private check(tile: Tile, purpose: Said<'check'>['purpose'], objects: readonly LiveObject[]): void {
    const all = objects.map(one => ({ key: one.id, hash: purpose === 'home' ? whereabouts(one) : one.hash }))
    for (const listed of chunks(all, MAX_IDS))
      this.parts.messenger.send(tile, { kind: 'check', purpose, listed }, LAZY_MS)
  }

  private reportHome(tile: Tile): void {
    const { interest } = this.parts
    const strays = [...tile.objects].filter(object => object.home.away.has(object))
    for (const [home, objects] of groupBy(strays, ({ home }) => home)) {
      // A home's root that follows this tile knows already.
      const [root] = interest.of(home).ranked
      if (interest.tierOf(root, home) === FAR || interest.tierOf(root, tile) === FAR) this.check(home, 'home', objects)
    }
  }
}

export function haveOf(held: readonly KeyHash[]): Said<'have'> {
  return { kind: 'have', listed: held.map(({ key, hash }) => ({ shortId: shortIdOf(key), hash })) }
}

function whereabouts({ tile, isDead }: LiveObject): number {
  return mix(mix(mix(tile.zone + Number(isDead)) + tile.tileX) + tile.tileZ)
}
