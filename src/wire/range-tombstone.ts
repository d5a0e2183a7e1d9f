// A creator's word that it has removed the objects with these serials. Its size follows the living objects between them.
import { Malformed } from '../../overlay/index.js'
import type { Verifier } from './configurations.js'
import { includes, type Interval, type Intervals } from './intervals.js'
import type { Content, Definition, Proof, RangeTombstone } from './records.js'
import * as s from './schema.js'
import { encodeSigned, RANGE_TOMBSTONE, splitSigned, type Sign } from './signed.js'

export const MAX_INTERVALS = 512

const body = s.struct({
  person: s.person,
  incarnation: s.u48,
  steps: s.list(s.struct({ kept: s.count, removed: s.count }), MAX_INTERVALS)
})

export function signRangeTombstone(person: string, incarnation: number, serials: Intervals, sign: Sign): Uint8Array {
  const steps = serials.map(([first, end], at) => ({ kept: first - (serials[at - 1]?.[1] ?? 0), removed: end - first }))
  return encodeSigned(RANGE_TOMBSTONE, body, { person, incarnation, steps }, sign)
}

/** Throws `Malformed`. */
export function readRangeTombstone(bytes: Uint8Array, verify: Verifier): Content<RangeTombstone> {
  const { signed, signature } = splitSigned(bytes)
  const { person, incarnation, steps } = s.decode(body, signed.subarray(1))
  if (!verify(person, signed, signature)) throw new Malformed('no signed range tombstone')
  let end = 0
  const removed = steps.map((step): Interval => [(end += step.kept), (end += step.removed)])
  return { kind: 'rangeTombstone', person, incarnation, removed }
}

export function names(proof: Proof, { person, incarnation, serial, birth }: Definition): boolean {
  if (proof.kind !== 'rangeTombstone' || birth === undefined) return false
  return proof.person === person && proof.incarnation === incarnation && includes(proof.removed, serial)
}
