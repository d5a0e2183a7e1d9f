// Records are signed in batches: a signature outweighs two running states, and checking it outweighs a hundred.
import { concatBytes } from '@noble/hashes/utils.js'
import { deflateSync, inflateSync } from 'fflate'
import { equalBytes, Malformed, Reader, type Card } from '../../../overlay/index.js'
import { Refusal } from '../refusal.js'
import type { SheetCache, WorldHost } from '../types.js'
import { readRecord, withoutId, writeRecord, type Draft, type Signer } from './codec.js'
import { encoded } from './fields.js'
import { personOf } from './ids.js'
import type { AnyRecord, Sheet } from './records.js'

const FORMAT = 1
const KEY_BYTES = 32
const SIGNATURE_BYTES = 64
export const MAX_SHEET_BYTES = 8000
/** One live record keeps its whole sheet in memory and on the wire, so a sheet is closed at about this size. */
const FULL_SHEET_BYTES = 2400
const MIN_DEFLATED_BYTES = 300
const MAX_CACHED = 2048

/** A record of this peer's that awaits its sheet. It was read back from `bytes`, so it is what others will read. */
export interface Written<R extends AnyRecord = AnyRecord> {
  readonly record: R
  readonly bytes: Uint8Array
}

export function createSheetCache(): SheetCache {
  return new Map()
}

export class Sheets {
  readonly signer: Signer

  constructor(
    card: Card,
    private readonly host: Pick<WorldHost, 'sign' | 'verify'>,
    private readonly cache = createSheetCache()
  ) {
    const header = encoded(writer => {
      writer.u8(FORMAT)
      writer.raw(card.person)
      writer.u48(card.tag)
    })
    this.signer = { header, person: personOf(card.person), tag: card.tag }
  }

  write<D extends Draft>(draft: D): Written<Extract<AnyRecord, { kind: D['kind'] }>> {
    const bytes = encoded(writer => writeRecord(writer, draft, this.signer))
    if (bytes.length > MAX_SHEET_BYTES - this.signer.header.length - 1 - SIGNATURE_BYTES) {
      throw new Refusal('too-large', `A record takes over ${MAX_SHEET_BYTES} bytes.`)
    }
    return { record: readRecord(new Reader(bytes), this.signer) as Extract<AnyRecord, { kind: D['kind'] }>, bytes }
  }

  seal(batch: readonly Written[]): Sheet {
    const plain = concatBytes(
      ...batch.map(({ record, bytes }, index) => (record.id === batch[index - 1]?.record.id ? withoutId(bytes) : bytes))
    )
    const deflated = plain.length >= MIN_DEFLATED_BYTES ? deflateSync(plain, { mem: 1 }) : plain
    const isDeflated = deflated.length < plain.length
    const body = concatBytes(this.signer.header, Uint8Array.of(Number(isDeflated)), isDeflated ? deflated : plain)
    const records = batch.map(({ record }) => record)
    return this.bind(concatBytes(body, this.host.sign(body)), this.signer.tag, records)
  }

  /** Throws `Malformed`. The result shares nothing with `input`. */
  read(input: Uint8Array): Sheet {
    if (input.length <= this.signer.header.length + SIGNATURE_BYTES) throw new Malformed('an empty sheet')
    const known = this.cache.get(markOf(input))
    if (known && equalBytes(known.bytes, input)) return known
    const bytes = new Uint8Array(input)
    const body = bytes.subarray(0, -SIGNATURE_BYTES)
    const reader = new Reader(body)
    if (reader.u8() !== FORMAT) throw new Malformed('a sheet of another format')
    const [key, tag] = [reader.raw(KEY_BYTES), reader.u48()]
    if (!this.host.verify(key, body, bytes.subarray(body.length))) throw new Malformed('a wrong signature')
    const signer = { header: body.subarray(0, reader.offset), person: personOf(key), tag }
    const isDeflated = reader.varint(1) === 1
    const content = body.subarray(reader.offset)
    reader.reset(isDeflated ? inflated(content) : content)
    const records: AnyRecord[] = []
    try {
      do records.push(readRecord(reader, signer, records.at(-1)))
      while (!reader.isDone)
    } catch (error) {
      throw error instanceof Refusal ? new Malformed(error.message) : error
    }
    return this.bind(bytes, tag, records)
  }

  private bind(bytes: Uint8Array, tag: number, records: AnyRecord[]): Sheet {
    const sheet = { bytes, mark: markOf(bytes), tag, records }
    for (const record of records) record.sheet = sheet
    if (this.cache.size >= MAX_CACHED) this.cache.delete(this.cache.keys().next().value!)
    this.cache.set(sheet.mark, sheet)
    return sheet
  }
}

/** Cuts records into batches of about one sheet each, in their order. */
export function batchesOf<W extends Written>(written: readonly W[]): W[][] {
  const batches: W[][] = []
  let size = Infinity
  for (const one of written) {
    if (size + one.bytes.length > FULL_SHEET_BYTES) {
      batches.push([])
      size = 0
    }
    batches.at(-1)!.push(one)
    size += one.bytes.length
  }
  return batches
}

function inflated(bytes: Uint8Array): Uint8Array {
  try {
    // What does not fit is not written, so a bomb takes no memory.
    const plain = inflateSync(bytes, { out: new Uint8Array(MAX_SHEET_BYTES + 1) })
    if (plain.length <= MAX_SHEET_BYTES) return plain
  } catch {
    // Malformed, like one that is too long.
  }
  throw new Malformed('records that do not inflate')
}

function markOf(bytes: Uint8Array): number {
  return new Reader(bytes.subarray(-SIGNATURE_BYTES)).u48()
}
