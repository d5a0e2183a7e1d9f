// One tab through 600 changes of neighbour, each a WebRTC connection. Chromium allows 500 unless they are really freed.
import { enter } from '../../src/peer/enter.js'
import { nodePlatform } from '../../src/platform/node/platform.js'
import { eventually, startPeer } from '../bench/harness/rpc-peers.js'
import './internet.js'
import { memberOf, startBrowser } from './pages.js'
import { check } from './score.js'

declare global {
  var peerConnections: number
}

const [CHANGES, AT_ONCE] = [600, 4]
/** Like a page, and far quicker to start. */
const unlistening: typeof nodePlatform = {
  ...nodePlatform,
  prepare: async (...args) => ({
    ...(await nodePlatform.prepare(...args)),
    listen: [],
    addresses: [],
    page: undefined,
    dials: ['websockets']
  })
}

const host = await startPeer('host', [])
const page = await (await startBrowser()).newPage({ permissions: ['microphone'] })
await page.addInitScript(() => {
  window.peerConnections = 0
  window.RTCPeerConnection = new Proxy(RTCPeerConnection, {
    construct: (original, args) => (window.peerConnections++, new original(...args))
  })
})
await page.goto(host.url)
const tab = await memberOf(page)

let [begun, linked] = [0, 0]
async function comeAndGo(): Promise<void> {
  while (begun++ < CHANGES) {
    const visitor = await enter({ invite: host.invite, servePage: false }, unlistening)
    const isLinked = (): boolean => visitor.map().cells.some(({ id, linked }) => linked && id === tab.id)
    if (await eventually(20, isLinked)) linked++
    await visitor.leave()
  }
}
await Promise.all(Array.from({ length: AT_ONCE }, comeAndGo))
const connections = await page.evaluate(() => window.peerConnections)
check(
  linked === CHANGES && connections >= CHANGES,
  `${linked} of ${CHANGES} visitors linked to the tab, on ${connections} peer connections`
)
