// Calls into the shared world, with its refusals as `VorldError`s and its answers as promises.
import type { Transaction } from '../../api/types.js'
import { checkFunction } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import type { Driver } from './driver.js'
import { ignore } from '../../async/signals.js'
import { Refusal, type Answer, type Done, type Keeping, type SharedWorld } from '../../world/index.js'

export interface Calls {
  /** Throws a refusal. */
  call: <T>(input: (world: SharedWorld, now: number) => T) => T
  /** As `call`, for an input that answers later, by one call of `done`. */
  ask: <T>(input: (world: SharedWorld, now: number, done: Done) => T, done: Done) => T
  /** These two reject with a refusal. Unlike an edit's, that is an unhandled rejection if nobody awaits it. */
  askKeeping: <T>(input: (keeping: Keeping, now: number, done: Answer<T>) => void) => Promise<T>
  transact: <T>(run: (transaction: Transaction) => T) => Promise<T>
  /** Once the driver has stopped: rejects what the keepers have left unanswered, such as a save. */
  abandon: () => void
}

export function translated(error: unknown): unknown {
  if (!(error instanceof Refusal)) return error
  const { code, message, why } = error
  return code === 'threw' ? translated(error.cause) : new VorldError(code, message, { why })
}

/** Not the signal's own reason, whose stack shows who left rather than who called. */
export function checkPresent(left: AbortSignal): void {
  if (left.aborted) throw new VorldError('left', 'This peer has left the world.')
}

const mustBeSynchronous = (): VorldError =>
  new VorldError('bad-option', "A transaction's function must not be async: it may be run many times, and cannot wait.")

export function createCalls(driver: Driver, left: AbortSignal): Calls {
  const open = new Set<() => void>()
  let isInTransaction = false

  function call<T>(input: (world: SharedWorld, now: number) => T): T {
    checkPresent(left)
    if (isInTransaction) {
      const remedy = 'use the methods of the transaction, or afterCommit'
      throw new VorldError('bad-option', `A transaction's function must not call its peer; ${remedy}.`)
    }
    try {
      return driver.drive((_, now) => input(driver.world, now))
    } catch (error) {
      throw translated(error)
    }
  }

  function ask<T>(input: (world: SharedWorld, now: number, done: Done) => T, done: Done): T {
    const release = driver.runtime.keepRunning()
    const close = (): boolean => {
      release()
      return open.delete(abandon)
    }
    const answer: Done = refusal => {
      if (close()) done(refusal)
    }
    const abandon = (): void => answer(new Refusal('left', 'This peer has left the world.'))
    open.add(abandon)
    try {
      return call((world, now) => input(world, now, answer))
    } catch (error) {
      close()
      throw error
    }
  }

  function askKeeping<T>(input: (keeping: Keeping, now: number, done: Answer<T>) => void): Promise<T> {
    let value: T
    return new Promise((resolve, reject) =>
      ask(
        ({ keeping }, now, done) =>
          input(keeping, now, answer => {
            if (!answer.refusal) value = answer.value
            done(answer.refusal)
          }),
        refusal => (refusal ? reject(translated(refusal)) : resolve(value))
      )
    )
  }

  async function transact<T>(run: (transaction: Transaction) => T): Promise<T> {
    checkFunction('A transaction', run)
    if (run.constructor.name === 'AsyncFunction') throw mustBeSynchronous()
    const attempt = (transaction: Transaction): T => {
      isInTransaction = true
      try {
        const result = run(transaction)
        if (!(result instanceof Promise)) return result
        result.catch(ignore)
        throw mustBeSynchronous()
      } finally {
        isInTransaction = false
      }
    }
    const { result, effects } = await askKeeping<{ result: T; effects: Array<() => unknown> }>((keeping, now, done) =>
      keeping.transact(now, attempt, done)
    )
    // A rejection would say that nothing was committed.
    const report = (error: unknown): void => console.error('An afterCommit effect threw:', error)
    for (const effect of effects) new Promise(resolve => resolve(effect())).catch(report)
    return result
  }

  return { call, ask, askKeeping, transact, abandon: () => open.forEach(abandon => abandon()) }
}
