import { expect, test } from 'vitest'
import { DETONATION, type Detonation } from '../../src/gateways/dis/pdu/types.js'
import { fireAt, ORIGIN } from '../../src/testing/pdus.js'
import type { Vector3 } from '../../src/world/index.js'
import { riseAt } from '../land/brush.js'
import { TRIO } from '../objects/stage.js'
import { Exercise, Lan } from './exercise.js'

const RESULTS = { entityImpact: 1, groundImpact: 3, detonation: 5, dud: 6 }

function detonationAt(position: Vector3, result: number): Detonation {
  return { ...fireAt(position, position[0]), type: DETONATION, offset: [0, 0, 0], result, records: [] }
}

test.each([
  [true, [-1.5, -1.5, 0, 0]],
  [false, [0, 0, 0, 0]]
])('with craters %s, two gateways on one network leave %j', (craters, depths) => {
  const [exercise, lan] = [new Exercise(TRIO), new Lan()]
  for (const peer of exercise.peers.slice(0, 2)) exercise.gateway(peer, lan, { origin: ORIGIN, craters })
  exercise.run(8)
  lan.send(detonationAt([10, 40, 0], RESULTS.groundImpact))
  lan.send(detonationAt([30, 1, 0], RESULTS.entityImpact))
  lan.send(detonationAt([50, 40, 0], RESULTS.detonation))
  lan.send(detonationAt([70, 0, 0], RESULTS.dud))
  exercise.run(2)
  expect([10, 30, 50, 70].map(x => riseAt(exercise.peers[2], [x, 0]))).toEqual(
    depths.map(depth => expect.closeTo(depth, 1))
  )
})

test('a gateway says so where the scene forbids craters', async () => {
  const exercise = new Exercise(TRIO, { objects: { scene: { gravity: 9.81, sculpting: false, objects: [] } } })
  const lan = new Lan()
  const gateway = exercise.gateway(exercise.peers[0], lan, { origin: ORIGIN, craters: true })
  lan.send(detonationAt([10, 0, 0], RESULTS.groundImpact))
  await expect.poll(() => [...gateway.warnings]).toEqual([expect.stringMatching(/left no crater.*forbidden/)])
})
