// From a file's bytes to its root element. No DTD is read, and no entity but XML's own five is expanded.
import { parseXml, XmlElement, XmlError, XmlText } from '@rgrove/parse-xml'
import type { Place } from '../../scene/mistakes.js'
import { decodeText } from '../../text/text.js'
import { MAX_NESTING, MAX_NODES } from './limits.js'
import type { Element, Value } from './nodes.js'
import type { Report } from './report.js'

export function textOf({ fields }: Pick<Element, 'fields'>, name: string): string {
  return fields.get(name.toLowerCase())?.text.trim() ?? ''
}

export function childrenNamed({ children }: Element, tag: string): Element[] {
  return children.filter(child => child.tag.toLowerCase() === tag.toLowerCase())
}

/** Throws a `SceneError` if it is not XML. */
export function readXml(file: string, bytes: Uint8Array, report: Report): Element {
  // Editors leave blanks before the declaration, which XML forbids. The text is decoded already, so it is blanked out.
  const text = decodeText(bytes)
    .replace(/\r\n?/g, '\n')
    .replace(/^[\s\ufeff]*(<\?xml\s[^>]*>)?/i, head => head.replace(/./g, ' '))
    .replace('\x1a', ' ')
  const placeAt = placesIn(file, text)
  if (!/^\s*</.test(text)) {
    const isOtherEncoding = /^\s*(#VRML|#X3D|\{)/.test(text) || text.includes('\0')
    const problem = isOtherEncoding ? "Only X3D's XML encoding is read. Convert this file to .x3d." : 'This is not XML.'
    report.stop(placeAt(0), text.trim() === '' ? 'The file is empty.' : problem)
  }
  let elements = 0
  for (const { index } of text.matchAll(/<[^/]/g))
    if (++elements > MAX_NODES) report.stop(placeAt(index), `A scene has at most ${MAX_NODES} nodes.`)
  const entity = text.indexOf('<!ENTITY')
  if (entity >= 0) report.warn(placeAt(entity), 'XML entities are not expanded.')
  try {
    return elementOf(parseXml(text, { includeOffsets: true, ignoreUndefinedEntities: true }).root!, placeAt)
  } catch (error) {
    if (error instanceof RangeError) report.stop(placeAt(0), `Nodes nest at most ${MAX_NESTING} deep.`)
    if (!(error instanceof XmlError)) throw error
    const problem = error.message.replace(/ \(line \d+.*/s, '').slice(0, 200)
    return report.stop({ file, line: error.line, column: error.column }, `This is not well-formed XML: ${problem}.`)
  }
}

function elementOf({ name, start, attributes, children }: XmlElement, placeAt: (offset: number) => Place): Element {
  const place = placeAt(start)
  const fields = new Map<string, Value>()
  for (const [name, text] of Object.entries(attributes)) fields.set(name.toLowerCase(), { name, text, place })
  // No node reads it, so it gets a warning like any other field.
  const loose = children.find((child): child is XmlText => child instanceof XmlText && child.text.trim() !== '')
  if (loose) fields.set('loose text', { name: 'loose text', text: loose.text, place })
  return {
    tag: name.replace(/^.*:/, ''),
    place,
    fields,
    children: children.filter(child => child instanceof XmlElement).map(child => elementOf(child, placeAt))
  }
}

function placesIn(file: string, text: string): (offset: number) => Place {
  const starts = [0]
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1)
  return offset => {
    let [low, high] = [0, starts.length]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if (starts[middle] <= offset) low = middle
      else high = middle
    }
    return { file, line: low + 1, column: offset - starts[low] + 1 }
  }
}
