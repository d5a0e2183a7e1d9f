import { expect, test } from 'vitest'
import { seededRandom } from '../random.js'
import { Known, stubOf } from './known.js'
import { RecordIndex } from './record-index.js'

test('finds what a search of all records would, while it grows and records go', () => {
  const random = seededRandom(1)
  const draw = (count: number) => Math.floor(random() * count)
  const index = new RecordIndex()
  const all: Known[] = []
  for (let step = 0; step < 4000; step++) {
    const tag = draw(3) * 2 ** 24 + draw(300)
    const known = all.find(other => other.tag === tag)
    const namesakes = all.filter(other => other.stub === stubOf(tag))
    expect(index.byTag(tag)).toBe(known)
    expect(index.byStub(stubOf(tag))).toBe(namesakes.length === 1 ? namesakes[0] : undefined)
    if (known) index.remove(all.splice(all.indexOf(known), 1)[0])
    else index.add(all[all.push(new Known(tag)) - 1], all)
  }
  expect(all.length).toBeGreaterThan(300)
})
