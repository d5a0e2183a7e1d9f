// An asset is a manifest and the blocks that it names, each under its IPFS content id. A block proves itself by its hash.
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base32 } from 'multiformats/bases/base32'
import { equalBytes, Malformed } from '../../overlay/index.js'
import { MAX_ASSET_BYTES, MAX_ASSET_LEVELS } from '../model/limits.js'
import type { Block, Content } from './records.js'
import * as s from './schema.js'

/** The first byte of a block among proofs. Its hash and its data follow. */
export const BLOCK = 6
const HASH_BYTES = 32
/** A pose may have to wait for one block, which takes 0.13 s on an uplink of 1 Mbit/s. */
export const BLOCK_BYTES = 16_384
const MAX_BLOCKS = MAX_ASSET_BYTES / BLOCK_BYTES + MAX_ASSET_LEVELS
/** A manifest may be larger than other blocks. */
export const MAX_BLOCK_BYTES = 72 * MAX_BLOCKS
const FORMAT = 1

/** How a CID of version 1 begins, with a SHA-256, for the codecs raw and dag-json. */
const RAW = Uint8Array.of(1, 0x55, 0x12, HASH_BYTES)
const DAG_JSON = Uint8Array.of(1, 0xa9, 0x02, 0x12, HASH_BYTES)
const HOME_LENGTH = 16
const KEY = /^b\/[a-z2-7]{16}\/([a-z2-7]{52})$/

/** A SHA-256 in base 32. An asset's is that of its manifest. */
export const digest = s.text(52, /^[a-z2-7]{52}$/)

function wrap(data: Uint8Array): Uint8Array {
  return concatBytes(Uint8Array.of(BLOCK), sha256(data), data)
}

/** Throws `Malformed`. */
export function unwrap(bytes: Uint8Array, isTrusted: boolean): Content<Block> {
  const [hash, data] = [bytes.subarray(1, 1 + HASH_BYTES), bytes.subarray(1 + HASH_BYTES)]
  if (data.length === 0 || data.length > MAX_BLOCK_BYTES || !(isTrusted || equalBytes(sha256(data), hash)))
    throw new Malformed('a block that is not what its hash says')
  return { kind: 'block', digest: base32.baseEncode(hash), data }
}

/** All of an asset's blocks lie with one shard. */
export function prefixOf(asset: string): string {
  return `b/${asset.slice(0, HOME_LENGTH)}/`
}

export function isBlockKey(key: string): boolean {
  return key.startsWith('b/')
}

export function digestIn(key: string): string | undefined {
  return KEY.exec(key)?.[1]
}

function idOf(start: Uint8Array, wrapped: Uint8Array): string {
  return base32.encode(concatBytes(start, wrapped.subarray(1, 1 + HASH_BYTES)))
}

function digestOfId(start: Uint8Array, id: unknown): string | undefined {
  if (typeof id !== 'string' || !/^b[a-z2-7]{58,60}$/.test(id)) return undefined
  try {
    const bytes = base32.decode(id)
    const fits = bytes.length === start.length + HASH_BYTES && equalBytes(bytes.subarray(0, start.length), start)
    return fits ? base32.baseEncode(bytes.subarray(start.length)) : undefined
  } catch {
    return undefined
  }
}

/** Undefined for what is not an asset's id. */
export function assetIn(id: unknown): string | undefined {
  return digestOfId(DAG_JSON, id)
}

/** The manifest comes first, and the blocks are wrapped. */
export function cut(levels: readonly Uint8Array[]): { id: string; blocks: Uint8Array[] } {
  const pieces = levels.map(level =>
    Array.from({ length: Math.ceil(level.length / BLOCK_BYTES) }, (_, at) =>
      wrap(level.subarray(at * BLOCK_BYTES, (at + 1) * BLOCK_BYTES))
    )
  )
  const links = pieces.map(some => some.map(block => ({ '/': idOf(RAW, block) })))
  // DAG-JSON has its keys in order.
  const manifest = wrap(utf8ToBytes(JSON.stringify({ levels: links, vorld: FORMAT })))
  return { id: idOf(DAG_JSON, manifest), blocks: [manifest, ...pieces.flat()] }
}

/** The digests of each level's blocks. Undefined if it is no manifest of this format. */
export function readManifest(data: Uint8Array): string[][] | undefined {
  try {
    const { levels, vorld } = JSON.parse(new TextDecoder().decode(data)) as {
      levels: Array<Array<{ '/': unknown }>>
      vorld: unknown
    }
    const digests = levels.map(links => links.map(link => digestOfId(RAW, link['/'])))
    const all = digests.flat()
    const isBounded = levels.length > 0 && levels.length <= MAX_ASSET_LEVELS && all.length <= MAX_BLOCKS
    return vorld === FORMAT && isBounded && !all.includes(undefined) ? (digests as string[][]) : undefined
  } catch {
    return undefined
  }
}
