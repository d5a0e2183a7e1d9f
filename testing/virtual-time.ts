// The runtime of simulated peers. Time runs while somebody waits for it, a millisecond at a step, and each step waits for
// all the promise callbacks of the one before. So a run depends on its seed, and not on the machine.
import { VorldError } from '../src/api/errors.js'
import type { Runtime } from '../src/async/runtime.js'
import { ignore } from '../src/async/signals.js'
import type { Random } from '../sim/kernel/random.js'
import { MAX_RUN_SECONDS } from '../sim/kernel/settings.js'
import { Wheel } from '../sim/kernel/wheel.js'

const EPOCH_MS = Date.UTC(2030, 0, 1)
/** Longer than any call takes. Without a limit, a game whose timers keep calling would outlive its test. */
const BACKGROUND_MS = 60_000
/** The event loop gets a turn this often, so that a test runner can time a test out. */
const YIELD_MS = 10_000

// Taken now, since a test may fake them later.
const nextTick = process.nextTick.bind(process)
const { setImmediate } = globalThis
const resolved = Promise.resolve()

export class VirtualTime implements Runtime {
  readonly wheel = new Wheel()
  /** Counts the calls of `keepRunning`. */
  waitsBegun = 0
  isClosed = false
  /** The test's own waits, and those of its timers and listeners. */
  private readonly waits = { test: 0, background: 0 }
  private phase: 'test' | 'timers' | 'listeners' = 'test'
  private hasTestResumed = false
  private testWaitedAtMs = 0
  private isStepping = false
  private pauses = 0
  private lastOutside: Promise<unknown> = resolved

  /** `fail` gets what a timer throws. */
  constructor(
    readonly random: Random,
    private readonly fail: (error: unknown) => void
  ) {}

  now(): number {
    return this.wheel.now
  }

  readonly wallTime = (): number => EPOCH_MS + this.wheel.now

  /** At least a millisecond, as in Node. */
  after(ms: number, call: () => void): () => void {
    const alarm = { fire: call }
    this.wheel.schedule(this.wheel.now + Math.max(1, Math.ceil(ms)), alarm, 0)
    return () => void (alarm.fire = ignore)
  }

  keepRunning(isTest = this.phase === 'test'): () => void {
    const kind = isTest ? 'test' : 'background'
    let isWaiting = true
    this.waitsBegun++
    this.waits[kind]++
    this.start()
    return () => {
      if (!isWaiting) return
      isWaiting = false
      this.waits[kind]--
      if (!isTest) return
      this.testWaitedAtMs = this.wheel.now
      this.hasTestResumed = true
      if (this.phase === 'listeners') this.phase = 'test'
    }
  }

  /** They end in the order in which they began, whichever is quicker. */
  outside<T>(work: Promise<T>): Promise<T> {
    this.pauses++
    work.catch(ignore)
    const done = this.lastOutside
      .then(() => work)
      .finally(() => {
        this.pauses--
        this.start()
      })
    this.lastOutside = done.catch(ignore)
    return done
  }

  private start(): void {
    if (this.isStepping) return
    this.isStepping = true
    this.stepWhenIdle()
  }

  /** A tick that a promise callback asks for comes after all other promise callbacks, and before any I/O. */
  private readonly stepWhenIdle = (): void => void resolved.then(this.askForTick)
  private readonly askForTick = (): void => nextTick(this.step)

  private readonly step = (): void => {
    const { wheel, waits } = this
    const isWanted = waits.test > 0 || (waits.background > 0 && wheel.now < this.testWaitedAtMs + BACKGROUND_MS)
    if (!isWanted || this.pauses > 0 || this.isClosed) {
      this.isStepping = false
      this.phase = 'test'
      return
    }
    this.phase = 'timers'
    this.hasTestResumed = false
    try {
      wheel.runUntil(wheel.now + 1)
    } catch (error) {
      this.fail(error)
    }
    this.phase = this.hasTestResumed ? 'test' : 'listeners'
    if (wheel.now > 1000 * MAX_RUN_SECONDS) {
      this.isClosed = true
      this.fail(new VorldError('too-large', `A simulation lasts at most ${MAX_RUN_SECONDS} s.`))
    }
    if (wheel.now % YIELD_MS === 0 && waits.test > 0) setImmediate(this.stepWhenIdle)
    else this.stepWhenIdle()
  }
}

/**
 * Has time run for each method of `peer` that returns a promise, and has not seen to that itself. Other promises are
 * left as they are, since some are meant to reject unheard.
 */
export function runWhileAwaited(peer: object, time: VirtualTime): void {
  for (const [name, { value: method }] of Object.entries(Object.getOwnPropertyDescriptors(peer))) {
    if (typeof method !== 'function') continue
    Reflect.set(peer, name, (...given: unknown[]): unknown => {
      const { waitsBegun } = time
      const result: unknown = Reflect.apply(method, peer, given)
      const isUnwatched = result instanceof Promise && result.constructor === Promise && time.waitsBegun === waitsBegun
      return isUnwatched ? result.finally(time.keepRunning()) : result
    })
  }
}
