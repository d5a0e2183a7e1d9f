// A small internet: this namespace's bridge, and hosts on it, some behind NAT. No route leads out of it, so its
// addresses can be public ones, which peers treat otherwise than local ones.
import { execFileSync, spawn, type ChildProcess } from 'node:child_process'
import { existsSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { FOLDER } from '../bench/harness/rpc-peers.js'

export interface Host {
  /** The command that runs a program there. */
  prefix: string[]
  /** As the internet sees it. */
  ip: string
  nat?: 'cone' | 'symmetric'
  /** Behind NAT only. Its interfaces are `wan` and `lan`. */
  router?: { prefix: string[] }
  /** Behind NAT only: adds a host to the same home network, with this last byte in its address. */
  addDevice?: (last: number) => Promise<Host>
}

type Namespace = Pick<Host, 'prefix'>
/** `up` is the bytes of IP packets that it carries in a second. */
export type Line = Record<'delayMs' | 'jitterMs' | 'lossPercent', number> & { up?: number }
type HostOptions = { line?: Line; nat?: Host['nat']; forwards?: number }

const HERE: Namespace = { prefix: [] }
const macOf = (number: number): string => `02:00:00:00:00:${number.toString(16).padStart(2, '0')}`
const publicOf = (number: number): string => `44.0.0.${number}`
const MAX_HOSTS = 128
export const ETHERNET_BYTES = 14
let count = 0

/** Runs `program` there with these lines as its input. */
export function feed({ prefix }: Namespace, program: 'ip' | 'tc' | 'nft', lines: string[]): void {
  const [command, ...args] = [...prefix, program, ...(program === 'nft' ? ['-f', '-'] : ['-batch', '-'])]
  execFileSync(command, args, { input: `${lines.join('\n')}\n`, stdio: ['pipe', 'inherit', 'inherit'] })
}

function enable({ prefix }: Namespace, setting: string): void {
  const file = `/proc/sys/net/${setting}`
  execFileSync('nsenter', [...prefix.slice(1), 'sh', '-c', `[ ! -e ${file} ] || echo 1 > ${file}`])
}

/** Its input stays open, since some of these programs end with that. */
export function start({ prefix }: Namespace, ...words: string[]): ChildProcess {
  const [command, ...args] = [...prefix, ...words]
  return spawn(command, args, { stdio: ['pipe', 'ignore', 'ignore'] })
}

async function namespace(): Promise<Namespace & { pid?: number }> {
  const { pid } = start(HERE, 'unshare', '--net', 'sleep', 'infinity')
  while (readlinkSync(`/proc/${pid}/ns/net`) === readlinkSync('/proc/self/ns/net')) await sleep(5)
  const host = { pid, prefix: ['nsenter', '--target', String(pid), '--net'] }
  feed(host, 'ip', ['link set lo up'])
  // An IPv6 address would appear seconds later, and Chromium drops its connections whenever the network changes.
  enable(host, 'ipv6/conf/default/disable_ipv6')
  return host
}

feed(HERE, 'ip', ['link set lo up', 'link add name world type bridge', 'link set world up'])

/** Puts a delay between a host's cable and the bridge. The kernel's netem would do, but many kernels lack it. */
async function slowDown(number: number, { delayMs, jitterMs, lossPercent, up }: Line): Promise<void> {
  const [near, far, own, socket] = [`near${number}`, `far${number}`, `own${number}`, join(FOLDER, `switch${number}`)]
  feed(HERE, 'ip', [`link add name ${own} type bridge`, `link set ${own} up`, `link set cable${number} master ${own}`])
  for (const [tap, bridge] of Object.entries({ [near]: own, [far]: 'world' }))
    feed(HERE, 'ip', [`tuntap add ${tap} mode tap`, `link set ${tap} master ${bridge} up`])
  // A modem's queue of a second, outside the host.
  const shaper = `stab overhead -${ETHERNET_BYTES} tbf rate ${up}bps burst 1600 latency 1s`
  if (up) feed(HERE, 'tc', [`qdisc add dev ${near} root ${shaper}`])
  start(HERE, 'vde_switch', '--hub', '--tap', near, '--sock', socket)
  while (!existsSync(join(socket, 'ctl'))) await sleep(10)
  start(HERE, 'wirefilter', '-v', `${socket}:tap://${far}`, '-d', `${delayMs}+${jitterMs}`, '-l', String(lossPercent))
}

/**
 * `line` is what its cable does to packets, each way. `nat` is `cone`, which keeps a socket's port and so can be punched,
 * or `symmetric`, which gives each destination another. `forwards` is a port that its router passes in.
 */
export async function addHost({ line, nat, forwards }: HostOptions = {}): Promise<Host> {
  const number = ++count
  if (number > MAX_HOSTS) throw new Error(`the lab has at most ${MAX_HOSTS} hosts`)
  const [edge, ip] = [await namespace(), publicOf(number)]
  feed(HERE, 'ip', [
    `link add name cable${number} type veth peer name wan address ${macOf(number)} netns ${edge.pid}`,
    `link set cable${number} master world up`
  ])
  // A lost ARP answer would cost a second, which no line on the internet does.
  const others = Array.from({ length: MAX_HOSTS }, (_, index) => index + 1).filter(other => other !== number)
  feed(edge, 'ip', [
    `addr add ${ip}/24 dev wan`,
    'link set wan up',
    'route add default dev wan',
    ...others.map(other => `neigh add ${publicOf(other)} lladdr ${macOf(other)} dev wan`)
  ])
  if (line) await slowDown(number, line)
  if (!nat) return { ...edge, ip }

  const addDevice = async (last: number): Promise<Host> => {
    const device = await namespace()
    feed(edge, 'ip', [
      `link add name port${last} type veth peer name eth0 netns ${device.pid}`,
      `link set port${last} master lan up`
    ])
    feed(device, 'ip', [
      `addr add 192.168.${number}.${last}/24 dev eth0`,
      'link set eth0 up',
      `route add default via 192.168.${number}.1`
    ])
    return { ...device, ip, nat, addDevice, router: edge }
  }
  feed(edge, 'ip', ['link add name lan type bridge', `addr add 192.168.${number}.1/24 dev lan`, 'link set lan up'])
  enable(edge, 'ipv4/ip_forward')
  const passing = forwards
    ? `iifname wan meta l4proto { tcp, udp } th dport ${forwards} dnat to 192.168.${number}.2;`
    : ''
  feed(edge, 'nft', [
    'table ip router {',
    `chain inward { type nat hook prerouting priority -100; ${passing} }`,
    `chain outward { type nat hook postrouting priority 100; oifname wan masquerade ${nat === 'symmetric' ? 'fully-random' : ''}; }`,
    // An early packet that the router took for its own would spoil the port for punching.
    'chain own { type filter hook input priority 0; iifname wan drop; }',
    '}'
  ])
  return addDevice(2)
}

/** Cuts these hosts off from those, until the returned function is called. */
export function partition(these: Host[], those: Host[]): () => void {
  const [left, right] = [these, those].map(hosts => `{ ${hosts.map(({ ip }) => ip).join(', ')} }`)
  const drops = `ip saddr ${left} ip daddr ${right} drop; ip saddr ${right} ip daddr ${left} drop;`
  feed(HERE, 'nft', ['table bridge split {', `chain across { type filter hook forward priority 0; ${drops} }`, '}'])
  return () => feed(HERE, 'nft', ['delete table bridge split'])
}

/** coturn on a host of its own. Returns its URLs. */
export async function addIceServer(line?: Line): Promise<Record<'stun' | 'turn', string>> {
  const host = await addHost({ line })
  const file = join(FOLDER, `turn${count}`)
  const files = ['-n', '--log-file=stdout', `--pidfile=${file}.pid`, `--db=${file}.db`]
  const listening = ['--no-cli', '--no-tls', '--no-dtls', `--listening-ip=${host.ip}`]
  start(host, 'turnserver', ...files, ...listening, '--lt-cred-mech', '--realm=lab', '--user=lab:secret')
  return { stun: `stun:${host.ip}:3478`, turn: `turn:lab:secret@${host.ip}:3478` }
}

/** The median time of a refused TCP handshake between two hosts, in milliseconds. */
export function roundTripMs(from: Host, to: Host): number {
  const script = `const net = require('node:net'), times = []
    const knock = (began = performance.now()) => net.connect(1, '${to.ip}').on('error', () => times.push(performance.now() - began) < 11 ? knock() : console.log(times.sort((a, b) => a - b)[5]))
    knock()`
  return Number(execFileSync('nsenter', [...from.prefix.slice(1), process.execPath, '-e', script]))
}
