import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../overlay/index.js'
import { recordingOf } from '../../src/gateways/dis/captures/recording.js'
import { mappingAbout } from '../../src/gateways/dis/earth.js'
import {
  COLLISION,
  COMMENT,
  DEACTIVATED,
  ENTITY_STATE,
  FIRE,
  type EntityState
} from '../../src/gateways/dis/pdu/types.js'
import { readPdus } from '../../src/gateways/dis/pdu/decode.js'
import { reckon } from '../../src/gateways/dis/dead-reckoning.js'
import { timestampOf, writePdu } from '../../src/gateways/dis/pdu/encode.js'
import { fireAt, HEADER, ORIGIN, stateAt } from '../../src/testing/pdus.js'
import { lacksSamples, SAMPLES } from '../../src/testing/samples.js'
import type { Vector3 } from '../../src/world/index.js'
import { add, angleBetween, distance, rotate } from '../../src/model/maths.js'
import { expectNear, holding, type Spot } from '../objects/stage.js'
import { Exercise, Lan, named } from './exercise.js'

const TANK = 'dis:7:8:9'
const turret = (value: number) => [{ record: 0, change: 0, attachedTo: 0, type: 4107, value }]
const inWorld = (state: EntityState, seconds = 0) => mappingAbout(ORIGIN).toWorld(reckon(state, seconds))!
const eachSecond = (act: (seconds: number) => void) => (seconds: number) => Number.isInteger(seconds) && act(seconds)

/** The first peer is the gateway. */
function start(
  spots: Spot[] = [
    [0, 0],
    [10, 0],
    [0, 10]
  ],
  settings?: Parameters<Exercise['gateway']>[2],
  aoi = 100
) {
  const [stage, lan] = [new Exercise(spots, { aoi }), new Lan()]
  return { stage, lan, gateway: stage.gateway(stage.peers[0], lan, settings), viewer: stage.peers[1] }
}

describe('coming in', () => {
  test('an entity far from the gateway is pinned by it, and moves faster than an avatar may', () => {
    const { stage, lan, viewer } = start([
      [0, 0],
      [3000, 4000],
      [1500, 1000],
      [-900, 0]
    ])
    const placeAt = (seconds: number): Vector3 => [1500 + 150 * seconds, 50, 4020]
    const errors: number[] = []
    stage.run(12, seconds => {
      if (Number.isInteger(seconds))
        lan.send(stateAt(placeAt(seconds), [150, 0, 0], { entityType: [1, 2, 0, 0, 0, 0, 0] }))
      if (Math.abs(placeAt(seconds)[0] - 3000) > 60) return
      const [jet] = named(viewer, TANK)
      const { lagMs, authority } = holding(viewer, jet.id)!
      expect(authority).toBe(stage.peers[0].peerRecord.incarnation)
      errors.push(distance(jet.position, placeAt(seconds - lagMs / 1000)) / 150)
    })
    expect(errors.length).toBeGreaterThan(5)
    expect(Math.max(...errors), 'seconds off').toBeLessThan(0.1)
  })

  test('marking, force, type, appearance and turret show, and an update changes them', () => {
    const { stage, lan, viewer } = start()
    lan.send(stateAt([20, 0, 0], undefined, { force: 2, records: turret(Math.PI / 2) }))
    stage.run(2)
    const dis = { entity: [7, 8, 9], force: 2, entityType: [1, 1, 225, 1, 1, 3, 0], marking: 'Tank', appearance: 0 }
    expect(named(viewer, TANK)[0].props).toMatchObject({
      dis,
      text: 'Tank',
      color: '#d8483f',
      parts: [[4107, 0, 1.571]]
    })
    expectNear(rotate(named(viewer, 'gun')[0].worldRotation, [0, 0, -1]), [1, 0, 0])

    const whole = writePdu(stateAt([30, 0, 0], undefined, { appearance: 3 << 3, records: turret(0) }))
    const update = Buffer.concat([whole.subarray(0, 20), whole.subarray(36, 88), whole.subarray(144)])
    update[2] = 67
    update.writeUInt16BE(update.length, 8)
    lan.send(update)
    stage.run(2)
    expect(named(viewer, TANK)[0].props).toMatchObject({ dis: { ...dis, appearance: 24 }, color: '#3a3a40' })
    expectNear(named(viewer, TANK)[0].position, [30, 0, 0])
    expectNear(rotate(named(viewer, 'gun')[0].worldRotation, [0, 0, -1]), [0, 0, -1])

    const { id } = named(viewer, 'gun')[0]
    update.writeUInt16BE(72, 8)
    lan.send(update.subarray(0, 72).fill(0, 19, 20))
    lan.send(stateAt([90, 0, 0], undefined, { exercise: 2 }))
    stage.run(1)
    expect([named(viewer, 'gun')[0].id, named(viewer, TANK)[0].position[0]]).toEqual([id, expect.closeTo(30)])
  })

  test('it goes when it is deactivated, or has been silent for 12 s', () => {
    const { stage, lan, viewer } = start()
    lan.send(stateAt([20, 0, 0]))
    lan.send(stateAt([30, 0, 0], undefined, { entity: [7, 8, 10], version: 6 }))
    stage.run(2)
    lan.send(stateAt([20, 0, 0], undefined, { appearance: DEACTIVATED }))
    stage.run(9)
    expect(named(viewer, /^dis:/).map(({ name }) => name)).toEqual(['dis:7:8:10'])
    stage.run(2)
    expect(viewer.world.look(viewer.now)).toEqual([])
  })

  test('in version 7, one at rest outlasts its heartbeat of 60 s, unless a timeout is given', () => {
    const left = (seconds: number, timeoutSeconds?: number): number => {
      const { stage, lan, viewer } = start(undefined, { timeoutSeconds })
      lan.send(stateAt([20, 0, 0]))
      lan.send(stateAt([30, 0, 0], [0.1, 0, 0], { entity: [7, 8, 10] }))
      stage.run(seconds)
      return named(viewer, /^dis:/).length
    }
    expect([left(11), left(14), left(140), left(146), left(14, 12)]).toEqual([2, 1, 1, 0, 0])
  })

  test('what cannot be used is counted, and harms nothing beside it', () => {
    const { stage, lan, gateway, viewer } = start(undefined, { exercise: 1 })
    const good = writePdu(stateAt([0, 0, 0], undefined, { timestamp: timestampOf(5000) }))
    const vendors = Uint8Array.of(6, 1, 200, 0, 0, 0, 0, 0, 0, 16, 0, 0, 1, 2, 3, 4)
    lan.send(stateAt([0, 0, 0], undefined, { location: [0, 0, 0] }))
    lan.send(Buffer.concat([vendors, good, good.subarray(0, 100)]))
    lan.send(stateAt([50, 0, 0], undefined, { exercise: 2 }))
    lan.send(stateAt([50, 0, 0], undefined, { timestamp: timestampOf(4900) }))
    lan.send(stateAt([50, 0, 0], undefined, { location: [NaN, 0, 0] }))
    expect(gateway.tally).toMatchObject({
      taken: 1,
      unplaced: 1,
      unknown: 1,
      damaged: 2,
      otherExercise: 1,
      overtaken: 1
    })
    stage.run(2)
    expectNear(named(viewer, TANK)[0].position, [0, 0, 0])

    const random = seededRandom(1)
    const sound = [
      writePdu(stateAt([9, 0, 0], [1, 0, 0], { algorithm: 8, records: turret(1) })),
      writePdu(fireAt([5, 0, 5]))
    ]
    stage.run(10, () => {
      for (let count = 0; count < 10; count++) {
        const bytes = sound[count % 2].slice()
        for (let left = 4; left > 0; left--) bytes[Math.floor(random() * bytes.length)] = 256 * random()
        lan.send(bytes)
      }
    })
    stage.run(14)
    expect(viewer.world.look(viewer.now)).toEqual([])
  })

  test('a shot and a collision are events for a moment, and a comment is chat', () => {
    const { stage, lan, viewer } = start()
    const tank = stateAt([20, 0, 0])
    lan.send(tank)
    lan.send(fireAt([20, 2, -4]))
    const ids = { entity: tank.entity, target: tank.entity, event: tank.entity }
    lan.send({ type: COLLISION, ...HEADER, ...ids, collision: 1, velocity: [0, 0, 0], mass: 9, offset: [3, 0, 0] })
    lan.send({ type: COMMENT, ...HEADER, entity: tank.entity, text: 'Grüße' })
    stage.run(1)
    expectNear(named(viewer, 'fire')[0].position, [20, 2, -4])
    expectNear(named(viewer, 'collision')[0].position, [20, 0, -3])
    expect(viewer.events.map(({ name }) => name)).toEqual(['fire', 'sound', 'collision', 'sound'])
    expect(viewer.events[0].data).toMatchObject({ entity: [7, 8, 9], target: [7, 8, 10], range: 250 })
    expect(stage.chat).toEqual(['Tank: Grüße'])
    stage.run(2)
    expect(named(viewer, /fire|collision/)).toEqual([])
  })

  test.each([1, 2, 3])('only entities near someone become objects, and a visitor finds them all (seed %i)', seed => {
    const random = seededRandom(seed)
    const anywhere = (): Vector3 => [3000 * random() - 1500, 0, 3000 * random() - 1500]
    const spots = Array.from({ length: 6 }, anywhere).map(([x, , z]): Spot => [x, z])
    const { stage, lan, gateway, viewer } = start(spots)
    const places = Array.from({ length: 1000 }, anywhere)
    const states = places.map((place, index) =>
      writePdu(stateAt(place, undefined, { entity: [1, 1, index], algorithm: 1 }))
    )
    for (let visit = 0; visit < 3; visit++) {
      const here = places[visit]
      stage.sim.teleport(viewer, here)
      states.forEach(state => lan.send(state))
      stage.run(7)
      const near = places.flatMap((place, index) => (distance(place, here) <= 100 ? `dis:1:1:${index}` : []))
      expect(named(viewer, /^dis:/).map(({ name }) => name)).toEqual(expect.arrayContaining(near))
      expect(gateway.status.shown).toBeLessThan(250)
    }
  })

  test.skipIf(lacksSamples)('a recorded vehicle is seen within 10 cm of each of its positions, and turns', () => {
    const datagrams = [...recordingOf(readFileSync(join(SAMPLES, 'dis/Entity90DegreesTurnBase64.dislog'))).datagrams]
    const { stage, lan, gateway, viewer } = start(undefined, {}, 600)
    const [recorded, shown]: Vector3[][] = [[], []]
    const rotations = []
    for (let ms = 0; ms < 90_000; ms += 10) {
      while (datagrams.length > 0 && datagrams[0].ms <= ms) {
        const { bytes } = datagrams.shift()!
        lan.send(bytes)
        for (const one of readPdus(bytes))
          if (one.kind === 'known' && one.pdu.type === ENTITY_STATE)
            recorded.push([...mappingAbout(gateway.status.origin!).toWorld(reckon(one.pdu, 0))!.position])
      }
      if (ms % 100 === 0) gateway.tick(stage.peers[0].now)
      stage.sim.runFor(10)
      for (const { position, rotation } of named(viewer, 'dis:1:3001:3')) {
        shown.push([...position])
        rotations.push(rotation)
      }
    }
    expect(recorded).toHaveLength(100)
    expect(Math.max(...recorded.map(place => Math.min(...shown.map(seen => distance(seen, place)))))).toBeLessThan(0.1)
    expect(angleBetween(rotations[2000], rotations[6000])).toBeCloseTo(Math.PI / 2, 0)
    expect(gateway.tally).toMatchObject({ taken: 100, unknown: 215, damaged: 1 })
  })
})

describe('going out', () => {
  test('a receiver that reckons stays within the threshold, and hears a heartbeat every 5 s', () => {
    const { stage, lan, viewer } = start()
    stage.sim.rename(viewer, 'Zoë')
    stage.spawn(viewer, { name: 'crate', position: [4, 1, 4] })
    stage.run(1)
    let worst = 0
    stage.run(20, seconds => {
      const [sine, cosine] = [Math.sin(seconds / 2), Math.cos(seconds / 2)]
      const position: Vector3 = [10 * cosine, 0, 10 * sine]
      stage.sim.move(viewer, { position, velocity: [-5 * sine, 0, 5 * cosine] })
      const last = lan.states('Zoe').at(-1)!
      worst = Math.max(worst, distance(inWorld(last, (stage.sim.now - last.at) / 1000).position, position))
    })
    expect(worst).toBeLessThan(1.8)
    expect(lan.states('Zoe').length).toBeLessThan(30)
    const beats = lan.states('crate')
    expect(beats.slice(1).map(({ at }, index) => at - beats[index].at)).toEqual([4900, 4900, 4900, 4900])
    expectNear(inWorld(beats[0]).position, [4, 1, 4])
    stage.sim.leave(viewer)
    stage.run(2)
    expect(lan.states('Zoe').at(-1)!.appearance).toBe(DEACTIVATED)
  })

  test('two gateways carry an entity, its shot and a comment from one network to the other, and nothing back', () => {
    const { stage, lan } = start()
    const other = new Lan()
    stage.gateway(stage.peers[2], other, {})
    const tankAt = (seconds: number): EntityState =>
      stateAt([20, 0, -5 * seconds], [0, 0, -5], { records: turret(0.5) })
    stage.run(
      8,
      eachSecond(seconds => lan.send(tankAt(seconds)))
    )
    const last = other.states('Tank').at(-1)!
    const { entity, force, entityType, records } = tankAt(0)
    expect(last).toMatchObject({ entity, force, entityType, records })
    expectNear(reckon(last, (stage.sim.now - last.at) / 1000).position, tankAt(8).location, 0.5)
    expect(angleBetween(reckon(last, 0).rotation, reckon(tankAt(8), 0).rotation)).toBeLessThan(0.01)

    lan.send(fireAt([20, 2, -44]))
    lan.send({ type: COMMENT, ...HEADER, entity, text: 'Hello' })
    stage.run(14)
    const [shot, ...more] = other.sent.filter(one => one.type === FIRE)
    expectNear(shot.location, fireAt([20, 2, -44]).location)
    expect([shot.descriptor, more]).toEqual([fireAt([0, 0, 0]).descriptor, []])
    expect(other.sent.filter(one => one.type === COMMENT).map(({ text }) => text)).toEqual(['Tank: Hello'])
    expect(other.states('Tank').at(-1)!.appearance).toBe(DEACTIVATED)
    expect(lan.sent.filter(one => one.type !== ENTITY_STATE || one.marking === 'Tank')).toEqual([])
  })

  test('a site with two gateways and another origin gets all at its true place, and each shot once', () => {
    const { stage, lan } = start()
    const other = new Lan()
    const [second] = [1, 2].map(index => stage.gateway(stage.peers[index], other, { origin: [36.63, -121.9, 0] }))
    stage.run(40, seconds => {
      if (Number.isInteger(seconds)) lan.send(stateAt([20, 0, 0]))
      if (seconds === 10 || seconds === 30) lan.send(fireAt([20, 2, 0]))
    })
    expectNear(other.states('Tank').at(-1)!.location, stateAt([20, 0, 0]).location)
    const shots = other.sent.filter(one => one.type === FIRE)
    expect(shots).toHaveLength(2)
    expectNear(shots[1].location, fireAt([20, 2, 0]).location)
    expect([...second.warnings]).toEqual([expect.stringMatching(/same --origin/)])
  })

  test('two gateways on one network double nothing and do not loop, and one takes over from the other', () => {
    const { stage, lan, viewer } = start()
    stage.sim.rename(viewer, 'Ada')
    stage.gateway(stage.peers[2], lan)
    const drive = eachSecond(() => lan.send(stateAt([20, 0, 0])))
    stage.run(3, drive)
    lan.send(fireAt([20, 2, 0]))
    lan.send({ type: COMMENT, ...HEADER, entity: [7, 8, 9], text: 'Hello' })
    stage.say(viewer, 'Hi')
    lan.sent.length = 0
    stage.run(12, drive)
    expect(named(viewer, /^dis:/).map(({ name }) => name)).toEqual([TANK])
    expect(viewer.events.filter(({ name }) => name === 'fire')).toHaveLength(1)
    expect(stage.chat).toEqual(['Tank: Hello', 'Hi'])
    expect(lan.sent.filter(one => one.type !== ENTITY_STATE)).toMatchObject([{ text: 'Hi' }])
    expect([lan.entities('Ada').length, lan.entities('Tank').length]).toEqual([1, 0])

    lan.send(stateAt([20, 0, 0], undefined, { appearance: DEACTIVATED }))
    stage.run(2)
    expect(lan.entities('Tank')).toEqual([])
    stage.sim.crash(lan.gateways.find(({ gateway }) => !gateway.status.isStandingBy)!.peer)
    stage.run(20, drive)
    expect(named(viewer, /^dis:/).map(({ name }) => name)).toEqual([TANK])
    expect(stage.sim.now - lan.states('Ada').at(-1)!.at).toBeLessThan(5000)
    expectNear(add(named(viewer, TANK)[0].position, [-20, 0, 0]), [0, 0, 0])
  })
})
