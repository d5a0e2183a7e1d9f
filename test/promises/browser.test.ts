// A browser's two items hold the same text as a data folder's two files, and its database the same rows, so the folders'
// fixtures stand for them.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Level } from 'level'
import { expect, test } from 'vitest'
import { decodeKept } from '../../src/storage/format.js'
import { enterIn, startChromium } from '../../src/testing/chromium.js'
import { STORED, unpacked } from './fixtures.js'

type Row = [key: number[], value: number[]]

async function rowsIn(folder: string): Promise<Row[]> {
  const level = new Level<Uint8Array, Uint8Array>(folder, { keyEncoding: 'view', valueEncoding: 'view' })
  const rows = await level.iterator().all()
  await level.close()
  return rows.map(([key, value]) => [[...key], [...value]])
}

/** In the page, as format 1 has it: one store, named like its database, with binary keys. */
function writeDatabase({ name, rows }: { name: string; rows: Row[] }): Promise<void> {
  const request = indexedDB.open(name, 1)
  request.onupgradeneeded = () => {
    const store = request.result.createObjectStore(name)
    for (const [key, value] of rows) store.put(new Uint8Array(value), new Uint8Array(key))
  }
  return new Promise(resolve => (request.onsuccess = () => resolve(request.result.close())))
}

test.each(readdirSync(STORED))("a browser's keys, state and objects of version %s", async version => {
  const folder = unpacked(join(STORED, version, 'folder.zip'))
  const [keys, state] = ['keys.json', 'state.json'].map(name => readFileSync(join(folder, name), 'utf8'))
  const kept = decodeKept(state, 'the fixture')
  const { world } = kept.world!
  const page = await (await startChromium('http://127.0.0.1'))()
  await page.evaluate(items => Object.assign(localStorage, items), { 'vorld:old:keys': keys, 'vorld:old:state': state })
  const [disk] = readdirSync(join(folder, 'worlds'))
  await page.evaluate(writeDatabase, { name: `vorld:old:0:${disk}`, rows: await rowsIn(join(folder, 'worlds', disk)) })
  for (const _ of ['migrated', 'reopened']) {
    expect(await enterIn(page, { data: 'old' })).toBe(world.founder)
    expect(await page.evaluate(() => peer.world)).toEqual(world)
    await expect.poll(() => page.evaluate(() => peer.object('boat')?.props.color)).toBe('blue')
    expect(await page.evaluate(() => [peer.object('boat')!.position, peer.object('wreck')])).toEqual([
      [3, 1, 4],
      undefined
    ])
    await page.reload()
  }
  const stored = await page.evaluate(id => localStorage.getItem(`vorld:old:state:${id}`), world.id)
  expect(decodeKept(stored!, 'the item')).toMatchObject({ world: kept.world, secret: kept.secret })
})
