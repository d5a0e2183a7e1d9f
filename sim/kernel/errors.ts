/** The caller's file or settings are at fault, and the message says how in one line. */
export class InputError extends Error {
  override readonly name = 'InputError'
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  ENOSPC: 'the disk is full',
  ERR_BUFFER_TOO_LARGE: 'it unzips to over 1 GiB; unzip it first'
}

/** Turns the system's refusal into a message. */
export function withFile<T>(verb: string, path: string, action: () => T): T {
  try {
    return action()
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    throw new InputError(`cannot ${verb} ${path}: ${CAUSES[code ?? ''] ?? message}`)
  }
}
