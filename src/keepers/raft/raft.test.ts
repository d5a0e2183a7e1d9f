// The properties of the Raft paper and dissertation. The cluster also checks those of safety in every test.
import { describe, expect, test } from 'vitest'
import { bytesOf, Cluster, type Packet, type Replica } from '../../testing/raft/cluster.js'
import type { Signatures } from './types.js'

const ELECTION_MS = 10_000
const isKind = (kind: string) => (packet: Packet) => packet.message.kind === kind
const isRealVoting = ({ message }: Packet): boolean => 'isPreVote' in message && !message.isPreVote

function fill(cluster: Cluster, leader: Replica, cells: number): void {
  for (let key = 0; key < cells; key++) cluster.write(leader, `k${key}`)
}

function askVote(cluster: Cluster, from: string, to: string, term: number, stateTerm = 0, sequence = 0): boolean {
  const votes = cluster.hold(isKind('vote'))
  const message = { kind: 'requestVote', term, stateTerm, sequence, isPreVote: false } as const
  cluster.deliver([{ from, to, group: cluster.first, message }])
  return votes.length > 0
}

describe('election safety', () => {
  test('the first member leads without an election, and a majority replaces it when it fails', () => {
    const cluster = new Cluster('abc')
    expect(cluster.leader()).toBe(cluster.replica('a'))
    cluster.peers.a.crash()
    cluster.run(ELECTION_MS)
    expect([...cluster.recordOf().leaders.values()]).toEqual(['a', 'b'])
  })

  test('a voter votes once in a term, even across a restart', () => {
    const cluster = new Cluster('abc')
    cluster.peers.c.restart()
    expect(askVote(cluster, 'a', 'c', 1)).toBe(true)
    cluster.peers.c.restart()
    expect(askVote(cluster, 'b', 'c', 1)).toBe(false)
    expect(askVote(cluster, 'b', 'c', 2)).toBe(true)
  })

  test("a candidate's vote for itself is on disk before it asks for others", () => {
    const cluster = new Cluster('abc')
    cluster.peers.a.crash()
    const requests = cluster.hold(isRealVoting)
    cluster.runUntil(() => requests.length > 0)
    expect(cluster.peers.b.disk.get(cluster.first)).toMatchObject({ term: 1, votedFor: 'b' })
  })

  test('a doubled vote counts once', () => {
    const cluster = new Cluster('abcde')
    cluster.peers.a.crash()
    const votes = cluster.hold(packet => isRealVoting(packet) && packet.message.kind === 'vote')
    cluster.runUntil(() => votes.length > 0)
    cluster.deliver([votes[0], votes[0]])
    expect(cluster.leader()).toBeUndefined()
    cluster.deliver(votes)
    expect(cluster.leader()).toBeDefined()
  })

  test('CheckQuorum: a leader that is heard but hears nobody makes way', () => {
    const cluster = new Cluster('abc')
    cluster.cut('b', 'a').cut('c', 'a')
    cluster.run(2 * ELECTION_MS)
    expect(cluster.replica('a').lead).toBeUndefined()
    expect(cluster.leader()).toBeDefined()
  })
})

describe('PreVote', () => {
  test('a voter that was cut off for an hour comes back without a new term', () => {
    const cluster = new Cluster('abc')
    cluster.isolate('c')
    cluster.run(3_600_000)
    cluster.heal()
    cluster.run(ELECTION_MS)
    expect(cluster.replica('c')).toMatchObject({ term: 0, leader: 'a' })
  })

  test('a voter that alone cannot hear the leader does not unseat it', () => {
    const cluster = new Cluster('abc')
    cluster.cut('a', 'c')
    cluster.run(60_000)
    expect([...cluster.recordOf().leaders.values()]).toEqual(['a'])
  })

  test('a candidate that is left with a later term is taken back in', () => {
    const cluster = new Cluster('abc')
    cluster.peers.c.step(() => cluster.replica('c').enterTerm(7))
    cluster.run(2 * ELECTION_MS)
    cluster.write(cluster.leader()!)
    cluster.run(500)
    expect(cluster.replica('c').sequence).toBe(1)
  })
})

describe('leader completeness', () => {
  test('a voter that lacks a committed entry is not elected', () => {
    const cluster = new Cluster('abc')
    cluster.isolate('b')
    const write = cluster.write(cluster.replica('a'))
    cluster.run(500)
    expect(write.isDone).toBe(true)
    cluster.peers.a.crash()
    cluster.heal()
    cluster.run(ELECTION_MS)
    expect(cluster.leader()).toBe(cluster.replica('c'))
    expect(cluster.replica('b').machine.cells).toEqual({ x: '1;' })
  })

  test('a later term outranks a longer log', () => {
    const cluster = new Cluster('abc')
    cluster.peers.a.crash()
    cluster.run(ELECTION_MS)
    cluster.peers.c.restart()
    expect(askVote(cluster, 'a', 'c', 5, 0, 99)).toBe(false)
    expect(askVote(cluster, 'a', 'c', 5, 1, 0)).toBe(true)
  })

  test('committed entries outlive a restart of all', () => {
    const cluster = new Cluster('abc')
    cluster.write(cluster.replica('a'))
    cluster.run(500)
    for (const peer of Object.values(cluster.peers)) peer.restart()
    cluster.run(ELECTION_MS)
    expect(cluster.leader()!.machine.cells).toEqual({ x: '1;' })
  })
})

describe('state machine safety', () => {
  test('a minority commits nothing, and loses what it had applied', () => {
    const cluster = new Cluster('abcde')
    cluster.isolate('ab')
    const lost = cluster.write(cluster.replica('a'), 'lost')
    cluster.run(ELECTION_MS)
    expect(cluster.replica('b').machine.cells.lost).toBe('1;')
    const kept = cluster.write(cluster.leader()!, 'kept')
    cluster.heal()
    cluster.run(ELECTION_MS)
    expect([lost.isDone, kept.isDone]).toEqual([false, true])
    for (const name of 'ab') expect(cluster.replica(name).machine.cells).toEqual({ lost: '', kept: '2;' })
  })

  test("an earlier term's entry is not committed until a majority has it from this leader", () => {
    const cluster = new Cluster('abc')
    cluster.write(cluster.replica('a'))
    cluster.run(500)
    cluster.peers.a.crash()
    const installs = cluster.hold(isKind('install'))
    cluster.runUntil(() => installs.length > 0)
    let isCommitted = false
    cluster.act(cluster.leader()!, lead => lead.afterCommit(() => (isCommitted = true)))
    cluster.run(2000)
    expect(isCommitted).toBe(false)
    cluster.deliver(installs)
    cluster.run(200)
    expect(isCommitted).toBe(true)
  })

  test('entries that are lost, doubled and reordered are applied once and in order', () => {
    const cluster = new Cluster('abc')
    cluster.network = { loss: 0.2, doubling: 0.3, lateness: 0.5, lateMs: 800 }
    for (let count = 0; count < 100; count++) {
      cluster.write(cluster.replica('a'))
      cluster.run(50)
    }
    cluster.run(ELECTION_MS)
    for (const name of 'bc') expect(cluster.replica(name).machine.cells).toEqual(cluster.replica('a').machine.cells)
  })
})

describe('ReadIndex', () => {
  test('passes after one round trip, or at once in a group of one', () => {
    const [cluster, alone] = [new Cluster('abc'), new Cluster('a')]
    const read = cluster.read(cluster.replica('a'))
    expect([read.isDone, alone.read(alone.replica('a')).isDone]).toEqual([false, true])
    cluster.run(100)
    expect(read.isDone).toBe(true)
  })

  test('never passes on a deposed leader, whatever acknowledgements were under way', () => {
    const cluster = new Cluster('abc')
    const acks = cluster.hold(({ to }) => to === 'a')
    cluster.read(cluster.replica('a'))
    cluster.run(100)
    cluster.isolate('a')
    cluster.runUntil(() => cluster.leader() !== cluster.replica('a'))
    const read = cluster.read(cluster.replica('a'))
    cluster.deliver(acks)
    cluster.heal()
    cluster.run(ELECTION_MS)
    expect(read.isDone).toBe(false)
  })

  test('never passes on a leader that was frozen while another was elected', () => {
    const cluster = new Cluster('abc')
    cluster.read(cluster.replica('a'))
    cluster.peers.a.freeze()
    cluster.run(ELECTION_MS)
    cluster.write(cluster.leader()!)
    cluster.run(500)
    const read = cluster.read(cluster.replica('a'))
    cluster.peers.a.thaw()
    cluster.run(ELECTION_MS)
    expect(read.isDone).toBe(false)
  })

  test('does not pass before the entries that the read has seen are committed', () => {
    const cluster = new Cluster('abc')
    cluster.isolate('a')
    cluster.write(cluster.replica('a'))
    cluster.heal()
    const read = cluster.read(cluster.replica('a'))
    cluster.run(100)
    expect([cluster.replica('b').sequence, read.isDone]).toEqual([0, false])
    cluster.run(2000)
    expect(read.isDone).toBe(true)
  })
})

describe('learners', () => {
  function withLearners(): Cluster {
    const cluster = new Cluster('abc', { idle: 'de' })
    cluster.write(cluster.replica('a'))
    for (const name of 'de') cluster.act(cluster.replica('a'), lead => lead.addLearner(name))
    cluster.run(500)
    return cluster
  }

  test('get the entries, and count for neither a commit nor a read', () => {
    const cluster = withLearners()
    cluster.isolate('ade')
    const outcomes = [cluster.read(cluster.replica('a')), cluster.write(cluster.replica('a'))]
    cluster.run(ELECTION_MS)
    expect(cluster.replica('d').machine.cells).toEqual({ x: '1;2;' })
    expect(outcomes).toEqual([{ isDone: false }, { isDone: false }])
    expect(cluster.replica('a').lead).toBeUndefined()
  })

  test('never stand, and their votes do not count', () => {
    const cluster = withLearners()
    for (const name of 'ac') cluster.peers[name].crash()
    const sent = cluster.hold(({ from, message }) => from !== 'b' && message.kind === 'requestVote')
    cluster.run(60_000)
    for (const isPreVote of [true, false])
      cluster.deliver([{ from: 'd', to: 'b', group: cluster.first, message: { kind: 'vote', term: 1, isPreVote } }])
    expect(sent).toEqual([])
    expect(cluster.replica('b').term).toBe(0)
  })
})

describe('InstallSnapshot', () => {
  test.each([0, 0.1])('many chunks add up to the state while writes go on, with a loss of %d', loss => {
    const cluster = new Cluster('a', { idle: 'b' })
    const leader = cluster.replica('a')
    fill(cluster, leader, 200)
    let lastIndex = 0
    cluster.network = { loss, doubling: 0.2, lateness: 0.2, lateMs: 300 }
    cluster.intercept = ({ message }) => {
      if (message.kind === 'install') lastIndex = message.index
      return false
    }
    cluster.act(leader, lead => lead.addLearner('b'))
    for (let count = 0; leader.lead!.followers.get('b')!.acked === undefined; count++) {
      expect(count).toBeLessThan(400)
      cluster.write(leader, `k${count % 10}`)
      cluster.run(200)
    }
    cluster.run(ELECTION_MS)
    expect(lastIndex).toBeGreaterThan(5)
    expect(cluster.replica('b').machine.cells).toEqual(leader.machine.cells)
  })

  test('begins again for a follower that restarts in the middle', () => {
    const cluster = new Cluster('a', { idle: 'b' })
    fill(cluster, cluster.replica('a'), 100)
    cluster.act(cluster.replica('a'), lead => lead.addLearner('b'))
    cluster.run(400)
    expect(cluster.replica('b').sequence).toBe(0)
    cluster.peers.b.restart()
    cluster.run(20_000)
    expect(cluster.replica('b').machine.cells).toEqual(cluster.replica('a').machine.cells)
  })

  test('a late copy does not take a follower back', () => {
    const cluster = new Cluster('a', { idle: 'b' })
    const installs = cluster.hold(isKind('install'))
    cluster.act(cluster.replica('a'), lead => lead.addLearner('b'))
    cluster.run(200)
    cluster.deliver(installs)
    cluster.write(cluster.replica('a'))
    cluster.run(200)
    cluster.deliver(installs)
    expect(cluster.replica('b').sequence).toBe(1)
  })

  test('serves a voter that has fallen behind the log', () => {
    const cluster = new Cluster('abc')
    cluster.isolate('c')
    cluster.act(cluster.replica('a'), lead => {
      for (let count = 0; count < 5000; count++) lead.propose({ key: 'x' })
    })
    cluster.write(cluster.replica('a'))
    cluster.run(1000)
    cluster.heal()
    cluster.run(2000)
    expect(cluster.replica('c')).toMatchObject({ sequence: 5001, machine: { cells: { x: '1;' } } })
  })

  test('a long log is not cut from under a follower whose last chunk is on its way', () => {
    const cluster = new Cluster('a', { idle: 'bc' })
    const leader = cluster.replica('a')
    const installs = cluster.hold(isKind('install'))
    const propose = (count: number): void =>
      cluster.act(leader, lead => Array.from({ length: count }, () => lead.propose({ key: 'x' })))
    cluster.act(leader, lead => lead.addLearner('b'))
    cluster.run(250)
    propose(8190)
    cluster.act(leader, lead => lead.addLearner('c'))
    cluster.run(250)
    propose(10)
    cluster.run(250)
    cluster.deliver(installs.filter(({ to }) => to === 'c'))
    cluster.run(1000)
    expect(cluster.replica('c').sequence).toBe(8200)
  })

  // A known limit, stated at `StateMachine.digest`: a chunk does not say which state its digest was taken from.
  test('misses a part that changed after the digest, and has changed back in the leader', () => {
    const cluster = new Cluster('a', { idle: 'b' })
    const leader = cluster.replica('a')
    const copies: Packet[] = []
    cluster.intercept = packet => isKind('digest')(packet) && copies.push(packet) < 0
    cluster.act(leader, lead => lead.addLearner('b'))
    cluster.run(500)
    cluster.write(leader)
    cluster.run(500)
    cluster.isolate('b')
    cluster.act(leader, lead => Array.from({ length: 5000 }, () => lead.propose({ key: 'x' })))
    cluster.run(500)
    cluster.heal()
    cluster.deliver(copies)
    expect(() => cluster.run(2000)).toThrow('log matching')
  })
})

describe('attestations', () => {
  function attest(cluster: Cluster): Signatures[] {
    const carried: Signatures[] = []
    const command = { key: 'x', value: 'sound', isAttested: true }
    cluster.act(cluster.replica('a'), lead =>
      lead.proposeAttested(command, bytesOf('sound in 0'), all => carried.push(all))
    )
    return carried
  }

  test('a majority of distinct voters signs, and the leader is told once', () => {
    const cluster = new Cluster('abcde')
    cluster.network.doubling = 0.7
    cluster.replica('b').machine.isWilling = false
    const carried = attest(cluster)
    cluster.run(2000)
    const signed = (index: number) => ({ index, signature: bytesOf(`${'abcde'[index]}: sound in 0`) })
    expect(carried).toEqual([[0, 2, 3].map(signed)])
  })

  test('are not carried by voters that refuse or sign something else, nor by learners', () => {
    const cluster = new Cluster('abc', { idle: 'd' })
    cluster.act(cluster.replica('a'), lead => lead.addLearner('d'))
    cluster.run(500)
    cluster.replica('b').machine.isWilling = false
    cluster.replica('c').machine.attest = () => bytesOf('something else')
    const carried = attest(cluster)
    cluster.run(2000)
    expect(carried).toEqual([])
  })

  test('count in an acknowledgement that a later one has overtaken', () => {
    const cluster = new Cluster('abc')
    const acks = cluster.hold(({ message }) => message.kind === 'ack' && message.attestations.length > 0)
    const carried = attest(cluster)
    cluster.write(cluster.replica('a'))
    cluster.run(500)
    cluster.deliver(acks)
    expect(carried).toHaveLength(1)
  })
})
