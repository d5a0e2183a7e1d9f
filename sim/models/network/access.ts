// A peer's access link: a queue in each direction, which everything on the wire passes, headers and all.
import type { LinkClass } from '../../kernel/settings.js'
import type { Alarm, Wheel } from '../../kernel/wheel.js'

/** A datagram or an ACK that would wait longer than this is dropped. */
const BUFFER_MS = 1000

class Queue {
  /** When it will have sent all that it holds. */
  freeMs = 0

  constructor(private readonly bytesPerSecond = Infinity) {}

  /** Returns when the last of these bytes is through. */
  pass(atMs: number, bytes: number): number {
    this.freeMs = Math.max(this.freeMs, atMs) + (1000 * bytes) / this.bytesPerSecond
    return Math.floor(this.freeMs)
  }

  isFull(atMs: number): boolean {
    return this.freeMs - atMs > BUFFER_MS
  }

  /** For bytes that only take room: nothing waits for them to arrive. */
  occupy(atMs: number, bytes: number): void {
    if (!this.isFull(atMs)) this.pass(atMs, bytes)
  }
}

export class AccessLink implements Alarm {
  readonly up: Queue
  readonly down: Queue

  constructor(
    private readonly wheel: Wheel,
    { up, down }: LinkClass
  ) {
    this.up = new Queue(up)
    this.down = new Queue(down)
  }

  /** One flight of a handshake, and its answer. */
  fire(bytes: number): void {
    this.up.occupy(this.wheel.now, bytes)
    this.down.occupy(this.wheel.now, bytes)
  }
}
