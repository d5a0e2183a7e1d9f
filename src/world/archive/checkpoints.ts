// A world, or one person's things, as pages that prove themselves; and the peers that keep such a copy up to date.
import { assetIn, prefixOf } from '../assets/blocks.js'
import type { Core } from '../core.js'
import type { Charter } from '../keepers/charters.js'
import { isObjectKey, isRecordKey, inOrder, type Item } from '../keepers/items.js'
import { bundle, type Bundle } from '../keepers/messages.js'
import { pointRange, positionOf, RING, startOf, type Range } from '../keepers/ring.js'
import type { Answer, Page } from '../keepers/types.js'
import { kindOf, thingIn, valueOf } from '../ledger/values.js'
import { CALL_TIMEOUT_MS, MAX_DECREES, RESEAT_OWNER_MS } from '../limits.js'
import * as s from '../records/shapes.js'
import { Refusal } from '../refusal.js'
import type { Fetched, Finished, Page as Listed, Query } from './borrowing.js'

const FORMAT = 1
/** Long enough for a range without a majority to be seated anew. */
const RESEATING_MS = 60_000
const PING_MS = 5000
const OWN_AGAIN_MS = 300_000
const WORLD_AGAIN_MS = 20_000
const RETRY_MS = 2000

const SILENT = 'The keepers of a part of the world do not answer.'
const GATHERING =
  'A part of the world has lost its keepers, and their successors may not have gathered it all yet; try again when ' +
  `the world's peers have run for ${RESEAT_OWNER_MS / 60_000} minutes, or use the folder of one that keeps the whole world.`

const pageShape = s.struct({ format: s.count, bundle, decrees: s.list(s.bytes(512), MAX_DECREES) })
const WHOLE_RING: Range = { low: 0, high: RING }

export class Checkpoints {
  private copyAt = -Infinity

  constructor(private readonly core: Core) {}

  private get ownRange(): Range {
    return pointRange(startOf(this.core.person))
  }

  /** Each peer keeps its person's records, and one that volunteers keeps everything. */
  tick(): void {
    const { now, overlay, keepers } = this.core
    const { keepsAll } = keepers.options
    if (now < this.copyAt || !overlay.isPlaced) return
    this.copyAt = Infinity
    keepers.borrowing.copy(keepsAll ? WHOLE_RING : this.ownRange, isWhole => {
      const againMs = keepsAll ? WORLD_AGAIN_MS + 4 * (this.core.now - now) : OWN_AGAIN_MS
      this.copyAt = this.core.now + (isWhole ? againMs : RETRY_MS)
    })
  }

  collect(
    scope: 'world' | 'inventory',
    emit: (page: Page) => void,
    done: Answer<{ objects: number; records: number }>
  ): void {
    const { borrowing, items, intake, decrees, options } = this.core.keepers
    // A new set begins with next to nothing, so only a peer that has a copy of its own can do with one.
    const hasCopy = Boolean(options.keepsAll) && !items.isFull
    const patienceMs = hasCopy ? RESEATING_MS : CALL_TIMEOUT_MS
    const openEras = new Set<number>()
    const isTrusted = ({ reseats, era }: Charter): boolean => hasCopy || reseats === 0 || openEras.has(era)
    let isGathering = false
    const written = new Map<string, number>()
    const [objects, records, assets] = [new Set<string>(), new Set<string>(), new Set<string>()]
    const queries: Query[] = [scope === 'world' ? WHOLE_RING : this.ownRange]
    const write = (packed: Bundle, signed: readonly Uint8Array[] = []): void => {
      for (const { key, hash } of packed.items) {
        written.set(key, hash)
        if (isObjectKey(key)) objects.add(key.slice(-24))
        else if (isRecordKey(key)) records.add(key)
      }
      emit(s.encode(pageShape, { format: FORMAT, bundle: packed, decrees: signed }))
    }
    const take = (fetched: Fetched[], from: Charter): void => {
      isGathering ||= !isTrusted(from)
      const proofs = new Map(fetched.flatMap(({ sheets }) => sheets.map(({ mark, bytes }) => [mark, bytes])))
      const packed = fetched.map(({ key, hash, sheets }) => ({ key, hash, marks: sheets.map(({ mark }) => mark) }))
      write({ items: packed, proofs: [...proofs.values()] })
      if (scope !== 'inventory') return
      queries.push(...fetched.flatMap(familyQueryOf))
      for (const prefix of fetched.flatMap(assetPrefixesOf)) {
        if (!assets.has(prefix)) queries.push({ ...pointRange(positionOf(prefix)), prefix })
        assets.add(prefix)
      }
    }
    const fetch = (listed: Listed, then: Finished): void => {
      const { hashes, charter } = listed
      const keys = hashes.map(({ key }) => key)
      if (isTrusted(charter)) return borrowing.fetch(keys, take, then, patienceMs)
      this.askIfOpen(charter, isOpen => {
        isGathering ||= !isOpen
        if (!isOpen) return then(false)
        openEras.add(charter.era)
        fetch(listed, then)
      })
    }
    // A new set may have been given an item only after its range was read.
    const isLacking = ({ key, hash, isSaved }: Item): boolean => !isSaved || (hasCopy && written.get(key) !== hash)
    const next: Finished = isWhole => {
      if (!isWhole || isGathering)
        return done({ refusal: new Refusal('unreachable', isGathering ? GATHERING : SILENT) })
      const query = queries.shift()
      if (query) return borrowing.list({ ...query, patienceMs }, fetch, next)
      const own = scope === 'world' ? [...items.all] : items.within(this.ownRange)
      for (let left = intake.withAncestors(own.filter(isLacking).sort(inOrder)); left.length > 0;) {
        const packed = items.pack(left)
        left = left.slice(packed.items.length)
        write(packed)
      }
      if (scope === 'world') write({ items: [], proofs: [] }, decrees.signed)
      done({ value: { objects: objects.size, records: records.size } })
    }
    next(true)
  }

  restore(page: Page, isTrial: boolean): void {
    const { items, intake, saving, decrees } = this.core.keepers
    if (page[0] > FORMAT)
      throw new Refusal('bad-option', 'A newer version of Vorld wrote this checkpoint; upgrade to read it.')
    const read = s.unlessMalformed(() => {
      const decoded = s.decode(pageShape, page)
      const unpacked = items.unpack(decoded.bundle)
      const isWhole = unpacked.every(({ sheets }, index) => sheets.length === decoded.bundle.items[index].marks.length)
      return decoded.format === FORMAT && isWhole
        ? { unpacked, signed: decoded.decrees.map(bytes => decrees.read(bytes)) }
        : undefined
    })
    if (!read) throw new Refusal('bad-option', 'The checkpoint is damaged, or is of another world.')
    if (isTrial) return
    decrees.take(read.signed)
    for (const { key, sheets } of read.unpacked) {
      const item = intake.merge(key, sheets, false)
      if (!item) continue
      items.mark(item, { isOwn: true })
      saving.noteWritten(item)
    }
  }

  /** A set that was seated anew has had its time to gather once it commits. */
  private askIfOpen({ id, low, era }: Charter, answer: (isOpen: boolean) => void): void {
    const { now, keepers } = this.core
    const seat = keepers.seats.get(id)
    if (seat?.lead) return answer(seat.isOpen)
    keepers.errands.ask(low, { kind: 'ping' }, now + PING_MS, outcome =>
      answer(typeof outcome !== 'string' && outcome.charter.era === era)
    )
  }
}

function familyQueryOf({ key, sheets }: Fetched): Query[] {
  const line = kindOf(key) === 'thing' ? sheets.at(0)?.proposal?.lines.find(one => one.key === key) : undefined
  const thing = line?.after === undefined ? undefined : valueOf('thing', line.after)
  if (!thing?.held) return []
  const prefix = `o/${thing.region}/${thingIn(key).object}/`
  return [{ ...pointRange(positionOf(prefix)), prefix }]
}

/** Of the assets that an object's properties name. */
function assetPrefixesOf({ key, sheets }: Fetched): string[] {
  const props = sheets
    .flatMap(({ records }) => records.filter(({ id }) => key.endsWith(id)))
    .map(one => (one.kind === 'definition' ? one.blueprint.props : one.kind === 'edit' ? one.changes.props : undefined))
  return props.flatMap(some => Object.values(some ?? {}).flatMap(value => assetIn(value) ?? [])).map(prefixOf)
}
