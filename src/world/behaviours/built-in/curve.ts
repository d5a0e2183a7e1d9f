// Values between keys.
import { spun, turnBetween } from '../../../../overlay/index.js'
import { unit } from '../../../model/maths.js'
import type { Quaternion } from '../../../model/objects.js'

export interface Curve {
  /** Never falling. Two that are equal make a step. */
  keys: readonly number[]
  /** The same count of numbers for each key. */
  values: readonly number[]
}

/** Quaternions turn evenly, by the shorter way. */
export function valueAt({ keys, values }: Curve, at: number, isQuaternion = false): number[] {
  const width = values.length / keys.length
  const valueOf = (index: number): number[] => values.slice(width * index, width * (index + 1))
  const next = keys.findIndex(key => key > at)
  if (next <= 0) return valueOf(next === 0 ? 0 : keys.length - 1)
  const [from, to, share] = [valueOf(next - 1), valueOf(next), (at - keys[next - 1]) / (keys[next] - keys[next - 1])]
  if (!isQuaternion) return from.map((part, index) => part + (to[index] - part) * share)
  const [start, end] = [unit(from as Quaternion), unit(to as Quaternion)]
  return spun(start, turnBetween(start, end), share)
}

/** From red, green and blue between 0 and 1. */
export function hexOf(colour: readonly number[]): string {
  const byteOf = (share: number): number => Math.round(255 * Math.max(0, Math.min(1, share)))
  return `#${colour.map(share => byteOf(share).toString(16).padStart(2, '0')).join('')}`
}
