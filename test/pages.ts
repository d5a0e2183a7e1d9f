// Real Chromium for tests.
import type { BrowserContext, BrowserContextOptions, Page } from 'playwright-core'
import { expect } from 'vitest'
import { RADIANS_PER_PIXEL } from '../client/ride/controls.js'
import type { Peer, Vector3 } from '../src/api/types.js'
import { newProfile } from '../src/testing/browser.js'

declare global {
  interface Window {
    vorld: Peer
    /** Whether WebGL carries out what it is told to draw. */
    isWatched?: boolean
  }
}

const FRAME_PAUSE_MS = 100

/** Drawing in software would take most of these tests' time. Shaders still compile, and all of the page's own code still runs. */
function drawOnlyWhenWatched(): void {
  const { prototype } = WebGL2RenderingContext
  for (const name of ['clear', 'drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
    const draw = Reflect.get(prototype, name)
    Reflect.set(prototype, name, function (this: unknown, ...args: unknown[]) {
      if (window.isWatched) draw.apply(this, args)
    })
  }
}

function refuseWebGl(): void {
  const getContext = Reflect.get(HTMLCanvasElement.prototype, 'getContext') as (...args: unknown[]) => unknown
  Reflect.set(HTMLCanvasElement.prototype, 'getContext', function (this: unknown, kind: string, options: unknown) {
    return kind.startsWith('webgl') ? null : getContext.call(this, kind, options)
  })
}

/** A profile with storage of its own. */
export async function newVisitor({
  hasWebGl = true,
  ...options
}: BrowserContextOptions & { hasWebGl?: boolean } = {}): Promise<BrowserContext> {
  // Small and blurry, since WebGL runs in software.
  const visitor = await newProfile({ viewport: { width: 480, height: 320 }, deviceScaleFactor: 0.5, ...options })
  // A few frames a second show as much.
  await visitor.addInitScript(pauseMs => {
    const request = window.requestAnimationFrame
    window.requestAnimationFrame = draw => window.setTimeout(() => request(draw), pauseMs)
  }, FRAME_PAUSE_MS)
  await visitor.addInitScript(hasWebGl ? drawOnlyWhenWatched : refuseWebGl)
  return visitor
}

export async function entered(page: Page): Promise<void> {
  const state = async (): Promise<string> => ((await page.isVisible('#name')) ? 'in' : page.innerText('#door'))
  await expect.poll(state).toBe('in')
}

export async function openWorld(visitor: BrowserContext, url: string, name?: string): Promise<Page> {
  const page = await visitor.newPage()
  await page.goto(url)
  await entered(page)
  if (name !== undefined) {
    await page.fill('#name', name)
    await page.keyboard.press('Enter')
  }
  return page
}

export async function say(page: Page, text: string): Promise<void> {
  await page.keyboard.press('Enter')
  await page.keyboard.insertText(text)
  await page.keyboard.press('Enter')
}

export function namesInView(page: Page): Promise<string[]> {
  return page.evaluate(() => window.vorld.look().peers.map(({ name }) => name)).then(names => names.sort())
}

export function ownPosition(page: Page): Promise<Vector3> {
  return page.evaluate(() => window.vorld.avatar.position)
}

export async function positionSeen(page: Page, name: string): Promise<Vector3> {
  const { peers } = await page.evaluate(() => window.vorld.look())
  return peers.find(avatar => avatar.name === name)?.position ?? [NaN, NaN, NaN]
}

export function distance(a: Vector3, b: Vector3): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])
}

/** Keys and buttons act on what the page knew at its last frame. */
function afterNextFrame(page: Page): Promise<void> {
  return page.evaluate(async () => {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame)
  })
}

/** Puts the page's avatar there, and turns it to face -z with a drag across the sky. */
export async function standAt(page: Page, position: Vector3): Promise<void> {
  await page.evaluate(place => window.vorld.teleport(place), position)
  const heading = async (): Promise<number> => {
    const [, y, , w] = (await page.evaluate(() => window.vorld.avatar.orientation)) ?? [0, NaN, 0, NaN]
    return 2 * Math.atan(y / w)
  }
  await expect.poll(heading).not.toBeNaN()
  const pixels = (await heading()) / RADIANS_PER_PIXEL
  await page.mouse.move(240, 4)
  await page.mouse.down()
  await page.mouse.move(240 + pixels, 4)
  await page.mouse.up()
  await expect.poll(heading).toBeCloseTo(0, 1)
  await afterNextFrame(page)
}

/** Colours with every channel full or empty, which no landscape or avatar has. */
const PURE = { red: [1, 0, 0], blue: [0, 0, 1], magenta: [1, 0, 1] }

export interface Patch {
  pixels: number
  x: number
  y: number
  right: number
}

/** How much of a screenshot has this colour, its middle and its right edge, in the page's pixels. */
export async function patchOf(page: Page, colour: keyof typeof PURE): Promise<Patch> {
  await page.evaluate(() => void (window.isWatched = true))
  await afterNextFrame(page)
  const png = (await page.screenshot()).toString('base64')
  return page.evaluate(
    async ({ png, channels }) => {
      window.isWatched = false
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), byte => byte.charCodeAt(0))]))
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d', { willReadFrequently: true })
      if (!pen) throw new Error('no canvas to read the screenshot with')
      pen.drawImage(image, 0, 0)
      const { data } = pen.getImageData(0, 0, image.width, image.height)
      let [pixels, x, y, right] = [0, 0, 0, 0]
      for (let at = 0; at < data.length / 4; at++) {
        if (!channels.every((isFull, i) => (isFull ? data[4 * at + i] > 140 : data[4 * at + i] < 32))) continue
        pixels++
        x += at % image.width
        right = Math.max(right, at % image.width)
        y += Math.floor(at / image.width)
      }
      const scale = innerWidth / image.width
      return { pixels: pixels * scale ** 2, x: (scale * x) / pixels, y: (scale * y) / pixels, right: scale * right }
    },
    { png, channels: PURE[colour] }
  )
}

/** Waits until the colour shows and the camera has stopped swinging. */
export async function settledPatchOf(page: Page, colour: keyof typeof PURE): Promise<Patch> {
  let last: Patch = { pixels: 0, x: NaN, y: NaN, right: NaN }
  const drift = async (): Promise<number> => {
    const before = last
    last = await patchOf(page, colour)
    return Math.hypot(last.x - before.x, last.y - before.y)
  }
  await expect.poll(drift).toBeLessThan(1)
  return last
}
