// Three screens show a box cross their seams, and the skew is read from their pixels: `-- [SECONDS]`. Or they are
// photographed side by side: `-- picture FILE.jpg`.
import { writeFileSync } from 'node:fs'
import { loadavg } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { BrowserContextOptions, Page } from 'playwright-core'
import { mean, quantile, sum } from '../../sim/metrics/statistics.js'
import type { Vector3 } from '../../src/index.js'
import { launchBrowser } from './harness/browser.js'
import { startPeer } from './harness/rpc-peers.js'

const COLUMNS = 3
/** The box goes to and fro, so far ahead of the avatar. */
const WAY = { metres: 56, ahead: 6, speed: 8 }
/** A frame at 60 Hz. */
const MAX_SKEW_MS = 1000 / 60

/** When a screen began a frame, and where the box's right edge then was, in screens from the wall's left. */
type Sample = { ms: number; x: number }

declare global {
  var afterFrame: ((canvas: HTMLCanvasElement, beganMs: number) => void) | undefined
}

/**
 * Runs in a page, before its own scripts. A canvas can be read only in the task that drew it. Draw calls are carried out
 * only while it is read, since without a graphics card they take the cores.
 */
function hookFrames(): void {
  let hasDrawn = false
  const { prototype } = WebGL2RenderingContext
  for (const name of ['clear', 'drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
    const draw = Reflect.get(prototype, name) as () => void
    Reflect.set(prototype, name, function (this: unknown, ...args: []) {
      if ((hasDrawn = window.afterFrame !== undefined)) draw.apply(this, args)
    })
  }
  const request = window.requestAnimationFrame
  window.requestAnimationFrame = callback =>
    request(time => {
      const beganMs = Date.now()
      hasDrawn = false
      callback(time)
      if (hasDrawn) window.afterFrame?.(document.querySelector('canvas')!, beganMs)
    })
}

/** Runs in a screen. `x` is NaN while the edge is not on it. */
async function track({ column, untilMs }: { column: number; untilMs: number }): Promise<Sample[]> {
  const samples: Sample[] = []
  await new Promise(done => {
    window.afterFrame = (canvas, ms) => {
      const [gl, { width, height }] = [canvas.getContext('webgl2')!, canvas]
      const pixels = new Uint8Array(4 * width * height)
      gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels)
      // The camera looks down, so the edge leans. Only its mean over all rows moves at an even speed.
      const byRow = new Map<number, number>()
      for (let at = 0; at < width * height; at++)
        if (pixels[4 * at] > 200 && pixels[4 * at + 1] < 60) byRow.set(Math.floor(at / width), 1 + (at % width))
      const edges = [...byRow.values()]
      const isWhole = edges.every(edge => edge > 2 && edge < width)
      samples.push({ ms, x: isWhole ? column + edges.reduce((a, b) => a + b, 0) / edges.length / width : NaN })
      if (ms > untilMs) done((window.afterFrame = undefined))
    }
  })
  return samples
}

async function openWall(
  scene: string[],
  display: BrowserContextOptions,
  bezel: string
): Promise<{ leader: Page; screens: Page[] }> {
  const host = await startPeer('host', [...scene, '--carry'])
  // Each in a window of its own, since a tab behind another gets one frame a second.
  const newPage = async (): Promise<Page> => {
    const page = await browser.newPage({ ...display, permissions: ['microphone'] })
    page.setDefaultTimeout(120_000)
    await page.addInitScript(hookFrames)
    return page
  }
  const leader = await newPage()
  await leader.setViewportSize({ width: 64, height: 48 })
  await leader.goto(host.url)
  await leader.waitForFunction(() => window.vorld)
  await leader.dispatchEvent('#wall-open', 'click')
  await leader.getByLabel('Bezel').fill(bezel)
  await leader.dispatchEvent('#wall[open] #wall-toggle', 'click')
  await leader.waitForSelector('#wall-links a')
  const links = await leader.locator('#wall-links a').evaluateAll(all => all.map(one => one.getAttribute('href')!))
  const screens: Page[] = []
  for (const link of links) {
    const screen = await newPage()
    await screen.goto(link)
    await screen.waitForFunction(() => window.vorld && document.getElementById('screen-notice')!.hidden)
    screens.push(screen)
  }
  return { leader, screens }
}

/** Its host runs it, so it reaches the leader as any other's object does. */
async function launchBox(leader: Page, size: Vector3, way: typeof WAY, color: string): Promise<void> {
  await leader.evaluate(
    async ({ size, way: { metres, ahead, speed }, color }) => {
      const {
        position: [x, y, z],
        orientation
      } = window.vorld.avatar
      const heading = 2 * Math.atan2(orientation![1], orientation![3])
      const [sin, cos] = [Math.sin(heading), Math.cos(heading)]
      await window.vorld.spawn({
        position: [x - ahead * sin - (metres / 2) * cos, y + 3.5, z - ahead * cos + (metres / 2) * sin],
        rotation: orientation!,
        size,
        props: { color, glow: color === 'magenta' },
        behaviours: [{ type: 'path', points: [[metres * cos, 0, -metres * sin]], mode: 'back-and-forth', speed }]
      })
    },
    { size, way, color }
  )
}

/** Each run of samples that crosses the whole wall. The box turns out of sight. */
function passesOf(samples: Sample[]): Sample[][] {
  const runs: Sample[][] = []
  for (const sample of samples.filter(({ x }) => !Number.isNaN(x)).sort((a, b) => a.ms - b.ms)) {
    if (sample.ms - (runs.at(-1)?.at(-1)?.ms ?? 0) > 500) runs.push([])
    runs.at(-1)!.push(sample)
  }
  return runs.filter(run => Math.abs(run[0].x - run.at(-1)!.x) > COLUMNS - 0.3)
}

/** How late each sample is, against a box that goes at an even speed. Only steps within a screen give that speed. */
function latenessOf(pass: Sample[]): number[][] {
  const columns = Array.from({ length: COLUMNS }, (_, column) => pass.filter(({ x }) => Math.floor(x) === column))
  const centred = columns.flatMap(some => {
    const [ms, x] = [mean(some.map(one => one.ms)), mean(some.map(one => one.x))]
    return some.map(one => ({ ms: one.ms - ms, x: one.x - x }))
  })
  const msPerScreen = sum(centred.map(({ ms, x }) => ms * x)) / sum(centred.map(({ x }) => x * x))
  const lateBy = ({ ms, x }: Sample): number => ms - pass[0].ms - x * msPerScreen
  const usual = mean(pass.map(lateBy))
  return columns.map(some => some.map(one => lateBy(one) - usual))
}

async function measure(seconds: number): Promise<boolean> {
  const viewport = { width: 320, height: 200 }
  const { leader, screens } = await openWall(['--world', 'empty'], { viewport }, '0')
  await launchBox(leader, [1, 1, 0.02], WAY, 'magenta')
  await sleep(3000)
  const untilMs = Date.now() + 1000 * seconds
  const tracks = await Promise.all(screens.map((screen, column) => screen.evaluate(track, { column, untilMs })))
  const passes = passesOf(tracks.flat()).map(latenessOf)
  const skews = passes.flatMap(pass => pass.slice(1).map((late, seam) => Math.abs(mean(late) - mean(pass[seam]))))
  const errors = passes.flat(2).map(Math.abs)
  const frameMs = tracks.flatMap(samples => samples.slice(1).map(({ ms }, at) => ms - samples[at].ms))
  if (skews.length === 0) throw new Error('The box was never seen to cross the whole wall. Try more seconds.')
  const told = (values: number[]): string =>
    [quantile(values, 0.5), quantile(values, 0.99), Math.max(...values)].map(ms => `${ms.toFixed(1)} ms`).join(' / ')
  console.log(`${skews.length} crossings of a seam, at load ${loadavg()[0].toFixed(1)}; median / 99% / worst:`)
  console.log(`skew between neighbouring screens   ${told(skews)}`)
  console.log(`one frame's error, pixels included  ${told(errors)}`)
  console.log(`time for which a frame stays up     ${told(frameMs)}`)
  return Math.max(...skews) <= MAX_SKEW_MS
}

/** Runs in a screen: its first frame after that time. */
async function photograph(afterMs: number): Promise<string> {
  await new Promise(resolve => setTimeout(resolve, afterMs - Date.now()))
  return new Promise(resolve => {
    window.afterFrame = canvas => {
      window.afterFrame = undefined
      resolve(canvas.toDataURL())
    }
  })
}

async function picture(file: string): Promise<boolean> {
  const [viewport, gap] = [{ width: 480, height: 400 }, 8]
  const scene = ['--world', 'ocean', '--name', 'Host', '--bots', '4']
  const { leader, screens } = await openWall(
    scene,
    { viewport, deviceScaleFactor: 2 },
    String((0.6 * gap) / viewport.width)
  )
  await launchBox(leader, [16, 0.4, 0.4], { metres: 4, ahead: 4, speed: 1 }, 'tomato')
  await sleep(8000)
  const afterMs = Date.now() + 1000
  const tiles = await Promise.all(screens.map(screen => screen.evaluate(photograph, afterMs)))
  const sheet = await browser.newPage({ viewport: { ...viewport, width: COLUMNS * (viewport.width + gap) - gap } })
  const images = tiles.map(tile => `<img src="${tile}" width="${viewport.width}" height="${viewport.height}">`)
  await sheet.setContent(
    `<body style="margin: 0; display: flex; gap: ${gap}px; background: #161e34">${images.join('')}`
  )
  writeFileSync(file, await sheet.screenshot({ type: 'jpeg', quality: 85 }))
  return true
}

const [first = '60', file] = process.argv.slice(2)
if (first === 'picture' ? !file : !(Number(first) > 0)) {
  console.error('Give a number of seconds, or "picture" and a file.')
  process.exit(2)
}
const browser = await launchBrowser()
const holds = await (first === 'picture' ? picture(file) : measure(Number(first))).finally(() => browser.close())
process.exit(holds ? 0 : 1)
