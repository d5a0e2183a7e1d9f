// A browser's two items hold the same text as a data folder's two files, so the folders' fixtures stand for them.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { decodeKept } from '../../src/storage/format.js'
import { enterIn, startChromium } from '../../src/testing/chromium.js'
import { STORED, unpacked } from './fixtures.js'

test.each(readdirSync(STORED))("a browser's keys and state of version %s", async version => {
  const folder = unpacked(join(STORED, version, 'folder.zip'))
  const [keys, state] = ['keys.json', 'state.json'].map(name => readFileSync(join(folder, name), 'utf8'))
  const kept = decodeKept(state, 'the fixture')
  const { world } = kept.world!
  const page = await (await startChromium('http://127.0.0.1'))()
  await page.evaluate(items => Object.assign(localStorage, items), { 'vorld:old:keys': keys, 'vorld:old:state': state })
  for (const _ of ['migrated', 'reopened']) {
    expect(await enterIn(page, { data: 'old' })).toBe(world.founder)
    expect(await page.evaluate(() => peer.world)).toEqual(world)
    await page.reload()
  }
  const stored = await page.evaluate(id => localStorage.getItem(`vorld:old:state:${id}`), world.id)
  expect(decodeKept(stored!, 'the item')).toMatchObject({ world: kept.world, secret: kept.secret })
})
