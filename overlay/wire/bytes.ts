// Little-endian integers and varints over byte arrays, with no allocation.

/** Thrown by decoders and caught at the link: it never reaches a driver. */
export class Malformed extends Error {
  override readonly name = 'Malformed'
}

export class Writer {
  readonly bytes: Uint8Array
  length = 0

  /** Callers check the room left before each message, so single writes do not. */
  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity)
  }

  u8(value: number): void {
    this.bytes[this.length++] = value
  }

  u16(value: number): void {
    this.u8(value)
    this.u8(value >> 8)
  }

  u24(value: number): void {
    this.u16(value)
    this.u8(value >> 16)
  }

  u32(value: number): void {
    this.u16(value)
    this.u16(value >>> 16)
  }

  u48(value: number): void {
    this.u24(value % 0x1000000)
    this.u24(Math.floor(value / 0x1000000))
  }

  /** Up to 32 bits, seven to a byte. */
  varint(value: number): void {
    while (value > 127) {
      this.u8(value | 128)
      value >>>= 7
    }
    this.u8(value)
  }

  zigzag(value: number): void {
    this.varint(((value << 1) ^ (value >> 31)) >>> 0)
  }

  raw(bytes: Uint8Array): void {
    this.bytes.set(bytes, this.length)
    this.length += bytes.length
  }

  sized(bytes: Uint8Array): void {
    this.varint(bytes.length)
    this.raw(bytes)
  }

  /** A view that the next write may change. */
  view(): Uint8Array {
    return this.bytes.subarray(0, this.length)
  }
}

export class Reader {
  private at = 0

  constructor(private bytes: Uint8Array = new Uint8Array(0)) {}

  reset(bytes: Uint8Array): void {
    this.bytes = bytes
    this.at = 0
  }

  get offset(): number {
    return this.at
  }

  get isDone(): boolean {
    return this.at >= this.bytes.length
  }

  u8(): number {
    if (this.at >= this.bytes.length) throw new Malformed('cut off')
    return this.bytes[this.at++]
  }

  i8(): number {
    return (this.u8() << 24) >> 24
  }

  u16(): number {
    return this.u8() | (this.u8() << 8)
  }

  u24(): number {
    return this.u16() | (this.u8() << 16)
  }

  i32(): number {
    return this.u16() | (this.u16() << 16)
  }

  u48(): number {
    return this.u24() + this.u24() * 0x1000000
  }

  varint(max = 0xffffffff): number {
    let value = 0
    for (let scale = 1; scale <= 2 ** 28; scale *= 128) {
      const byte = this.u8()
      value += (byte & 127) * scale
      if (byte > 127) continue
      if (value > max) break
      return value
    }
    throw new Malformed('number out of range')
  }

  zigzag(maxMagnitude = 0x7fffffff): number {
    const coded = this.varint(2 * maxMagnitude)
    return (coded >>> 1) ^ -(coded & 1)
  }

  /** A view into the input. */
  raw(length: number): Uint8Array {
    if (this.at + length > this.bytes.length) throw new Malformed('cut off')
    return this.bytes.subarray(this.at, (this.at += length))
  }

  sized(maxLength: number): Uint8Array {
    return this.raw(this.varint(maxLength))
  }
}

export function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a === b) return true
  if (a.length !== b.length) return false
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false
  return true
}
