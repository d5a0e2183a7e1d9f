import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { exportIdentity, importIdentity } from '../index.js'
import { runs } from '../testing/fuzz.js'
import { refusal, scratchFolder, startPeer } from '../testing/peers.js'
import { decodeIdentity, encodeIdentity } from './identity.js'

test('an identity survives white space, and any other change is refused', () => {
  const seeds = fc.uint8Array({ minLength: 32, maxLength: 32 })
  fc.assert(
    fc.property(seeds, fc.nat(), fc.constantFrom('', 'x', '2', '0', 'é'), (seed, at, other) => {
      const text = encodeIdentity(seed)
      const index = 16 + (at % (text.length - 16))
      fc.pre(text[index] !== other)
      expect(decodeIdentity(`\ufeff${text.slice(0, index)}\r\n ${text.slice(index)}\n`)).toEqual(seed)
      for (const mangled of [
        text.slice(0, index),
        text.slice(0, index) + other + text.slice(index + 1),
        text.slice(1)
      ]) {
        expect(() => decodeIdentity(mangled)).toThrow(refusal('bad-identity'))
      }
    }),
    runs(300)
  )
  expect(() => decodeIdentity('vorld-identity2-abc')).toThrow(refusal('version'))
})

test('a person moves to another folder, and takes the place of another only when asked to', async () => {
  const [home, away] = [await scratchFolder(), await scratchFolder()]
  await expect(exportIdentity(home)).rejects.toEqual(refusal('bad-option', /holds no identity/))
  const [mover, resident] = [await startPeer({ data: home }), await startPeer({ data: away })]
  const [moving, residing] = [await exportIdentity(home), await exportIdentity(away)]
  await expect(importIdentity(away, moving, { replace: true })).rejects.toEqual(refusal('data-in-use'))
  await resident.leave()

  expect(await importIdentity(away, residing)).toBe(resident.id)
  await expect(importIdentity(away, moving)).rejects.toEqual(refusal('taken', new RegExp(resident.id)))
  expect(await exportIdentity(away)).toBe(residing)
  await importIdentity(away, moving, { replace: true })
  expect(await readdir(away)).toContain(`keys-${resident.id}.json`)
  expect((await startPeer({ data: away })).id).toBe(mover.id)
})

test('a backup takes the place of damaged keys when asked to, and never of newer ones', async () => {
  const folder = await scratchFolder()
  const [keys, backup] = [join(folder, 'keys.json'), encodeIdentity(new Uint8Array(32))]
  await writeFile(keys, '{"format": 2}')
  await expect(importIdentity(folder, backup, { replace: true })).rejects.toEqual(refusal('version'))
  await writeFile(keys, '{')
  await expect(importIdentity(folder, backup)).rejects.toEqual(refusal('data-damaged', /ask to replace/))
  await importIdentity(folder, backup, { replace: true })
  const [aside] = (await readdir(folder)).filter(name => name.startsWith('keys-damaged-'))
  expect([await exportIdentity(folder), await readFile(join(folder, aside), 'utf8')]).toEqual([backup, '{'])
})
