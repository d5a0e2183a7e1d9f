// The other tests rely on these faults happening, and on these checks failing.
import { expect, test } from 'vitest'
import { Cluster } from '../../testing/raft/cluster.js'
import { History } from '../../testing/raft/history.js'

test('a crash loses the write under way, and the messages that waited for it', () => {
  const cluster = new Cluster('abc')
  cluster.peers.a.isDoomed = true
  cluster.write(cluster.replica('a'))
  cluster.run(500)
  cluster.peers.a.restart()
  expect(['a', 'b', 'c'].map(name => cluster.replica(name).sequence)).toEqual([0, 0, 0])
})

test('a history that breaks a property is refused', () => {
  const history = new History()
  history.elected('a', 0, {})
  history.stored({ stateTerm: 0, sequence: 1, cells: { x: '1;' } })
  history.committed(0, { x: '1;' })
  expect(() => history.elected('b', 0, {})).toThrow('election safety')
  expect(() => history.elected('b', 1, {})).toThrow('leader completeness')
  expect(() => history.stored({ stateTerm: 0, sequence: 1, cells: {} })).toThrow('log matching')
  expect(() => history.committed(1, { x: '2;' })).toThrow('state machine safety')
})
