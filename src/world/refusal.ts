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
  | 'insufficient'
  | 'outcome-unknown'
  | 'full'
  | 'threw'

export class Refusal extends Error {
  override readonly name = 'Refusal'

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

export function diskRefusal(failure: string): Refusal {
  return new Refusal('full', `The change stands here, but this peer's disk cannot be written (${failure}).`)
}
