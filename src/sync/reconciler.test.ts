import fc from 'fast-check'
import { expect, test } from 'vitest'
import { idFrom } from '../wire/ids.js'
import * as s from '../wire/schema.js'
import { answerList, answerSum, listFields, sumFields, sumOf, type Sum } from './reconciler.js'

const idOf = (number: number) => idFrom(Uint8Array.of(number, number >> 8))
const carried = <T>(shape: s.Shape<T>, value: T) => s.decode(shape, s.encode(shape, value))
const setOf = (versions: Map<number, number>) =>
  [...versions].map(([number, version]) => ({
    key: idOf(number),
    hash: Number.parseInt(idOf(number + 5000 * version).slice(0, 8), 16) | 0
  }))

/** The keys that either side would send or fetch, and the messages that it took. */
function reconcile(sides: Array<ReturnType<typeof setOf>>) {
  const found = new Set<string>()
  let messages = 0
  const tell = (side: number, sum: Sum): void => {
    const { sums, list } = answerSum(sides[side], carried(s.struct(sumFields), sum))
    messages += list ? 2 : 1
    for (const finer of sums) tell(1 - side, finer)
    if (!list) return
    const { toSend, toFetch } = answerList(sides[1 - side], carried(s.struct(listFields), list))
    for (const key of [...toSend, ...toFetch]) found.add(key)
  }
  tell(1, { prefix: '', sum: sumOf(sides[0]) })
  return { found, messages }
}

test('two sets find exactly the keys in which they differ, in messages that follow the difference', () => {
  const changes = fc.uniqueArray(fc.tuple(fc.nat(1100), fc.nat(2)), { selector: ([key]) => key, maxLength: 8 })
  fc.assert(
    fc.property(fc.nat(1000), changes, (size, changed) => {
      const ours = new Map(Array.from({ length: size }, (_, key) => [key, 1]))
      const theirs = new Map([...new Map([...ours, ...changed])].filter(([, version]) => version > 0))
      const expected = changed.filter(([key]) => ours.get(key) !== theirs.get(key)).map(([key]) => idOf(key))
      const { found, messages } = reconcile([setOf(ours), setOf(theirs)])
      expect(found).toEqual(new Set(expected))
      expect(messages).toBeLessThanOrEqual(1 + 33 * expected.length)
    }),
    { seed: 1, numRuns: 30 }
  )
})
