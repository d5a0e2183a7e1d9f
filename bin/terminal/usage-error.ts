import { VorldError } from '../../src/api/errors.js'
import { Unreadable } from '../../src/formats/files/folder.js'

/** A wrong call: the command exits 2 with this message. */
export class UsageError extends Error {
  override readonly name = 'UsageError'
}

/** Refusals that the same call would meet anywhere, at any time. */
const WRONG_CALLS: ReadonlySet<VorldError['code']> = new Set([
  'bad-option',
  'bad-coordinates',
  'bad-identity',
  'bad-invite',
  'bad-model',
  'bad-scene',
  'foreign-world',
  'too-large',
  'unknown-scene'
])

export function rethrow(error: unknown): never {
  throw error instanceof VorldError && WRONG_CALLS.has(error.code) ? new UsageError(error.message) : error
}

/** For reading a file that the user named. */
export function rethrowAbout(file: string): (error: unknown) => never {
  return error => {
    if (!(error instanceof Unreadable)) return rethrow(error)
    const problem = { ENOENT: 'does not exist', NOT_A_FILE: 'is not a file' }[error.code]
    throw new UsageError(`${file} ${problem ?? `cannot be read (${error.code})`}`)
  }
}
