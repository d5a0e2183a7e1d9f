// One viewer of `vorld stream`, with WebGL off, in the ocean: `-- WIDTHxHEIGHT`.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { loadavg } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from 'playwright-core'
import { FLAGS, provideChromium } from '../../scripts/chromium.js'
import { fail } from '../../scripts/run.js'
import { quantile } from '../../sim/index.js'
import { distance } from '../../src/model/maths.js'
import { launchBrowser } from './harness/browser.js'
import { print } from './harness/command.js'
import { startPeer, VORLD } from './harness/rpc-peers.js'

const PRESSES = 60
/** The sender takes a while to find its bit rate. */
const SETTLING_MS = 10_000
const MEASURED_MS = 15_000
const FROM_PANEL_CORNER = 20

declare const connection: RTCPeerConnection

function keepConnection(): void {
  window.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(configuration?: RTCConfiguration) {
      super(configuration)
      Object.assign(window, { connection: this })
    }
  }
}

async function counters(): Promise<Record<'down' | 'up' | 'frames' | 'width' | 'ms', number>> {
  const stats = [...((await connection.getStats()) as unknown as Map<string, Record<string, never>>).values()]
  const { bytesReceived: down, bytesSent: up, timestamp: ms } = stats.find(({ type }) => type === 'transport')!
  const { framesDecoded: frames, frameWidth: width } = stats.find(({ frameWidth }) => frameWidth)!
  return { down, up, frames, width, ms }
}

async function printRates(label: string, page: Page): Promise<void> {
  await sleep(SETTLING_MS)
  const before = await page.evaluate(counters)
  await sleep(MEASURED_MS)
  const after = await page.evaluate(counters)
  const rateOf = (name: keyof typeof after): number => (after[name] - before[name]) / (after.ms - before.ms)
  const traffic = { kBPerSecondDown: rateOf('down'), kBPerSecondUp: rateOf('up') }
  print(label, { ...traffic, framesPerSecond: 1000 * rateOf('frames'), width: after.width }, 3)
}

/** From the next key until the frame is due on screen in which the dark panel has come, or gone. */
function timeToPanel({ isOpening, inset }: { isOpening: boolean; inset: number }): { ms: Promise<number> } {
  const video = document.querySelector('video')!
  const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!
  let pressedMs = NaN
  addEventListener('keydown', ({ timeStamp }) => (pressedMs = timeStamp), { once: true, capture: true })
  const ms = new Promise<number>(resolve => {
    const look: VideoFrameRequestCallback = (_, { expectedDisplayTime, width }) => {
      const scale = width / innerWidth
      pen.drawImage(video, width - 2 * inset * scale, inset * scale, 2, 2, 0, 0, 1, 1)
      const isDark = pen.getImageData(0, 0, 1, 1).data[2] < 110
      if (isDark === isOpening) resolve(expectedDisplayTime - pressedMs)
      else video.requestVideoFrameCallback(look)
    }
    video.requestVideoFrameCallback(look)
  })
  return { ms }
}

const [size = '960x540'] = process.argv.slice(2)
const [width, height] = size.split('x').map(Number)
// Otherwise the page's panel is not in the corner.
if (!(width >= 640 && height <= 740)) fail('the size must be WIDTHxHEIGHT, at least 640 wide and at most 740 high')
const chromium = provideChromium()
const host = await startPeer('host', ['--world', 'ocean'])
const flags = ['--join', host.invite, '--size', size, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])]
const stream = spawn(process.execPath, [VORLD, 'stream', ...flags], {
  env: { ...process.env, VORLD_CHROMIUM: chromium },
  stdio: ['ignore', 'pipe', 'inherit']
})
process.on('exit', () => stream.kill())
stream.on('exit', code => process.exit(code))
let output = ''
stream.stdout.setEncoding('utf8').on('data', text => (output += text))
while (!/Streaming.*\n/.test(output)) await once(stream.stdout, 'data')

const browser = await launchBrowser(chromium, [...FLAGS, '--disable-3d-apis'])
const page = await browser.newPage({ viewport: { width, height }, permissions: ['microphone'] })
let pageBytes = 0
page.on('response', response => {
  if (response.request().method() === 'GET') void response.body().then(({ length }) => (pageBytes += length))
})
await page.addInitScript(keepConnection)
const openedMs = performance.now()
await page.goto(/Streaming.*: (\S+)/.exec(output)![1])
await page.waitForSelector('main', { state: 'hidden', timeout: 120_000 })
print('opening', { pageBytes, secondsToPicture: (performance.now() - openedMs) / 1000 }, 2)

await printRates('standing', page)
const seen = async (): Promise<[number, number, number]> => (await host.call('look')).peers[0].position
const start = await seen()
await page.keyboard.down('w')
await sleep(2000)
print('another peer', { metresRiddenIn2Seconds: distance(await seen(), start) }, 3)
// In circles, which keeps the sights in view.
await page.keyboard.down('a')
await printRates('riding', page)

const delays: number[] = []
for (let press = 0; press < PRESSES; press++) {
  const timing = await page.evaluateHandle(timeToPanel, { isOpening: press % 2 === 0, inset: FROM_PANEL_CORNER })
  await page.keyboard.press('y')
  delays.push(await timing.evaluate(({ ms }) => ms))
  await sleep(200 + 7 * (press % 10))
}
const [medianMs, p95Ms] = [0.5, 0.95].map(share => quantile(delays, share))
print('key to picture, while riding', { medianMs, p95Ms, presses: PRESSES, loadAverage: loadavg()[0] }, 3)

await browser.close()
stream.kill('SIGINT')
