// A small internet: this namespace's bridge, and hosts on it, some behind NAT. No route leads out of it, so its
// addresses can be public ones, which peers treat otherwise than local ones.
import { execFileSync, spawn } from 'node:child_process'
import { existsSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { FOLDER } from '../rpc-peers.js'

const HERE = { prefix: [] }
const macOf = number => `02:00:00:00:00:${number.toString(16).padStart(2, '0')}`
const publicOf = number => `44.0.0.${number}`
const MAX_HOSTS = 128
let count = 0

/** Runs `program` there with these lines as its input. */
function feed({ prefix }, program, lines) {
  const [command, ...args] = [...prefix, program, ...(program === 'ip' ? ['-batch', '-'] : ['-f', '-'])]
  execFileSync(command, args, { input: `${lines.join('\n')}\n`, stdio: ['pipe', 'inherit', 'inherit'] })
}

function tune({ prefix }, setting) {
  execFileSync('nsenter', [
    ...prefix.slice(1),
    'sh',
    '-c',
    `[ ! -e /proc/sys/net/${setting} ] || echo 1 > /proc/sys/net/${setting}`
  ])
}

/** Its input stays open, since some of these programs end with that. */
export function start({ prefix }, ...words) {
  const [command, ...args] = [...prefix, ...words]
  return spawn(command, args, { stdio: ['pipe', 'ignore', 'ignore'] })
}

async function namespace() {
  const { pid } = start(HERE, 'unshare', '--net', 'sleep', 'infinity')
  while (readlinkSync(`/proc/${pid}/ns/net`) === readlinkSync('/proc/self/ns/net')) await sleep(5)
  const host = { pid, prefix: ['nsenter', '--target', String(pid), '--net'] }
  feed(host, 'ip', ['link set lo up'])
  // An IPv6 address would appear seconds later, and Chromium drops its connections whenever the network changes.
  tune(host, 'ipv6/conf/default/disable_ipv6')
  return host
}

feed(HERE, 'ip', ['link set lo up', 'link add name world type bridge', 'link set world up'])

/** Puts a delay between a host's cable and the bridge. The kernel's netem would do, but many kernels lack it. */
async function slowDown(number, { delayMs, jitterMs, lossPercent }) {
  const [near, far, own, socket] = [`near${number}`, `far${number}`, `own${number}`, join(FOLDER, `switch${number}`)]
  feed(HERE, 'ip', [`link add name ${own} type bridge`, `link set ${own} up`, `link set cable${number} master ${own}`])
  feed(
    HERE,
    'ip',
    [
      [near, own],
      [far, 'world']
    ].flatMap(([tap, bridge]) => [`tuntap add ${tap} mode tap`, `link set ${tap} master ${bridge} up`])
  )
  start(HERE, 'vde_switch', '--hub', '--tap', near, '--sock', socket)
  while (!existsSync(join(socket, 'ctl'))) await sleep(10)
  start(HERE, 'wirefilter', '-v', `${socket}:tap://${far}`, '-d', `${delayMs}+${jitterMs}`, '-l', String(lossPercent))
}

/**
 * `line` is what its cable does to packets, each way. `nat` is `cone`, which keeps a socket's port and so can be punched,
 * or `symmetric`, which gives each destination another. `forwards` is a port that its router passes in.
 */
export async function addHost({ line, nat, forwards } = {}) {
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

  const addDevice = async last => {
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
    return { ...device, ip, nat, addDevice }
  }
  feed(edge, 'ip', ['link add name lan type bridge', `addr add 192.168.${number}.1/24 dev lan`, 'link set lan up'])
  tune(edge, 'ipv4/ip_forward')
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
export function partition(these, those) {
  const [left, right] = [these, those].map(hosts => `{ ${hosts.map(({ ip }) => ip).join(', ')} }`)
  const drops = `ip saddr ${left} ip daddr ${right} drop; ip saddr ${right} ip daddr ${left} drop;`
  feed(HERE, 'nft', ['table bridge split {', `chain across { type filter hook forward priority 0; ${drops} }`, '}'])
  return () => feed(HERE, 'nft', ['delete table bridge split'])
}

/** coturn on a host of its own. Returns its URLs. */
export async function addIceServer(line) {
  const host = await addHost({ line })
  const files = [
    '--log-file=stdout',
    `--pidfile=${join(FOLDER, `turn${count}.pid`)}`,
    `--db=${join(FOLDER, `turn${count}.db`)}`
  ]
  start(
    host,
    'turnserver',
    '-n',
    '--no-cli',
    '--no-tls',
    '--no-dtls',
    `--listening-ip=${host.ip}`,
    '--lt-cred-mech',
    '--realm=lab',
    '--user=lab:secret',
    ...files
  )
  return { stun: `stun:${host.ip}:3478`, turn: `turn:lab:secret@${host.ip}:3478` }
}

/** The median time of a refused TCP handshake between two hosts, in milliseconds. */
export function roundTripMs(from, to) {
  const script = `const net = require('node:net'), times = []
    const knock = (began = performance.now()) => net.connect(1, '${to.ip}').on('error', () => times.push(performance.now() - began) < 11 ? knock() : console.log(times.sort((a, b) => a - b)[5]))
    knock()`
  return Number(execFileSync('nsenter', [...from.prefix.slice(1), process.execPath, '-e', script]))
}
