// Drops a tower of blocks before a ring of viewers, and measures what they are sent and how wrong they see it.
import type { ObjectOptions, PhysicsEngine, Quaternion, Vector3 } from '../../src/world/index.js'
import { angleBetween, blend, distance, lerp } from '../../src/model/maths.js'
import {
  between,
  streamFor,
  createSimulation,
  ratesDuring,
  mean,
  meanAndMost,
  quantile,
  type Random,
  type SimulatedPeer,
  type Simulation
} from '../../sim/index.js'

const AOI = 50
const [COLUMNS, ROWS] = [10, 9]
const SPACING_METRES = 1.8
const RING_METRES = [18, 30] as const
/** The truth is recorded this often, and interpolated in between. */
const FRAME_MS = 20
const FRAMES_PER_LOOK = 10
const MOVING_SPEED = 0.05
/** The fall is measured while this share of the blocks moves, so that its long, quiet tail does not lower the means. */
const MOVING_SHARE = 0.1
const MAX_FALL_MS = 90_000
const QUIET_MS = 40_000

interface BlocksOptions {
  blocks: number
  viewers: number
  seed: number
  physics: PhysicsEngine
}

interface BlocksResult {
  /** From the drop until under a tenth of the blocks move, and until none is run by anyone. */
  fallSeconds: number
  restSeconds: number
  /** Bytes a second during the fall, gossip and avatars included. */
  download: { mean: number; most: number; peakSecond: number }
  upload: { most: number; overMeanDownload: number }
  /** Bytes a second, sent and received, with which keepers store the blocks meanwhile. */
  keeping: { mean: number; most: number }
  /** Of moving blocks as viewers show them, against their authority's state at the moment shown. */
  error: { meanMetres: number; p99Metres: number; meanRadians: number; missingShare: number }
  lagMs: { mean: number; most: number }
  authorities: number
  /** The furthest that two peers place one block apart, at rest. */
  restMetres: number
  /** Bytes a second that a peer sends, before the drop and at rest. */
  idle: { before: number; after: number }
}

type Frame = Map<string, { position: Readonly<Vector3>; rotation: Readonly<Quaternion> }>

export function dropBlocks({ blocks, viewers, seed, physics }: BlocksOptions): BlocksResult {
  const random = streamFor(seed, 'blocks')
  const simulation = createSimulation({ seed, aoi: AOI, maxSpeed: 3.5, latencyMs: [20, 80], objects: { physics } })
  for (let i = 0; i <= viewers; i++) {
    const [angle, radius] = [2 * Math.PI * random(), i === 0 ? RING_METRES[0] : between(random, ...RING_METRES)]
    simulation.add([radius * Math.cos(angle), 0, radius * Math.sin(angle)])
    simulation.runFor(100)
  }
  simulation.runFor(30_000)
  const idleUpload = (): number => mean(ratesDuring(simulation, () => simulation.runFor(QUIET_MS)).sent)
  const before = idleUpload()

  const [dropper] = simulation.peers
  const droppedAtMs = simulation.now
  for (let i = 0; i < blocks; i++) dropper.world.spawn(dropper.now, block(i, random))
  const fall = new Fall(simulation, blocks)
  const rates = ratesDuring(simulation, () => fall.watch())
  const fallSeconds = (simulation.now - droppedAtMs) / 1000
  const isRunning = (): boolean => simulation.peers.some(peer => peer.world.stats.running > 0)
  while (isRunning() && simulation.now - droppedAtMs < MAX_FALL_MS) simulation.runFor(500)
  const restSeconds = isRunning() ? Infinity : (simulation.now - droppedAtMs) / 1000
  simulation.runFor(10_000)
  const restMetres = disagreement(simulation.peers, blocks)
  const after = idleUpload()

  const download = meanAndMost(rates.received.filter((_, index) => !fall.authorities.has(simulation.peers[index])))
  const mostUpload = Math.max(...rates.sent)
  const { errors } = fall
  return {
    fallSeconds,
    restSeconds,
    download: { ...download, peakSecond: fall.peakSecond },
    upload: { most: mostUpload, overMeanDownload: mostUpload / download.mean },
    keeping: meanAndMost(rates.onStreams),
    error: {
      meanMetres: mean(errors),
      p99Metres: quantile(errors, 0.99),
      meanRadians: mean(fall.angles),
      missingShare: fall.missing / (fall.missing + errors.length)
    },
    lagMs: meanAndMost(fall.lags),
    authorities: fall.authorities.size,
    restMetres,
    idle: { before, after }
  }
}

function block(index: number, random: Random): ObjectOptions {
  const [column, row] = [index % COLUMNS, Math.floor(index / COLUMNS) % ROWS]
  const layer = Math.floor(index / (COLUMNS * ROWS))
  const rounded = (value: number): number => Math.round(value * 1000) / 1000
  const position = [column - (COLUMNS - 1) / 2, layer + 2, row - (ROWS - 1) / 2].map(part =>
    rounded(part * SPACING_METRES)
  ) as Vector3
  const turn = [0, 0, 0, 0].map(() => between(random, -1, 1))
  const rotation = turn.map(part => rounded(part / Math.hypot(...turn))) as Quaternion
  return { body: 'dynamic', shared: true, position, rotation }
}

class Fall {
  readonly errors: number[] = []
  readonly angles: number[] = []
  readonly lags: number[] = []
  readonly authorities = new Set<SimulatedPeer>()
  missing = 0
  peakSecond = 0
  private readonly frames: Frame[] = []

  constructor(
    private readonly simulation: Simulation,
    private readonly blocks: number
  ) {}

  watch(): void {
    const { simulation, frames } = this
    for (let moving = this.blocks; moving >= MOVING_SHARE * this.blocks && frames.length * FRAME_MS < MAX_FALL_MS;) {
      const second = ratesDuring(simulation, () => {
        for (let frame = 0; frame < 1000 / FRAME_MS; frame++) {
          simulation.runFor(FRAME_MS)
          this.record()
          if (frames.length % FRAMES_PER_LOOK === 0) for (const peer of simulation.peers) this.score(peer)
        }
      })
      this.peakSecond = Math.max(this.peakSecond, ...second.received)
      moving = [...frames.at(-1)!.keys()].filter(id => this.isMoving(id, frames.length - 1)).length
    }
  }

  /** A block that is between two authorities stands where it last was. */
  private record(): void {
    const frame: Frame = new Map(this.frames.at(-1))
    for (const peer of this.simulation.peers) {
      if (peer.world.stats.running === 0) continue
      if (peer.world.stats.running > this.blocks / 2) this.authorities.add(peer)
      for (const { view, isRunning } of peer.world.holdings(peer.now)) if (isRunning) frame.set(view.id, view)
    }
    this.frames.push(frame)
  }

  private score(peer: SimulatedPeer): void {
    const { frames } = this
    const held = new Map(peer.world.holdings(peer.now).map(holding => [holding.view.id, holding]))
    for (const id of frames.at(-1)!.keys()) {
      const holding = held.get(id)
      if (holding?.isRunning) continue
      const at = Math.max(0, frames.length - 1 - (holding?.lagMs ?? 0) / FRAME_MS)
      const [earlier, later] = [frames[Math.floor(at)].get(id), frames[Math.ceil(at)].get(id)]
      if (!earlier || !later || !this.isMoving(id, Math.ceil(at))) continue
      if (!holding) this.missing++
      else {
        this.errors.push(distance(holding.view.position, lerp(earlier.position, later.position, at % 1)))
        this.angles.push(angleBetween(holding.view.rotation, blend(earlier.rotation, later.rotation, at % 1)))
        this.lags.push(holding.lagMs)
      }
    }
  }

  private isMoving(id: string, index: number): boolean {
    const [before, after] = [this.frames[index - 1]?.get(id), this.frames[index].get(id)]
    return (
      before !== undefined &&
      after !== undefined &&
      distance(before.position, after.position) > (MOVING_SPEED * FRAME_MS) / 1000
    )
  }
}

/** Infinite if anyone lacks a block. */
function disagreement(peers: readonly SimulatedPeer[], blocks: number): number {
  const views = peers.map(peer => new Map(peer.world.holdings(peer.now).map(({ view }) => [view.id, view.position])))
  if (views.some(view => view.size !== blocks)) return Infinity
  let most = 0
  for (const view of views)
    for (const [id, position] of view) most = Math.max(most, distance(position, views[0].get(id)!))
  return most
}
