// One tab through 600 changes of neighbour, each a WebRTC connection. Chromium allows 500 unless they are really freed.
import { enter } from '../../dist/src/peer/enter.js'
import { nodePlatform } from '../../dist/src/platform/node/platform.js'
import { settled, startPeer } from '../rpc-peers.js'
import './internet.js'
import { memberOf, startBrowser } from './pages.js'
import { check } from './score.js'

const [CHANGES, AT_ONCE] = [600, 4]
/** Like a page, and far quicker to start. */
const unlistening = {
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
const page = await (await (await startBrowser()).newContext({ permissions: ['microphone'] })).newPage()
await page.addInitScript(() => {
  window.connections = 0
  window.RTCPeerConnection = new Proxy(RTCPeerConnection, {
    construct: (original, args) => (window.connections++, new original(...args))
  })
})
await page.goto(host.url)
const tab = await memberOf(page)

let [begun, linked] = [0, 0]
async function comeAndGo() {
  while (begun++ < CHANGES) {
    const visitor = await enter({ invite: host.invite, servePage: false }, unlistening)
    const isLinked = () => visitor.map().cells.some(({ id, linked }) => linked && id === tab.id)
    if ((await settled(20, async () => (isLinked() ? [] : ['no link']))).length === 0) linked++
    await visitor.leave()
  }
}
await Promise.all(Array.from({ length: AT_ONCE }, comeAndGo))
const connections = await page.evaluate(() => window.connections)
check(
  linked === CHANGES && connections >= CHANGES,
  `${linked} of ${CHANGES} visitors linked to the tab, on ${connections} peer connections`
)
