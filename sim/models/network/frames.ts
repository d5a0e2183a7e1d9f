// Frames in flight, in one arena of reusable blocks whose sizes are powers of two.

/** The first is the pool's, and the rest are its user's. */
export const HEADER_WORDS = 8
const HEADER_BYTES = 4 * HEADER_WORDS
const MIN_BLOCK_BITS = 6
const MAX_ARENA_BYTES = 2 ** 31
/** Making a view costs more than copying this much. */
const SHORT_BYTES = 96
const NONE = -1

export class FramePool {
  private buffer = new ArrayBuffer(1 << 16)
  private bytes = new Uint8Array(this.buffer)
  /** A block begins with its frame's length or, while it is free, with the next free block of its size. */
  words = new Int32Array(this.buffer)
  private readonly free = new Int32Array(32).fill(NONE)
  private used = 0
  private readonly short = new Uint8Array(SHORT_BYTES)
  private readonly shortViews = Array.from({ length: SHORT_BYTES + 1 }, (_, length) => this.short.subarray(0, length))

  /** The most bytes that frames have needed at once. */
  get footprint(): number {
    return this.used
  }

  /** The handle is the place of the block in `words`, which may be a new array afterwards. */
  allocate(length: number): number {
    const bits = blockBits(length)
    let handle = this.free[bits]
    if (handle === NONE) handle = this.extend(1 << bits) >> 2
    else this.free[bits] = this.words[handle]
    this.words[handle] = length
    return handle
  }

  /** Copies the frame. */
  store(frame: Uint8Array): number {
    const handle = this.allocate(frame.length)
    this.bytes.set(frame, 4 * handle + HEADER_BYTES)
    return handle
  }

  lengthOf(handle: number): number {
    return this.words[handle]
  }

  /** Good until the next view, or until the handle is released. */
  view(handle: number): Uint8Array {
    const { bytes, short } = this
    const length = this.words[handle]
    const start = 4 * handle + HEADER_BYTES
    if (length > SHORT_BYTES) return new Uint8Array(this.buffer, start, length)
    for (let i = 0; i < length; i++) short[i] = bytes[start + i]
    return this.shortViews[length]
  }

  release(handle: number): void {
    const bits = blockBits(this.words[handle])
    this.words[handle] = this.free[bits]
    this.free[bits] = handle
  }

  private extend(size: number): number {
    while (this.used + size > this.bytes.length) {
      if (this.bytes.length === MAX_ARENA_BYTES) throw new RangeError('more than 2 GB of frames are in flight')
      const old = this.bytes
      this.buffer = new ArrayBuffer(2 * old.length)
      this.bytes = new Uint8Array(this.buffer)
      this.words = new Int32Array(this.buffer)
      this.bytes.set(old)
    }
    this.used += size
    return this.used - size
  }
}

function blockBits(length: number): number {
  return Math.max(MIN_BLOCK_BITS, 32 - Math.clz32(length + HEADER_BYTES - 1))
}
