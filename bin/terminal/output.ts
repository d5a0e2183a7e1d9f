// A failed write to standard output or error must not end a command half way, or with a stack trace.
import { warn } from './printable.js'

/** The reader has gone, as `head` does once it has seen enough, or the terminal has. That is no failure. */
const READER_GONE = ['EPIPE', 'ECONNRESET', 'EIO', 'EOF']

const closing = new AbortController()

/** Aborts at the first failed write. A command that would go on for ever stops on it; the others finish their work. */
export const outputClosed = closing.signal

export function watchOutput(): void {
  const fail = ({ code = 'unknown' }: NodeJS.ErrnoException): void => {
    if (outputClosed.aborted) return
    closing.abort()
    if (READER_GONE.includes(code)) return
    process.exitCode ||= 1
    warn(`the output cannot be written (${code})`)
  }
  for (const output of [process.stdout, process.stderr]) output.on('error', fail)
}
