import { expect, test } from 'vitest'
import { checkLinkCount, checkLinks, checkPlaces, checkViews, type PeerSnapshot, type Snapshot } from './checkers.js'

/** A square, whose two diagonals tie, and one peer out of everyone's sight. */
function sound(): Snapshot & { peers: PeerSnapshot[] } {
  const places: Record<string, [number, number]> = { a: [0, 0], b: [10, 0], c: [10, 10], d: [0, 10], e: [200, 5] }
  const links: Record<string, string> = { a: 'bd', b: 'ace', c: 'bde', d: 'ac', e: 'bc' }
  const peers = Object.entries(places).map(([id, position]) => ({
    id,
    incarnation: 1,
    isPlaced: true,
    position,
    site: position,
    linked: links[id].split(''),
    sees: ['a', 'b', 'c', 'd']
      .filter(other => other !== id && id !== 'e')
      .map(other => ({ id: other, incarnation: 1, position: places[other] }))
  }))
  return { aoi: 50, peers, canConnect: () => true }
}

const check = (snapshot: Snapshot): string[] =>
  [checkPlaces, checkLinks, checkViews].flatMap(checker => checker(snapshot))

test('a sound world passes', () => expect(check(sound())).toEqual([]))

const seeing = (id: string, x: number, z: number, incarnation = 1) => ({ id, incarnation, position: [x, z] as const })

test.each<[string, (a: PeerSnapshot) => Partial<PeerSnapshot>]>([
  ['a is not placed', () => ({ isPlaced: false })],
  ['the site of a is 60.00 m from its avatar', () => ({ site: [-60, 0] })],
  ['a and b are Delaunay neighbours, 10.00 m apart, with no link', () => ({ linked: ['d'] })],
  ['a misses b, 10.00 m away', a => ({ sees: a.sees.slice(1) })],
  ['a sees b twice', a => ({ sees: [...a.sees, a.sees[0]] })],
  ['a sees b through a wall', () => ({ zone: 1 })],
  ['a sees a which is itself', a => ({ sees: [...a.sees, seeing('a', 0, 0)] })],
  ['a sees z who has gone', a => ({ sees: [...a.sees, seeing('z', 1, 1)] })],
  ['a sees e who is 200.06 m away', a => ({ sees: [...a.sees, seeing('e', 1, 1)] })],
  ['a sees b as it was before its restart', a => ({ sees: a.sees.with(0, seeing('b', 10, 0, 0)) })],
  ['a sees b 0.50 m from where it is', a => ({ sees: a.sees.with(0, seeing('b', 10, 0.5)) })]
])('catches: %s', (violation, plant) => {
  const snapshot = sound()
  Object.assign(snapshot.peers[0], plant(snapshot.peers[0]))
  expect(check(snapshot)).toContain(violation)
})

test('a pair that cannot connect needs no link', () => {
  const snapshot = sound()
  snapshot.peers[0].linked = ['d']
  expect(check({ ...snapshot, canConnect: (a, b) => a + b !== 'ab' })).toEqual([])
})

test('48 links pass and 49 do not', () => {
  expect([48, 49].map(links => checkLinkCount('a', links).length)).toEqual([0, 1])
})
