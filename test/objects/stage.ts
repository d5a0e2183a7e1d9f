// Small shared worlds, with a record of what reaches each peer and a way to lose some of it.
import { expect } from 'vitest'
import { Reader } from '../../overlay/index.js'
import { message as table, type Message } from '../../src/messaging/messages.js'
import { WORLD_PAYLOAD } from '../../src/messaging/router.js'
import { unlessMalformed } from '../../src/wire/schema.js'
import { createSimulation, type Settings, type SimulatedPeer, type Simulation } from '../../sim/index.js'
import type { Wiring } from '../../src/world/wiring.js'
import { createSharedWorld, Refusal } from '../../src/world/index.js'
import type { Done, Holding, ObjectOptions, ObjectView, SharedWorldOptions, Vector3 } from '../../src/world/index.js'
import { add, distance, scaled } from '../../src/model/maths.js'

export const wiringOf = ({ world }: SimulatedPeer) => Reflect.get(world, 'wiring') as Wiring

export function messagesIn(payload: Uint8Array): Message[] {
  const [reader, all] = [new Reader(payload.subarray(1)), new Array<Message>()]
  while (!reader.isDone) all.push(table.read(reader))
  return all
}

export const firstKindIn = (payload: Uint8Array) => messagesIn(payload).at(0)?.kind

export type Spot = readonly [x: number, z: number]

export const TRIO: Spot[] = [
  [0, 0],
  [10, 0],
  [0, 10]
]

export interface Tap {
  options: SharedWorldOptions
  gossip: Array<{ topic: string; data: Uint8Array; verdict: string }>
  payloads: Uint8Array[]
  /** Asked for each gossiped or pushed batch. Repairs still arrive. */
  drops: () => boolean
}

export class Stage {
  readonly sim: Simulation
  /** Those that it began with. */
  readonly peers: SimulatedPeer[]
  private readonly taps = new Map<number, Tap>()

  constructor(spots: readonly Spot[] = TRIO, settings: Partial<Settings> = {}) {
    this.sim = createSimulation({ objects: {}, ...settings }, undefined, options => {
      const tap: Tap = { options, gossip: [], payloads: [], drops: () => false }
      this.taps.set(options.peerRecord.incarnation, tap)
      const world = createSharedWorld(options)
      const [gossiped, deliver] = [world.gossiped.bind(world), world.deliver.bind(world)]
      world.gossiped = (now, topic, data) => {
        const verdict = tap.drops() ? 'ignore' : gossiped(now, topic, data)
        tap.gossip.push({ topic, data, verdict })
        return verdict
      }
      world.deliver = message => {
        if (message.payload[0] !== WORLD_PAYLOAD) return deliver(message)
        tap.payloads.push(message.payload.slice())
        return (unlessMalformed(() => firstKindIn(message.payload)) === 'push' && tap.drops()) || deliver(message)
      }
      return world
    })
    this.peers = spots.map(([x, z]) => {
      this.sim.runFor(50)
      return this.sim.add([x, 0, z])
    })
    this.wait(8)
  }

  tap(peer: SimulatedPeer): Tap {
    return this.taps.get(peer.peerRecord.incarnation)!
  }

  /** `each` runs after every tenth of a second. */
  wait(seconds: number, each?: (step: number) => void): void {
    if (!each) return this.sim.runFor(1000 * seconds)
    for (let step = 0; step < Math.round(10 * seconds); step++) {
      this.sim.runFor(100)
      each(step)
    }
  }

  join([x, z]: Spot, seconds = 6): SimulatedPeer {
    const peer = this.sim.add([x, 0, z])
    this.wait(seconds)
    return peer
  }

  /** Returns once it has spread, and its topic has a mesh. */
  spawn(peer: SimulatedPeer, options: ObjectOptions = {}): string {
    const id = peer.world.spawn(peer.now, { position: [3, 0.5, 3], ...options })
    this.wait(3)
    return id
  }

  /** All by the same way, in small steps, as an application moves an avatar. */
  walk(peers: readonly SimulatedPeer[], [x, z]: Spot, speed = 8, each?: () => void): void {
    const steps = Math.ceil((10 * Math.hypot(x, z)) / speed)
    const velocity = scaled([x, 0, z], 10 / steps)
    const move = (velocity: Vector3): void =>
      peers.forEach(peer => this.sim.move(peer, { position: peer.position, velocity }))
    move(velocity)
    this.wait(steps / 10, () => {
      move(velocity)
      each?.()
    })
    move([0, 0, 0])
  }

  /** Carries what the peer holds in a straight line. */
  carry(peer: SimulatedPeer, id: string, to: Vector3, seconds: number): void {
    const from = view(peer, id).position
    peer.world.move(peer.now, id, { velocity: scaled(add(to, from, -1), 1 / seconds) })
    this.wait(seconds)
    peer.world.move(peer.now, id, { position: to })
  }

  /** Who runs it, among the living. */
  runners(id: string): string[] {
    return this.sim.peers.filter(peer => holding(peer, id)?.isRunning).map(peer => peer.id)
  }

  holders(id: string): SimulatedPeer[] {
    return this.sim.peers.filter(peer => holding(peer, id)?.isRemoved === false)
  }

  /** Bytes that all peers send meanwhile. */
  bytesDuring(action: () => void): number {
    const total = (): number => this.sim.peers.reduce((sum, peer) => sum + peer.traffic.sent, 0)
    const before = total()
    action()
    return total() - before
  }
}

export function holding(peer: SimulatedPeer, id: string): Holding | undefined {
  return peer.world.holdings(peer.now).find(({ view }) => view.id === id)
}

export function inSight(peer: SimulatedPeer): string[] {
  return peer.world
    .look(peer.now)
    .map(({ id }) => id)
    .sort()
}

export function view(peer: SimulatedPeer, id: string): ObjectView {
  const found = peer.world.find(peer.now, id)
  if (!found) throw new Error(`peer ${peer.id} lacks the object ${id}`)
  return found
}

/** Collects `ok`, or the code of the refusal, for each call of `done`. */
export function answers(): { all: string[]; done: Done } {
  const all: string[] = []
  return { all, done: refusal => void all.push(refusal?.code ?? 'ok') }
}

/** The code that it is refused with, or `ok`. */
export function outcome(call: () => unknown): string {
  try {
    call()
    return 'ok'
  } catch (error) {
    if (error instanceof Refusal) return error.code
    throw error
  }
}

export function expectNear(actual: Readonly<Vector3>, expected: Readonly<Vector3>, metres = 0.01): void {
  expect(distance(actual, expected), `${actual.join()} is not near ${expected.join()}`).toBeLessThan(metres)
}

/** Stops at the moment when Ada, who has walked off, lets go of the object that she has handed on. */
export function justHandedOn() {
  const stage = new Stage([
    [0, 0],
    [400, 0],
    [410, 0],
    [420, 5],
    [430, 0],
    [440, 5]
  ])
  const [ada] = stage.peers
  const id = stage.spawn(ada)
  stage.sim.teleport(ada, [470, 0, 0])
  for (let step = 0; step < 200 && holding(ada, id); step++) stage.wait(0.1)
  expect(holding(ada, id)).toBeUndefined()
  return { stage, ada, id }
}
