// Set reconciliation over (key, hash). Two peers compare the sum of their hashes, narrow a mismatch down by the keys'
// leading digits, as in a Merkle tree of radix 16, and exchange only the part that differs.
import * as s from '../wire/schema.js'

/** More than this many are compared in sixteenths. */
const MAX_LISTED = 24
const MAX_DIGITS = 6
const DIGITS = '0123456789abcdef'.split('')

export interface KeyHash {
  readonly key: string
  readonly hash: number
}

/** Hexadecimal digits, sent as a number behind a 1 that keeps their leading zeros. */
const prefix = s.mapped(
  s.upTo(2 * 16 ** MAX_DIGITS - 1),
  coded => coded.toString(16).slice(1),
  digits => Number.parseInt(`1${digits}`, 16)
)
export const idHash = s.struct({ key: s.id, hash: s.i32 })
/** The fields of the two messages, for keys that are ids. Each is about the keys that begin with `prefix`. */
export const sumFields = { prefix, sum: s.i32 }
export const listFields = { prefix, listed: s.list(idHash, MAX_LISTED) }

export type Sum = s.Struct<typeof sumFields>
export type List = s.Struct<typeof listFields>

export function sumOf(set: readonly KeyHash[]): number {
  return set.reduce((sum, { hash }) => (sum + hash) | 0, 0)
}

/** What to send back: nothing if the sums agree, else sixteen finer sums, or the list once that is short. */
export function answerSum(set: readonly KeyHash[], { prefix, sum }: Sum): { sums: Sum[]; list?: List } {
  const mine = under(prefix, set)
  if (sumOf(mine) === sum) return { sums: [] }
  if (mine.length <= MAX_LISTED || prefix.length >= MAX_DIGITS)
    return { sums: [], list: { prefix, listed: mine.slice(0, MAX_LISTED) } }
  return { sums: DIGITS.map(digit => ({ prefix: prefix + digit, sum: sumOf(under(prefix + digit, mine)) })) }
}

/** The keys to send, which the other lacks or has in another version, and those that only the other has. */
export function answerList(set: readonly KeyHash[], { prefix, listed }: List): { toSend: string[]; toFetch: string[] } {
  const mine = under(prefix, set)
  const [ours, theirs] = [hashesOf(mine), hashesOf(listed)]
  return { toSend: differing(mine, key => theirs.get(key)), toFetch: [...theirs.keys()].filter(key => !ours.has(key)) }
}

/** The last step alone, for a list that the other sends unasked: its keys that have another hash here, or none. */
export function differing(listed: readonly KeyHash[], hashOf: (key: string) => number | undefined): string[] {
  return listed.filter(({ key, hash }) => hashOf(key) !== hash).map(({ key }) => key)
}

export function hashesOf(set: readonly KeyHash[]): Map<string, number> {
  return new Map(set.map(({ key, hash }) => [key, hash]))
}

/** The first step alone, with all the finer sums in one message. */
export function bucketSums<T>(set: readonly T[], buckets: number, place: (one: T) => [number, hash: number]): number[] {
  const sums = new Array<number>(buckets).fill(0)
  for (const [bucket, hash] of set.map(place)) sums[bucket] = (sums[bucket] + hash) | 0
  return sums
}

function under(prefix: string, set: readonly KeyHash[]): KeyHash[] {
  return set.filter(({ key }) => key.startsWith(prefix))
}
