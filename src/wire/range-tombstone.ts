// A creator's word that it has removed the objects with these serials. Its size follows the living objects between them.
import type { Verifier } from './configurations.js'
import { includes, type Interval, type Intervals } from './intervals.js'
import type { Content, Definition, Proof, RangeTombstone } from './records.js'
import * as s from './schema.js'
import { decodeSigned, encodeSigned, RANGE_TOMBSTONE, type Signing } from './signed.js'

export const MAX_INTERVALS = 512

const body = s.struct({
  by: s.person,
  incarnation: s.u48,
  steps: s.list(s.struct({ kept: s.count, removed: s.count }), MAX_INTERVALS)
})

export function signRangeTombstone(person: string, incarnation: number, serials: Intervals, host: Signing): Uint8Array {
  const steps = serials.map(([first, end], at) => ({ kept: first - (serials[at - 1]?.[1] ?? 0), removed: end - first }))
  return encodeSigned(RANGE_TOMBSTONE, body, { by: person, incarnation, steps }, host)
}

/** Throws `Malformed`. */
export function readRangeTombstone(bytes: Uint8Array, verify: Verifier): Content<RangeTombstone> {
  const { by: person, incarnation, steps } = decodeSigned(RANGE_TOMBSTONE, body, bytes, verify)
  let end = 0
  const removed = steps.map((step): Interval => [(end += step.kept), (end += step.removed)])
  return { kind: 'rangeTombstone', person, incarnation, removed }
}

export function names(proof: Proof, { person, incarnation, serial, birth }: Definition): boolean {
  if (proof.kind !== 'rangeTombstone' || birth === undefined) return false
  return proof.person === person && proof.incarnation === incarnation && includes(proof.removed, serial)
}
