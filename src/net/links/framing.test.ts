import { concatBytes } from '@noble/hashes/utils.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Malformed, MAX_FRAME_BYTES } from '../../../overlay/index.js'
import { CREDIT, encodeFrame, encodeWord, frameReader, TOKEN } from './framing.js'

type Item = Uint8Array | number | 'credit'

function readAll(stream: Uint8Array, cuts: number[]): Item[] {
  const items: Item[] = []
  const read = frameReader({
    frame: frame => items.push(frame),
    credit: () => items.push('credit'),
    token: token => items.push(token)
  })
  let at = 0
  for (const cut of cuts) read(stream.subarray(at, (at += cut)))
  read(stream.subarray(at))
  return items
}

const cuts = fc.array(fc.nat(40), { maxLength: 60 })

test('frames and signals come out as they went in, however the stream is cut', () => {
  const items = fc.array(
    fc.oneof(fc.uint8Array({ maxLength: 600, size: 'max' }), fc.nat(255), fc.constant('credit' as const))
  )
  const encode = (item: Item): Uint8Array =>
    item instanceof Uint8Array ? encodeFrame(item) : encodeWord(item === 'credit' ? CREDIT : TOKEN + item)
  fc.assert(
    fc.property(items, cuts, (items, cuts) => {
      expect(readAll(concatBytes(...items.map(encode)), cuts)).toEqual(items)
    }),
    { seed: 1 }
  )
})

test('the longest frame passes, and a longer one is refused by its length alone', () => {
  expect(readAll(encodeFrame(new Uint8Array(MAX_FRAME_BYTES)), [1, 1000])).toEqual([new Uint8Array(MAX_FRAME_BYTES)])
  expect(() => readAll(encodeWord(MAX_FRAME_BYTES + 1), [])).toThrow(Malformed)
})
