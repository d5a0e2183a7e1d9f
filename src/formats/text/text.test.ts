import { expect, test } from 'vitest'
import { decodeLines, decodeText } from './text.js'

const WINDOWS: Record<string, string> = { '€': '\x80', Š: '\x8a', '’': '\x92' }
const utf16 = (text: string): Buffer => Buffer.from(text, 'utf16le')
const SAVED: Record<string, (text: string) => Uint8Array> = {
  'UTF-8': text => Buffer.from(text),
  'UTF-8 with a mark': text => Buffer.from(`\ufeff${text}`),
  'UTF-16': utf16,
  'UTF-16 with a mark': text => utf16(`\ufeff${text}`),
  'big-endian UTF-16': text => utf16(text).swap16(),
  'big-endian UTF-16 with a mark': text => utf16(`\ufeff${text}`).swap16(),
  'code page 1252': text =>
    Buffer.from(
      text.replace(/[€Š’]/g, letter => WINDOWS[letter]),
      'latin1'
    )
}

test.each(Object.keys(SAVED))('%s is read, however late it first differs from ASCII', name => {
  for (const above of ['', 'v 1 2 3\r\n'.repeat(40_000)]) {
    const text = `${above}usemtl Zoë’s Škoda, 5 €\r\nend`
    expect(decodeText(SAVED[name](text))).toBe(text)
    expect([...decodeLines(SAVED[name](text), 100)]).toEqual(text.split('\r\n'))
  }
})

test.each(['', 'é', 'Š', '€5', 'Würfel'])('a name as short as %j is read', text => {
  for (const name of ['UTF-8', 'UTF-16 with a mark', 'code page 1252']) expect(decodeText(SAVED[name](text))).toBe(text)
})

test('a file has one encoding, even if its start would pass for another', () => {
  const lines = [...decodeLines(SAVED['code page 1252'](`Ã©\n${'-\n'.repeat(200_000)}Ã©\né and more`), 100)]
  expect([lines[0], ...lines.slice(-2)]).toEqual(['Ã©', 'Ã©', 'é and more'])
})

test('a stray zero does not make a text UTF-16, nor does a script with few zeros hide it', () => {
  for (const text of ['v 1 2 3\nf 1 2 3\n\0', `Würfel, Würfel${'\0'.repeat(501)}`])
    expect(decodeText(Buffer.from(text))).toBe(text)
  const text = 't,id\n0,東京都千代田区丸の内一丁目\n'
  expect([utf16(text), utf16(text).swap16()].map(decodeText)).toEqual([text, text])
})
