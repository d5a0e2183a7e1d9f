// A page on plain HTTP has no `crypto.subtle`. SHA-256 is the only part of it that libp2p cannot do without.
import { sha256 } from '@noble/hashes/sha2.js'

async function digest(algorithm: AlgorithmIdentifier, data: BufferSource): Promise<ArrayBuffer> {
  const name = typeof algorithm === 'string' ? algorithm : algorithm.name
  if (name !== 'SHA-256') throw new DOMException(`${name} needs a secure context`, 'NotSupportedError')
  const bytes = ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data)
  return sha256(bytes).slice().buffer
}

export function fillInSubtle(): void {
  if (crypto.subtle === undefined) Object.defineProperty(crypto, 'subtle', { value: { digest }, configurable: true })
}
