// What Windows and macOS do differently, imitated.
import { spawnSync } from 'node:child_process'
import fs, { open, readdir, readFile, utimes, writeFile, type FileHandle } from 'node:fs/promises'
import { syncBuiltinESMExports } from 'node:module'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { refusal, scratchFolder } from '../testing/peers.js'
import { openLevelDisk } from './leveldb.js'
import { lockFolder } from './lock.js'
import { replace } from './replace.js'

const imitate = (platform: NodeJS.Platform): unknown => vi.spyOn(process, 'platform', 'get').mockReturnValue(platform)
afterEach(() => {
  vi.restoreAllMocks()
  syncBuiltinESMExports()
})

test('without /proc, a claim holds unless its process started after it was made', async () => {
  const folder = await scratchFolder()
  vi.spyOn(fs, 'readFile').mockRejectedValue(new Error('no /proc'))
  syncBuiltinESMExports()
  await lockFolder(folder)
  await expect(lockFolder(folder)).rejects.toEqual(refusal('data-in-use'))
  const [claim] = await readdir(folder)
  const beforeStart = Date.now() / 1000 - process.uptime() - 60
  await utimes(join(folder, claim), beforeStart, beforeStart)
  await lockFolder(folder)
  expect(await readdir(folder)).not.toContain(claim)
})

test('on Windows, a file is replaced once a scanner lets go of it', async () => {
  const file = join(await scratchFolder(), 'state.json')
  await writeFile(file, 'old')
  imitate('win32')
  const rename = vi.spyOn(fs, 'rename')
  syncBuiltinESMExports()
  for (const code of ['EPERM', 'EBUSY']) rename.mockRejectedValueOnce(Object.assign(new Error(), { code }))
  await replace(file, 'new')
  expect([await readFile(file, 'utf8'), rename.mock.calls.length]).toEqual(['new', 3])
})

test("on macOS, a write is done only when the drive's cache is emptied", async () => {
  const folder = await scratchFolder()
  await (await openLevelDisk(folder)).close()
  imitate('darwin')
  const disk = await openLevelDisk(folder)
  const handle = await open(join(folder, 'CURRENT'))
  await handle.close()
  vi.spyOn(Object.getPrototypeOf(handle) as FileHandle, 'sync').mockRejectedValueOnce(new Error('the drive failed'))
  const changes = new Map([['a', Uint8Array.of(1)]])
  await expect(disk.write(changes)).rejects.toEqual(refusal('data-unusable', /the drive failed/))
  await disk.write(changes)
  await disk.close()
})

test("without LevelDB's binary, only a data folder is refused", async () => {
  const program = `const { enterWorld } = await import('vorld')
    await (await enterWorld({ servePage: false })).leave()
    await enterWorld({ servePage: false, data: process.argv[1] }).catch(error => console.log(error.message))
    process.exit()`
  // LevelDB's loader takes the processor from this variable.
  const env = { ...process.env, npm_config_arch: 'riscv64' }
  const words = ['--input-type=module', '--eval', program, await scratchFolder()]
  expect(spawnSync(process.execPath, words, { env, encoding: 'utf8' }).stdout).toContain('A data folder needs LevelDB')
})
