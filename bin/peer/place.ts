// Where in a user's own code an error arose.
import { relative } from 'node:path'
import { fileURLToPath } from 'node:url'

const OUR_CODE = fileURLToPath(new URL('../../', import.meta.url))
/** A frame of a stack, or the line with which the TypeScript loader ends a syntax error. */
const PLACE = /^ +(?:at (?:async )?(?:.*? \()??)?((?:file:|[A-Z]:)?[/\\].*):(\d+):\d+\)?$/gm

/** The error's `FILE:LINE: `, or nothing if it never passed through the user's code. */
export function placeOf(error: unknown): string {
  const stack = error instanceof Error ? (error.stack ?? '') : ''
  for (const [, name, line] of stack.matchAll(PLACE)) {
    const file = name.startsWith('file:') ? fileURLToPath(name) : name
    if (!file.startsWith(OUR_CODE) && !/[/\\]node_modules[/\\]/.test(file)) return `${relative('', file)}:${line}: `
  }
  return ''
}
