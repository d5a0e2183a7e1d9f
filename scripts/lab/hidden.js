// A tab that is hidden for six minutes, in which Chromium slows its timers, stays in the world.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from 'playwright-core'
import { findChromium } from '../chromium.js'
import { FOLDER, settled, startPeer } from '../rpc-peers.js'
import './internet.js'
import { LAB_FLAGS, memberOf } from './pages.js'
import { check } from './score.js'

const MINUTES = 6

// Started by hand, since Playwright's own flags and its emulation of focus keep a page from ever being hidden.
const flags = [
  '--headless',
  '--no-first-run',
  '--remote-debugging-port=0',
  `--user-data-dir=${join(FOLDER, 'profile')}`
]
const child = spawn(findChromium(), [...flags, ...LAB_FLAGS, '--no-sandbox'], { stdio: ['ignore', 'ignore', 'pipe'] })
let log = ''
child.stderr.setEncoding('utf8').on('data', text => (log += text))
while (!/ws:\S+\n/.test(log)) await once(child.stderr, 'data')
const [context] = (await chromium.connectOverCDP(/ws:\S+/.exec(log)[0], { noDefaults: true })).contexts()

const host = await startPeer('host', [])
const page = await context.newPage()
await page.goto(host.url)
const tab = await memberOf(page)
const { id } = await host.call('spawn', { position: [0, 1, 0] })
await (await context.newPage()).bringToFront()
await sleep(1000)
check(await page.evaluate(() => document.hidden), 'the tab is hidden')

let seen = 0
for (let second = 1; second <= 60 * MINUTES; second++) {
  await sleep(1000)
  if (second % 60 === 0) await host.call('set', { id, props: { minute: second / 60 } })
  seen += Number((await host.call('look')).peers.some(peer => peer.id === tab.id))
}
check(seen === 60 * MINUTES, `its neighbour saw it in ${seen} of ${60 * MINUTES} seconds`)
await page.bringToFront()
const faults = await settled(5, async () =>
  (await tab.call('object', { id })).props.minute === MINUTES ? [] : ['stale']
)
check(
  faults.length === 0 && (await tab.call('stats')).seen === 1,
  'shown again, it has its neighbour and the latest edit'
)
