/** A small seeded generator (a Weyl sequence through an integer mixer), uniform in [0, 1). */
export function seededRandom(seed: number): () => number {
  let state = mix(seed | 0) ^ mix(Math.floor(seed / 2 ** 32) + 1)
  return () => {
    state = (state + 0x9e3779b9) | 0
    return (mix(state) >>> 0) / 2 ** 32
  }
}

/** Scrambles 32 bits so that each input bit reaches each output bit. */
export function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x21f0aaad)
  value = Math.imul(value ^ (value >>> 15), 0x735a2d97)
  return value ^ (value >>> 15)
}
