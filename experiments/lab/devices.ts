// A phone on a home network, and a page on a static HTTPS host that joins a peer with no certificate.
import { setTimeout as sleep } from 'node:timers/promises'
import { settled, startPeer, type RpcPeer } from '../bench/harness/rpc-peers.js'
import { proceedTo, TRUST_TEST_KEY } from '../bench/harness/certificates.js'
import { addHost } from './internet.js'
import { startBrowser, startStaticHost, visit, type Tab } from './pages.js'
import { check } from './score.js'

const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true }

async function meets(visitor: Tab, peer: RpcPeer, transport: string): Promise<boolean> {
  const faults = await settled(20, async () => {
    const [{ peers }, { transports }] = [await peer.call('look'), await visitor.call('stats')]
    return peers.some(({ id }) => id === visitor.id) && transports[transport] ? [] : [JSON.stringify(transports)]
  })
  const { id } = await visitor.call('spawn', { position: [1, 1, 1] })
  return faults.length === 0 && (await peer.call('object', { id })).owner === visitor.id.split('.')[0]
}

/** What the page says when the microphone is asked for, and how it then stands. */
async function speaking({ page }: Tab): Promise<{ log: string; isOn: boolean }> {
  await page.getByRole('button', { name: 'People' }).click()
  await page.selectOption('#microphone', { index: 2 })
  await sleep(2000)
  return { log: (await page.textContent('#log'))!, isOn: (await page.inputValue('#microphone')) !== 'off' }
}

const laptop = await addHost({ nat: 'cone' })
const phone = await startBrowser(await laptop.addDevice!(3), [TRUST_TEST_KEY])

const plain = await startPeer('plain', ['--world', 'ocean', '--host', '0.0.0.0'], laptop)
const visitor = await visit(phone, new URL(plain.url).origin, { ...PHONE, permissions: [] })
check(
  !(await visitor.page.evaluate(() => isSecureContext)) && (await meets(visitor, plain, 'websockets')),
  `a phone is in the world at ${new URL(plain.url).origin}, which is no secure context`
)
const refused = await speaking(visitor)
check(!refused.isOn && refused.log.includes('--https'), `asked for the microphone, it says: ${refused.log}`)
await visitor.page.close()

const secure = await startPeer('secure', ['--host', '0.0.0.0', '--https'], laptop)
const speaker = await visit(phone, secure.url, PHONE, proceedTo)
check(
  (await meets(speaker, secure, 'websockets')) && (await speaking(speaker)).isOn,
  'with --https it proceeds past the warning, is in the world, and has the microphone'
)

const [site, server] = [await startStaticHost(await addHost()), await addHost()]
const far = await startPeer('far', ['--host', '0.0.0.0'], server)
const stranger = await visit(phone, `${site}#${far.invite}`, { ...PHONE, permissions: [] })
check(
  await meets(stranger, far, 'webrtc-direct'),
  'from behind NAT, a page on a static HTTPS host joins a public peer by WebRTC-direct'
)
