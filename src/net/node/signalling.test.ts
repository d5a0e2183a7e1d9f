import { expect, test } from 'vitest'
import { DIAL_TIMEOUT_MS } from '../../../overlay/index.js'
import { enterIn, startChromium } from '../../testing/chromium.js'
import { startPeer } from '../../testing/peers.js'

function answerLate(delayMs: number): void {
  const { prototype } = RTCPeerConnection
  const createAnswer = Reflect.get(prototype, 'createAnswer') as () => Promise<unknown>
  Reflect.set(prototype, 'createAnswer', async function (this: RTCPeerConnection) {
    await new Promise(resolve => setTimeout(resolve, delayMs))
    return createAnswer.call(this)
  })
}

test('two pages link although each handshake takes longer than a dial may', async () => {
  const { invite } = await startPeer()
  const open = await startChromium('http://127.0.0.1')
  const pages = [await open(), await open()]
  for (const page of pages) await page.evaluate(answerLate, DIAL_TIMEOUT_MS + 500)
  await Promise.all(pages.map(page => enterIn(page, { invite })))
  await expect.poll(() => pages[0].evaluate(() => peer.stats().transports)).toEqual({ websockets: 1, webrtc: 1 })
})
