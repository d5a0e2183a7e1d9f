// Control characters drive a terminal, and bidirectional overrides reorder the rest of its line.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu

/** Text from elsewhere as one line that is safe to show in a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, ' ').trim()
}

/** JSON leaves some characters that drive a terminal as they are. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

export function warn(text: string): void {
  process.stderr.write(`vorld: ${printable(text)}\n`)
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`

/** For a command that the reader may paste. */
export function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))
