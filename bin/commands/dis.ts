import { isIPv4 } from 'node:net'
import { InvalidArgumentError, Option, type Command } from 'commander'
import type { Origin } from '../../src/gateways/dis/earth.js'
import type { GatewaySettings } from '../../src/gateways/dis/gateway.js'
import type { NetworkOptions } from '../../src/gateways/dis/udp.js'
import type { Endpoint } from '../../src/gateways/udp.js'
import { addPeerFlags, toEnterOptions, type PeerFlags } from '../peer/flags.js'
import { choice, integerIn, ipv4, notEmpty, numberIn, pointWithin } from '../terminal/flags.js'
import { UsageError } from '../terminal/usage-error.js'

const LOOPBACK = '127.0.0.1'
const [USUAL_PORT, USUAL_TARGET_PORT] = [3000, 3001]
const MAX_TARGETS = 64

interface NetworkFlags {
  listen?: Endpoint
  send?: Endpoint[]
  broadcast?: Endpoint
  multicast?: Endpoint
  interface?: string
}

interface BridgeFlags
  extends PeerFlags, NetworkFlags, Pick<GatewaySettings, 'origin' | 'exercise' | 'site' | 'application' | 'craters'> {
  disVersion?: string
  timeout?: number
  threshold?: number
  turnThreshold?: number
}

const isGroup = (host: string): boolean => Number.parseInt(host) >= 224 && Number.parseInt(host) < 240

function endpoint(text: string, leastPort = 1): Endpoint {
  const [host, port = String(USUAL_PORT), ...rest] = /^\d+$/.test(text)
    ? [LOOPBACK, text]
    : text.replace(/^localhost\b/, LOOPBACK).split(':')
  if (!isIPv4(host) || rest.length > 0 || !/^\d+$/.test(port) || Number(port) < leastPort || Number(port) > 65_535)
    throw new InvalidArgumentError('It must be a port, an IPv4 address, or ADDRESS:PORT.')
  return { host, port: Number(port) }
}

function single(text: string, leastPort = 1): Endpoint {
  const found = endpoint(text, leastPort)
  if (isGroup(found.host)) throw new InvalidArgumentError('That is a multicast group: use --multicast.')
  return found
}

function targets(text: string, earlier: Endpoint[] = []): Endpoint[] {
  if (earlier.length >= MAX_TARGETS) throw new InvalidArgumentError(`At most ${MAX_TARGETS} may be given.`)
  return [...earlier, single(text)]
}

function group(text: string): Endpoint {
  if (!isGroup(endpoint(text).host)) throw new InvalidArgumentError('A group is from 224.0.0.0 to 239.255.255.255.')
  return endpoint(text)
}

function origin(text: string): Origin {
  if (text.toLowerCase() === 'flat') return 'flat'
  try {
    const place = pointWithin(100_000)(text.split(',').length === 2 ? `${text},0` : text)
    if (Math.abs(place[0]) <= 90 && Math.abs(place[1]) <= 360) return place
  } catch {}
  throw new InvalidArgumentError('It must be LAT,LON,ALT in degrees and metres, as in 36.6,-121.9,0; or flat.')
}

const listening = (): Option =>
  new Option(
    '--listen <[ip:]port>',
    `hear DIS here; port 0 picks a free one (default: ${LOOPBACK}:${USUAL_PORT})`
  ).argParser(text => single(text, 0))

const sending = (port: number): Option =>
  new Option('--send <[ip:]port>', `send DIS there; may be repeated (default: ${LOOPBACK}:${port})`).argParser(targets)

function addWideFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--broadcast <ip[:port]>', "use a network's broadcast address")
        .argParser(text => single(text))
        .conflicts(['multicast', 'listen'])
    )
    .addOption(new Option('--multicast <group[:port]>', 'use a multicast group').argParser(group).conflicts('listen'))
    .option('--interface <ip>', "this machine's address on the group's network (default: the system's choice)", ipv4)
}

function networkOf(flags: NetworkFlags, usual: { listen: number; send: number[] }): Omit<NetworkOptions, 'warn'> {
  const { listen = { host: LOOPBACK, port: usual.listen }, send, broadcast, multicast, interface: via } = flags
  if (via && !multicast) throw new UsageError('--interface needs --multicast')
  const wide = broadcast ?? multicast
  return {
    listen: wide ? { host: '0.0.0.0', port: usual.listen && wide.port } : listen,
    targets: wide ? [wide, ...(send ?? [])] : (send ?? usual.send.map(port => ({ host: LOOPBACK, port }))),
    broadcast: broadcast !== undefined,
    multicast: multicast && { group: multicast.host, via }
  }
}

async function runBridge(flags: BridgeFlags): Promise<void> {
  const { origin, exercise, site, application, craters, disVersion, timeout, threshold, turnThreshold } = flags
  const options = toEnterOptions({ name: 'DIS gateway', ...flags })
  const network = networkOf(flags, { listen: USUAL_PORT, send: [USUAL_TARGET_PORT] })
  const limits = { timeoutSeconds: timeout, thresholdMetres: threshold, thresholdDegrees: turnThreshold }
  const version = disVersion ? Number(disVersion) : undefined
  const settings = { origin, exercise, site, application, craters, version, ...limits }
  await (await import('./dis/gateway.js')).runGateway(options, flags, network, settings)
}

export function addDisCommand(program: Command): void {
  const dis = program.command('dis').description('bridge a DIS network and a world; decode, record and replay DIS')
  const bridge = dis
    .command('bridge', { isDefault: true })
    .description('a peer that bridges both ways; "vorld dis FLAGS" is short for this')
    .addOption(listening())
    .addOption(sending(USUAL_TARGET_PORT))
  addWideFlags(bridge)
    .option(
      '--origin <lat,lon,alt>',
      "the world's origin on Earth, or flat (default: at the first entity heard)",
      origin
    )
    .option(
      '--exercise <n>',
      'take in only this exercise, and send in it (default: all; as the first heard)',
      integerIn(1, 255)
    )
    .addOption(choice('--dis-version <n>', 'of what is sent (default: as the first PDU heard, else 7)', ['6', '7']))
    .option('--site <n>', "of the world's entities (default: 1)", integerIn(1, 65_534))
    .option('--application <n>', "of the world's entities (default: from this peer's id)", integerIn(1, 65_534))
    .option(
      '--timeout <s>',
      'forget an entity that has been silent for this long (default: 12, or 144 at rest in version 7)',
      numberIn(0.5, 86_400)
    )
    .option('--threshold <m>', 'send when dead reckoning is this far off (default: 1)', numberIn(0, 10_000))
    .option('--turn-threshold <degrees>', 'or turned this much (default: 3)', numberIn(0, 180))
    .option('--craters', 'let detonations on the ground dig craters, which last')
  addPeerFlags(bridge).action(runBridge)

  dis
    .command('decode')
    .description('list the PDUs in a file')
    .argument('<file>', 'PDUs back to back, a pcap or pcapng capture, or a .dislog', notEmpty)
    .option('--json', 'print one JSON object for each')
    .action(async (file: string, { json = false }: { json?: boolean }) =>
      (await import('./dis/decode.js')).decode(file, json)
    )

  addWideFlags(dis.command('record').addOption(listening()))
    .description('write all that is heard to a file, until Ctrl-C')
    .argument('<file>', 'a new .pcap or .dislog', notEmpty)
    .option('--duration <s>', 'stop after this long', numberIn(0, 1_000_000))
    .action(async (file: string, flags: NetworkFlags & { duration?: number }) => {
      const network = networkOf(flags, { listen: USUAL_PORT, send: [] })
      await (await import('./dis/record.js')).record(file, network, flags.duration)
    })

  addWideFlags(dis.command('replay').addOption(sending(USUAL_PORT)))
    .description("send a file's datagrams again, at their times")
    .argument('<file>', 'any file that decode reads', notEmpty)
    .option('--speed <factor>', 'only the pauses are scaled, not the velocities (default: 1)', numberIn(0.01, 1000))
    .action(async (file: string, flags: NetworkFlags & { speed?: number }) => {
      const network = networkOf(flags, { listen: 0, send: [USUAL_PORT] })
      await (await import('./dis/replay.js')).replay(file, network, flags.speed ?? 1)
    })
}
