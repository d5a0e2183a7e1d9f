import { spawnSync } from 'node:child_process'
import { closeSync, existsSync, openSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { timestampOf, writePdu } from '../src/gateways/dis/pdu/encode.js'
import { COMMENT } from '../src/gateways/dis/pdu/types.js'
import { Running, scratchFolder, vorld, VORLD } from './processes.js'
import { startPeer } from './rpc-peer.js'

test('--help and --version succeed', async () => {
  expect(await vorld('--help')).toMatchObject({ code: 0, stdout: expect.stringMatching(/peer[^]*sim/) })
  expect(await vorld('peer', '--help')).toMatchObject({ code: 0, stdout: expect.stringContaining('--join <invite>') })
  expect(await vorld('--version')).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) })
})

test(
  'a command whose output is closed ends quietly, with its usual code and its work done',
  { tags: 'long' },
  async () => {
    const [data, recording] = [scratchFolder(), join(scratchFolder(), 'comments.bin')]
    await (await startPeer(['--data', data, '--world', 'empty'])).stop('SIGTERM')
    const header = { version: 7, exercise: 1, timestamp: timestampOf(0), status: 0 }
    const comment = writePdu({ ...header, type: COMMENT, entity: [1, 1, 1], text: 'hello' })
    // Its end is damaged, so a listing that went on to there would fail.
    writeFileSync(recording, Buffer.concat([...Array<Uint8Array>(100).fill(comment), Buffer.of(255)]))
    const unread = async (output: 'stdout' | 'stderr', ...args: string[]): Promise<unknown[]> => {
      const running = new Running([VORLD, ...args])
      running.child[output].destroy()
      return [await running.ended, running.stdout + running.stderr]
    }

    expect(await unread('stdout', '--help')).toEqual([0, ''])
    expect(await unread('stdout', 'dis', 'decode', recording)).toEqual([0, ''])
    expect(await unread('stdout', 'peer', '--data', data)).toEqual([0, ''])
    expect(await unread('stdout', 'recover', '--data', data, '--force', '--dry-run')).toEqual([0, ''])
    expect(await unread('stderr', 'recover', '--data', data, '--force', '--json')).toEqual([
      0,
      expect.stringContaining('"recovered":true')
    ])
    expect(await unread('stderr', 'fly')).toEqual([2, ''])
  }
)

test.runIf(existsSync('/dev/full'))('output that meets a full disk is a failure', () => {
  const full = openSync('/dev/full', 'w')
  const { status, stderr } = spawnSync(process.execPath, [VORLD, '--help'], { stdio: ['ignore', full, 'pipe'] })
  closeSync(full)
  expect([status, String(stderr)]).toEqual([1, 'vorld: the output cannot be written (ENOSPC)\n'])
})

test('a peer prints its link and its company, keeps control characters out, and leaves on Ctrl-C', async () => {
  const host = new Running([VORLD, 'peer', '--world', 'empty', '--bots', '2'])
  const link = (await host.printed(/^http:\/\/127\.0\.0\.1:\d+\/#\S+\n/m)).trim()
  await host.printed(/^2 in view, 2 links$/m)

  const guest = await startPeer(['--join', link, '--name', 'Eve\u202e'])
  await expect
    .poll(() => guest.namesInView())
    .toEqual(['Alder (bot)', 'Briar (bot)', expect.stringMatching(/^guest-[a-z2-7]{4}$/)])
  const alder = async () => (await guest.look()).find(({ name }) => name === 'Alder (bot)')
  const before = await alder()
  await expect.poll(async () => (await alder())?.position).not.toEqual(before?.position)
  await expect.poll(async () => (await alder())?.orientation).not.toEqual(before?.orientation)

  await host.printed(/^\+ Eve/m)
  await guest.call('chat', { text: 'red\u001b[31m\u009b2J\r\nforged line' })
  await host.printed(/^<Eve.*> red.*forged line$/m)
  expect(host.stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)

  expect(await host.stop('SIGINT')).toBe(0)
  expect(host.stderr).toBe('')
  await expect.poll(() => guest.namesInView()).toEqual([])
})

test('a data folder keeps the person, the world and the port through SIGKILL', async () => {
  const data = scratchFolder()
  const first = await startPeer(['--data', data, '--world', 'empty', '--aoi', '30'])
  await first.stop('SIGKILL')
  const second = await startPeer(['--data', data])
  expect(second.ready.id).toBe(first.ready.id)
  expect(new URL(second.ready.url).port).toBe(new URL(first.ready.url).port)

  const guest = new Running([VORLD, 'peer', '--join', first.ready.url])
  await guest.printed(/radius 30 m/)
  expect(await guest.stop('SIGTERM')).toBe(0)
})

test('--keepers takes one of two words, and only for a new world', async () => {
  for (const [flags, cause] of [
    [['--keepers', 'all'], /named, anyone/],
    [['--keepers', 'named', '--join', 'x'], /cannot be used with/],
    [['--keepers', 'named', '--data', scratchFolder()], /add --world/]
  ] as const) {
    expect(await vorld('peer', ...flags)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) })
  }
})
