// A gateway under load: `-- ENTITIES SECONDS`. Or a recording as a page shows it: `-- recording FILE`.
import { spawn } from 'node:child_process'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from 'playwright-core'
import { seededRandom, spun } from '../dist/overlay/index.js'
import { recordingOf } from '../dist/src/gateways/dis/captures/recording.js'
import { mappingAbout } from '../dist/src/gateways/dis/earth.js'
import { readPdus } from '../dist/src/gateways/dis/pdu/decode.js'
import { orientationOf, reckon } from '../dist/src/gateways/dis/dead-reckoning.js'
import { writePdu } from '../dist/src/gateways/dis/pdu/encode.js'
import { add, distance, dotOf } from '../dist/src/model/maths.js'
import { FLAGS, provideChromium } from './chromium.js'
import { cpuSecondsOf, startPeer, VORLD } from './rpc-peers.js'

const SIDE_METRES = 10_000
const IN_RANGE = 50
const [SPEED, BEND_METRES] = [10, 150]
const SETTLING_SECONDS = 12

async function startGateway(...flags) {
  const child = spawn(process.execPath, [VORLD, 'dis', '--listen', '0', '--send', '9', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit']
  })
  process.on('exit', () => child.kill('SIGKILL'))
  let output = ''
  child.stdout.setEncoding('utf8').on('data', text => (output += text))
  while (!/listening on.*\n/.test(output)) await once(child.stdout, 'data')
  return {
    pid: child.pid,
    link: /http\S+/.exec(output)[0],
    port: Number(/listening on [\d.]+:(\d+)/.exec(output)[1]),
    async stop() {
      child.kill('SIGINT')
      await once(child, 'close')
      return output
    }
  }
}

/** Each drives round a circle of its own. */
function driversOf(count, mapping) {
  const random = seededRandom(1)
  return Array.from({ length: count }, (_, index) => {
    const [x, z, phase] = [SIDE_METRES * (random() - 0.5), SIDE_METRES * (random() - 0.5), 2 * Math.PI * random()]
    const poseAt = ms => {
      const angle = phase + (SPEED * ms) / 1000 / BEND_METRES
      const [sine, cosine] = [Math.sin(angle), Math.cos(angle)]
      const position = [x + BEND_METRES * cosine, 0, z - BEND_METRES * sine]
      return {
        position,
        velocity: [-SPEED * sine, 0, -SPEED * cosine],
        rotation: spun([0, 0, 0, 1], [0, angle, 0], 1),
        spin: [0, 0, 0]
      }
    }
    const type = [1, 1, 225, 6, 1, 0, 0]
    const fixed = {
      type: 1,
      version: 7,
      exercise: 1,
      timestamp: 0,
      status: 0,
      entity: [1, 1, index + 1],
      force: 1,
      marking: `Lorry ${index}`
    }
    const plain = {
      entityType: type,
      alternativeType: type,
      appearance: 0,
      capabilities: 0,
      records: [],
      parameters: Array(15).fill(0)
    }
    const pduAt = ms => {
      const { position, rotation, velocity } = mapping.toEarth(poseAt(ms))
      const motion = {
        algorithm: 2,
        location: position,
        orientation: orientationOf(rotation),
        velocity,
        acceleration: [0, 0, 0],
        angularVelocity: [0, 0, 0]
      }
      return writePdu({ ...fixed, ...plain, ...motion })
    }
    return { name: `dis:1:1:${index + 1}`, poseAt, pduAt }
  })
}

async function load(count, seconds) {
  const origin = [48, 11, 500]
  const aoi = Math.round(SIDE_METRES * Math.sqrt(IN_RANGE / count / Math.PI))
  const drivers = driversOf(count, mappingAbout(origin))
  const gateway = await startGateway('--origin', origin.join(), '--aoi', String(aoi))
  const here = [3000, 0, -2000]
  const viewer = await startPeer('viewer', ['--join', gateway.link, '--at', here.join()])
  const socket = createSocket('udp4').bind(0, '127.0.0.1')
  const startMs = performance.now()
  const sent = { pdus: 0, bytes: 0 }
  const feeding = setInterval(() => {
    for (const nowMs = performance.now(); sent.pdus < (count * (nowMs - startMs)) / 1000; sent.pdus++) {
      const bytes = drivers[sent.pdus % count].pduAt(nowMs)
      socket.send(bytes, gateway.port, '127.0.0.1')
      sent.bytes += bytes.length
    }
  }, 5)

  const lookAround = async place => {
    const { objects } = await viewer.call('look')
    const [seen, nowMs] = [new Map(objects.map(({ name, position }) => [name, position])), performance.now()]
    const near = drivers.filter(({ poseAt }) => distance(poseAt(nowMs).position, place) <= aoi)
    const errors = near
      .filter(({ name }) => seen.has(name))
      .map(({ name, poseAt }) => distance(seen.get(name), poseAt(nowMs).position))
    const mean = errors.reduce((sum, error) => sum + error, 0) / errors.length
    console.log(
      `at ${place.join()}: sees ${errors.length} of ${near.length} in range, ${mean.toFixed(1)} m behind on average`
    )
    return errors.length === near.length
  }
  // Linux counts all that a process reads, so this has encryption, gossip, keepers and the DHT in it.
  const reading = () => ({
    bytes: Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${viewer.pid}/io`, 'utf8'))[1]),
    broadcast: sent.bytes,
    cpu: cpuSecondsOf(gateway.pid)
  })
  await sleep(1000 * SETTLING_SECONDS)
  const before = reading()
  await sleep(1000 * seconds)
  const [bytes, broadcast, cpu] = Object.entries(reading()).map(([key, value]) => (value - before[key]) / seconds)
  const sights = [await lookAround(here)]
  for (const position of [
    [-4000, 0, 4000],
    [-1000, 0, -3500],
    [4400, 0, 4400]
  ]) {
    await viewer.call('move', { position, velocity: [0, 0, 0] })
    await sleep(6000)
    sights.push(await lookAround(position))
  }
  clearInterval(feeding)
  await sleep(1000)
  const [, entities, taken] = [...(await gateway.stop()).matchAll(/DIS: (\d+) entities in.* (\d+) taken/g)]
    .at(-1)
    .map(Number)
  console.log(
    `radius ${aoi} m; the gateway took ${taken} of ${sent.pdus} PDUs, held ${entities} entities, and used ${(100 * cpu).toFixed(0)}% of a core`
  )
  console.log(
    `the peer received ${(bytes / 1000).toFixed(1)} kB/s, 1/${(broadcast / bytes).toFixed(0)} of the broadcast's ${(broadcast / 1000).toFixed(0)} kB/s`
  )
  return taken === sent.pdus && entities === count && 20 * bytes <= broadcast && sights.every(Boolean)
}

function awayFrom(point, from, to) {
  const [way, toPoint] = [add(to, from, -1), add(point, from, -1)]
  return distance(point, add(from, way, Math.max(0, Math.min(1, dotOf(way, toPoint) / (dotOf(way, way) || 1)))))
}

async function recording(file) {
  const gateway = await startGateway('--aoi', '1000')
  const browser = await chromium.launch({ executablePath: provideChromium(), args: FLAGS })
  const page = await browser.newPage({ viewport: { width: 320, height: 200 }, deviceScaleFactor: 0.5 })
  await page.goto(gateway.link)
  await page.waitForFunction(() => window.vorld)
  const shown = await page.evaluateHandle(() => {
    const poses = []
    const isEntity = ({ name }) => name.startsWith('dis:')
    setInterval(
      () =>
        poses.push(
          ...window.vorld
            .look()
            .objects.filter(isEntity)
            .map(({ name, position, rotation }) => ({ name, position, rotation }))
        ),
      20
    )
    return poses
  })
  await once(
    spawn(process.execPath, [VORLD, 'dis', 'replay', file, '--send', String(gateway.port)], { stdio: 'inherit' }),
    'close'
  )
  const poses = await shown.jsonValue()
  await browser.close()
  const mapping = mappingAbout(
    /origin is (\S+)\./
      .exec(await gateway.stop())[1]
      .split(',')
      .map(Number)
  )
  const states = [...recordingOf(readFileSync(file)).datagrams]
    .flatMap(({ bytes }) => [...readPdus(bytes)])
    .filter(({ pdu }) => pdu?.type === 1)
  const misses = states.map(({ pdu }) => {
    const [{ position }, path] = [
      mapping.toWorld(reckon(pdu, 0)),
      poses.filter(({ name }) => name === `dis:${pdu.entity.join(':')}`)
    ]
    return path
      .slice(1)
      .reduce((least, to, at) => Math.min(least, awayFrom(position, path[at].position, to.position)), Infinity)
  })
  console.log(
    `the page's path passes within ${(100 * Math.max(...misses)).toFixed(1)} cm of all ${states.length} recorded positions`
  )
  const headings = poses.map(({ rotation: [, y, , w] }) => (360 / Math.PI) * Math.atan(y / w)).sort((a, b) => a - b)
  console.log(`its heading goes from ${headings[0].toFixed(0)}° to ${headings.at(-1).toFixed(0)}°`)
  return Math.max(...misses) <= 0.1
}

const [first = '5000', second = '30'] = process.argv.slice(2)
const holds = first === 'recording' ? await recording(second) : await load(Number(first), Number(second))
process.exit(holds ? 0 : 1)
