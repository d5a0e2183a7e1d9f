// The lines of OBJ and MTL files.
import { shown } from '../checks.js'
import { decodeText } from '../text.js'
import { badModel } from './limits.js'

export class Statement {
  constructor(
    private readonly file: string,
    private readonly line: number,
    /** In lower case. */
    readonly keyword: string,
    readonly rest: string
  ) {}

  get words(): string[] {
    const uncommented = this.rest.includes('#') ? this.rest.slice(0, this.rest.indexOf('#')).trim() : this.rest
    return uncommented === '' ? [] : uncommented.split(/\s+/)
  }

  /** Decimal commas are read too. */
  numbers(least: number): number[] {
    const { words } = this
    if (words.length < least) throw this.mistake(`"${this.keyword}" needs ${least} numbers`)
    return words.map(word => {
      const value = Number(word.includes(',') ? word.replace(/,$/, '').replace(',', '.') : word)
      if (Math.abs(value) < 1e30) return value
      throw this.mistake(`${shown(word)} is not a number`)
    })
  }

  mistake(problem: string): Error {
    return badModel(`${this.file}:${this.line}: ${problem}.`)
  }
}

export function* statementsOf(file: string, bytes: Uint8Array): Generator<Statement> {
  let [line, begun] = [0, '']
  for (const [, raw] of decodeText(bytes).matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const text = (begun + raw).trim()
    line++
    begun = text.endsWith('\\') && !text.startsWith('#') ? `${text.slice(0, -1)} ` : ''
    if (begun !== '' || text === '' || text.startsWith('#')) continue
    const end = text.search(/\s|$/)
    yield new Statement(file, line, text.slice(0, end).toLowerCase(), text.slice(end).trim())
  }
}
