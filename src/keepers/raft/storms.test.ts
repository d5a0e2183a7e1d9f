// Random faults. The cluster checks safety throughout, and once they end every group must serve again.
import { expect, test } from 'vitest'
import { Cluster, groupOf, type Replica } from '../../testing/raft/cluster.js'
import type { Config } from './types.js'

const PEERS = 'abcdefg'
const SEEDS_PER_TEST = 40
const ROUNDS = 150
const MAX_GROUPS = 8
const HOUR_MS = 3_600_000
const RECOVERY_MS = 60_000

function storm(seed: number): void {
  const size = 3 + (seed % 3)
  const cluster = new Cluster(PEERS.slice(0, size), { idle: PEERS.slice(size), seed })
  const { random } = cluster
  const peers = Object.values(cluster.peers)
  const pick = <T>(some: readonly T[]): T => some[Math.floor(random() * some.length)]
  const someOf = (names: Iterable<string>): string => [...names].filter(() => random() < 0.5).join('')
  const leaders = (): Replica[] =>
    peers.flatMap(peer => (peer.isRunning ? [...peer.replicas.values()].filter(({ lead }) => lead) : []))
  const victim = () => cluster.peers[(random() < 0.5 && pick(leaders())?.host.self) || pick(peers).name]
  const revive = (): void => peers.forEach(peer => (peer.isUp ? peer.thaw() : peer.restart()))
  let shards = 0

  const faults = [
    () => cluster.isolate(someOf(PEERS)),
    () => cluster.isolate(victim().name),
    () => cluster.cut(victim().name, victim().name),
    () => victim().crash(),
    () => victim().restart(),
    () => victim().freeze(),
    () => (victim().isDoomed = true),
    () => (cluster.network = { loss: random() / 4, doubling: random() / 3, lateness: random() / 2, lateMs: 20_000 }),
    () => cluster.sleep(Math.floor(random() * 5 * 3600)),
    ...[0, 1, 2].flatMap(() => [revive, () => cluster.heal()])
  ]

  function use(replica: Replica): void {
    const { followers } = replica.lead!
    const [choice, { name }] = [random(), pick(peers)]
    const successor = (): Config =>
      groupOf(someOf([...followers.keys(), replica.host.self]) || replica.host.self, `${++shards}`)
    if (choice < 0.25) cluster.read(replica)
    else if (replica.successors) return
    else if (choice < 0.9) cluster.write(replica, `k${Math.floor(random() * 8)}`)
    else if (choice < 0.99 || seed % 2 === 0 || shards >= MAX_GROUPS) {
      if (name !== replica.host.self && !followers.has(name)) cluster.act(replica, lead => lead.addLearner(name))
    } else cluster.act(replica, lead => lead.reconfigure(random() < 0.5 ? [successor()] : [successor(), successor()]))
  }

  for (let round = 0; round < ROUNDS; round++) {
    if (random() < 0.6) pick(faults)()
    for (let count = 0; count < 3; count++) {
      const replica = pick(leaders())
      if (replica) use(replica)
      cluster.run(random() ** 3 * 2500)
    }
    if (round !== ROUNDS / 2 || seed % SEEDS_PER_TEST !== 1) continue
    cluster.isolate(someOf(PEERS))
    cluster.run(2 * HOUR_MS)
  }

  cluster.heal()
  cluster.network = { loss: 0, doubling: 0, lateness: 0, lateMs: 0 }
  for (const peer of peers) peer.isDoomed = false
  revive()
  cluster.run(RECOVERY_MS)
  for (const [group, { reconfigurations }] of cluster.histories) {
    if (reconfigurations.length > 0) continue
    const leader = cluster.leader(group)
    expect(leader, 'a leader').toBeDefined()
    const outcomes = [cluster.write(leader!), cluster.read(leader!)]
    cluster.run(500)
    expect(outcomes).toEqual([{ isDone: true }, { isDone: true }])
    for (const name of group.members) expect(cluster.replica(name, group).position.sequence).toBe(leader!.sequence)
  }
}

test.each([0, 1, 2, 3, 4, 5].map(batch => batch * SEEDS_PER_TEST))(
  'safety and recovery in storms, from seed %d',
  first => {
    for (let seed = first; seed < first + SEEDS_PER_TEST; seed++)
      try {
        storm(seed)
      } catch (error) {
        throw new Error(`seed ${seed}: ${String(error)}`, { cause: error })
      }
  }
)
