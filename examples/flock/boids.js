// A simulation that knows nothing of Vorld: twelve boids that send DIS. It counts metres north, east and down.
//   npx vorld dis --world examples/flock/flock.x3d --origin flat
//   node examples/flock/boids.js [PORT]
import { createSocket } from 'node:dgram'
import { createRequire } from 'node:module'

const { EntityStatePdu, OutputStream } = createRequire(import.meta.url)('open-dis')
const PORT = Number(process.argv[2] ?? 3000)
const [SPEED, STEP_SECONDS] = [5, 0.1]
const ROOST = [0, -6, -5]

const sum = (a, b, factor = 1) => a.map((part, axis) => part + factor * b[axis])
const lengthOf = vector => Math.hypot(...vector)
const boids = Array.from({ length: 12 }, (_, index) => ({
  position: sum(ROOST, [8 + Math.cos(index), 3 * Math.sin(index), (index % 3) - 1]),
  velocity: [0, SPEED, 0]
}))

function steer(boid) {
  const toRoost = sum(ROOST, boid.position, -1)
  let wish = [0.35 * toRoost[0], 0.35 * toRoost[1], toRoost[2]]
  for (const mate of boids.filter(other => other !== boid)) {
    const way = sum(mate.position, boid.position, -1)
    wish = sum(sum(wish, way, 0.02 - 4 / (0.1 + lengthOf(way)) ** 3), sum(mate.velocity, boid.velocity, -1), 0.08)
  }
  const velocity = sum(boid.velocity, wish, STEP_SECONDS)
  boid.velocity = sum([0, 0, 0], velocity, SPEED / lengthOf(velocity))
  boid.position = sum(boid.position, boid.velocity, STEP_SECONDS)
}

function pduOf({ position: [x, y, z], velocity }, index) {
  const pdu = Object.assign(new EntityStatePdu(), { exerciseID: 1, pduLength: 144, forceId: 3 })
  Object.assign(pdu.entityID, { site: 1, application: 1, entity: index + 1 })
  Object.assign(pdu.entityType, { entityKind: 3, domain: 2 })
  Object.assign(pdu.entityLocation, { x, y, z })
  Object.assign(pdu.entityLinearVelocity, { x: velocity[0], y: velocity[1], z: velocity[2] })
  Object.assign(pdu.entityOrientation, {
    psi: Math.atan2(velocity[1], velocity[0]),
    theta: Math.asin(-velocity[2] / SPEED)
  })
  pdu.deadReckoningParameters.deadReckoningAlgorithm = 2
  pdu.marking.setMarking(`Boid ${index + 1}`)
  const bytes = new Uint8Array(pdu.pduLength)
  pdu.encodeToBinary(new OutputStream(bytes.buffer))
  return bytes
}

const socket = createSocket('udp4').bind(0, '127.0.0.1')
setInterval(() => {
  boids.forEach(steer)
  boids.forEach((boid, index) => socket.send(pduOf(boid, index), PORT, '127.0.0.1'))
}, 1000 * STEP_SECONDS)
console.log(`Sending ${boids.length} boids to 127.0.0.1:${PORT}. Ctrl-C ends it.`)
