// Seeded draws. Each part of a run has a stream of its own, so that measuring a run does not change it.
import { mix, seededRandom } from '../../overlay/index.js'

export type Random = () => number

/** 32 bits that depend on the whole seed and on the purpose. */
export function saltFor(seed: number, purpose: string): number {
  let salt = mix(seed | 0) ^ mix(Math.floor(seed / 2 ** 32) + 1)
  for (let i = 0; i < purpose.length; i++) salt = mix(salt + purpose.charCodeAt(i) + 1)
  return salt
}

export function streamFor(seed: number, purpose: string): Random {
  return seededRandom(saltFor(seed, purpose))
}

/** Uniform in [0, 1), and the same whichever of the two comes first. */
export function pairShare(salt: number, a: number, b: number): number {
  return (mix(mix(salt + Math.min(a, b)) + Math.max(a, b)) >>> 0) / 2 ** 32
}

export function between(random: Random, min: number, max: number): number {
  return min + random() * (max - min)
}

export function oneOf<T>(random: Random, items: readonly T[]): T {
  return items[Math.floor(random() * items.length)]
}

/** Up to `count` of the items, none twice. */
export function someOf<T>(random: Random, items: readonly T[], count: number): T[] {
  const pool = [...items]
  if (count >= pool.length) return pool
  for (let i = 0; i < count; i++) {
    const pick = i + Math.floor(random() * (pool.length - i))
    ;[pool[i], pool[pick]] = [pool[pick], pool[i]]
  }
  return pool.slice(0, count)
}
