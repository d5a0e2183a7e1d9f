// Peers in processes of their own, from the built package.
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test } from 'vitest'
import type { EnterOptions } from './api/types.js'
import { eventually, namesSeenBy, refusal, scratchFolder, startPeer, unlistening } from './testing/peers.js'

const SCRIPT = `
  import { enterWorld } from ${JSON.stringify(new URL('../dist/src/index.js', import.meta.url))}
  const peer = await enterWorld(JSON.parse(process.argv[1]))
  console.log(JSON.stringify({ id: peer.id, invite: peer.invite }))
  process.stdin.resume().on('end', () => peer.leave())
`

async function startProcess(options: EnterOptions): Promise<{ child: ChildProcess; id: string; invite: string }> {
  const args = ['--input-type=module', '--eval', SCRIPT, JSON.stringify(options)]
  const child = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] })
  onTestFinished(() => void child.kill('SIGKILL'))
  const [line] = (await once(createInterface({ input: child.stdout }), 'line')) as [string]
  return { child, ...(JSON.parse(line) as { id: string; invite: string }) }
}

test('a killed founder drops out of view, and its folder opens again with the same id and invite', async () => {
  const data = await scratchFolder()
  const founder = await startProcess({ data, name: 'founder' })
  const [a, b] = [
    await startPeer({ invite: founder.invite, name: 'a' }),
    await startPeer({ invite: founder.invite, name: 'b' })
  ]
  await eventually(() => expect(namesSeenBy(a)).toEqual(['b', 'founder']))
  await expect(startPeer({ data })).rejects.toEqual(refusal('data-in-use', new RegExp(`process ${founder.child.pid}`)))
  await eventually(async () => expect(await readFile(join(data, 'state.json'), 'utf8')).toContain('"addresses"'))

  founder.child.kill('SIGKILL')
  await once(founder.child, 'exit')
  await eventually(() => expect([a, b].map(namesSeenBy)).toEqual([['b'], ['a']]))
  const again = await startPeer({ data, name: 'again' })
  expect([again.id, again.invite]).toEqual([founder.id, founder.invite])
  await eventually(() =>
    expect([a, again].map(namesSeenBy)).toEqual([
      ['again', 'b'],
      ['a', 'b']
    ])
  )
})

test('after leaving, a process with links on TCP, WebSockets and WebRTC ends by itself', async () => {
  const { child, invite } = await startProcess({})
  const peers = [
    await startPeer({ invite }),
    await startPeer({ invite }, unlistening),
    await startPeer({ invite }, endpoint => ({ ...unlistening(endpoint), dials: ['webrtc-direct'] }))
  ]
  await eventually(() => expect(peers.map(peer => peer.stats().seen)).toEqual([3, 3, 3]))
  expect(peers[2].stats().transports).toHaveProperty('webrtc-direct')
  child.stdin?.end()
  await eventually(() => expect(child.exitCode).toBe(0), 15_000)
})
