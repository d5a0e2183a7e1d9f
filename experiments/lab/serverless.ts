// With no Node peer, a Chromium and a Firefox behind two NATs meet through a Nostr relay, and by codes.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, Page } from 'puppeteer-core'
import { trustedCertificate } from '../bench/harness/certificates.js'
import { eventually, FOLDER, startPeer } from '../bench/harness/rpc-peers.js'
import { addHost, addIceServer, type Host } from './internet.js'
import { buildLibraryPage, checkMeeting, closeTabs, enter, openTab } from './library-tabs.js'
import { startMember } from './members.js'
import { startStaticHost } from './pages.js'
import { check } from './score.js'
import { startChromium, startFirefox } from './stock-browsers.js'

/** Each way through each of two cables: 100 ms a round trip, and 2% lost from end to end. */
const LINE = { delayMs: 25, jitterMs: 3, lossPercent: 1 }
/** How long people take to carry a code and its answer. A NAT forgets an idle port sooner, and ICE gives up. */
const [CODE_MS, ANSWER_MS] = [35_000, 1000 * Number(process.env.CARRY ?? 45)]

interface Pair {
  what: string
  /** The first founds the world. */
  browsers: Browser[]
  iceServers: string[]
  /** What a Node peer is put behind. */
  nat?: Host['nat']
  /** For a control, which must fail with this in its message. */
  cause?: RegExp
}

const ice = await addIceServer(LINE)
const [web, relay] = [await addHost({ line: LINE }), await addHost({ line: LINE })]
const certified = { [web.ip]: await trustedCertificate(web.ip), [relay.ip]: await trustedCertificate(relay.ip) }
const url = await startStaticHost(web, await buildLibraryPage(), certified[web.ip])
await startMember(relay, new URL('relay.js', import.meta.url), certified[relay.ip])
process.env.NODE_EXTRA_CA_CERTS = join(FOLDER, 'relay.pem')
writeFileSync(process.env.NODE_EXTRA_CA_CERTS, certified[relay.ip].cert)

const behind = (nat: Host['nat']): Promise<Host> => addHost({ line: LINE, nat })
const startBoth = (one: Host, other: Host): Promise<Browser[]> =>
  Promise.all([startChromium(one), startFirefox(other, certified)])
const bothWays = (pair: Pair): Pair[] => [
  { ...pair, what: `${pair.what}, Firefox joins Chromium` },
  { ...pair, what: `${pair.what}, Chromium joins Firefox`, browsers: pair.browsers.toReversed() }
]

async function found({ browsers, iceServers }: Pair, rendezvous: string[]): Promise<Page[]> {
  const tabs = await Promise.all(browsers.map(browser => openTab(browser, url)))
  await enter(tabs[0], { world: { scene: 'empty' }, network: { iceServers, rendezvous } })
  return tabs
}

const inviteOf = (tab: Page): Promise<string> => tab.evaluate(() => window.lab.peer!.invite)

async function meetByRelay(pair: Pair): Promise<void> {
  const tabs = await found(pair, [`wss://${relay.ip}/`])
  try {
    const [invite, since] = [await inviteOf(tabs[0]), Date.now()]
    await enter(tabs[1], { invite })
    await checkMeeting(pair.what, tabs, since)
    await closeTabs(tabs.splice(1))
    await addNodePeer(pair.what.replace(/\w+ joins/, 'Node joins'), tabs[0], await behind(pair.nat))
  } finally {
    await closeTabs(tabs)
  }
}

async function addNodePeer(what: string, tab: Page, host: Host): Promise<void> {
  const [invite, since] = [await inviteOf(tab), Date.now()]
  const peer = await startPeer(host.ip, ['--join', invite], host)
  const isSeen = (): Promise<boolean> =>
    tab.evaluate(id => window.lab.peer!.look().peers.some(one => one.id === id), peer.id)
  const isMet = await eventually(20, isSeen)
  const seconds = ((Date.now() - since) / 1000).toFixed(1)
  const hasObjects = await eventually(20, async () => (await peer.call('look')).objects.length === 2)
  const route = await tab.evaluate(() => window.lab.route())
  check(isMet && hasObjects, `${what}: it is seen after ${seconds} s, and gets the objects (${route.join(' to ')})`)
  await peer.kill()
}

async function meetByCode(pair: Pair): Promise<void> {
  const tabs = await found(pair, [])
  try {
    const invite = await tabs[0].evaluate(() => window.lab.peer!.createCode())
    await sleep(CODE_MS)
    const entering = enter(tabs[1], { invite })
    const answer = await Promise.race([tabs[1].evaluate(() => window.lab.answer), entering])
    await sleep(ANSWER_MS)
    const since = Date.now()
    await tabs[0].evaluate(answer => window.lab.peer!.acceptAnswer(answer!), answer)
    await entering
    await checkMeeting(pair.what, tabs, since)
  } finally {
    await closeTabs(tabs)
  }
}

const coneBrowsers = await startBoth(await behind('cone'), await behind('cone'))
const strictBrowsers = await startBoth(await behind('symmetric'), await behind('symmetric'))
const pairs: Pair[] = [
  ...bothWays({ what: 'cone NATs with STUN', browsers: coneBrowsers, nat: 'cone', iceServers: [ice.stun] }),
  ...bothWays({ what: 'symmetric NATs with TURN', browsers: strictBrowsers, nat: 'symmetric', iceServers: [ice.turn] }),
  { what: 'cone NATs with no server', browsers: coneBrowsers, iceServers: [], cause: /need a STUN server/ },
  { what: 'symmetric NATs with STUN', browsers: strictBrowsers, iceServers: [ice.stun], cause: /needs a TURN server/ },
  {
    what: 'symmetric NATs with a wrong TURN password',
    browsers: strictBrowsers.toReversed(),
    iceServers: [ice.turn.replace('secret', 'wrong')],
    cause: /TURN server is down, or refuses/
  }
]

async function attempt(meet: typeof meetByCode, way: string, pair: Pair): Promise<void> {
  const what = `${pair.what}, by ${way}`
  const failure = await meet({ ...pair, what }).catch((error: Error) => error.message.split('\n')[0])
  if (pair.cause)
    check(pair.cause.test(failure ?? ''), `${what}: ${failure ? `fails with "${failure}"` : 'no failure'}`)
  else if (failure) check(false, `${what}: ${failure}`)
}

for (const pair of pairs) await attempt(meetByRelay, 'the relay', pair)

// Only mDNS names lead from one to the other here.
const home = await behind('cone')
const homeBrowsers = await startBoth(home, await home.addDevice!(3))
pairs.push(...bothWays({ what: 'one home network with no server', browsers: homeBrowsers, iceServers: [] }))
// They share their waits, and take turns at the work.
await Promise.all(pairs.map((pair, index) => sleep(8000 * index).then(() => attempt(meetByCode, 'a code', pair))))
await Promise.all([...coneBrowsers, ...strictBrowsers, ...homeBrowsers].map(browser => browser.close()))
