// Virtual time: a timing wheel with one slot a millisecond. Events of one millisecond fire in the order given.

export interface Alarm {
  fire(argument: number): void
}

/** The slots cover this lap and the next, which holds nearly every frame and deadline. */
const LAP_BITS = 12
const LAP_MASK = (1 << LAP_BITS) - 1
const SLOTS = 2 << LAP_BITS
/** A slot's events lie side by side in chunks of this many, since a large run is bound by cache misses. */
const CHUNK = 16
const NONE = -1

export class Wheel {
  /** Whole milliseconds. */
  now = 0
  /** Called as each one begins, before its events. */
  onMillisecond: ((now: number) => void) | undefined = undefined
  /** For each slot, its first and last place in `alarms` and `arguments`. */
  private readonly first = new Int32Array(SLOTS).fill(NONE)
  private readonly last = new Int32Array(SLOTS)
  private readonly alarms: Array<Alarm | undefined> = []
  private readonly arguments: number[] = []
  /** For each chunk, where the next one of its slot begins. */
  private readonly following: number[] = []
  private readonly freeChunks: number[] = []
  /** Events beyond the next lap, by lap. */
  private readonly distant = new Map<number, Array<[timeMs: number, alarm: Alarm, argument: number]>>()

  /** A time in the past means now. */
  schedule(timeMs: number, alarm: Alarm, argument: number): void {
    if (timeMs < this.now) timeMs = this.now
    const lap = timeMs >> LAP_BITS
    if (lap > (this.now >> LAP_BITS) + 1) {
      if (!this.distant.has(lap)) this.distant.set(lap, [])
      return void this.distant.get(lap)!.push([timeMs, alarm, argument])
    }
    const slot = timeMs & (SLOTS - 1)
    let place = this.last[slot] + 1
    if (this.first[slot] === NONE) place = this.first[slot] = this.takeChunk()
    else if (place % CHUNK === 0) place = this.following[place / CHUNK - 1] = this.takeChunk()
    this.last[slot] = place
    this.alarms[place] = alarm
    this.arguments[place] = argument
  }

  /** For rare events: this one allocates. */
  after(delayMs: number, fire: () => void): void {
    this.schedule(this.now + Math.ceil(delayMs), { fire }, 0)
  }

  /** Fires everything up to and including `timeMs`. */
  runUntil(timeMs: number): void {
    for (;;) {
      const slot = this.now & (SLOTS - 1)
      for (let place = this.first[slot]; place !== NONE; place = this.first[slot]) {
        const alarm = this.alarms[place]!
        const isLast = place === this.last[slot]
        const endsChunk = (place + 1) % CHUNK === 0
        this.alarms[place] = undefined
        this.first[slot] = isLast ? NONE : endsChunk ? this.following[(place + 1) / CHUNK - 1] : place + 1
        if (isLast || endsChunk) this.freeChunks.push(place - (place % CHUNK))
        alarm.fire(this.arguments[place])
      }
      if (this.now >= timeMs) return
      if ((++this.now & LAP_MASK) === 0) this.admit((this.now >> LAP_BITS) + 1)
      this.onMillisecond?.(this.now)
    }
  }

  /** Returns the chunk's first place. */
  private takeChunk(): number {
    if (this.freeChunks.length > 0) return this.freeChunks.pop()!
    for (let i = 0; i < CHUNK; i++) {
      this.alarms.push(undefined)
      this.arguments.push(0)
    }
    return (this.following.push(NONE) - 1) * CHUNK
  }

  private admit(lap: number): void {
    for (const event of this.distant.get(lap) ?? []) this.schedule(...event)
    this.distant.delete(lap)
  }
}
