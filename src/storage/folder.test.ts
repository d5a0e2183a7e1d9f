import { readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createDefinition } from '../identity/definition.js'
import { personFrom } from '../identity/keys.js'
import { runs } from '../testing/fuzz.js'
import { refusal, scratchFolder } from '../testing/peers.js'
import { openFolder } from './folder.js'
import { decodeKept, encodeKept } from './format.js'
import type { Kept } from './store.js'

const kept: Kept = {
  world: createDefinition(personFrom(new Uint8Array(32)), {}),
  contacts: [{ key: new Uint8Array(32).fill(9), addresses: [Uint8Array.of(4, 127, 0, 0, 1, 6, 1, 1)] }],
  ports: { tcp: 1, web: 2, udp: 3 }
}

async function filledFolder(): Promise<string> {
  const folder = await scratchFolder()
  const store = await openFolder(folder)
  await store.keep(kept)
  await store.close()
  return folder
}

test('a folder is made, keeps what it is given, and is private', async () => {
  const folder = join(await scratchFolder(), 'a', 'b')
  const first = await openFolder(folder)
  void first.keep({ world: kept.world, ports: kept.ports })
  void first.keep({ contacts: kept.contacts })
  await first.close()
  expect((await readdir(folder)).sort()).toEqual(['keys.json', 'state.json'])
  for (const file of await readdir(folder)) expect((await stat(join(folder, file))).mode & 0o777).toBe(0o600)

  await writeFile(join(folder, 'state.json.new'), '{"format": 1, "cut off by a cr')
  const second = await openFolder(folder)
  expect([second.secrets, second.kept]).toEqual([first.secrets, kept])
  await second.close()
})

test('of several that open a folder together, no two get it', async () => {
  const folder = await scratchFolder()
  const attempts = await Promise.allSettled([1, 2, 3].map(() => openFolder(folder)))
  const failures = attempts.filter(attempt => attempt.status === 'rejected')
  expect(failures.length).toBeGreaterThanOrEqual(2)
  for (const { reason } of failures)
    expect(reason).toEqual(refusal('data-in-use', new RegExp(`process ${process.pid}`)))
})

test.runIf(process.platform === 'linux')('a claim by an earlier process with the same id is void', async () => {
  const folder = await scratchFolder()
  await writeFile(join(folder, `lock-${process.pid}-1-abcd`), '')
  await (await openFolder(folder)).close()
  expect(await readdir(folder)).toEqual(['keys.json', 'new-person.txt'])
})

test.each<[string, (text: string) => string, Error]>([
  ['keys.json', text => text.slice(0, 40), refusal('data-damaged', /keys\.json/)],
  [
    'keys.json',
    text => text.replace(/"person": "(.)/, (_, digit) => `"person": "${digit === '0' ? 1 : 0}`),
    refusal('data-damaged')
  ],
  ['state.json', () => '', refusal('data-damaged', /state\.json/)],
  ['state.json', () => '{"format": 3}', refusal('version', /newer version/)]
])('a bad %s is refused and left as it was', async (name, spoil, error) => {
  const folder = await filledFolder()
  const spoilt = spoil(await readFile(join(folder, name), 'utf8'))
  await writeFile(join(folder, name), spoilt)
  await expect(openFolder(folder)).rejects.toEqual(error)
  expect(await readFile(join(folder, name), 'utf8')).toBe(spoilt)
  expect(await readdir(folder)).toHaveLength(2)
})

test('lost keys are not silently replaced, and a file is no folder', async () => {
  const folder = await filledFolder()
  await rm(join(folder, 'keys.json'))
  await expect(openFolder(folder)).rejects.toEqual(refusal('data-damaged', /lost keys\.json/))
  await expect(openFolder(join(folder, 'state.json'))).rejects.toEqual(refusal('data-unusable', /EEXIST/))
})

test('a mangled record is refused, or means what it meant', () => {
  const text = encodeKept(kept)
  fc.assert(
    fc.property(fc.nat(text.length - 1), fc.nat(3), fc.string({ maxLength: 2 }), (at, length, other) => {
      let read: Kept
      try {
        read = decodeKept(text.slice(0, at) + other + text.slice(at + length), 'here')
      } catch (error) {
        expect([refusal('data-damaged'), refusal('version')]).toContainEqual(error)
        return
      }
      expect(read).toEqual(kept)
    }),
    runs(500)
  )
})
