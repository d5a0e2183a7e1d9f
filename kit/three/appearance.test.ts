import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Json } from '../../src/browser.js'
import { toneOf } from '../../client/sound/tone.js'
import { appearanceOf, DEFAULT_COLOUR, MAX_TEXT_LENGTH } from './appearance.js'

const anyJson = fc.oneof(
  fc.jsonValue(),
  fc.string({ unit: 'binary', maxLength: 400, size: 'max' })
) as fc.Arbitrary<Json>
const isShare = (value: number): boolean => value >= 0 && value <= 1

test('a colour is a CSS hex or name, and anything else gets the default', () => {
  for (const color of ['red', 'RED', '#f00', '#F00a', '#ff0000', '#ff000080']) {
    expect(appearanceOf({ color }).colour).toEqual([1, 0, 0])
  }
  expect(appearanceOf({ color: 'black' }).colour).toEqual([0, 0, 0])
  for (const color of ['constructor', '__proto__', '#ff000', 'ff0000', 'url(x)', '', 0xff0000, [1, 0, 0], null]) {
    expect(appearanceOf({ color }).colour).toBe(DEFAULT_COLOUR)
  }
})

test('`visible: false` hides an object with its text', () => {
  expect(appearanceOf({ text: 7, opacity: 0.5 })).toMatchObject({ text: '7', opacity: 0.5 })
  expect(appearanceOf({ text: 7, opacity: 0.5, visible: false })).toMatchObject({ text: '', opacity: 0 })
})

test('no properties give an appearance out of bounds', () => {
  const props = fc.record({ color: anyJson, opacity: anyJson, glow: anyJson, visible: anyJson, text: anyJson })
  const isBounded = (given: Record<string, Json>): boolean => {
    const { colour, opacity, text } = appearanceOf(given)
    return [...colour, opacity].every(isShare) && text.length <= MAX_TEXT_LENGTH && text.isWellFormed()
  }
  fc.assert(fc.property(props, isBounded), { seed: 1, numRuns: 500 })
})

test('no data gives a tone out of bounds, and a tone fades to nothing at its range', () => {
  const fields = fc.record({ pitch: anyJson, seconds: anyJson, wave: anyJson, volume: anyJson, range: anyJson })
  const isBounded = (data: Json, distance: number): boolean => {
    const { pitch, seconds, wave, loudness } = toneOf(data, distance)
    return pitch >= 20 && pitch <= 8000 && seconds > 0 && seconds <= 5 && isShare(loudness) && /^[a-z]+$/.test(wave)
  }
  fc.assert(fc.property(fc.oneof(anyJson, fields), fc.nat(50), isBounded), { seed: 1, numRuns: 500 })
  expect([0, 5, 10, 99].map(distance => toneOf({ volume: 9, range: 10 }, distance).loudness)).toEqual([1, 0.25, 0, 0])
})
