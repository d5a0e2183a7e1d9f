// The nested chunks of a 3DS file. Each knows which of its own were asked for, so that the others can be noted.
import { decodeText } from '../text/text.js'
import type { Unread } from './unread.js'

const HEAD_BYTES = 6

/** What follows a chunk's head. Reading past its end throws a `RangeError`. */
export class Chunk {
  private at = 0
  private readonly taken = new Set<Chunk>()
  private found?: Chunk[]

  constructor(
    readonly kind: number,
    private readonly view: DataView
  ) {}

  u8(): number {
    return this.view.getUint8(this.at++)
  }

  u16(): number {
    return this.view.getUint16((this.at += 2) - 2, true)
  }

  u32(): number {
    return this.view.getUint32((this.at += 4) - 4, true)
  }

  f32(): number {
    return this.view.getFloat32((this.at += 4) - 4, true)
  }

  floats(count: number): number[] {
    return Array.from({ length: count }, () => this.f32())
  }

  text(): string {
    const start = this.at
    while (this.u8() !== 0);
    return decodeText(new Uint8Array(this.view.buffer, this.view.byteOffset + start, this.at - 1 - start))
  }

  /** A count, and then so many times `width` numbers. */
  list(width: number, kind: 'u16' | 'f32'): number[] {
    return Array.from({ length: width * this.u16() }, () => this[kind]())
  }

  /** The chunks in what has not been read. Looking at them here does not take them. */
  get children(): readonly Chunk[] {
    if (this.found) return this.found
    const { view } = this
    this.found = []
    for (let at = this.at; at + HEAD_BYTES <= view.byteLength;) {
      const length = view.getUint32(at + 2, true)
      if (length < HEAD_BYTES || at + length > view.byteLength) throw new RangeError('a chunk of an impossible length')
      const body = new DataView(view.buffer, view.byteOffset + at + HEAD_BYTES, length - HEAD_BYTES)
      this.found.push(new Chunk(view.getUint16(at, true), body))
      at += length
    }
    return this.found
  }

  all(...kinds: number[]): Chunk[] {
    const chunks = this.children.filter(({ kind }) => kinds.includes(kind))
    for (const chunk of chunks) this.taken.add(chunk)
    return chunks
  }

  first(kind: number): Chunk | undefined {
    const chunk = this.children.find(child => child.kind === kind)
    if (chunk) this.taken.add(chunk)
    return chunk
  }

  /** Takes a setting only if it has the value that changes nothing. */
  takeIf(kind: number, isNeutral: (chunk: Chunk) => boolean): void {
    for (const chunk of this.children) if (chunk.kind === kind && isNeutral(chunk)) this.taken.add(chunk)
  }

  isZero(): boolean {
    return new Uint8Array(this.view.buffer, this.view.byteOffset, this.view.byteLength).every(byte => byte === 0)
  }

  listUntaken(unread: Unread): void {
    for (const chunk of this.found ?? []) {
      if (this.taken.has(chunk)) chunk.listUntaken(unread)
      else unread.add(`0x${chunk.kind.toString(16).padStart(4, '0')}`)
    }
  }
}
