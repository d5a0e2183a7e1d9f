// The browser client's first load, its time to a neighbour, and its script time in a crowded frame.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import type { Browser, Page } from 'playwright-core'
import { enterWorld, type Avatar, type Peer } from '../../src/index.js'
import { provideChromium } from '../../scripts/chromium.js'
import { onLoopback } from '../../scripts/loopback.js'
import { run } from '../../scripts/run.js'
import { mean, sum } from '../../sim/index.js'
import { launchBrowser } from './harness/browser.js'
import { FOLDER } from './harness/rpc-peers.js'

const [AVATARS, OBJECTS, OPENINGS, FRAMES] = [500, 2000, 7, 300]
const VISITOR = { viewport: { width: 1280, height: 720 }, permissions: ['microphone'] }

interface Timings {
  frames: Array<{ ms: number; drawCalls: number }>
  drawCalls: number
  /** When a neighbour was first in `look`, and first in a frame; 0 until then. */
  listedMs: number
  seenMs: number
  skipsPixels?: boolean
}

declare global {
  var bench: Timings
}

const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]

/** Runs in the page, before its own scripts. */
function instrument(): void {
  window.bench = { frames: [], drawCalls: 0, listedMs: 0, seenMs: 0 }
  for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced'] as const) {
    const draw = WebGL2RenderingContext.prototype[name]
    WebGL2RenderingContext.prototype[name] = function (...given: number[]) {
      bench.drawCalls++
      // Without a graphics card, the pixels would take the very cores on which the script is timed.
      if (!bench.skipsPixels) Reflect.apply(draw, this, given)
    }
  }
  const hasNeighbour = (): boolean => window.vorld?.look({ objects: false }).peers.length > 0
  const request = window.requestAnimationFrame
  window.requestAnimationFrame = callback =>
    request(time => {
      bench.drawCalls = 0
      const began = performance.now()
      callback(time)
      if (bench.drawCalls === 0) return
      bench.frames.push({ ms: performance.now() - began, drawCalls: bench.drawCalls })
      if (!bench.seenMs && hasNeighbour()) bench.seenMs = performance.now()
    })
  setInterval(() => !bench.listedMs && hasNeighbour() && (bench.listedMs = performance.now()), 10)
}

/** Runs in the page. No machine runs that many real peers, so the crowd is added to what `look` returns. */
function addCrowd(count: number): void {
  const look = window.vorld.look.bind(window.vorld)
  window.vorld.look = options => {
    const [view, seconds] = [look(options), performance.now() / 1000]
    for (let i = 0; i < count; i++) {
      const metres = 4 + 75 * Math.sqrt(i / count)
      const angle = 2.4 * i + (3 * seconds) / metres
      const [sin, cos] = [Math.sin(angle), Math.cos(angle)]
      const orientation = [0, Math.sin(angle / 2 - Math.PI / 4), 0, Math.cos(angle / 2 - Math.PI / 4)]
      const motion = { position: [metres * sin, 0, metres * cos], velocity: [3 * cos, 0, -3 * sin], orientation }
      const rider = {
        id: `rider${i}`,
        name: `Rider ${i}`,
        outfit: '',
        props: {},
        animation: 0,
        animationSeconds: seconds
      }
      view.peers.push({ ...rider, ...motion } as Avatar)
    }
    return view
  }
}

async function open(browser: Browser, host: Peer): Promise<{ page: Page; bytes: number }> {
  const page = await (await browser.newContext(VISITOR)).newPage()
  const bodies: Array<Promise<Buffer>> = []
  page.on('response', response => bodies.push(response.body()))
  await page.addInitScript(instrument)
  await page.goto(host.url!)
  await page.waitForFunction(() => window.bench.seenMs && window.bench.listedMs, undefined, { polling: 200 })
  return { page, bytes: sum((await Promise.all(bodies)).map(body => gzipSync(body).length)) }
}

async function benchOpening(browser: Browser): Promise<void> {
  const host = await enterWorld({ world: { scene: 'ocean' } })
  const openings: Array<Timings & { bytes: number }> = []
  for (let turn = 0; turn < OPENINGS; turn++) {
    const { page, bytes } = await open(browser, host)
    openings.push({ bytes, ...(await page.evaluate(() => window.bench)) })
    await page.context().close()
  }
  await host.leave()
  const times = (name: 'listedMs' | 'seenMs'): string => {
    const seconds = openings.map(one => one[name] / 1000)
    return `${quantile(seconds, 0.5).toFixed(2)} s, at most ${quantile(seconds, 1).toFixed(2)} s`
  }
  console.log(`first load: ${Math.round(openings[0].bytes / 1000)} kB gzipped`)
  console.log(`from the link to a neighbour in look(): median ${times('listedMs')}`)
  console.log(`from the link to a frame that shows it: median ${times('seenMs')}`)
}

async function benchFrames(browser: Browser): Promise<void> {
  const objects = Array.from({ length: OBJECTS }, (_, i) => {
    const metres = 6 + 75 * Math.sqrt(i / OBJECTS)
    const position = [metres * Math.sin(2.4 * i), 0.5, metres * Math.cos(2.4 * i)]
    const shape = ['box', 'sphere', 'cylinder', 'cone'][i % 4]
    const object = { position, shape, color: `#${(0x400 + i).toString(16)}` }
    if (i % 100 === 0) return { ...object, text: `Sign ${i}` }
    if (i % 100 === 1) return { ...object, behaviours: 'spinner' }
    return i % 10 === 2 ? { ...object, body: 'fixed' } : object
  })
  writeFileSync(join(FOLDER, 'crowded.json'), JSON.stringify({ land: 'ocean', objects }))
  const host = await enterWorld({ world: { scene: join(FOLDER, 'crowded.json') } })
  const { page } = await open(browser, host)
  await page.evaluate(addCrowd, AVATARS)
  for (const key of ['w', 'a']) await page.keyboard.down(key)
  await page.evaluate(() => Object.assign(window.bench, { frames: [], skipsPixels: true }))
  await page.waitForFunction(count => window.bench.frames.length > count, 2 * FRAMES, { polling: 1000, timeout: 0 })
  const frames = await page.evaluate(count => window.bench.frames.slice(-count), FRAMES)
  const [peers, things] = await page.evaluate(() => Object.values(window.vorld.look()).map(({ length }) => length))
  const times = frames.map(frame => frame.ms)
  const ms = (share: number): string => quantile(times, share).toFixed(1)
  console.log(
    `a frame with ${peers} avatars and ${things} objects: median ${ms(0.5)} ms of script, mean ${mean(times).toFixed(1)} ms, 95% within ${ms(0.95)} ms`
  )
  console.log(`draw calls: at most ${Math.max(...frames.map(frame => frame.drawCalls))}`)
  await host.leave()
}

if (process.argv[2] === 'inside') {
  const browser = await launchBrowser()
  try {
    await benchOpening(browser)
    await benchFrames(browser)
  } finally {
    await browser.close()
  }
} else {
  provideChromium()
  const [command, ...args] = onLoopback([process.execPath, import.meta.filename, 'inside'])
  process.exitCode = run(command, args) ? 0 : 1
}
