// A batch is signed by its records' digests. So anyone can leave records out, and the signature still proves the others.
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes } from '@noble/hashes/utils.js'
import { deflateSync, inflateSync } from 'fflate'
import { equalBytes, Malformed, Reader } from '../../overlay/index.js'
import { readRecord, withId, withoutId, type Signer } from './record-codec.js'
import type { AnyRecord, OwnRecord, Proof, SignedBatch } from './records.js'
import { SIGNATURE_BYTES } from './signed.js'

export const MAX_PROOF_BYTES = 8000
/** The format, the key and the incarnation id. */
const HEADER_BYTES = 39
export const MAX_CONTENT_BYTES = MAX_PROOF_BYTES - HEADER_BYTES - 1 - SIGNATURE_BYTES
const MIN_DEFLATED_BYTES = 300

/** In the byte after the header. */
const IS_DEFLATED = 1
const IS_DIVISIBLE = 2

/** A stand-in is this in place of a kind, its record's length, and the start of that record's SHA-256. */
const OMITTED = 31
const STAND_IN_BYTES = 19

/** What lets a batch be divided. */
export interface Digests {
  /** The same in all of its excerpts. */
  readonly signed: Uint8Array
  /** Where each record or stand-in ends in the inflated content. */
  readonly ends: readonly number[]
}

/** A record of this peer's that awaits its signature. It was read back from `bytes`, so it is what others will read. */
export interface Written<R extends OwnRecord = OwnRecord> {
  readonly record: R
  readonly bytes: Uint8Array
}

/** `body` is a batch without its signature, which is of `digests.signed`, or of the body if there is only one record. */
export function writeBody(header: Uint8Array, written: readonly Written[]): { body: Uint8Array; digests?: Digests } {
  const parts = written.map(({ record, bytes }, at) =>
    record.id === written[at - 1]?.record.id ? withoutId(bytes) : bytes
  )
  if (parts.length === 1) return { body: bodyOf(header, 0, parts) }
  let end = 0
  const signed = concatBytes(header, Uint8Array.of(IS_DIVISIBLE), ...written.map(({ bytes }) => standInFor(bytes)))
  return {
    body: bodyOf(header, IS_DIVISIBLE, parts),
    digests: { signed, ends: parts.map(part => (end += part.length)) }
  }
}

/** Throws as `readRecord` does. */
export function readBody(body: Uint8Array, signer: Signer): { records: OwnRecord[]; digests?: Digests } {
  const flags = body[HEADER_BYTES]
  if (flags > (IS_DIVISIBLE | IS_DEFLATED)) throw new Malformed('a batch of another form')
  const content = contentOf(body)
  const reader = new Reader(content)
  const [records, standIns, ends] = [new Array<OwnRecord>(), new Array<Uint8Array>(), new Array<number>()]
  do {
    const start = reader.offset
    if (flags & IS_DIVISIBLE && content[start] === OMITTED) standIns.push(reader.raw(STAND_IN_BYTES))
    else {
      const record = readRecord(reader, signer, records.at(-1))
      records.push(record)
      if (flags & IS_DIVISIBLE) standIns.push(standInFor(withId(content.subarray(start, reader.offset), record.id)))
    }
    ends.push(reader.offset)
  } while (!reader.isDone)
  if (!(flags & IS_DIVISIBLE)) return { records }
  const longest = standIns.reduce((sum, [, high, low]) => sum + Math.max(STAND_IN_BYTES, 256 * high + low), 0)
  if (longest > MAX_CONTENT_BYTES) throw new Malformed('a batch whose excerpts could be too long')
  return { records, digests: { signed: concatBytes(signer.header, Uint8Array.of(IS_DIVISIBLE), ...standIns), ends } }
}

export function hasDigests(proof: Uint8Array): boolean {
  return (proof[HEADER_BYTES] & IS_DIVISIBLE) !== 0
}

export function isExcerpt(proof: Proof): boolean {
  return proof.kind === 'batch' && proof.records.length < (proof.digests?.ends.length ?? 0)
}

/** Whether both are, or are excerpts of, the same batch. */
export function isSameBatch(a: Proof, b: Proof): boolean {
  if (a.kind !== 'batch' || b.kind !== 'batch' || !a.digests || !b.digests) return equalBytes(a.bytes, b.bytes)
  return a === b || (a.fingerprint === b.fingerprint && equalBytes(a.digests.signed, b.digests.signed))
}

/** The excerpt with these records alone. They are all of one batch that can be divided, and at least one. */
export function excerptOf(records: readonly AnyRecord[]): Uint8Array {
  const wanted = new Set(records)
  const proofs = [...new Set(records.map(({ proof }) => proof as SignedBatch))]
  const ready = proofs.find(proof => proof.records.every(one => wanted.has(one)))
  if (ready && (proofs.length === 1 || !isExcerpt(ready))) return ready.bytes
  const [{ bytes, digests }] = proofs
  const standIns = digests!.signed.subarray(HEADER_BYTES + 1)
  const parts = digests!.ends.map((_, at) => standIns.subarray(at * STAND_IN_BYTES, (at + 1) * STAND_IN_BYTES))
  for (const proof of proofs) {
    const content = contentOf(proof.bytes.subarray(0, -SIGNATURE_BYTES))
    let [start, index] = [0, 0]
    for (const [at, end] of proof.digests!.ends.entries()) {
      const record = content[start] === OMITTED ? undefined : proof.records[index++]
      if (record && wanted.has(record)) parts[at] = withId(content.subarray(start, end), record.id)
      start = end
    }
  }
  return concatBytes(bodyOf(bytes.subarray(0, HEADER_BYTES), IS_DIVISIBLE, parts), bytes.subarray(-SIGNATURE_BYTES))
}

function standInFor(record: Uint8Array): Uint8Array {
  const standIn = new Uint8Array(STAND_IN_BYTES)
  standIn.set([OMITTED, record.length >> 8, record.length & 255])
  standIn.set(sha256(record).subarray(0, STAND_IN_BYTES - 3), 3)
  return standIn
}

function bodyOf(header: Uint8Array, flags: number, parts: readonly Uint8Array[]): Uint8Array {
  const plain = concatBytes(...parts)
  const deflated = plain.length >= MIN_DEFLATED_BYTES ? deflateSync(plain, { mem: 1 }) : plain
  const isDeflated = deflated.length < plain.length
  return concatBytes(header, Uint8Array.of(flags | (isDeflated ? IS_DEFLATED : 0)), isDeflated ? deflated : plain)
}

function contentOf(body: Uint8Array): Uint8Array {
  const content = body.subarray(HEADER_BYTES + 1)
  if (!(body[HEADER_BYTES] & IS_DEFLATED)) return content
  try {
    // What does not fit is not written, so a bomb takes no memory.
    const plain = inflateSync(content, { out: new Uint8Array(MAX_PROOF_BYTES + 1) })
    if (plain.length <= MAX_PROOF_BYTES) return plain
  } catch {
    // Malformed, like one that is too long.
  }
  throw new Malformed('records that do not inflate')
}
