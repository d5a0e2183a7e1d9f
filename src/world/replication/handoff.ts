// What a peer does for objects that it does not follow: hands them on before it forgets them, tends its own, and
// tells their homes where they are, so that an old copy left elsewhere meets the new one.
import { mix, type Reader } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { chunks, groupBy } from '../../model/lists.js'
import { readList, writeList } from '../../wire/fields.js'
import { readId, writeId } from '../../wire/ids.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Line, Tile } from '../objects/tile.js'
import { CHECK, HAVE } from '../../messaging/codes.js'
import { MAX_IDS, withAncestors } from './state-transfer.js'
import type { Sender } from '../inbox.js'
import { LAZY_MS, type Address } from '../../messaging/router.js'
import { COPIES, FAR, squareTo } from '../objects/interest.js'

const HAND_ON = 0
const TEND = 1
const HOME = 2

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

function lastWantedAt({ parkedAt, soughtAt, parent }: LiveObject): number {
  return Math.max(parkedAt ?? -Infinity, soughtAt ?? -Infinity, parent?.soughtAt ?? -Infinity)
}

export class Handoff {
  private readonly times = new WeakMap<Tile, Times>()
  /** When the doubt about each was lately laid to rest. */
  private readonly assuredAt = new Map<LiveObject, number>()
  private losses = 0
  private lostAt = -Infinity

  constructor(private readonly core: Core) {}

  /** Whoever said that it had an object may have crashed since. Neighbours crash together, so a lost link is a sign. */
  sweep(): void {
    const { overlay, now } = this.core
    if (overlay.losses !== this.losses) [this.losses, this.lostAt] = [overlay.losses, now]
    for (const [object, at] of this.assuredAt) {
      const isShaken = this.lostAt >= at - IN_FLIGHT_MS
      if (isShaken && object.parkedAt !== undefined) object.isInDoubt = true
      if (isShaken || now - at >= UNNOTICED_MS) this.assuredAt.delete(object)
    }
  }

  review(tile: Tile): void {
    const { interest, store, now } = this.core
    const { isKept, isRoot, isRemote } = interest.of(tile)
    if (!this.times.has(tile)) this.times.set(tile, { keptAt: now, offeredAt: -Infinity, reportedAt: -Infinity })
    const times = this.times.get(tile)!
    times.keptAt = isKept ? Infinity : Math.min(times.keptAt, now)
    for (const object of tile.parked) {
      // Nobody else may have it; and a scene's definition alone would put it in the wrong place.
      if (object.isOfScene ? isKept : !isRemote && object.isInDoubt && !object.hasVanished) store.list(object)
      else if (
        now - lastWantedAt(object) > (isKept && object.hasVanished && object.isLasting ? TOMBSTONE_MS : PARKED_MS) &&
        !this.isRemembered(object)
      )
        store.evict(object)
    }
    if (isRemote && now - times.offeredAt >= HAND_ON_EVERY_MS) {
      const isLetGo = now - times.keptAt >= KEEP_MS
      const unwanted = isLetGo
        ? [...tile.objects].filter(object => object.hash !== 0 && !this.core.leases.isOwn(object))
        : []
      const objects = [...unwanted, ...[...tile.parked].filter(object => this.isDoubted(object))]
      if (objects.length > 0) times.offeredAt = now
      this.check(tile, HAND_ON, objects)
    }
    if (isRoot && now - times.reportedAt >= (tile.changedAt > times.reportedAt ? HOME_EVERY_MS / 4 : HOME_EVERY_MS)) {
      times.reportedAt = now
      this.reportHome(tile)
    }
  }

  /** Those who are near often leave together, so a tile's root also leaves a copy with the nearest who is not. */
  leave(): void {
    const { store, interest, stateTransfer } = this.core
    for (const tile of store.stocked) {
      const { isKept, isRoot, ranked } = interest.of(tile)
      if (isKept && !isRoot) continue
      const outsiders = interest.vicinity.others.filter(
        peer => interest.tierOf(peer, tile) === FAR && !ranked.slice(0, COPIES).includes(peer)
      )
      const heir = isRoot ? outsiders.sort((a, b) => squareTo(a, tile) - squareTo(b, tile)).at(0) : tile
      if (heir)
        stateTransfer.send(
          heir,
          [...tile.objects, ...tile.away, ...[...tile.parked].filter(({ isInDoubt }) => isInDoubt)],
          { isHandedOn: true }
        )
    }
  }

  /** Keeps this peer's copies alike with those at a tile that it does not follow. A parent may move them or end them. */
  tend(tile: Tile, objects: readonly LiveObject[]): void {
    this.check(tile, TEND, [...withAncestors(objects)])
  }

  confirm(to: Address, lines: readonly Line[]): void {
    const { store, interest } = this.core
    const sender = interest.peer(to.incarnation)
    // Two peers that each thought the other nearer must not both let go.
    const safe = lines.filter(([id]) => {
      const object = store.objects.get(id)!
      return (
        object.parkedAt !== undefined ||
        !sender ||
        interest.of(object.tile).isKept ||
        !interest.of(object.tile).ranked.includes(sender)
      )
    })
    if (safe.length > 0) this.sendLines(to, HAVE, undefined, safe)
  }

  readCheck(reader: Reader, sender: Sender): void {
    const { store, stateTransfer, interest, failureDetector } = this.core
    const purpose = reader.varint(HOME)
    const lines = readLines(reader)
    const isSame = ([id, hash]: Line): boolean => {
      const object = store.objects.get(id)
      if (purpose === HOME) return object !== undefined && whereabouts(object) === hash
      if (object?.hash !== hash) return false
      // A parent may lie on a tile that is not kept here.
      return object.parkedAt === undefined || (purpose === TEND && !interest.of(object.tile).isKept)
    }
    if (purpose === TEND) failureDetector.heard(sender)
    if (purpose === HAND_ON) this.confirm(sender, lines.filter(isSame))
    stateTransfer.want(
      sender,
      lines.filter(line => !isSame(line)).map(([id]) => id),
      purpose === HAND_ON
    )
  }

  readHave(reader: Reader): void {
    const { store, interest, leases, now } = this.core
    for (const [id, hash] of readLines(reader)) {
      const object = store.objects.get(id)
      if (object?.hash !== hash) continue
      if (this.isDoubted(object)) {
        object.isInDoubt = false
        this.assuredAt.set(object, now)
      } else if (object.parkedAt === undefined && !interest.of(object.tile).isKept && !leases.isOwn(object)) {
        object.isInDoubt = true
        store.park(object)
      }
    }
  }

  private isDoubted({ isInDoubt, parkedAt, hasVanished }: LiveObject): boolean {
    return isInDoubt && !hasVanished && this.core.now - parkedAt! >= DOUBT_MS
  }

  private isRemembered(object: LiveObject): boolean {
    return object.home.away.has(object) && this.core.interest.of(object.home).isKept
  }

  private reportHome(tile: Tile): void {
    const { interest } = this.core
    const strays = [...tile.objects].filter(object => object.home.away.has(object))
    for (const [home, objects] of groupBy(strays, ({ home }) => home)) {
      // A home's root that follows this tile knows already.
      const [root] = interest.of(home).ranked
      if (interest.tierOf(root, home) === FAR || interest.tierOf(root, tile) === FAR) this.check(home, HOME, objects)
    }
  }

  private check(tile: Tile, purpose: number, objects: readonly LiveObject[]): void {
    const lines = objects.map((object): Line => [object.id, purpose === HOME ? whereabouts(object) : object.hash])
    this.sendLines(tile, CHECK, purpose, lines)
  }

  private sendLines(to: Address | Tile, code: number, purpose: number | undefined, lines: readonly Line[]): void {
    for (const some of chunks(lines, MAX_IDS)) {
      this.core.mail.send(
        to,
        code,
        writer => {
          if (purpose !== undefined) writer.u8(purpose)
          writeList(writer, some, ([id, hash]) => {
            writeId(writer, id)
            writer.u32(hash)
          })
        },
        LAZY_MS
      )
    }
  }
}

function readLines(reader: Reader): Line[] {
  return readList(reader, MAX_IDS, (): Line => [readId(reader), reader.i32()])
}

function whereabouts({ tile, isDead }: LiveObject): number {
  return mix(mix(mix(tile.zone + Number(isDead)) + tile.tileX) + tile.tileZ)
}
