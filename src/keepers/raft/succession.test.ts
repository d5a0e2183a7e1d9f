// Membership changes: a group ends with a reconfiguration, and its successors begin with its state.
import { expect, test } from 'vitest'
import { Cluster, groupOf } from '../../testing/raft/cluster.js'
import type { Config } from './types.js'

const [LEFT, RIGHT] = [groupOf('abd'), groupOf('cef')]

/** The leader has just proposed the successors, cut off with those named. */
function ending(successors: Config[], { cutOff = '', handoverMs = Infinity } = {}): Cluster {
  const cluster = new Cluster('abc', { idle: 'def', handoverMs })
  cluster.write(cluster.replica('a'))
  for (const name of 'def') cluster.act(cluster.replica('a'), lead => lead.addLearner(name))
  cluster.run(500)
  cluster.isolate(cutOff)
  cluster.act(cluster.replica('a'), lead => lead.reconfigure(successors))
  return cluster
}

function expectServing(cluster: Cluster, group: Config): void {
  const write = cluster.write(cluster.leader(group)!, 'y')
  cluster.run(1000)
  expect(write.isDone).toBe(true)
  expect(cluster.leader(group)!.machine.cells.x).toBe('1;')
}

test.each([[[]], [[groupOf('def')]], [[LEFT, RIGHT]]])('a group ends once, and succeeded by %j', successors => {
  const cluster = ending(successors)
  cluster.run(3000)
  expect(cluster.recordOf().reconfigurations).toMatchObject([{ term: 0, successors }])
  for (const group of successors) {
    expect(cluster.leader(group)).toMatchObject({ term: 0, leader: group.members[0] })
    expectServing(cluster, group)
  }
})

test('a group takes no entry after its last', () => {
  const cluster = ending([LEFT])
  expect(() => cluster.write(cluster.replica('a'))).toThrow('after the last')
})

test('one reconfiguration per group: a minority reconfigurations nothing, and the majority may choose other successors', () => {
  const cluster = ending([groupOf('ade')], { cutOff: 'ade' })
  cluster.run(10_000)
  expect(cluster.recordOf().reconfigurations).toEqual([])
  const chosen = groupOf('bca')
  cluster.act(cluster.leader()!, lead => lead.reconfigure([chosen]))
  cluster.run(1000)
  cluster.heal()
  cluster.run(10_000)
  expect(cluster.recordOf().reconfigurations).toMatchObject([{ successors: [chosen] }])
  expect(cluster.replica('a', chosen).machine.cells).toEqual({ x: '1;' })
})

test('without a limit on the handover, no reconfiguration comes before a majority of each successor has the state', () => {
  const cluster = ending([LEFT, RIGHT], { cutOff: 'ef' })
  cluster.run(600_000)
  expect(cluster.recordOf().reconfigurations).toEqual([])
  cluster.peers.f.crash()
  cluster.heal()
  cluster.run(5000)
  expect(cluster.recordOf().reconfigurations).toMatchObject([{ holders: ['a', 'b', 'c', 'd', 'e'] }])
  expectServing(cluster, RIGHT)
})

test('with a limit on the handover, the reconfiguration comes without them', () => {
  const cluster = ending([LEFT, RIGHT], { cutOff: 'ef', handoverMs: 4000 })
  cluster.run(3500)
  expect(cluster.recordOf().reconfigurations).toEqual([])
  cluster.run(1000)
  expect(cluster.recordOf().reconfigurations).toHaveLength(1)
})

test('the next leader finishes a handover whose leader has crashed', () => {
  const cluster = ending([LEFT, RIGHT], { cutOff: 'def' })
  cluster.run(500)
  cluster.peers.a.crash()
  cluster.heal()
  cluster.run(20_000)
  expect(cluster.recordOf().reconfigurations).toMatchObject([{ term: 1, successors: [LEFT, RIGHT] }])
  for (const group of [LEFT, RIGHT]) expectServing(cluster, group)
})

test('a reconfiguration that only its crashed leader knows is made again, for the same successors', () => {
  const cluster = ending([LEFT, RIGHT])
  cluster.runUntil(() => cluster.recordOf().reconfigurations.length > 0)
  cluster.peers.a.crash()
  cluster.run(20_000)
  cluster.peers.a.restart()
  cluster.run(5000)
  expect(cluster.recordOf().reconfigurations.map(({ term }) => term)).toEqual([0, 1])
  for (const group of [LEFT, RIGHT]) expectServing(cluster, group)
})
