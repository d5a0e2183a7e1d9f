import { VorldError } from '../../src/api/errors.js'
import { Unreadable } from '../../src/formats/files/folder.js'

/** The command was called wrongly: it exits with code 2 and this message. */
export class UsageError extends Error {
  override readonly name = 'UsageError'
}

/** The library's errors that count as usage errors, since the same call would fail anywhere, at any time. */
const USAGE_ERRORS: ReadonlySet<VorldError['code']> = new Set([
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
  throw error instanceof VorldError && USAGE_ERRORS.has(error.code) ? new UsageError(error.message) : error
}

/** For reading a file that the user named. */
export function rethrowAbout(file: string): (error: unknown) => never {
  return error => {
    if (!(error instanceof Unreadable)) return rethrow(error)
    const problem = { ENOENT: 'does not exist', NOT_A_FILE: 'is not a file' }[error.code]
    throw new UsageError(`${file} ${problem ?? `cannot be read (${error.code})`}`)
  }
}
