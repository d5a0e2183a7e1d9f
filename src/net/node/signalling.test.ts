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

/** The connection opens meanwhile, and the far end is first to notice. */
function dialLate(delayMs: number): void {
  const { prototype } = RTCPeerConnection
  const add = Reflect.get(prototype, 'addIceCandidate') as (candidate: unknown) => Promise<void>
  Reflect.set(prototype, 'addIceCandidate', async function (this: RTCPeerConnection, candidate: unknown) {
    await add.call(this, candidate)
    if (this.localDescription?.type === 'offer') await new Promise(resolve => setTimeout(resolve, delayMs))
  })
  const create = Reflect.get(prototype, 'createDataChannel') as (...args: unknown[]) => RTCDataChannel
  Reflect.set(prototype, 'createDataChannel', function (this: RTCPeerConnection, ...args: unknown[]) {
    const channel = create.apply(this, args)
    // A later try might succeed, and hide that this one hung.
    channel.addEventListener('closing', () => {
      if (channel.label === 'init') reportError(new Error('the far end closed the channel that the dialler waits for'))
    })
    return channel
  })
}

test.each([
  ['each handshake takes longer than a dial may', answerLate, DIAL_TIMEOUT_MS + 500],
  ['each dialler is slow to notice that it has connected', dialLate, 500]
])('two pages link although %s', async (_, slowDown, delayMs) => {
  const { invite } = await startPeer()
  const open = await startChromium('http://127.0.0.1')
  const pages = [await open(), await open()]
  for (const page of pages) await page.evaluate(slowDown, delayMs)
  await Promise.all(pages.map(page => enterIn(page, { invite })))
  await expect.poll(() => pages[0].evaluate(() => peer.stats().transports)).toEqual({ websockets: 1, webrtc: 1 })
})
