import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Stats } from '../src/api/types.js'
import { scratchFolder, vorld } from './processes.js'
import { startPeer } from './rpc-peer.js'

const SLOW = { timeout: 180_000 }

const wrongCall = (cause: string): object => ({
  code: 2,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^vorld: .*${cause}.*\n$`))
})

test("a missing folder, or a visitor's, is a usage error", async () => {
  const [data, missing] = [scratchFolder(), join(scratchFolder(), 'missing')]
  const { invite } = (await startPeer([])).ready
  await (await startPeer(['--data', data, '--join', invite])).stop('SIGTERM')
  expect(await vorld('recover', '--data', data)).toEqual(wrongCall('Only the founder'))
  expect(await vorld('recover', '--data', missing, '--join', invite)).toEqual(wrongCall('is missing'))
  expect(existsSync(missing)).toBe(false)
})

test('a ledger that runs is left alone, unless by force', SLOW, async () => {
  const data = scratchFolder()
  await (await startPeer(['--data', data, '--world', 'empty'])).stop('SIGTERM')
  expect(await vorld('recover', '--data', data)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Nothing calls for a recovery')
  })
  const { stdout } = await vorld('recover', '--data', data, '--force', '--json')
  expect(JSON.parse(stdout)).toMatchObject({ recovered: true, isComplete: true })
})

test('a founder whose keepers are gone is warned, and then is the only keeper', { tags: 'long' }, async () => {
  const data = scratchFolder()
  const founder = await startPeer(['--data', data, '--world', 'empty'])
  const keepers = await Promise.all(
    [0, 1].map(() => startPeer(['--data', scratchFolder(), '--join', founder.ready.invite]))
  )
  const ids = keepers.map(({ ready }) => ready.id)
  for (const keeper of ids) await founder.call('decree', { keeper })
  await expect.poll(async () => (await founder.call<Stats>('stats')).result.keeping.voters).toHaveLength(3)
  expect(await founder.call('issue', { counter: 'coins', amount: 7 })).toMatchObject({ result: null })
  await Promise.all([founder, ...keepers].map(peer => peer.stop('SIGKILL')))

  const dry = await vorld('recover', '--data', data, '--dry-run', '--json')
  const report = JSON.parse(dry.stdout)
  expect(report).toMatchObject({ recovered: false, isRunning: false, isComplete: false, peers: 1 })
  expect(new Set(report.absentVoters)).toEqual(new Set(ids))
  expect(dry.stderr).toMatch(/2 voters could not be reached[^]*are undone[^]*dry run/)

  expect(await vorld('recover', '--data', data)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/was paused[^]*are undone[^]*The ledger is recovered/)
  })
  const again = await startPeer(['--data', data])
  expect(await again.call('issue', { counter: 'coins', amount: 1 })).toMatchObject({ result: null })
  expect(await again.call('count', { counter: 'coins' })).toMatchObject({ result: 8 })
  expect((await again.call<Stats>('stats')).result.keeping.voters).toEqual([founder.ready.id])
})
