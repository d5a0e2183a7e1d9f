// What a peer does for objects that it does not follow: hands them on before it forgets them, tends its own, and
// tells their homes where they are, so that an old copy left elsewhere meets the new one.
import { mix, type Reader } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { chunks, groupBy } from '../../model/lists.js'
import { readList, writeList } from '../../wire/fields.js'
import { readId, writeId } from '../../wire/ids.js'
import type { Entry } from '../objects/live-object.js'
import type { Line, Shelf } from '../objects/tile.js'
import { CHECK, HAVE } from '../../messaging/codes.js'
import { MAX_IDS, withAncestors } from './state-transfer.js'
import type { Sender } from '../inbox.js'
import { LAZY_MS, type Address } from '../../messaging/mail.js'
import { COPIES, FAR, squareTo } from '../objects/interest.js'

const HAND_ON = 0
const TEND = 1
const HOME = 2

/** An avatar at the edge of a shelf's range often comes back. */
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

function lastWantedAt({ parkedAt, soughtAt, parent }: Entry): number {
  return Math.max(parkedAt ?? -Infinity, soughtAt ?? -Infinity, parent?.soughtAt ?? -Infinity)
}

export class Custody {
  private readonly times = new WeakMap<Shelf, Times>()
  /** When the doubt about each was lately laid to rest. */
  private readonly assuredAt = new Map<Entry, number>()
  private losses = 0
  private lostAt = -Infinity

  constructor(private readonly core: Core) {}

  /** Whoever said that it had an object may have crashed since. Neighbours crash together, so a lost link is a sign. */
  sweep(): void {
    const { overlay, now } = this.core
    if (overlay.losses !== this.losses) [this.losses, this.lostAt] = [overlay.losses, now]
    for (const [entry, at] of this.assuredAt) {
      const isShaken = this.lostAt >= at - IN_FLIGHT_MS
      if (isShaken && entry.parkedAt !== undefined) entry.isInDoubt = true
      if (isShaken || now - at >= UNNOTICED_MS) this.assuredAt.delete(entry)
    }
  }

  review(shelf: Shelf): void {
    const { plans, store, now } = this.core
    const { isKept, isRoot, isRemote } = plans.of(shelf)
    if (!this.times.has(shelf)) this.times.set(shelf, { keptAt: now, offeredAt: -Infinity, reportedAt: -Infinity })
    const times = this.times.get(shelf)!
    times.keptAt = isKept ? Infinity : Math.min(times.keptAt, now)
    for (const entry of shelf.parked) {
      // Nobody else may have it; and a scene's definition alone would put it in the wrong place.
      if (entry.isOfScene ? isKept : !isRemote && entry.isInDoubt && !entry.hasVanished) store.list(entry)
      else if (
        now - lastWantedAt(entry) > (isKept && entry.hasVanished && entry.isLasting ? TOMBSTONE_MS : PARKED_MS) &&
        !this.isRemembered(entry)
      )
        store.evict(entry)
    }
    if (isRemote && now - times.offeredAt >= HAND_ON_EVERY_MS) {
      const isLetGo = now - times.keptAt >= KEEP_MS
      const unwanted = isLetGo
        ? [...shelf.entries].filter(entry => entry.hash !== 0 && !this.core.tending.isOwn(entry))
        : []
      const entries = [...unwanted, ...[...shelf.parked].filter(entry => this.isDoubted(entry))]
      if (entries.length > 0) times.offeredAt = now
      this.check(shelf, HAND_ON, entries)
    }
    if (isRoot && now - times.reportedAt >= (shelf.changedAt > times.reportedAt ? HOME_EVERY_MS / 4 : HOME_EVERY_MS)) {
      times.reportedAt = now
      this.reportHome(shelf)
    }
  }

  /** Those who are near often leave together, so a shelf's root also leaves a copy with the nearest who is not. */
  leave(): void {
    const { store, plans, copying } = this.core
    for (const shelf of store.stocked) {
      const { isKept, isRoot, ranked } = plans.of(shelf)
      if (isKept && !isRoot) continue
      const outsiders = plans.vicinity.others.filter(
        peer => plans.tierOf(peer, shelf) === FAR && !ranked.slice(0, COPIES).includes(peer)
      )
      const heir = isRoot ? outsiders.sort((a, b) => squareTo(a, shelf) - squareTo(b, shelf)).at(0) : shelf
      if (heir)
        copying.send(
          heir,
          [...shelf.entries, ...shelf.away, ...[...shelf.parked].filter(({ isInDoubt }) => isInDoubt)],
          { isHandedOn: true }
        )
    }
  }

  /** Keeps this peer's copies alike with those at a shelf that it does not follow. A parent may move them or end them. */
  tend(shelf: Shelf, entries: readonly Entry[]): void {
    this.check(shelf, TEND, [...withAncestors(entries)])
  }

  confirm(to: Address, lines: readonly Line[]): void {
    const { store, plans } = this.core
    const sender = plans.peer(to.tag)
    // Two peers that each thought the other nearer must not both let go.
    const safe = lines.filter(([id]) => {
      const entry = store.entries.get(id)!
      return (
        entry.parkedAt !== undefined ||
        !sender ||
        plans.of(entry.shelf).isKept ||
        !plans.of(entry.shelf).ranked.includes(sender)
      )
    })
    if (safe.length > 0) this.sendLines(to, HAVE, undefined, safe)
  }

  readCheck(reader: Reader, sender: Sender): void {
    const { store, copying, plans, presence } = this.core
    const purpose = reader.varint(HOME)
    const lines = readLines(reader)
    const isSame = ([id, hash]: Line): boolean => {
      const entry = store.entries.get(id)
      if (purpose === HOME) return entry !== undefined && whereabouts(entry) === hash
      if (entry?.hash !== hash) return false
      // A parent may lie on a shelf that is not kept here.
      return entry.parkedAt === undefined || (purpose === TEND && !plans.of(entry.shelf).isKept)
    }
    if (purpose === TEND) presence.heard(sender)
    if (purpose === HAND_ON) this.confirm(sender, lines.filter(isSame))
    copying.want(
      sender,
      lines.filter(line => !isSame(line)).map(([id]) => id),
      purpose === HAND_ON
    )
  }

  readHave(reader: Reader): void {
    const { store, plans, tending, now } = this.core
    for (const [id, hash] of readLines(reader)) {
      const entry = store.entries.get(id)
      if (entry?.hash !== hash) continue
      if (this.isDoubted(entry)) {
        entry.isInDoubt = false
        this.assuredAt.set(entry, now)
      } else if (entry.parkedAt === undefined && !plans.of(entry.shelf).isKept && !tending.isOwn(entry)) {
        entry.isInDoubt = true
        store.park(entry)
      }
    }
  }

  private isDoubted({ isInDoubt, parkedAt, hasVanished }: Entry): boolean {
    return isInDoubt && !hasVanished && this.core.now - parkedAt! >= DOUBT_MS
  }

  private isRemembered(entry: Entry): boolean {
    return entry.home.away.has(entry) && this.core.plans.of(entry.home).isKept
  }

  private reportHome(shelf: Shelf): void {
    const { plans } = this.core
    const strays = [...shelf.entries].filter(entry => entry.home.away.has(entry))
    for (const [home, entries] of groupBy(strays, ({ home }) => home)) {
      // A home's root that follows this shelf knows already.
      const [root] = plans.of(home).ranked
      if (plans.tierOf(root, home) === FAR || plans.tierOf(root, shelf) === FAR) this.check(home, HOME, entries)
    }
  }

  private check(shelf: Shelf, purpose: number, entries: readonly Entry[]): void {
    const lines = entries.map((entry): Line => [entry.id, purpose === HOME ? whereabouts(entry) : entry.hash])
    this.sendLines(shelf, CHECK, purpose, lines)
  }

  private sendLines(to: Address | Shelf, code: number, purpose: number | undefined, lines: readonly Line[]): void {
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

function whereabouts({ shelf, isDead }: Entry): number {
  return mix(mix(mix(shelf.zone + Number(isDead)) + shelf.tileX) + shelf.tileZ)
}
