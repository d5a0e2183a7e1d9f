// The faults that a storm draws from. Each returns a description of what it did, or undefined if it could do nothing.
import { between, oneOf, someOf, type Random } from '../../kernel/random.js'
import type { Wanderer } from '../../workloads/movement/walkers.js'
import type { Simulation } from '../../engine/simulation.js'
import { MIN_CROWD, type StormWorld } from './world.js'
import type { Peer } from '../../engine/peer.js'

export const LOSSES = [0, 0.01, 0.1, 0.3]

interface Seeded {
  readonly simulation: Simulation
  readonly random: Random
}

export interface FaultTarget extends Seeded {
  readonly world: StormWorld
  /** By the peer's id. */
  readonly avatars: Map<string, Wanderer>
  /** Lets a fault take its next step, unless the storm is over by then. */
  later(delayMs: number, step: () => string | undefined): void
}

type Fault = (target: FaultTarget) => string | undefined

export function addPeer({ simulation, world, avatars }: FaultTarget): Peer {
  const avatar = world.spawn()
  const peer = simulation.add(world.motionOf(avatar).position)
  avatars.set(peer.id, avatar)
  return peer
}

function remove({ simulation, world, random }: FaultTarget, how: 'crash' | 'leave', count: number): string | undefined {
  const spare = simulation.peers.length - Math.min(MIN_CROWD, Math.ceil(world.population / 2))
  const victims = someOf(random, simulation.peers, Math.max(0, Math.min(count, spare)))
  for (const peer of victims) simulation[how](peer)
  return victims.length === 0 ? undefined : `${how} ${names(victims)}`
}

const crash: Fault = target => remove(target, 'crash', few(target))
const leave: Fault = target => remove(target, 'leave', few(target))
const massCrash: Fault = target =>
  remove(target, 'crash', Math.floor(between(target.random, 0.3, 0.8) * target.simulation.peers.length))

const join: Fault = target => {
  const room = target.world.population - target.simulation.peers.length
  if (room <= 0) return undefined
  return `join ${names(Array.from({ length: Math.ceil(target.random() * room) || 1 }, () => addPeer(target)))}`
}

const rejoin: Fault = ({ simulation, world, random, avatars }) => {
  const peer = oneOf(random, simulation.peers)
  const how = oneOf(random, ['crash', 'leave'] as const)
  const isElsewhere = random() < 0.3
  simulation[how](peer)
  if (isElsewhere) avatars.set(peer.id, world.spawn())
  simulation.restart(peer, { position: world.motionOf(avatars.get(peer.id)!).position })
  return `${how} ${peer.id} and restart it ${isElsewhere ? 'elsewhere' : 'in place'}`
}

const teleport: Fault = target => {
  const { simulation, world, random, avatars } = target
  const peers = someOf(random, simulation.peers, few(target))
  for (const peer of peers) {
    const avatar = world.spawn()
    avatars.set(peer.id, avatar)
    simulation.teleport(peer, world.motionOf(avatar).position)
  }
  return `teleport ${names(peers)}`
}

const freeze: Fault = target => {
  const peers = someOf(target.random, target.simulation.peers, few(target))
  const durationMs = span(target.random)
  for (const peer of peers) target.simulation.freeze(peer, durationMs)
  return `freeze ${names(peers)} for ${durationMs} ms`
}

export function lossAndJitter({ simulation, random }: Seeded, losses = LOSSES): string {
  const conditions = { loss: oneOf(random, losses), jitterMs: oneOf(random, [0, 20, 200]) }
  simulation.setConditions(conditions)
  return `loss ${conditions.loss}, jitter ${conditions.jitterMs} ms`
}

const jitter: Fault = ({ simulation, random }) => {
  const jitterMs = oneOf(random, [0, 20, 200])
  simulation.setConditions({ jitterMs })
  return `jitter ${jitterMs} ms`
}

const partition: Fault = target => {
  const { simulation, random } = target
  const oneWay = random() < 0.4
  const westFirst = simulation.peers.toSorted((a, b) => a.position[0] - b.position[0])
  const count = Math.ceil(between(random, 0.02, 0.5) * westFirst.length)
  const inside = oneOf(random, [undefined, westFirst.slice(0, count), someOf(random, westFirst, count)])
  simulation.partition({ inside, oneWay })
  target.later(span(random), () => {
    simulation.heal()
    return 'heal'
  })
  return `cut off ${inside === undefined ? 'a random half' : names(inside)}${oneWay ? ', one way' : ''}`
}

/** Joins are listed three times, to balance the faults that remove peers. */
export const FAULTS: readonly Fault[] = [
  crash,
  leave,
  massCrash,
  join,
  join,
  join,
  rejoin,
  teleport,
  freeze,
  lossAndJitter,
  partition
]

/** Nothing that is sent is lost, and nobody crashes. */
export const CLEAN_FAULTS: readonly Fault[] = [leave, leave, join, join, teleport, jitter]

function few({ random, world }: FaultTarget): number {
  return 1 + Math.floor((random() * world.population) / 10)
}

/** From 0.3 s to 30 s, so that some faults end before any timeout and some outlast them all. */
export function span(random: Random): number {
  return Math.round(300 * 100 ** random())
}

export function names(peers: readonly Peer[]): string {
  return peers.map(peer => peer.id).join(',')
}
