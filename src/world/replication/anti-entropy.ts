// Partners compare each shelf's hash after it changes. That is the snapshot for a newcomer, and repairs what gossip drops.
import type { Reader, Writer } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { readList, readSpot, writeList, writeSpot } from '../../wire/fields.js'
import { readId, writeId } from '../../wire/ids.js'
import { sumOf, type Line, type Shelf } from '../objects/tile.js'
import { COMPARE, LIST, SPARE } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { LAZY_MS, type Address } from '../../messaging/mail.js'
import { COPIES, type Plan } from '../objects/interest.js'

/** A change is left this long to arrive by itself; a shelf that never rests is compared at the longer interval. */
const QUIET_MS = 700
const BUSY_MS = 4000
/** A partner may have dropped a shelf or a message since. */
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
/** In place of a tag, for the root of a shelf that is far away. */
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
  shelf: Shelf
  hash: number
  at: number
}

export class Comparing {
  private readonly ledgers = new WeakMap<Shelf, Ledger>()
  private held: Held[] = []

  constructor(private readonly core: Core) {}

  get isIdle(): boolean {
    return this.held.length === 0
  }

  /** For a shelf that this peer keeps. */
  review(shelf: Shelf): void {
    const { plans, now, mail, random } = this.core
    const ledger = this.ledgerOf(shelf)
    const plan = plans.of(shelf)
    const { told: former, rest } = ledger
    if (rest?.plan === plan && rest.hash === shelf.hash && now < rest.until) return
    let until = Infinity
    ledger.told = new Map()
    for (const target of plans.contacts(shelf)) {
      const tag = 'tag' in target ? target.tag : UNKNOWN_ROOT
      let told = former.get(tag)
      const isChanged =
        told && told.hash !== shelf.hash && (now - shelf.changedAt >= QUIET_MS || now - told.at >= BUSY_MS)
      if (!told || isChanged || now >= told.dueAt) {
        mail.send(target, COMPARE, writer => writeCompare(writer, shelf, '', shelf.hash), told ? LAZY_MS : 0)
        told = {
          hash: shelf.hash,
          at: now,
          dueAt: now + REFRESH_MS * (0.75 + random() / 2) * (tag === UNKNOWN_ROOT ? 0.5 : 1)
        }
      }
      ledger.told.set(tag, told)
      until = Math.min(until, told.hash === shelf.hash ? told.dueAt : now)
    }
    ledger.rest = { plan, hash: shelf.hash, until }
  }

  /** An empty shelf is not reviewed, but partners may still have the old copy that a repair or a removal has just taken off it. */
  noteRepaired(shelf: Shelf): void {
    const { plans, mail } = this.core
    if (shelf.count > 0 || !this.ledgers.delete(shelf) || plans.of(shelf).isRemote) return
    for (const partner of plans.partners(shelf))
      mail.send(partner, COMPARE, writer => writeCompare(writer, shelf, '', shelf.hash), LAZY_MS)
  }

  /** For a shelf that it no longer keeps. */
  forget(shelf: Shelf): void {
    this.ledgers.delete(shelf)
  }

  readCompare(reader: Reader, sender: Sender): void {
    const [shelf, prefix, hash] = [this.core.store.shelfAt(readSpot(reader)), readPrefix(reader), reader.i32()]
    if (prefix !== '') return this.answer(sender, shelf, prefix, hash)
    if (!sender.isFromAfar) shelf.isSpare = false
    const { ranked, isRoot } = this.core.plans.of(shelf)
    const isNeeded = ranked.length < COPIES || ranked.slice(0, COPIES).some(({ tag }) => tag === sender.tag)
    if (sender.isFromAfar && isRoot && !isNeeded)
      return this.core.mail.send(sender, SPARE, writer => writeSpot(writer, shelf))
    const held = { sender, shelf, hash, at: this.core.now }
    if (!this.resolve(held) && this.held.length < MAX_HELD) this.held.push(held)
  }

  /** This peer knew of too few who are nearer, and kept the shelf in vain. */
  readSpare(reader: Reader): void {
    this.core.store.shelfAt(readSpot(reader)).isSpare = true
  }

  readList(reader: Reader, sender: Sender): void {
    const { store, copying, plans } = this.core
    const [shelf, prefix] = [store.shelfAt(readSpot(reader)), readPrefix(reader)]
    const theirs = new Map(readList(reader, MAX_LINES, (): Line => [readId(reader), reader.i32()]))
    const differing = shelf.lines(prefix).filter(([id, hash]) => theirs.get(id) !== hash)
    const mine = new Set(shelf.lines(prefix).map(([id]) => id))
    this.expectAnotherRound(shelf, sender)
    copying.send(
      sender,
      differing.map(([id]) => store.entries.get(id)!)
    )
    if (plans.of(shelf).isKept)
      copying.want(
        sender,
        [...theirs.keys()].filter(id => !mine.has(id))
      )
  }

  tick(): void {
    if (this.held.length > 0) this.held = this.held.filter(held => !this.resolve(held))
  }

  private resolve({ sender, hash, at, shelf: spot }: Held): boolean {
    const { plans, now, store } = this.core
    const shelf = store.shelfAt(spot)
    if (!plans.of(shelf).isKept) return now - at > MAX_HELD_MS
    const ledger = this.ledgerOf(shelf)
    if (hash === shelf.hash) return true
    if (now < ledger.busyUntil || (shelf.count > 0 && now - at < PATIENCE_MS)) return false
    ledger.busyUntil = now + TURN_MS
    this.expectAnotherRound(shelf, sender)
    this.answer(sender, shelf, '', hash)
    return true
  }

  private answer(to: Address, shelf: Shelf, prefix: string, hash: number): void {
    const { mail } = this.core
    const lines = shelf.lines(prefix)
    if (sumOf(lines) === hash) return
    if (lines.length > MAX_LINES && prefix.length < MAX_DIGITS) {
      for (const digit of DIGITS) {
        const sum = sumOf(lines.filter(([id]) => id[prefix.length] === digit))
        mail.send(to, COMPARE, writer => writeCompare(writer, shelf, prefix + digit, sum))
      }
      return
    }
    mail.send(to, LIST, writer => {
      writeSpot(writer, shelf)
      writePrefix(writer, prefix)
      writeList(writer, lines.slice(0, MAX_LINES), ([id, hash]) => {
        writeId(writer, id)
        writer.u32(hash)
      })
    })
  }

  /** In case some of the exchange is lost. */
  private expectAnotherRound(shelf: Shelf, { tag }: Address): void {
    const ledger = this.ledgerOf(shelf)
    const one = ledger.told.get(tag) ?? ledger.told.get(UNKNOWN_ROOT)
    ledger.rest = undefined
    shelf.restsUntil = -Infinity
    if (one) one.dueAt = Math.min(one.dueAt, this.core.now + AFTER_MISMATCH_MS)
  }

  private ledgerOf(shelf: Shelf): Ledger {
    let ledger = this.ledgers.get(shelf)
    if (!ledger) this.ledgers.set(shelf, (ledger = { told: new Map(), busyUntil: -Infinity, rest: undefined }))
    return ledger
  }
}

function writeCompare(writer: Writer, shelf: Shelf, prefix: string, hash: number): void {
  writeSpot(writer, shelf)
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
