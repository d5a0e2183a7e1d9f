// A tab that is hidden for six minutes, in which Chromium slows its timers, stays in the world.
import { spawn } from 'node:child_process'
import { on, once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import WebSocket from 'ws'
import { findChromium } from '../../scripts/chromium.js'
import { eventually, FOLDER, startPeer } from '../bench/harness/rpc-peers.js'
import './internet.js'
import { LAB_FLAGS } from './pages.js'
import { check } from './score.js'

const MINUTES = 6

type Reply = { targetId: string; sessionId: string; result: { value: unknown } }
type Devtools = (method: string, params: object, sessionId?: string) => Promise<Reply>

/** By Chromium's own protocol, since no page that Playwright drives is ever hidden. */
async function openBrowser(): Promise<Devtools> {
  const flags = ['--headless', '--no-first-run', '--remote-debugging-port=0', ...LAB_FLAGS]
  if (process.getuid?.() === 0) flags.push('--no-sandbox')
  const { stderr } = spawn(findChromium(), [...flags, `--user-data-dir=${join(FOLDER, 'profile')}`])
  let log = ''
  stderr.setEncoding('utf8').on('data', text => (log += text))
  while (!/ws:\S+\n/.test(log)) await once(stderr, 'data')
  const socket = new WebSocket(/ws:\S+/.exec(log)![0])
  await once(socket, 'open')
  let calls = 0
  return async (method, params, sessionId) => {
    const [id, answers] = [++calls, on(socket, 'message')]
    socket.send(JSON.stringify({ id, method, params, sessionId }))
    for await (const [text] of answers) if (JSON.parse(text).id === id) return JSON.parse(text).result
  }
}

const [host, browser] = [await startPeer('host', []), await openBrowser()]
const { targetId } = await browser('Target.createTarget', { url: host.url })
const { sessionId } = await browser('Target.attachToTarget', { targetId, flatten: true })
const inTab = async (expression: string): Promise<boolean> =>
  Boolean((await browser('Runtime.evaluate', { expression }, sessionId)).result.value)
await eventually(60, () => inTab('window.vorld?.id'))
const { id } = await host.call('spawn', { position: [0, 1, 0] })
await browser('Target.createTarget', { url: 'about:blank' })
await sleep(1000)
check(await inTab('document.hidden'), 'the tab is hidden')

let seen = 0
for (let second = 1; second <= 60 * MINUTES; second++) {
  await sleep(1000)
  if (second % 60 === 0) await host.call('set', { id, props: { minute: second / 60 } })
  seen += (await host.call('look')).peers.length
}
check(seen === 60 * MINUTES, `its neighbour saw it in ${seen} of ${60 * MINUTES} seconds`)
await browser('Target.activateTarget', { targetId })
const isCurrent = `vorld.object('${id}').props.minute === ${MINUTES} && vorld.stats().seen === 1`
check(await eventually(5, () => inTab(isCurrent)), 'shown again, it has its neighbour and the latest edit')
