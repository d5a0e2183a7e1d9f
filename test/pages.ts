// Real Chromium for tests.
import { chromium, type BrowserContext, type Page } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'
import { findChromium } from '../scripts/chromium.js'
import type { Peer, Vector3 } from '../src/api.js'

declare global {
  interface Window {
    vorld: Peer
  }
}

const FLAGS = [
  '--allow-loopback-in-peer-connection',
  '--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter',
  '--disable-background-networking',
  '--disable-quic',
  '--enable-unsafe-swiftshader'
]

/** Starts Chromium, and returns a function that makes a visitor: a profile with storage of its own. */
export async function startBrowser(...flags: string[]): Promise<() => Promise<BrowserContext>> {
  const browser = await chromium.launch({ executablePath: findChromium(), args: [...FLAGS, ...flags] })
  const errors: string[] = []
  onTestFinished(async () => {
    await browser.close()
    expect(errors, 'uncaught errors in pages').toEqual([])
  })
  return async () => {
    // Small, since WebGL runs in software. With the microphone allowed, WebRTC offers its loopback address.
    const visitor = await browser.newContext({ viewport: { width: 480, height: 320 }, permissions: ['microphone'] })
    visitor.on('weberror', error => errors.push(error.error().stack ?? error.error().message))
    return visitor
  }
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
