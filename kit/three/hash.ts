/** Spreads a 32-bit number over all 32 bits. */
export function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x45d9f3b)
  value = Math.imul(value ^ (value >>> 16), 0x45d9f3b)
  return (value ^ (value >>> 16)) >>> 0
}

export function hashOf(text: string): number {
  let hash = 0
  for (let i = 0; i < text.length; i++) hash = scramble(hash + text.charCodeAt(i))
  return hash
}
