// A ledger storm's short faults. They read the keepers' true state, to aim at them and to stay within the guarantees.
import type { KeptState } from '../../../src/world/index.js'
import { between, oneOf, someOf } from '../../kernel/random.js'
import { names, span, lossAndJitter, LOSSES } from '../overlay/faults.js'
import type { Harness } from './harness.js'
import type { Peer } from '../../engine/peer.js'

type Replica<Ring extends 'replicas' | 'ledgerReplicas'> = KeptState[Ring][number] & { peer: Peer }

const MIN_PEERS = 5
const AMBUSH_TRIES = 30
const AMBUSH_GAP_MS = 30

export function ledgerReplicasOf(peers: readonly Peer[]): Array<Replica<'ledgerReplicas'>> {
  return peers.flatMap(peer => peer.world.keeping.inspect().ledgerReplicas.map(replica => ({ ...replica, peer })))
}

export function ledgerLeadersOf(peers: readonly Peer[]): Array<Replica<'ledgerReplicas'>> {
  return ledgerReplicasOf(peers.filter(({ world }) => world.keeping.stats.leads > 0)).filter(one => one.isLeader)
}

/** In the archive. */
export function replicasOf(peers: readonly Peer[]): Array<Replica<'replicas'>> {
  return peers.flatMap(peer => peer.world.keeping.inspect().replicas.map(replica => ({ ...replica, peer })))
}

export class ShortFaults {
  /** Crashed or left, and due to restart. */
  private readonly down = new Set<Peer>()
  private partitions = 0

  constructor(
    private readonly harness: Harness,
    private readonly population: number
  ) {}

  inject(): void {
    const { harness } = this
    const faults = [
      () => this.hit(this.victims()),
      () => this.hit(this.victims()),
      () => this.ambush(AMBUSH_TRIES),
      () => this.ambush(AMBUSH_TRIES),
      () => harness.onCommit.push(caller => this.hit([caller, ...this.victims()], 'just after a commit')),
      () => harness.random() < 0.3 && harness.onCommit.push(() => this.stop(harness.simulation.peers, 'crash', 5000)),
      () => this.depart(oneOf(harness.random, this.victims())),
      () => this.join(),
      () => harness.note(lossAndJitter(harness, [0, ...LOSSES])),
      () => this.replaceKeeper()
    ]
    oneOf(harness.random, faults)()
  }

  /** Until the next calm, or their restart. */
  takeDown(peers: readonly Peer[]): void {
    for (const peer of peers.filter(({ isAlive }) => isAlive)) {
      this.harness.simulation.crash(peer)
      if (!this.harness.departed.has(peer.peerRecord.id)) this.down.add(peer)
    }
  }

  calm(): void {
    const { simulation } = this.harness
    simulation.heal()
    simulation.setConditions({ loss: 0, jitterMs: 0 })
    for (const peer of simulation.peers) simulation.thaw(peer)
    for (const peer of [...this.down].sort((a, b) => Number(a.isBrowser) - Number(b.isBrowser))) this.restart(peer)
    this.harness.note('all heals')
  }

  /** A leader, some or most of a shard, or anybody. */
  private victims(): Peer[] {
    const { random, simulation } = this.harness
    const { peers } = simulation
    const leaders = (random() < 0.75 ? ledgerReplicasOf(peers) : replicasOf(peers)).filter(({ isLeader }) => isLeader)
    const aim = random()
    if (leaders.length === 0 || aim < 0.25) return someOf(random, peers, oneOf(random, [1, 2]))
    const { peer: leader, members } = oneOf(random, leaders)
    if (aim < 0.65) return [leader]
    const shard = peers.filter(({ peerRecord }) => members.includes(peerRecord.id))
    return someOf(random, shard, oneOf(random, [1, 2, 2, 3]))
  }

  /** Waits for a transaction to hold locks, then hits a keeper of them or the latest caller. */
  private ambush(tries: number): void {
    const { harness } = this
    const locked = ledgerLeadersOf(harness.simulation.peers).filter(({ inDoubt }) => inDoubt > 0)
    if (locked.length === 0 && tries > 0) harness.later(AMBUSH_GAP_MS, () => this.ambush(tries - 1))
    if (locked.length === 0) return
    const { peer } = oneOf(harness.random, locked)
    const caller = harness.callers.slice(-1)
    const victims = oneOf(harness.random, [[peer], [peer], caller, [peer, ...caller]])
    const [, slowestMs] = harness.simulation.settings.latencyMs
    harness.later(between(harness.random, 0, 3 * slowestMs), () => this.hit(victims, 'in mid-commit'))
  }

  private hit(aimedAt: readonly Peer[], when?: string): void {
    const { harness } = this
    const { simulation, random } = harness
    const victims = [...new Set(aimedAt)].filter(peer => peer.isAlive)
    if (victims.length === 0) return
    if (when !== undefined) harness.note(`${when}:`)
    const how = oneOf(random, ['crash', 'crash', 'crash', 'leave', 'freeze', 'cut', 'cut', 'depart'] as const)
    const durationMs = span(random)
    if (how === 'depart') this.depart(victims[0])
    else if (how === 'cut') this.cut(victims, durationMs)
    else if (how === 'freeze') {
      for (const peer of victims) simulation.freeze(peer, durationMs)
      harness.note(`freeze ${names(victims)} for ${durationMs} ms`)
    } else this.stop(victims, how, durationMs)
  }

  private stop(victims: readonly Peer[], how: 'crash' | 'leave', withinMs: number): void {
    const { harness } = this
    for (const peer of victims) {
      harness.simulation[how](peer)
      if (harness.departed.has(peer.peerRecord.id)) continue
      this.down.add(peer)
      harness.later(between(harness.random, 0.3, 1) * withinMs, () => this.restart(peer))
    }
    harness.note(`${how} ${names(victims)}`)
  }

  restart(peer: Peer): void {
    const { simulation } = this.harness
    const hasWayIn = simulation.peers.some(other => !other.isBrowser && other.overlay.isPlaced)
    // A tab gets in only through a Node peer. A Node peer opens its world, whoever else is there.
    if (peer.isBrowser && !hasWayIn) return this.harness.later(1000, () => this.restart(peer))
    if (!this.down.delete(peer)) return
    simulation.restart(peer, hasWayIn ? {} : { via: 'found' })
    this.harness.note(`restart ${peer.id}`)
  }

  private cut(victims: readonly Peer[], durationMs: number): void {
    const { harness } = this
    const { simulation, random } = harness
    const company = someOf(random, simulation.peers, Math.floor(oneOf(random, [0, 0.2, 0.5]) * simulation.peers.length))
    const side = [...new Set([...victims, ...company])]
    const way = oneOf(random, ['both ways', 'both ways', 'from being heard', 'from hearing'])
    const inside = way === 'from hearing' ? simulation.peers.filter(peer => !side.includes(peer)) : side
    const partition = ++this.partitions
    simulation.partition({ inside, oneWay: way !== 'both ways' })
    harness.note(`cut off ${names(side)} ${way}`)
    harness.later(durationMs, () => {
      if (partition !== this.partitions) return
      simulation.heal()
      harness.note('heal')
    })
  }

  /** For good, but only if each configuration that any replica knows keeps a quorum. The founder stays, to recover. */
  depart(peer: Peer | undefined): void {
    const { simulation, departed, names: persons, random } = this.harness
    if (!peer?.isAlive || departed.has(peer.peerRecord.id) || peer.id === '0') return
    // The replicas of a peer that is down cannot be seen.
    if (persons.size - departed.size <= MIN_PEERS || this.down.size > 1) return
    const stays = (person: string): boolean => person !== peer.peerRecord.id && !departed.has(person)
    const replicas = [...replicasOf(simulation.peers), ...ledgerReplicasOf(simulation.peers)]
    if (replicas.some(({ members }) => 2 * members.filter(stays).length <= members.length)) return
    const how = oneOf(random, ['crash', 'leave', 'retire'] as const)
    departed.add(peer.peerRecord.id)
    simulation[how](peer)
    this.harness.note(`${how} ${peer.id} for good`)
  }

  /** The founder names a keeper in the place of another. */
  private replaceKeeper(): void {
    const { harness } = this
    const founder = harness.simulation.peers.find(({ id }) => id === '0')
    if (harness.keepers === 'anyone' || harness.keepers === 1 || !founder || !founder.isReady || harness.random() < 0.5)
      return
    const { voters } = founder.world.keeping.stats
    const candidates = harness.actors.filter(({ peerRecord }) => !voters.includes(peerRecord.id))
    const others = voters.filter(person => person !== founder.peerRecord.id)
    const [named, dropped] = [oneOf(harness.random, candidates), oneOf(harness.random, others)]
    if (!named || !dropped) return
    founder.world.keeping.decree(founder.now, { keeper: named.peerRecord.id }, () => {})
    founder.world.keeping.decree(founder.now, { keeper: dropped, undo: true }, () => {})
    harness.note(`name ${named.id} in the place of ${harness.names.get(dropped)}`)
  }

  private join(): void {
    const { harness } = this
    const room = this.population + 1 - (harness.names.size - harness.departed.size)
    if (room > 0) harness.note(`join ${names(Array.from({ length: Math.min(2, room) }, () => harness.enter()))}`)
  }
}
