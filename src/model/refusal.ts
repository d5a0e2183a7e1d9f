import type { PauseReason } from './objects.js'

/** Why the world refuses a call. The library passes the code on as a `VorldError`'s. */
export type RefusalCode =
  | 'bad-option'
  | 'bad-coordinates'
  | 'too-large'
  | 'too-fast'
  | 'unknown-object'
  | 'unknown-behaviour'
  | 'forbidden'
  | 'taken'
  | 'unreachable'
  | 'left'
  | 'conflict'
  | 'mismatch'
  | 'aborted'
  | 'insufficient'
  | 'outcome-unknown'
  | 'full'
  | 'not-stored'
  | 'threw'

export class Refusal extends Error {
  override readonly name = 'Refusal'
  /** With `unreachable`, if the ledger is paused. */
  why: PauseReason | undefined = undefined

  /** `path` leads to the option at fault. */
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly path: ReadonlyArray<string | number> = [],
    options?: ErrorOptions
  ) {
    super(message, options)
  }
}

export const forbidden = (message: string): Refusal => new Refusal('forbidden', message)
export const tooLarge = (message: string): Refusal => new Refusal('too-large', message)

/** For a call that has no effect, because the disk has failed. */
export function diskRefusal(failure: string): Refusal {
  return new Refusal('full', `This peer cannot write to its disk: ${failure}`)
}

/** For a change that had taken effect before its write failed. The write is tried again. */
export function notStored(failure: string): Refusal {
  return new Refusal('not-stored', `The change stands, but is not yet on this peer's disk: ${failure}`)
}
