// Virtual time: a timing wheel with one slot a millisecond. Events of one millisecond fire in the order given.

export interface Alarm {
  fire(argument: number): void
}

/** The slots cover this lap and the next, which holds nearly every frame and deadline. */
const LAP_BITS = 12
const LAP_MASK = (1 << LAP_BITS) - 1
const SLOTS = 2 << LAP_BITS
const NONE = -1

export class Wheel {
  /** Whole milliseconds. */
  now = 0
  private readonly first = new Int32Array(SLOTS).fill(NONE)
  private readonly last = new Int32Array(SLOTS)
  /** Two numbers an event: the next event in its slot or in the free list, and its argument. */
  private events = new Int32Array(2048)
  private readonly alarms: Array<Alarm | undefined> = []
  private free = NONE
  /** Events beyond the next lap, by lap, as pairs of time and event. */
  private readonly distant = new Map<number, number[]>()

  /** A time in the past means now. `argument` must fit 32 bits. */
  schedule(timeMs: number, alarm: Alarm, argument: number): void {
    if (timeMs < this.now) timeMs = this.now
    const event = this.allocate()
    this.alarms[event] = alarm
    this.events[2 * event + 1] = argument
    const lap = timeMs >> LAP_BITS
    if (lap <= (this.now >> LAP_BITS) + 1) return this.append(timeMs, event)
    const waiting = this.distant.get(lap)
    if (waiting === undefined) this.distant.set(lap, [timeMs, event])
    else waiting.push(timeMs, event)
  }

  /** For rare events: this one allocates. */
  after(delayMs: number, fire: () => void): void {
    this.schedule(this.now + Math.ceil(delayMs), { fire }, 0)
  }

  /** Fires everything up to and including `timeMs`. */
  runUntil(timeMs: number): void {
    for (;;) {
      const slot = this.now & (SLOTS - 1)
      for (let event = this.first[slot]; event !== NONE; event = this.first[slot]) {
        const alarm = this.alarms[event]!
        this.alarms[event] = undefined
        this.first[slot] = this.events[2 * event]
        this.events[2 * event] = this.free
        this.free = event
        alarm.fire(this.events[2 * event + 1])
      }
      if (this.now >= timeMs) return
      if ((++this.now & LAP_MASK) === 0) this.admit((this.now >> LAP_BITS) + 1)
    }
  }

  private allocate(): number {
    const event = this.free
    if (event !== NONE) {
      this.free = this.events[2 * event]
      return event
    }
    if (2 * this.alarms.length === this.events.length) {
      const larger = new Int32Array(2 * this.events.length)
      larger.set(this.events)
      this.events = larger
    }
    return this.alarms.push(undefined) - 1
  }

  private append(timeMs: number, event: number): void {
    const slot = timeMs & (SLOTS - 1)
    this.events[2 * event] = NONE
    if (this.first[slot] === NONE) this.first[slot] = event
    else this.events[2 * this.last[slot]] = event
    this.last[slot] = event
  }

  private admit(lap: number): void {
    const waiting = this.distant.get(lap)
    if (waiting === undefined) return
    this.distant.delete(lap)
    for (let i = 0; i < waiting.length; i += 2) this.append(waiting[i], waiting[i + 1])
  }
}
