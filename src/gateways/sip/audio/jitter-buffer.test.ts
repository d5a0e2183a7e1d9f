import fc from 'fast-check'
import { expect, test } from 'vitest'
import { runs } from '../../../testing/fuzz.js'
import { mix } from './frames.js'
import { JitterBuffer } from './jitter-buffer.js'

/** Each sample's value is its packet's number, from 1. `delayOf` is in ms. Returns all that is played. */
function play(count: number, delayOf: (packet: number) => number, { packetMs = 20, start = 0 } = {}): number[] {
  const buffer = new JitterBuffer()
  const arrivals = Array.from({ length: count }, (_, packet) => ({ packet, ms: packet * packetMs + delayOf(packet) }))
  arrivals.sort((a, b) => a.ms - b.ms)
  const played: number[] = []
  for (let ms = 0; ms < count * packetMs + 500; ms += 20) {
    while (arrivals[0]?.ms <= ms) {
      const { packet } = arrivals.shift()!
      const timestamp = (start + 8 * packetMs * packet) >>> 0
      buffer.put({ ssrc: 1, timestamp }, new Int16Array(8 * packetMs).fill(packet + 1))
    }
    played.push(...buffer.take())
  }
  return played
}

test('packets of any length, up to 50 ms late and in any order, play whole across the wrap of their clock', () => {
  const delays = fc.array(fc.nat(50), { minLength: 40, maxLength: 40 })
  const property = fc.property(delays, fc.constantFrom(10, 20, 30, 60), fc.nat(4000), (late, packetMs, before) => {
    const played = play(40, packet => late[packet], { packetMs, start: 2 ** 32 - before })
    const spoken = late.flatMap((_, packet) => Array<number>(8 * packetMs).fill(packet + 1))
    expect(played.join().includes(spoken.join())).toBe(true)
  })
  fc.assert(property, runs(50))
})

test('a lost packet is covered by the last one, which fades', () => {
  const played = play(104, packet => (packet === 100 || packet === 101 ? Infinity : 0))
  const from = played.lastIndexOf(100)
  expect([1, 161, 321].map(after => played[from + after])).toEqual([50, 25, 103])
})

test('the delay grows with a stall, and shrinks again afterwards', () => {
  const played = play(900, packet => (packet >= 100 && packet < 115 ? 20 * (115 - packet) : 0))
  const delayMs = (packet: number) => played.lastIndexOf(packet + 1) / 8 - 20 * (packet + 1)
  expect([90, 120, 890].map(packet => Math.round(delayMs(packet)))).toEqual([60, 360, 60])
})

test('loud voices clip, and do not wrap round', () => {
  const voice = { frame: Int16Array.from({ length: 160 }, (_, at) => (at % 2 ? -30_000 : 30_000)), loudness: 1 }
  expect(mix([voice, voice]).slice(0, 2)).toEqual(Int16Array.of(32_767, -32_767))
})
