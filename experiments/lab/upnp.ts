// `--upnp` behind routers that run miniupnpd, and behind one that does not.
import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { eventually, FOLDER, startPeer, VORLD } from '../bench/harness/rpc-peers.js'
import { addHost, feed, start, type Host } from './internet.js'
import { MINIUPNPD } from './miniupnpd.js'
import { check } from './score.js'
import { TRUST_TEST_KEY } from '../bench/harness/certificates.js'
import { startBrowser, startStaticHost, visit } from './pages.js'

const OPEN = ['--host', '0.0.0.0', '--port', '4400', '--upnp']
const NEW_ADDRESS = '44.0.0.200'
let started = 0

/** With no mappings. Returns the function that stops it. */
function startRouter({ router }: Host, version: 1 | 2): () => Promise<unknown> {
  feed(router!, 'nft', [
    'table inet upnp {}',
    'delete table inet upnp',
    'table inet upnp {',
    'chain passed {}; chain mapped {}; chain masked {}',
    'chain inward { type nat hook prerouting priority -110; jump mapped; }',
    '}'
  ])
  const file = join(FOLDER, `miniupnpd${++started}`)
  const settings = {
    ext_ifname: 'wan',
    listening_ip: 'lan',
    secure_mode: 'yes',
    force_igd_desc_v1: version === 1 ? 'yes' : 'no',
    upnp_table_name: 'upnp',
    upnp_nat_table_name: 'upnp',
    upnp_forward_chain: 'passed',
    upnp_nat_chain: 'mapped',
    upnp_nat_postrouting_chain: 'masked',
    uuid: crypto.randomUUID()
  }
  writeFileSync(
    file,
    Object.entries(settings)
      .flatMap(([name, value]) => `${name}=${value}\n`)
      .join('')
  )
  const daemon = start(router!, MINIUPNPD, '-d', '-f', file, '-P', `${file}.pid`)
  return () => (daemon.kill(), once(daemon, 'exit'))
}

function mappings({ router }: Host): number {
  const [command, ...args] = [...router!.prefix, 'nft', 'list', 'chain', 'inet', 'upnp', 'mapped']
  return execFileSync(command, args, { encoding: 'utf8' }).split('dnat').length - 1
}

function moveTo({ router }: Host, ip: string): void {
  feed(router!, 'ip', ['addr flush dev wan', `addr add ${ip}/24 dev wan`, 'route replace default dev wan'])
}

async function doctor({ prefix }: Host, ...flags: string[]): Promise<string> {
  const [command, ...args] = [...prefix, process.execPath, VORLD, 'doctor', ...OPEN, ...flags]
  const { stdout, stderr } = await promisify(execFile)(command, args)
  return (stderr + stdout).trim().replaceAll('\n', ' ')
}

async function isJoined(link: string): Promise<boolean> {
  const guest = await startPeer(`guest${++started}`, ['--join', link], await addHost({ nat: 'symmetric' }))
  const { peers } = await guest.call('look')
  await guest.kill()
  return peers.length > 0
}

const laptop = await addHost({ nat: 'cone' })
const stopRouter = startRouter(laptop, 2)
const [command, ...args] = [...laptop.prefix, process.execPath, VORLD, 'peer', '--bots', '1', ...OPEN]
const host = spawn(command, args, { stdio: ['ignore', 'pipe', 'inherit'] })
let printed = ''
host.stdout.on('data', text => (printed += text))
const link = (): string => printed.match(/^http.*$/gm)?.at(-1) ?? ''

await eventually(60, link)
check(link().startsWith(`http://${laptop.ip}:4400/`) && (await isJoined(link())), 'a guest joins at the printed link')
check(
  await eventually(30, () => printed.includes('(bot)')),
  "the host's bot joins, though the router leads nobody back in"
)
const site = await startStaticHost(await addHost())
const tab = await visit(
  await startBrowser(await addHost({ nat: 'cone' }), [TRUST_TEST_KEY]),
  site + new URL(link()).hash
)
check((await tab.call('stats')).transports['webrtc-direct'] === 1, 'a page on a static host joins by UDP')
await tab.page.close()
const inside = await visit(await startBrowser(laptop), link().replace(laptop.ip, '192.168.1.2'))
check((await inside.call('stats')).transports.websockets > 0, "a page at home joins at the machine's own address")
await inside.page.close()

const sibling = await startPeer('sibling', OPEN, await laptop.addDevice!(3))
check(
  new URL(sibling.url).port !== '4400' && (await isJoined(sibling.url)),
  `a second machine of that home gets another port, ${new URL(sibling.url).host}`
)
await sibling.kill()

await stopRouter()
moveTo(laptop, NEW_ADDRESS)
startRouter(laptop, 2)

const [older, nested, without] = [
  await addHost({ nat: 'cone' }),
  await addHost({ nat: 'cone' }),
  await addHost({ nat: 'cone' })
]
startRouter(older, 1)
moveTo(nested, '100.64.0.2')
startRouter(nested, 2)
const contact = await startPeer('contact', ['--host', '0.0.0.0'], await addHost())
for (const [name, said, expected] of [
  ['a router of version 1', await doctor(older, '--join', contact.invite), /^Others can reach you/],
  ['a router behind NAT', await doctor(nested), /^The router has .* behind another NAT/],
  ['a router without UPnP', await doctor(without), /^No router answered/]
] as const)
  check(expected.test(said), `${name}: ${said}`)

check(
  (await eventually(90, () => link().includes(NEW_ADDRESS))) && (await isJoined(link())),
  'after the router restarts at a new address, the port is mapped again and a new link is printed'
)
const before = mappings(laptop)
host.kill('SIGINT')
await once(host, 'exit')
check(before === 2 && mappings(laptop) === 0, `leaving takes the mappings from ${before} to ${mappings(laptop)}`)
