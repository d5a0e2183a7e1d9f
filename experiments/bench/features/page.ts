// A peer in the page that a host serves, in Chromium.
import { gzipSync } from 'node:zlib'
import type { Page } from 'playwright-core'
import { sum } from '../../../sim/metrics/statistics.js'
import type { Avatar, Peer } from '../../../src/index.js'
import { launchBrowser } from '../harness/browser.js'
import type { User } from './users.js'

/** Few pixels, since without a graphics card they take the cores that are timed. */
const VISITOR = { viewport: { width: 1280, height: 720 }, deviceScaleFactor: 0.125, permissions: ['microphone'] }

declare global {
  var drawn: Array<{ ms: number; drawCalls: number }>
}

export interface PageUser extends User {
  page: Page
  /** Resolves once it has drawn a frame with a neighbour in view. */
  open(): Promise<void>
  /** Of all that it has fetched, gzipped. */
  bytes(): Promise<number>
}

/** Runs in the page, before its own scripts. Draw calls are counted, and not executed. */
function countDrawCalls(): void {
  let drawCalls = 0
  window.drawn = []
  for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced'] as const)
    WebGL2RenderingContext.prototype[name] = () => drawCalls++
  const request = window.requestAnimationFrame
  window.requestAnimationFrame = callback =>
    request(time => {
      drawCalls = 0
      const began = performance.now()
      callback(time)
      if (drawCalls > 0) drawn.push({ ms: performance.now() - began, drawCalls })
    })
}

async function drawNeighbour(peer: Peer): Promise<void> {
  while (peer.look({ objects: false }).peers.length === 0) await new Promise(requestAnimationFrame)
  for (drawn.length = 0; drawn.length === 0;) await new Promise(requestAnimationFrame)
}

/** A new browser, which has not opened the host's link yet. */
export async function pageUser({ invite, url }: User): Promise<PageUser> {
  const browser = await launchBrowser()
  const page = await (await browser.newContext(VISITOR)).newPage()
  const bodies: Array<Promise<Buffer>> = []
  page.on('response', response => bodies.push(response.body().catch(() => Buffer.of())))
  await page.addInitScript(countDrawCalls)
  const run: User['run'] = (task, input) => page.evaluate(`(${String(task)})(vorld, ${JSON.stringify(input)})`)
  return {
    invite,
    url,
    page,
    run,
    async open() {
      await page.goto(url, { waitUntil: 'commit' })
      await page.waitForFunction(() => window.vorld !== undefined, undefined, { polling: 10, timeout: 60_000 })
      await run(drawNeighbour, null)
    },
    bytes: async () => sum((await Promise.all(bodies)).map(body => gzipSync(body).length)),
    leave: () => page.goto('about:blank'),
    kill: () => browser.close()
  }
}

/** No machine runs that many real peers, so the crowd is added to what `look` returns. */
export function addCrowd(peer: Peer, count: number): void {
  const look = peer.look.bind(peer)
  peer.look = options => {
    const [view, seconds] = [look(options), performance.now() / 1000]
    for (let i = 0; i < count; i++) {
      const metres = 4 + 75 * Math.sqrt(i / count)
      const angle = 2.4 * i + (3 * seconds) / metres
      const [sin, cos] = [Math.sin(angle), Math.cos(angle)]
      const orientation = [0, Math.sin(angle / 2 - Math.PI / 4), 0, Math.cos(angle / 2 - Math.PI / 4)]
      const motion = { position: [metres * sin, 0, metres * cos], velocity: [3 * cos, 0, -3 * sin], orientation }
      const looks = { outfit: '', props: {}, animation: 0, animationSeconds: seconds }
      view.peers.push({ id: `rider${i}`, name: `Rider ${i}`, ...looks, ...motion } as Avatar)
    }
    return view
  }
}

/** The frames that follow as many, in which the script is compiled. */
export async function drawFrames(_: Peer, count: number): Promise<typeof drawn> {
  for (drawn.length = 0; drawn.length < 2 * count;) await new Promise(requestAnimationFrame)
  return drawn.slice(count)
}
