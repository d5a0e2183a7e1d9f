// Partners compare each tile's hash after it changes. That is the snapshot for a newcomer, and repairs what gossip drops.
import type { Reader, Writer } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { readList, readTileId, writeList, writeTileId } from '../../wire/fields.js'
import { readId, writeId } from '../../wire/ids.js'
import { sumOf, type Line, type Tile } from '../objects/tile.js'
import { COMPARE, LIST, SPARE } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { LAZY_MS, type Address } from '../../messaging/router.js'
import { COPIES, type Plan } from '../objects/interest.js'

/** A change is left this long to arrive by itself; a tile that never rests is compared at the longer interval. */
const QUIET_MS = 700
const BUSY_MS = 4000
/** A partner may have dropped a tile or a message since. */
const REFRESH_MS = 20_000
const AFTER_MISMATCH_MS = 2500
/** The news that explains a difference is often just behind. */
const PATIENCE_MS = 400
/** The sender may have seen this peer's new site before it has planned by it. */
const MAX_HELD_MS = 3000
const MAX_HELD = 4096
/** One partner at a time, or each would send the same snapshot. */
const TURN_MS = 1000
/** More lines than this are compared in sixteenths, by the next digit of their ids. */
const MAX_LINES = 24
const MAX_DIGITS = 6
const DIGITS = '0123456789abcdef'
/** In place of an incarnation id, for the root of a tile that is far away. */
const UNKNOWN_ROOT = -1

interface Told {
  hash: number
  at: number
  dueAt: number
}

interface Ledger {
  told: Map<number, Told>
  busyUntil: number
  /** All contacts of this plan were told this hash, and none is due before then. */
  rest: { plan: Plan; hash: number; until: number } | undefined
}

interface Held {
  sender: Sender
  tile: Tile
  hash: number
  at: number
}

export class AntiEntropy {
  private readonly ledgers = new WeakMap<Tile, Ledger>()
  private held: Held[] = []

  constructor(private readonly core: Core) {}

  get isIdle(): boolean {
    return this.held.length === 0
  }

  /** For a tile that this peer keeps. */
  review(tile: Tile): void {
    const { interest, now, mail, random } = this.core
    const ledger = this.ledgerOf(tile)
    const plan = interest.of(tile)
    const { told: former, rest } = ledger
    if (rest?.plan === plan && rest.hash === tile.hash && now < rest.until) return
    let until = Infinity
    ledger.told = new Map()
    for (const target of interest.contacts(tile)) {
      const incarnation = 'incarnation' in target ? target.incarnation : UNKNOWN_ROOT
      let told = former.get(incarnation)
      const isChanged =
        told && told.hash !== tile.hash && (now - tile.changedAt >= QUIET_MS || now - told.at >= BUSY_MS)
      if (!told || isChanged || now >= told.dueAt) {
        mail.send(target, COMPARE, writer => writeCompare(writer, tile, '', tile.hash), told ? LAZY_MS : 0)
        told = {
          hash: tile.hash,
          at: now,
          dueAt: now + REFRESH_MS * (0.75 + random() / 2) * (incarnation === UNKNOWN_ROOT ? 0.5 : 1)
        }
      }
      ledger.told.set(incarnation, told)
      until = Math.min(until, told.hash === tile.hash ? told.dueAt : now)
    }
    ledger.rest = { plan, hash: tile.hash, until }
  }

  /** An empty tile is not reviewed, but partners may still have the old copy that a repair or a removal has just taken off it. */
  noteRepaired(tile: Tile): void {
    const { interest, mail } = this.core
    if (tile.count > 0 || !this.ledgers.delete(tile) || interest.of(tile).isRemote) return
    for (const partner of interest.partners(tile))
      mail.send(partner, COMPARE, writer => writeCompare(writer, tile, '', tile.hash), LAZY_MS)
  }

  /** For a tile that it no longer keeps. */
  forget(tile: Tile): void {
    this.ledgers.delete(tile)
  }

  readCompare(reader: Reader, sender: Sender): void {
    const [tile, prefix, hash] = [this.core.store.tileAt(readTileId(reader)), readPrefix(reader), reader.i32()]
    if (prefix !== '') return this.answer(sender, tile, prefix, hash)
    if (!sender.isFromAfar) tile.isSpare = false
    const { ranked, isRoot } = this.core.interest.of(tile)
    const isNeeded =
      ranked.length < COPIES || ranked.slice(0, COPIES).some(({ incarnation }) => incarnation === sender.incarnation)
    if (sender.isFromAfar && isRoot && !isNeeded)
      return this.core.mail.send(sender, SPARE, writer => writeTileId(writer, tile))
    const held = { sender, tile, hash, at: this.core.now }
    if (!this.resolve(held) && this.held.length < MAX_HELD) this.held.push(held)
  }

  /** This peer knew of too few who are nearer, and kept the tile in vain. */
  readSpare(reader: Reader): void {
    this.core.store.tileAt(readTileId(reader)).isSpare = true
  }

  readList(reader: Reader, sender: Sender): void {
    const { store, stateTransfer, interest } = this.core
    const [tile, prefix] = [store.tileAt(readTileId(reader)), readPrefix(reader)]
    const theirs = new Map(readList(reader, MAX_LINES, (): Line => [readId(reader), reader.i32()]))
    const differing = tile.lines(prefix).filter(([id, hash]) => theirs.get(id) !== hash)
    const mine = new Set(tile.lines(prefix).map(([id]) => id))
    this.expectAnotherRound(tile, sender)
    stateTransfer.send(
      sender,
      differing.map(([id]) => store.objects.get(id)!)
    )
    if (interest.of(tile).isKept)
      stateTransfer.want(
        sender,
        [...theirs.keys()].filter(id => !mine.has(id))
      )
  }

  tick(): void {
    if (this.held.length > 0) this.held = this.held.filter(held => !this.resolve(held))
  }

  private resolve({ sender, hash, at, tile: tileId }: Held): boolean {
    const { interest, now, store } = this.core
    const tile = store.tileAt(tileId)
    if (!interest.of(tile).isKept) return now - at > MAX_HELD_MS
    const ledger = this.ledgerOf(tile)
    if (hash === tile.hash) return true
    if (now < ledger.busyUntil || (tile.count > 0 && now - at < PATIENCE_MS)) return false
    ledger.busyUntil = now + TURN_MS
    this.expectAnotherRound(tile, sender)
    this.answer(sender, tile, '', hash)
    return true
  }

  private answer(to: Address, tile: Tile, prefix: string, hash: number): void {
    const { mail } = this.core
    const lines = tile.lines(prefix)
    if (sumOf(lines) === hash) return
    if (lines.length > MAX_LINES && prefix.length < MAX_DIGITS) {
      for (const digit of DIGITS) {
        const sum = sumOf(lines.filter(([id]) => id[prefix.length] === digit))
        mail.send(to, COMPARE, writer => writeCompare(writer, tile, prefix + digit, sum))
      }
      return
    }
    mail.send(to, LIST, writer => {
      writeTileId(writer, tile)
      writePrefix(writer, prefix)
      writeList(writer, lines.slice(0, MAX_LINES), ([id, hash]) => {
        writeId(writer, id)
        writer.u32(hash)
      })
    })
  }

  /** In case some of the exchange is lost. */
  private expectAnotherRound(tile: Tile, { incarnation }: Address): void {
    const ledger = this.ledgerOf(tile)
    const one = ledger.told.get(incarnation) ?? ledger.told.get(UNKNOWN_ROOT)
    ledger.rest = undefined
    tile.restsUntil = -Infinity
    if (one) one.dueAt = Math.min(one.dueAt, this.core.now + AFTER_MISMATCH_MS)
  }

  private ledgerOf(tile: Tile): Ledger {
    let ledger = this.ledgers.get(tile)
    if (!ledger) this.ledgers.set(tile, (ledger = { told: new Map(), busyUntil: -Infinity, rest: undefined }))
    return ledger
  }
}

function writeCompare(writer: Writer, tile: Tile, prefix: string, hash: number): void {
  writeTileId(writer, tile)
  writePrefix(writer, prefix)
  writer.u32(hash)
}

/** As a number, behind a 1 that keeps its leading zeros. */
function writePrefix(writer: Writer, prefix: string): void {
  writer.varint(Number.parseInt(`1${prefix}`, 16))
}

function readPrefix(reader: Reader): string {
  return reader
    .varint(2 * 16 ** MAX_DIGITS - 1)
    .toString(16)
    .slice(1)
}
