import type { PauseReason } from '../model/objects.js'

/** Why a call was refused. These strings are stable; messages are for people and may change. */
export type VorldErrorCode =
  /** An option or argument is of the wrong type, out of range, unknown, or at odds with another. */
  | 'bad-option'
  /** A position, velocity or orientation is not finite, is too large, or has the wrong length. */
  | 'bad-coordinates'
  /** The text is not an invite, a code or its answer; or it was cut short or altered, or is stale or revoked. */
  | 'bad-invite'
  /** A site's files are missing, cut short or altered. */
  | 'bad-site'
  /** This person is banned from the world. */
  | 'banned'
  /** The text is not an exported identity, or was cut short or altered. */
  | 'bad-identity'
  /** The data folder, the site or the contact belongs to another world. */
  | 'foreign-world'
  /** The scene is not built in, and no such file can be read. */
  | 'unknown-scene'
  /** A scene file holds a mistake; the message gives its file and line. */
  | 'bad-scene'
  /** A model's file is damaged, or of a kind that is not read; the message says which. */
  | 'bad-model'
  /** The peer did not reach a contact, its place, an authority or keepers in time; has no link; or the ledger is paused. */
  | 'unreachable'
  /** An invite, an identity, a world, a contact or the kept data is of another version of Vorld. */
  | 'version'
  | 'port-taken'
  | 'data-in-use'
  | 'data-damaged'
  /** The data folder cannot be made, read or written. */
  | 'data-unusable'
  /** A disk or a quota takes no more. Nothing was changed. */
  | 'full'
  /** An edit, a save or a decree stands, but this peer's disk has failed to take it. The write is tried every 2 s. */
  | 'not-stored'
  | 'too-large'
  | 'too-fast'
  /** `send` names this peer, or one that it has not seen or heard lately. */
  | 'unknown-peer'
  /** This peer holds no such object, or it was removed. */
  | 'unknown-object'
  /** An object names a behaviour that is neither built in nor registered here. */
  | 'unknown-behaviour'
  /** The object is another's and not shared, the act needs a right that this person lacks, or the world's rules forbid it. */
  | 'forbidden'
  /** Another has the object in hand or pinned, or has the name, the plot, the offer or the data folder's identity. */
  | 'taken'
  /** A count is too low for a payment. */
  | 'insufficient'
  /** Others kept changing what a transaction read, so it never got its turn. Nothing was changed. */
  | 'conflict'
  /** A property was not as `compareAndSet` expected. Nothing was changed. */
  | 'mismatch'
  /** The voters fell silent during a commit: the transaction may yet take effect, whole, or not at all. */
  | 'outcome-unknown'
  /** The caller's signal gave up. */
  | 'aborted'
  /** The peer has left the world. */
  | 'left'

/** Every refusal by the library. The message is one sentence that names the cause. */
export class VorldError extends Error {
  override readonly name = 'VorldError'
  readonly code: VorldErrorCode
  /** Only with `unreachable`, and only if the cause is that the ledger is paused. */
  declare readonly why?: PauseReason

  constructor(code: VorldErrorCode, message: string, options?: ErrorOptions & { why?: PauseReason }) {
    super(message, options)
    this.code = code
    if (options?.why) this.why = options.why
  }
}
