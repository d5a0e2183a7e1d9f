import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { enterWorld } from '../src/index.js'
import { scratchFolder, vorld } from './processes.js'

test('placing a model founds no world, and leaves a folder to store as it did', async () => {
  const scratch = scratchFolder()
  const [model, data, typo] = ['sail.obj', 'data', 'typo'].map(name => join(scratch, name))
  writeFileSync(model, 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n')
  const storing = { keep: true, quota: 2 ** 30 }
  await (await enterWorld({ data, ...storing })).leave()

  const [placed, refused] = await Promise.all([data, typo].map(folder => vorld('import', model, '--data', folder)))
  expect(placed).toMatchObject({ code: 0, stdout: expect.stringContaining('Placed it') })
  expect(JSON.parse(readFileSync(join(data, 'state.json'), 'utf8')).data).toMatchObject(storing)
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('holds no world') })
  expect(existsSync(typo)).toBe(false)
})
