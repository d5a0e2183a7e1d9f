// A scene that is given as an object is read as JSON with one value a line, so a mistake's line tells its path.
import { isPlainObject, shown } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import { MAX_NESTING, MAX_TOKENS } from './limits.js'
import type { SceneError } from './mistakes.js'

export const OBJECT_FILE = 'scene.json'

const escaped = (letter: string): string => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`
/** In ASCII, so that the reader's repairs of pasted text change nothing. */
const jsonOf = (value: unknown): string => JSON.stringify(value).replace(/[^ -~]/g, escaped)
const stepTo = (key: string): string => (/^[a-z_$][\w$]{0,63}$/i.test(key) ? `.${key}` : `[${shown(key)}]`)
const mistakeAt = (path: string, message: string): VorldError => new VorldError('bad-scene', `${path}: ${message}`)

function isScalar(value: unknown): boolean {
  return value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)
}

/** `paths` has one for each line of `text`. A key whose value is undefined is left out. */
export function spellOut(scene: object): { text: string; paths: string[] } {
  const [lines, paths]: string[][] = [[], []]
  const write = (value: unknown, path: string, before: string, outer: unknown[]): void => {
    if (outer.includes(value)) throw mistakeAt(path, 'This contains itself.')
    if (outer.length > MAX_NESTING) throw mistakeAt(path, `This is nested more than ${MAX_NESTING} deep. Flatten it.`)
    if (paths.push(path) > MAX_TOKENS) throw mistakeAt(path, `A scene holds at most ${MAX_TOKENS} values. Use parts.`)
    if (isScalar(value)) return void lines.push(before + jsonOf(value))
    const within = [...outer, value]
    if (Array.isArray(value)) {
      lines.push(`${before}[`)
      for (const [at, item] of value.entries()) write(item, `${path}[${at}]`, at > 0 ? ',' : '', within)
      lines[lines.length - 1] += ']'
    } else if (isPlainObject(value)) {
      lines.push(`${before}{`)
      const entries = Object.entries(value).filter(([, item]) => item !== undefined)
      for (const [at, [key, item]] of entries.entries())
        write(item, path + stepTo(key), `${at > 0 ? ',' : ''}${jsonOf(key)}: `, within)
      lines[lines.length - 1] += '}'
    } else {
      const expected = 'text, a finite number, true, false, null, a list or a plain object'
      throw mistakeAt(path, `This must be ${expected}, not ${shown(value)}.`)
    }
  }
  write(scene, 'scene', '', [])
  return { text: lines.join('\n'), paths }
}

/** The first mistake, with paths in place of lines. */
export function withPaths({ mistakes: [first, ...others] }: SceneError, paths: string[]): VorldError {
  const message = first.message.replace(
    /\bscene\.json:(\d+)/g,
    (place, line: string) => paths[Number(line) - 1] ?? place
  )
  return mistakeAt(paths[first.line - 1], message + (others.length > 0 ? ` ${others.length} more to mend.` : ''))
}
