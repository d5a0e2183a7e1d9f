import { expect, test } from 'vitest'
import { Cards, indexOfKey } from './cards.js'
import { streamFor } from './chance.js'

test('equal bytes give the very card that was issued, and altered bytes give none', () => {
  const cards = new Cards(streamFor(1, 'cards'))
  const card = cards.first(70_000, 'Ada')
  expect(indexOfKey(card.key)).toBe(70_000)
  expect(card.bytes.length).toBeGreaterThan(200)
  expect(cards.read(card.bytes.slice())).toBe(card)
  expect(cards.read(card.bytes.map((byte, i) => (i === 40 ? byte ^ 1 : byte)))).toBeUndefined()
  expect(cards.read(new Uint8Array(2))).toBeUndefined()
})

test('a restart keeps the id under a new tag, and a new name keeps the tag under a new fingerprint', () => {
  const cards = new Cards(streamFor(1, 'cards'))
  const card = cards.first(0, 'Ada')
  const [restarted, renamed] = [cards.restarted(card), cards.renamed(card, 'Grace')]
  expect([restarted.id, restarted.key]).toEqual([card.id, card.key])
  expect(restarted.tag).not.toBe(card.tag)
  expect([renamed.tag, renamed.revision]).toEqual([card.tag, 1])
  expect(renamed.fingerprint).not.toBe(card.fingerprint)
})
