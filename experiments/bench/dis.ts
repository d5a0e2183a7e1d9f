// A gateway under load: `-- ENTITIES SECONDS`. Or a recording as a page shows it: `-- recording FILE`.
import { spawn } from 'node:child_process'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { seededRandom, spun, type Vector3 } from '../../overlay/index.js'
import { recordingOf } from '../../src/gateways/dis/captures/recording.js'
import { mappingAbout, type Geodetic, type Mapping } from '../../src/gateways/dis/earth.js'
import { readPdus } from '../../src/gateways/dis/pdu/decode.js'
import { orientationOf, reckon } from '../../src/gateways/dis/dead-reckoning.js'
import { writePdu } from '../../src/gateways/dis/pdu/encode.js'
import type { EntityState, Id } from '../../src/gateways/dis/pdu/types.js'
import type { WorldObject } from '../../src/index.js'
import { add, distance, dotOf } from '../../src/model/maths.js'
import { mean } from '../../sim/index.js'
import { launchBrowser } from './harness/browser.js'
import { cpuSecondsOf } from './harness/cpu.js'
import { startPeer, VORLD } from './harness/rpc-peers.js'

const SIDE_METRES = 10_000
const IN_RANGE = 50
const [SPEED, BEND_METRES] = [10, 150]
const SETTLING_SECONDS = 12
const HEADER = { type: 1, version: 7, exercise: 1, timestamp: 0, status: 0 } as const
const LORRY_TYPE = [1, 1, 225, 6, 1, 0, 0]
const LORRY = { entityType: LORRY_TYPE, alternativeType: LORRY_TYPE, appearance: 0, capabilities: 0 }
const ZERO: Vector3 = [0, 0, 0]
const UNUSED = { records: [], parameters: Array<number>(15).fill(0), acceleration: ZERO, angularVelocity: ZERO }

type Pose = Parameters<Mapping['toEarth']>[0]
type Gateway = { pid: number; link: string; port: number; stop: () => Promise<string> }
type Vehicle = { name: string; poseAt: (ms: number) => Pose; pduAt: (ms: number) => Uint8Array }

async function startGateway(...flags: string[]): Promise<Gateway> {
  const child = spawn(process.execPath, [VORLD, 'dis', '--listen', '0', '--send', '9', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit']
  })
  process.on('exit', () => child.kill('SIGKILL'))
  let output = ''
  child.stdout.setEncoding('utf8').on('data', text => (output += text))
  while (!/listening on.*\n/.test(output)) await once(child.stdout, 'data')
  return {
    pid: child.pid!,
    link: /http\S+/.exec(output)![0],
    port: Number(/listening on [\d.]+:(\d+)/.exec(output)![1]),
    async stop() {
      child.kill('SIGINT')
      await once(child, 'close')
      return output
    }
  }
}

/** Each drives round a circle of its own. */
function vehiclesOf(count: number, mapping: Mapping): Vehicle[] {
  const random = seededRandom(1)
  return Array.from({ length: count }, (_, index) => {
    const [x, z, phase] = [SIDE_METRES * (random() - 0.5), SIDE_METRES * (random() - 0.5), 2 * Math.PI * random()]
    const poseAt = (ms: number): Pose => {
      const angle = phase + (SPEED * ms) / 1000 / BEND_METRES
      const [sine, cosine] = [Math.sin(angle), Math.cos(angle)]
      return {
        position: [x + BEND_METRES * cosine, 0, z - BEND_METRES * sine],
        velocity: [-SPEED * sine, 0, -SPEED * cosine],
        rotation: spun([0, 0, 0, 1], [0, angle, 0], 1),
        spin: [0, 0, 0]
      }
    }
    const identity = { entity: [1, 1, index + 1] as Id, force: 1, marking: `Lorry ${index}` }
    const pduAt = (ms: number): Uint8Array => {
      const { position, rotation, velocity } = mapping.toEarth(poseAt(ms))!
      const motion = { algorithm: 2, location: position as Vector3, velocity: velocity as Vector3 }
      return writePdu({ ...HEADER, ...LORRY, ...UNUSED, ...identity, ...motion, orientation: orientationOf(rotation) })
    }
    return { name: `dis:1:1:${index + 1}`, poseAt, pduAt }
  })
}

async function load(count: number, seconds: number): Promise<boolean> {
  const origin: Geodetic = [48, 11, 500]
  const aoi = Math.round(SIDE_METRES * Math.sqrt(IN_RANGE / count / Math.PI))
  const vehicles = vehiclesOf(count, mappingAbout(origin))
  const gateway = await startGateway('--origin', origin.join(), '--aoi', String(aoi))
  const here: Vector3 = [3000, 0, -2000]
  const viewer = await startPeer('viewer', ['--join', gateway.link, '--at', here.join()])
  const socket = createSocket('udp4').bind(0, '127.0.0.1')
  const startMs = performance.now()
  const sent = { pdus: 0, bytes: 0 }
  const feeding = setInterval(() => {
    for (const nowMs = performance.now(); sent.pdus < (count * (nowMs - startMs)) / 1000; sent.pdus++) {
      const bytes = vehicles[sent.pdus % count].pduAt(nowMs)
      socket.send(bytes, gateway.port, '127.0.0.1')
      sent.bytes += bytes.length
    }
  }, 5)

  const lookAround = async (place: Vector3): Promise<boolean> => {
    const { objects } = await viewer.call('look')
    const [seen, nowMs] = [new Map(objects.map(({ name, position }) => [name, position])), performance.now()]
    const near = vehicles.filter(({ poseAt }) => distance(poseAt(nowMs).position, place) <= aoi)
    const errors = near
      .filter(({ name }) => seen.has(name))
      .map(({ name, poseAt }) => distance(seen.get(name)!, poseAt(nowMs).position))
    const behind = `${mean(errors).toFixed(1)} m behind on average`
    console.log(`at ${place.join()}: sees ${errors.length} of ${near.length} in range, ${behind}`)
    return errors.length === near.length
  }
  // Linux counts all that a process reads, so this has encryption, gossip, keepers and the DHT in it.
  const bytesRead = (): number => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${viewer.pid}/io`, 'utf8'))![1])
  const reading = (): number[] => [bytesRead(), sent.bytes, cpuSecondsOf(gateway.pid)]
  await sleep(1000 * SETTLING_SECONDS)
  const before = reading()
  await sleep(1000 * seconds)
  const [bytes, broadcast, cpu] = reading().map((value, at) => (value - before[at]) / seconds)
  const sights = [await lookAround(here)]
  for (const position of [
    [-4000, 0, 4000],
    [-1000, 0, -3500],
    [4400, 0, 4400]
  ] as Vector3[]) {
    await viewer.call('move', { position, velocity: [0, 0, 0] })
    await sleep(6000)
    sights.push(await lookAround(position))
  }
  clearInterval(feeding)
  await sleep(1000)
  const [, entities, taken] = [...(await gateway.stop()).matchAll(/DIS: (\d+) entities in.* (\d+) taken/g)]
    .at(-1)!
    .map(Number)
  console.log(
    `radius ${aoi} m; the gateway took ${taken} of ${sent.pdus} PDUs, held ${entities} entities, and used ${(100 * cpu).toFixed(0)}% of a core`
  )
  console.log(
    `the peer received ${(bytes / 1000).toFixed(1)} kB/s, 1/${(broadcast / bytes).toFixed(0)} of the broadcast's ${(broadcast / 1000).toFixed(0)} kB/s`
  )
  return taken === sent.pdus && entities === count && 20 * bytes <= broadcast && sights.every(Boolean)
}

function awayFrom(point: Readonly<Vector3>, from: Readonly<Vector3>, to: Readonly<Vector3>): number {
  const [way, toPoint] = [add(to, from, -1), add(point, from, -1)]
  return distance(point, add(from, way, Math.max(0, Math.min(1, dotOf(way, toPoint) / (dotOf(way, way) || 1)))))
}

async function recording(file: string): Promise<boolean> {
  const gateway = await startGateway('--aoi', '1000')
  const browser = await launchBrowser()
  const page = await browser.newPage({ viewport: { width: 320, height: 200 }, deviceScaleFactor: 0.5 })
  await page.goto(gateway.link)
  await page.waitForFunction(() => window.vorld)
  const shown = await page.evaluateHandle(() => {
    const poses: Array<Pick<WorldObject, 'name' | 'position' | 'rotation'>> = []
    setInterval(() => {
      for (const { name, position, rotation } of window.vorld.look().objects)
        if (name.startsWith('dis:')) poses.push({ name, position, rotation })
    }, 20)
    return poses
  })
  const replay = spawn(process.execPath, [VORLD, 'dis', 'replay', file, '--send', String(gateway.port)], {
    stdio: 'inherit'
  })
  await once(replay, 'close')
  const poses = await shown.jsonValue()
  await browser.close()
  const [, origin] = /origin is (\S+)\./.exec(await gateway.stop())!
  const mapping = mappingAbout(origin.split(',').map(Number) as Geodetic)
  const states = [...recordingOf(readFileSync(file)).datagrams]
    .flatMap(({ bytes }) => [...readPdus(bytes)])
    .flatMap(reading => ('pdu' in reading && reading.pdu.type === 1 ? [reading.pdu as EntityState] : []))
  const misses = states.map(pdu => {
    const { position } = mapping.toWorld(reckon(pdu, 0))!
    const path = poses.filter(({ name }) => name === `dis:${pdu.entity.join(':')}`)
    return path
      .slice(1)
      .reduce((least, to, at) => Math.min(least, awayFrom(position, path[at].position, to.position)), Infinity)
  })
  console.log(
    `the page's path passes within ${(100 * Math.max(...misses)).toFixed(1)} cm of all ${states.length} recorded positions`
  )
  const headings = poses.map(({ rotation: [, y, , w] }) => (360 / Math.PI) * Math.atan(y / w)).sort((a, b) => a - b)
  console.log(`its heading goes from ${headings[0].toFixed(0)}° to ${headings.at(-1)!.toFixed(0)}°`)
  return Math.max(...misses) <= 0.1
}

const [first = '5000', second = '30'] = process.argv.slice(2)
const holds = first === 'recording' ? await recording(second) : await load(Number(first), Number(second))
process.exit(holds ? 0 : 1)
