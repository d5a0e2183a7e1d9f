import { expect, test } from 'vitest'
import { ProgressBar } from './progress.js'

test.each([
  [true, [expect.stringMatching(/#{15}\.{15}\] 50%$/), '\r\x1b[K']],
  [false, []]
])('with a terminal %s, the bar draws each figure once at most', (isTTY, expected) => {
  const written: string[] = []
  const bar = new ProgressBar({ isTTY, write: text => written.push(text) }, 'work')
  bar.update(0.5)
  bar.update(0.501)
  bar.clear()
  expect(written).toEqual(expected)
})
