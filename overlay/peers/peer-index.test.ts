import { expect, test } from 'vitest'
import { seededRandom } from '../random.js'
import { KnownPeer, shortIdOf } from './known.js'
import { PeerIndex } from './peer-index.js'

test('finds what a search of all records would, while it grows and records go', () => {
  const random = seededRandom(1)
  const draw = (count: number) => Math.floor(random() * count)
  const index = new PeerIndex()
  const all: KnownPeer[] = []
  for (let step = 0; step < 4000; step++) {
    const incarnation = draw(3) * 2 ** 24 + draw(300)
    const known = all.find(other => other.incarnation === incarnation)
    const namesakes = all.filter(other => other.shortId === shortIdOf(incarnation))
    expect(index.byIncarnation(incarnation)).toBe(known)
    expect(index.byShortId(shortIdOf(incarnation))).toBe(namesakes.length === 1 ? namesakes[0] : undefined)
    if (known) index.remove(all.splice(all.indexOf(known), 1)[0])
    else index.add(all[all.push(new KnownPeer(incarnation)) - 1], all)
  }
  expect(all.length).toBeGreaterThan(300)
})
