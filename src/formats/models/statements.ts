// The lines of OBJ and MTL files.
import { shown } from '../../api/checks.js'
import { badModel } from './limits.js'
import type { Unread } from './unread.js'

/** As C's libraries print what is not finite: nan, -nan(ind), inf, 1.#QNAN. */
const NOT_FINITE = /^[-+]?(nan|inf|1[.,]#)/i
const COMMENT = /(?<!1[.,])#/

export class Statement {
  constructor(
    private readonly file: string,
    private readonly line: number,
    /** As it is written. */
    readonly keyword: string,
    readonly rest: string
  ) {}

  get words(): string[] {
    const uncommented = this.rest.includes('#') ? this.rest.split(COMMENT, 1)[0].trim() : this.rest
    return uncommented === '' ? [] : uncommented.split(/\s+/)
  }

  /** NaN for one that its writer could not compute. */
  numbers(least: number): number[] {
    const { words } = this
    if (words.length < least) throw this.mistake(`"${this.keyword}" needs ${least} numbers`)
    return words.map(word => {
      const value = numberOf(word)
      if (Number.isNaN(value) && !NOT_FINITE.test(word)) throw this.notANumber(word)
      return value
    })
  }

  notANumber(word = this.words.find(one => Number.isNaN(numberOf(one)))): Error {
    return this.mistake(`${shown(word)} is not a number`)
  }

  mistake(problem: string): Error {
    return badModel(`${this.file}:${this.line}: ${problem}.`)
  }
}

/** Decimal commas are read too. */
export function numberOf(word: string): number {
  const value = Number(word.includes(',') ? word.replace(/,$/, '').replace(',', '.') : word)
  return Math.abs(value) < 1e30 ? value : NaN
}

/** By keyword, in lower case. One returns false for a form of its statement that it does not understand. */
export type Readers = Record<string, (statement: Statement) => unknown>

export function readStatements(file: string, text: string, readers: Readers, unread: Unread): void {
  let [line, begun] = [0, '']
  for (const [, raw] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const part = raw.trim()
    line++
    if (part.endsWith('\\') && !part.startsWith('#')) {
      begun += `${part.slice(0, -1)} `
      continue
    }
    const whole = (begun + part).trim()
    begun = ''
    if (whole === '' || whole.startsWith('#')) continue
    const end = whole.search(/\s|$/)
    const statement = new Statement(file, line, whole.slice(0, end), whole.slice(end).trim())
    const keyword = statement.keyword.toLowerCase()
    if (!Object.hasOwn(readers, keyword) || readers[keyword](statement) === false) unread.add(statement.keyword)
  }
}
