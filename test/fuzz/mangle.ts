// Seeded damage to bytes, text and JSON.
import { concatBytes } from '@noble/hashes/utils.js'
import { seededRandom } from '../../overlay/index.js'

const first = Number(process.env.VORLD_FUZZ_SEED ?? 1)
export const SEEDS = Array.from({ length: Number(process.env.VORLD_FUZZ_RUNS ?? 1) }, (_, i) => first + i)

const EDGES = [[0], [1], [127], [128], [255], [255, 255], [255, 255, 255, 255, 15], [255, 255, 255, 255, 255, 1]]
const ODD_VALUES = [null, true, -1, 0.5, 1e308, '', 'a', '__proto__', [], {}, [[[]]], { length: 1e9 }]

export class Mangler {
  readonly random: () => number

  constructor(seed: number) {
    this.random = seededRandom(seed)
  }

  below(bound: number): number {
    return Math.floor(this.random() * bound)
  }

  oneOf<T>(items: readonly T[]): T {
    return items[this.below(items.length)]
  }

  noise(length: number): Uint8Array {
    return Uint8Array.from({ length }, () => this.below(256))
  }

  /** One of `samples`, changed in one to three places. */
  bytes(samples: readonly Uint8Array[]): Uint8Array {
    let bytes = this.oneOf(samples)
    for (let left = this.oneOf([1, 1, 2, 3]); left > 0; left--) bytes = this.once(bytes, this.oneOf(samples))
    return bytes
  }

  text(samples: readonly string[]): string {
    return new TextDecoder().decode(this.bytes(samples.map(text => new TextEncoder().encode(text))))
  }

  /** The same tree with one value replaced or left out. */
  json(value: unknown): unknown {
    const entries = typeof value === 'object' && value !== null ? Object.entries(value) : []
    if (entries.length === 0 || this.random() < 0.1) {
      return typeof value === 'string' && this.random() < 0.5 ? this.text([value]) : this.oneOf(ODD_VALUES)
    }
    const at = this.below(entries.length)
    if (this.random() < 0.2) entries.splice(at, 1)
    else entries[at][1] = this.json(entries[at][1])
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries)
  }

  private once(bytes: Uint8Array, other: Uint8Array): Uint8Array {
    // Codes and lengths stand near the start.
    const at = this.below(this.random() < 0.3 ? Math.min(24, bytes.length) : bytes.length)
    const splice = (count: number, put: ArrayLike<number>): Uint8Array =>
      concatBytes(bytes.subarray(0, at), Uint8Array.from(put), bytes.subarray(at + count))
    const from = this.below(other.length)
    return this.oneOf([
      () => splice(1, [this.below(256)]),
      () => splice(1, [bytes[at] ^ (1 << this.below(8))]),
      () => splice(1, [bytes[at] + this.oneOf([-1, 1])]),
      () => splice(1, this.oneOf(EDGES)),
      () => splice(1 + this.below(8), []),
      () => splice(0, this.noise(1 + this.below(8))),
      () => splice(Infinity, []),
      () => splice(this.oneOf([0, Infinity]), other.subarray(from))
    ])()
  }
}
