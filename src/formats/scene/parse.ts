// From YAML, or JSON, to a tree.
import { Composer, isAlias, isScalar, isSeq, Lexer, LineCounter, Parser } from 'yaml'
import type { CST, ErrorCode, ParsedNode, YAMLError, YAMLMap } from 'yaml'
import { MAX_CHARACTERS, MAX_NESTING, MAX_TOKENS, MAX_VALUES } from './limits.js'
import { quoted, type Mistakes, type Place } from './mistakes.js'
import { suggestion } from './suggest.js'
import { entriesOf, extentOf, itemsOf, type Entry, type Scalar, type Tree } from './tree.js'

/** Text that was copied from a web page has no-break spaces here, which YAML would take for letters. */
const LAYOUT = /(?<=^|[:,-])[ \u00a0]+/gm

const LINE_UP = 'Line it up with the lines that it belongs with; text that holds ": " needs quotes.'
const ADVICE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab. YAML takes only spaces there: put two for each tab.',
  BLOCK_AS_IMPLICIT_KEY: `This line or the next is indented wrongly, or holds two keys. ${LINE_UP}`,
  MULTILINE_IMPLICIT_KEY: `This line lacks a colon and a space after its key, or is indented wrongly. ${LINE_UP}`
}

const NOT_YAML: Array<[RegExp, string]> = [
  [/\0/, 'This is not text. Save the file as UTF-8.'],
  [/^```/m, 'This line is a fence of Markdown. Remove it, and the one at the other end.']
]

const blanked = (text: string): string => text.replace(/[^\n]/g, ' ')

/** Editors allow them in JSON, where YAML would take them for a part of the next key. */
function withoutComments(json: string): string {
  return json.replace(/"(?:[^"\\\n]|\\.)*"?|(?<!\w:)\/\/.*|\/\*[^]*?(?:\*\/|$)/g, part =>
    part.startsWith('"') ? part : blanked(part)
  )
}

/** Undefined if the text is not YAML. */
export function parseTree(file: string, written: string, mistakes: Mistakes): Tree | undefined {
  const spaced = written.replace(/\r\n?/g, '\n').replace(LAYOUT, blanked)
  const text = /\.jsonc?$/i.test(file) ? withoutComments(spaced) : spaced
  for (const [pattern, problem] of NOT_YAML) {
    const before = pattern.test(text) && text.slice(0, text.search(pattern)).split('\n')
    if (before) return mistakes.add({ file, line: before.length, column: before.at(-1)!.length + 1 }, problem)
  }
  const lines = new LineCounter()
  const placeOf = (offset: number): Place => {
    const { line, col } = lines.linePos(offset)
    return { file, line, column: col }
  }
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ uniqueKeys: false, schema: 'core', resolveKnownTags: false })
  const [document, second] = composer.compose(tokens(text, lines, placeOf, mistakes), true, text.length)
  // What follows a mistake of syntax is mostly caused by it.
  const error = document.errors.find(({ code }) => code === 'TAB_AS_INDENT') ?? document.errors.at(0)
  if (error) return mistakes.add(placeOf(error.pos[0]), explained(error))
  if (second?.contents && !(isScalar(second.contents) && second.contents.value === null)) {
    return mistakes.add(placeOf(second.range[0]), 'A second document begins here. Remove the "---", or use include.')
  }
  return new Converter(placeOf, mistakes).convert(document.contents, 0)
}

function explained({ code, message }: YAMLError): string {
  const cause = message.split('\n')[0].slice(0, 160)
  return ADVICE[code] ?? `This is not YAML: ${cause}. Check the indentation, brackets and quotes up to here.`
}

/** Stops at deep nesting and endless lists before they cost time, or overflow the composer's stack. */
function* tokens(
  text: string,
  lines: LineCounter,
  placeOf: (offset: number) => Place,
  mistakes: Mistakes
): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  let count = 0
  for (const lexeme of new Lexer().lex(text)) {
    // Spaces, line ends and the lexer's own marks sort before "!".
    if (lexeme >= '!' && ++count > MAX_TOKENS) {
      mistakes.stop(placeOf(parser.offset), `A file holds at most ${MAX_TOKENS} words and signs. Use parts.`)
    }
    for (const token of parser.next(lexeme)) {
      yield token
      if (token.type === 'error') return yield* parser.end()
    }
    // The stack also holds the document and the latest value.
    if (parser.stack.length > MAX_NESTING + 2) mistakes.stop(placeOf(parser.offset), TOO_DEEP)
  }
  yield* parser.end()
}

const TOO_DEEP = `This is nested more than ${MAX_NESTING} deep. Flatten it.`

/** Stops the reading if aliases or parameters have made this value too deep or too large. */
export function bounded<T extends Tree>(tree: T, mistakes: Mistakes): T {
  const { values, characters, depth } = extentOf(tree)
  if (depth > MAX_NESTING) mistakes.stop(tree.place, TOO_DEEP)
  if (values > MAX_VALUES) mistakes.stop(tree.place, `Spelt out, this holds over ${MAX_VALUES} values. Repeat less.`)
  if (characters > MAX_CHARACTERS) {
    mistakes.stop(tree.place, `Spelt out, this holds over ${MAX_CHARACTERS} characters. Repeat less.`)
  }
  return tree
}

/** A whole number that would lose digits is an id, and is kept as text. */
function valueOf({ source, value }: { source: string; value: unknown }): Scalar['value'] {
  const losesDigits = typeof value === 'number' && /^\d+$/.test(source) && !Number.isSafeInteger(value)
  return losesDigits ? source : (value as Scalar['value'])
}

class Converter {
  private readonly anchors = new Map<string, Tree>()
  private mergedCount = 0

  constructor(
    private readonly placeOf: (offset: number) => Place,
    private readonly mistakes: Mistakes
  ) {}

  convert(node: ParsedNode | null, near: number): Tree {
    const place = this.placeOf(node?.range[0] ?? near)
    const blank: Scalar = { kind: 'scalar', place, value: null, text: '' }
    if (node === null) return blank
    if (isAlias(node)) {
      const known = this.anchors.get(node.source)
      if (known) return known
      const advice = suggestion(node.source, this.anchors.keys())
      return this.mistakes.stop(place, `No anchor ${quoted(node.source)} ends before this alias. ${advice}`)
    }
    let tree: Tree
    if (isScalar(node)) tree = { ...blank, value: valueOf(node), text: node.source }
    else if (isSeq(node))
      tree = { kind: 'list', place, items: node.items.map(item => this.convert(item, node.range[0])) }
    else tree = { kind: 'map', place, entries: this.entries(node) }
    if (node.anchor) this.anchors.set(node.anchor, tree)
    return bounded(tree, this.mistakes)
  }

  private entries(node: YAMLMap.Parsed): Map<string, Entry> {
    const entries = new Map<string, Entry>()
    const merged: Tree[] = []
    for (const pair of node.items) {
      const key = this.convert(pair.key, node.range[0])
      const value = this.convert(pair.value, pair.key?.range[1] ?? node.range[0])
      if (key.kind !== 'scalar') this.mistakes.add(key.place, 'A key must be a word, such as "name".')
      else if (key.text === '<<') merged.push(bounded(value, this.mistakes))
      else if (entries.has(key.text)) this.mistakes.add(key.place, repeated(key.text))
      else entries.set(key.text, { place: key.place, value })
    }
    for (const source of merged.flatMap(itemsOf)) {
      if (source.kind !== 'map') this.mistakes.add(source.place, 'Only keys and values can be merged with "<<".')
      this.mergedCount += entriesOf(source).size
      if (this.mergedCount > MAX_VALUES) this.mistakes.stop(source.place, `Over ${MAX_VALUES} values are merged.`)
      for (const [key, entry] of entriesOf(source)) if (!entries.has(key)) entries.set(key, entry)
    }
    return entries
  }
}

export function repeated(key: string): string {
  return `The key ${quoted(key)} is given twice. Remove one, or begin a new object with "- ".`
}
