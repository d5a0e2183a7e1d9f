import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, Running } from './processes.js'

const HELLO = join(ROOT, 'examples/hello.js')

test('two hello worlds, of at most 20 lines, greet each other and part', async () => {
  expect(readFileSync(HELLO, 'utf8').trimEnd().split('\n').length).toBeLessThanOrEqual(20)
  const host = new Running([HELLO])
  const guest = new Running([HELLO, (await host.printed(/http:\S+\n/)).trim()])
  await guest.printed(/Host: Hello, Guest!/)
  await host.printed(/Guest: Hello, Host!/)
  expect(await guest.stop('SIGINT')).toBe(0)
  await host.printed(/Guest is gone/)
})

test('the example of objects shares a lamp and a ball, and ends by itself', async () => {
  const example = new Running([join(ROOT, 'examples/objects.js')])
  expect(await example.ended, example.stderr).toBe(0)
  expect(example.stdout.trimEnd().split('\n').sort()).toEqual([
    'Bo sees the ball',
    'Bo sees the lamp',
    'The lamp is green, and the blue ball has landed'
  ])
})

test('the example of a trade sells a sword once', async () => {
  const example = new Running([join(ROOT, 'examples/trade.js')])
  expect(await example.ended, example.stderr).toBe(0)
  expect(example.stdout).toBe('Sold\nBo has the sword and 2 coins\nA second time: taken\n')
})
