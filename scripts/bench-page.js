// The browser client's first load, its time to a neighbour, and its script time in a crowded frame.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { chromium } from 'playwright-core'
import { enterWorld } from '../dist/src/index.js'
import { findChromium, FLAGS, provideChromium } from './chromium.js'
import { onLoopback } from './loopback.js'
import { run } from './run.js'

const [AVATARS, OBJECTS, OPENINGS, FRAMES] = [500, 2000, 7, 300]
const VISITOR = { viewport: { width: 1280, height: 720 }, permissions: ['microphone'] }

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]

/** Runs in the page, before its own scripts. */
function instrument() {
  const bench = (window.bench = { frames: [], drawCalls: 0 })
  for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
    const draw = WebGL2RenderingContext.prototype[name]
    WebGL2RenderingContext.prototype[name] = function (...given) {
      bench.drawCalls++
      // Without a graphics peer record, the pixels would take the very cores on which the script is timed.
      if (!bench.skipsPixels) draw.apply(this, given)
    }
  }
  const hasNeighbour = () => window.vorld?.look({ objects: false }).peers.length > 0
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
function addCrowd(count) {
  const { look } = window.vorld
  const riders = Array.from({ length: count }, (_, i) => ({
    id: `rider${i}`,
    name: `Rider ${i}`,
    outfit: '',
    metres: 4 + 75 * Math.sqrt(i / count)
  }))
  window.vorld.look = options => {
    const [view, seconds] = [look(options), performance.now() / 1000]
    for (const [i, { id, name, outfit, metres }] of riders.entries()) {
      const angle = 2.4 * i + (3 * seconds) / metres
      const [sin, cos] = [Math.sin(angle), Math.cos(angle)]
      const orientation = [0, Math.sin(angle / 2 - Math.PI / 4), 0, Math.cos(angle / 2 - Math.PI / 4)]
      const motion = { position: [metres * sin, 0, metres * cos], velocity: [3 * cos, 0, -3 * sin], orientation }
      view.peers.push({ id, name, outfit, ...motion, animation: 0, animationSeconds: seconds })
    }
    return view
  }
}

async function open(browser, host) {
  const page = await (await browser.newContext(VISITOR)).newPage()
  const bodies = []
  page.on('response', response => bodies.push(response.body()))
  await page.addInitScript(instrument)
  await page.goto(host.url)
  await page.waitForFunction(() => window.bench.seenMs && window.bench.listedMs, undefined, { polling: 200 })
  return { page, bytes: (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0) }
}

async function benchOpening(browser) {
  const host = await enterWorld({ world: { scene: 'ocean' } })
  const openings = []
  for (let turn = 0; turn < OPENINGS; turn++) {
    const { page, bytes } = await open(browser, host)
    openings.push({ bytes, ...(await page.evaluate(() => window.bench)) })
    await page.context().close()
  }
  await host.leave()
  const times = name =>
    `${[0.5, 1]
      .map(share =>
        (
          quantile(
            openings.map(one => one[name]),
            share
          ) / 1000
        ).toFixed(2)
      )
      .join(' s, at most ')} s`
  console.log(`first load: ${Math.round(openings[0].bytes / 1000)} kB gzipped`)
  console.log(`from the link to a neighbour in look(): median ${times('listedMs')}`)
  console.log(`from the link to a frame that shows it: median ${times('seenMs')}`)
}

async function benchFrames(browser, folder) {
  const objects = Array.from({ length: OBJECTS }, (_, i) => {
    const metres = 6 + 75 * Math.sqrt(i / OBJECTS)
    const position = [metres * Math.sin(2.4 * i), 0.5, metres * Math.cos(2.4 * i)]
    const extras =
      i % 100 === 0
        ? { text: `Sign ${i}` }
        : i % 100 === 1
          ? { behaviours: 'spinner' }
          : i % 10 === 2
            ? { body: 'fixed' }
            : {}
    return {
      position,
      shape: ['box', 'sphere', 'cylinder', 'cone'][i % 4],
      color: `#${(0x400 + i).toString(16)}`,
      ...extras
    }
  })
  writeFileSync(join(folder, 'crowded.json'), JSON.stringify({ land: 'ocean', objects }))
  const host = await enterWorld({ world: { scene: join(folder, 'crowded.json') } })
  const { page } = await open(browser, host)
  await page.evaluate(addCrowd, AVATARS)
  for (const key of ['w', 'a']) await page.keyboard.down(key)
  await page.evaluate(() => Object.assign(window.bench, { frames: [], skipsPixels: true }))
  await page.waitForFunction(count => window.bench.frames.length > count, 2 * FRAMES, { polling: 1000, timeout: 0 })
  const frames = await page.evaluate(count => window.bench.frames.slice(-count), FRAMES)
  const [peers, things] = await page.evaluate(() => Object.values(window.vorld.look()).map(({ length }) => length))
  const mean = frames.reduce((sum, frame) => sum + frame.ms, 0) / FRAMES
  const ms = share =>
    quantile(
      frames.map(frame => frame.ms),
      share
    ).toFixed(1)
  console.log(
    `a frame with ${peers} avatars and ${things} objects: median ${ms(0.5)} ms of script, mean ${mean.toFixed(1)} ms, 95% within ${ms(0.95)} ms`
  )
  console.log(`draw calls: at most ${Math.max(...frames.map(frame => frame.drawCalls))}`)
  await host.leave()
}

if (process.argv[2] === 'inside') {
  const folder = mkdtempSync(join(tmpdir(), 'vorld-'))
  const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS })
  try {
    await benchOpening(browser)
    await benchFrames(browser, folder)
  } finally {
    await browser.close()
    rmSync(folder, { recursive: true })
  }
} else {
  provideChromium()
  const [command, ...args] = onLoopback([process.execPath, import.meta.filename, 'inside'])
  process.exitCode = run(command, args) ? 0 : 1
}
