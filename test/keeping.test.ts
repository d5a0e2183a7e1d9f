// Data folders and checkpoints, through the command line.
import { execFileSync, spawnSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder, vorld } from './processes.js'
import { startPeer, type RpcPeer } from './rpc-peer.js'

const spawn = async (peer: RpcPeer, name: string): Promise<string> =>
  (await peer.call<{ id: string }>('spawn', { name })).result.id

async function owners(peer: RpcPeer): Promise<Record<string, string>> {
  const { objects } = (await peer.call<{ objects: Array<{ name: string; owner: string }> }>('look')).result
  return Object.fromEntries(objects.map(({ name, owner }) => [name, owner]))
}

test('flags, decrees and transactions reach the world, and an inventory goes from a folder to a file and back', async () => {
  const [data, other, file] = [scratchFolder(), scratchFolder(), join(scratchFolder(), 'mine.vorld')]
  const peer = await startPeer(['--data', data, '--world', 'empty', '--no-teleports', '--keep', '--quota', '1'])
  expect((await peer.call('teleport', { position: [500, 0, 0] })).error).toMatchObject({
    data: { reason: 'forbidden' }
  })
  const [, remove] = [await spawn(peer, 'chair'), await spawn(peer, 'junk')]
  expect(await peer.call('decree', { remove })).toMatchObject({ result: null })
  await expect.poll(() => owners(peer)).toEqual({ chair: peer.ready.id })

  const steps = [
    { method: 'issue', params: { counter: 'coins', amount: 7 } },
    { method: 'take', params: { id: await spawn(peer, 'lamp') } },
    { method: 'count', params: { counter: 'coins' } }
  ]
  expect(await peer.call('transact', { steps })).toMatchObject({ result: [null, null, 7] })

  await peer.call('subscribe', { events: ['storage'] })
  const heavy = (): object => ({ props: { noise: randomBytes(4200).toString('base64') } })
  await Promise.all(Array.from({ length: 250 }, () => peer.call('spawn', heavy())))
  await expect
    .poll(() => peer.notifications('storage'))
    .toEqual([{ problem: 'quota', message: expect.stringMatching(/1 MiB, and no longer keeps the whole world/) }])
  expect((await peer.call('stats')).result).toMatchObject({ keeping: { problem: 'quota' } })

  await peer.stop('SIGKILL')
  const exported = await vorld('export', file, '--data', data, '--inventory', '--json')
  expect(exported).toMatchObject({ code: 0, stdout: expect.stringContaining('"objects":1') })
  expect(await vorld('restore', file, '--data', other, '--json')).toEqual(exported)
})

test.runIf(spawnSync('prlimit', ['--version']).status === 0)(
  'a full disk is reported, refuses a write, and loses nothing',
  async () => {
    const data = scratchFolder()
    const peer = await startPeer(['--data', data])
    const limitFiles = (bytes: string): unknown =>
      execFileSync('prlimit', [`--pid=${peer.child.pid}`, `--fsize=${bytes}:`])
    await spawn(peer, 'before')
    limitFiles('100')
    const { error } = await peer.call('spawn', { name: 'during' })
    expect(error).toMatchObject({ data: { reason: 'not-stored' }, message: expect.stringContaining('disk is full') })
    await expect.poll(() => peer.stderr).toMatch(/^vorld: This peer cannot write to its disk: .*disk is full.*\n$/)
    limitFiles('unlimited')
    await expect.poll(async () => (await peer.call('spawn', { name: 'after' })).error).toBeUndefined()
    await peer.stop('SIGKILL')

    const again = await startPeer(['--data', data])
    await expect.poll(() => owners(again)).toMatchObject({ before: peer.ready.id, after: peer.ready.id })
  }
)
