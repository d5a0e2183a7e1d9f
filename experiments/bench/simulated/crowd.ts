// A crowd walks among many objects and edits them. Does everyone see every edit, and at what cost?
import type { Vector3 } from '../../../src/world/index.js'
import { distance } from '../../../src/model/maths.js'
import {
  between,
  oneOf,
  streamFor,
  createSimulation,
  STEP_MS,
  ratesDuring,
  mean,
  meanAndMost,
  quantile,
  sum,
  type SimulatedPeer
} from '../../../sim/index.js'
import { AOI, MAX_SPEED, Walkers } from './walkers.js'

/** Its diagonal is one radius, so everything is in everyone's sight. */
const CROWD_SIDE = AOI * Math.SQRT1_2
const SETTLE_MS = 10_000

interface CrowdOptions {
  seed: number
  peers: number
  objects: number
  editsPerSecond: number
  seconds: number
  /** Of the square, for a town in which each sees only some. */
  side?: number
  /** Of packets, while the edits are made. */
  loss?: number
}

interface CrowdResult {
  edits: number
  /** Pairs of an edit and a peer in its radius that never showed it. */
  missed: number
  /** Peers whose `look` lacks an object in their radius at the end. */
  incomplete: number
  /** Until a peer shows an edit, to the next tenth of a second. */
  delayMs: { mean: number; p99: number; most: number }
  mostLinks: number
  mostTopics: number
  /** Bytes a second that a peer sends: before there are objects, and while they are edited. */
  upload: { without: number; mean: number; most: number }
  /** Bytes a second, sent and received, with which keepers store the edits. */
  keeping: { mean: number; most: number }
  /** Of the batches that peers received, the share that came first in each way. */
  came: { byGossip: number; byNeighbour: number; byRepair: number }
}

export function editInCrowd(options: CrowdOptions): CrowdResult {
  const { seed, peers: count, objects, editsPerSecond, seconds, side = CROWD_SIDE, loss = 0 } = options
  const random = streamFor(seed, 'edits')
  const simulation = createSimulation({ seed, aoi: AOI, maxSpeed: MAX_SPEED, objects: {} })
  const walkers = new Walkers(simulation, streamFor(seed, 'walkers'), side)
  walkers.enter(count)
  walkers.walk(SETTLE_MS / 2)
  const { peers } = simulation
  const without = mean(ratesDuring(simulation, () => walkers.walk(SETTLE_MS / 2)).sent)
  let mostTopics = 0
  const things: Array<{ id: string; position: Vector3 }> = []
  const around = (position: Vector3): SimulatedPeer[] => peers.filter(peer => distance(peer.position, position) <= AOI)
  walkers.walk(SETTLE_MS, () => {
    const maker = oneOf(random, peers)
    for (let i = 0; i < (2 * objects * STEP_MS) / SETTLE_MS && things.length < objects; i++) {
      const position: Vector3 = [between(random, -side / 2, side / 2), 0.5, between(random, -side / 2, side / 2)]
      things.push({ position, id: maker.world.spawn(maker.now, { position, shared: true }) })
    }
  })

  let awaited: Array<{ id: string; key: string; atMs: number; peers: SimulatedPeer[] }> = []
  let [edits, owed] = [0, 0]
  const delays: number[] = []
  const watch = (): void => {
    for (const edit of awaited) {
      const lacking = edit.peers.filter(peer => peer.world.find(peer.now, edit.id)?.props[edit.key] !== true)
      for (let i = lacking.length; i < edit.peers.length; i++) delays.push(simulation.now - edit.atMs)
      edit.peers = lacking
    }
    awaited = awaited.filter(edit => edit.peers.length > 0)
    if (simulation.now % 1000 === 0) mostTopics = Math.max(mostTopics, ...peers.map(({ world }) => world.stats.topics))
  }
  const edit = (): void => {
    watch()
    for (owed += (editsPerSecond * STEP_MS) / 1000; owed >= 1; owed--) {
      const { id, position } = oneOf(random, things)
      const near = around(position)
      if (near.length === 0) continue
      const [editor, key] = [oneOf(random, near), `edit${edits++}`]
      editor.world.set(editor.now, id, { props: { [key]: true } })
      awaited.push({ id, key, atMs: simulation.now, peers: near.filter(peer => peer !== editor) })
    }
  }
  const ways = ['byGossip', 'byNeighbour', 'byRepair'] as const
  const tally = (): number[] => ways.map(way => mean(peers.map(({ world }) => world.stats[way])))
  const before = tally()
  simulation.setConditions({ loss })
  const rates = ratesDuring(simulation, () => walkers.walk(1000 * seconds, edit))
  walkers.walk(SETTLE_MS, watch)
  const [byGossip, byNeighbour, byRepair] = tally().map((total, way) => total - before[way])
  const all = byGossip + byNeighbour + byRepair
  const isIncomplete = (peer: SimulatedPeer): boolean => {
    const shown = new Set(peer.world.look(peer.now).map(({ id }) => id))
    return things.some(({ id, position }) => !shown.has(id) && distance(peer.position, position) <= AOI)
  }
  return {
    edits,
    missed: sum(awaited.map(edit => edit.peers.length)),
    incomplete: peers.filter(isIncomplete).length,
    delayMs: { mean: mean(delays), p99: quantile(delays, 0.99), most: meanAndMost(delays).most },
    mostLinks: Math.max(...peers.map(peer => peer.mostLinks)),
    mostTopics,
    upload: { without, ...meanAndMost(rates.sent) },
    keeping: meanAndMost(rates.onStreams),
    came: { byGossip: byGossip / all, byNeighbour: byNeighbour / all, byRepair: byRepair / all }
  }
}
