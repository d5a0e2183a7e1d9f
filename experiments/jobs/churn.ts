// People come, build and go for good, in a town that drifts away from what was built. Is anything lost?
import { CALL_TIMEOUT_MS, type Vector3 } from '../../src/world/index.js'
import {
  between,
  oneOf,
  streamFor,
  createSimulation,
  sizeFor,
  meanAndMost,
  sum,
  STEP_MS,
  type Random,
  type SimulatedPeer,
  type Simulation
} from '../../sim/index.js'
import { GATHERING_MS } from '../../src/keepers/archive/replica.js'
import { replicasOf } from '../../sim/storm/ledger/short-faults.js'

const AOI = 50
/** How many of its own widths the town drifts in the run, so that most objects end up where nobody is. */
const DRIFT = 3
const GIFT_SHARE = 0.1
const SETTLE_MS = 30_000
/** Visitors stand on a grid of this step, which leaves no point out of their sight. */
const VISIT_METRES = 1.4 * AOI
const VISIT_MS = 15_000
const VISITORS = 12

interface ChurnOptions {
  seed: number
  peers: number
  objects: number
  seconds: number
  staySeconds: number
  /** Called each simulated minute. */
  onProgress?(line: string): void
}

interface ChurnResult {
  persons: number
  /** Objects whose spawn was acknowledged. The rest is about these. */
  objects: number
  /** On no living peer's disk; not seen by a visitor; seen with another owner than it was given to. */
  lost: { onDisks: number; toVisitors: number; misowned: number }
  /** What `collect` counted, spawns that were never acknowledged included; or its refusal. */
  collected: number | string
  /** By their answers: during the churn, and afterwards of all that present peers own. */
  gifts: Record<string, number>
  lastGifts: Record<string, number>
  /** Shards when the churn ends. `anew` are those whose range was ever repaired. */
  sets: { all: number; anew: number }
  /** The wait, after the churn, until every shard commits. */
  settleSeconds: number
  /** Of all objects, the share on one disk. */
  share: { mean: number; most: number }
  /** Per peer and second, on streams. */
  lines: { bytes: number; dials: number }
}

interface Thing {
  position: Vector3
  /** More than one after a gift whose outcome is unknown. */
  owners: string[]
}

export const buildUnderChurn = (options: ChurnOptions): ChurnResult => new Churn(options).run()

class Churn {
  private readonly simulation: Simulation
  private readonly random: Random
  private readonly side: number
  private readonly things = new Map<string, Thing>()
  private readonly everyone: SimulatedPeer[] = []
  private readonly goesAtMs = new Map<SimulatedPeer, number>()
  private readonly gifts: Record<string, number> = {}
  /** A peer for each spawn that awaits its answer, and what follows from the answers that have come. */
  private spawning: SimulatedPeer[] = []
  private readonly answers: Array<() => void> = []
  private driftMetres = 0

  constructor(private readonly options: ChurnOptions) {
    this.simulation = createSimulation({ seed: options.seed, aoi: AOI, objects: { keepers: 'anyone' } })
    this.random = streamFor(options.seed, 'churn')
    this.side = sizeFor(options.peers, AOI)
  }

  run(): ChurnResult {
    const { simulation, things, everyone } = this
    while (everyone.length < this.options.peers) {
      this.enter()
      simulation.runFor(STEP_MS)
    }
    this.churn()
    const perPeerSecond = (count: number): number => count / simulation.usage().peerSeconds
    const total = (of: 'sent' | 'dials'): number => sum(everyone.map(peer => peer.streamTraffic[of]))
    const lines = { bytes: perPeerSecond(total('sent')), dials: perPeerSecond(total('dials')) }
    const sets = this.shards()
    const settleSeconds = this.settle() / 1000
    const disks = simulation.peers.map(({ world }) => world.keeping.inspect().objects)
    const kept = new Set(disks.flat())
    const shares = disks.map(({ length }) => length / kept.size)
    const collected = this.collect()
    const seen = this.visit()
    const count = (test: (id: string, thing: Thing) => boolean): number =>
      [...things].filter(([id, thing]) => test(id, thing)).length
    return {
      persons: everyone.length,
      objects: things.size,
      lost: {
        onDisks: count(id => !kept.has(id)),
        toVisitors: count(id => !seen.has(id)),
        misowned: count((id, { owners }) => seen.has(id) && !owners.includes(seen.get(id)!))
      },
      collected,
      gifts: this.gifts,
      lastGifts: this.giveAll(seen),
      sets,
      settleSeconds,
      share: meanAndMost(shares),
      lines
    }
  }

  private enter(): void {
    const { simulation, random, side } = this
    const peer = simulation.add([this.driftMetres + random() * side, 0, random() * side])
    this.everyone.push(peer)
    this.goesAtMs.set(peer, simulation.now - 1000 * this.options.staySeconds * Math.log(1 - random()))
  }

  private churn(): void {
    const { simulation, random, things, options } = this
    const durationMs = 1000 * options.seconds
    for (let elapsedMs = STEP_MS; elapsedMs <= durationMs; elapsedMs += STEP_MS) {
      this.driftMetres = (DRIFT * this.side * elapsedMs) / durationMs
      for (const [peer, atMs] of this.goesAtMs) {
        if (atMs > simulation.now) continue
        this.goesAtMs.delete(peer)
        if (random() < 0.5) simulation.crash(peer)
        else simulation.retire(peer)
        this.enter()
      }
      const placed = [...this.goesAtMs.keys()].filter(({ overlay }) => overlay.isPlaced)
      this.hear()
      this.spawning = this.spawning.filter(({ isAlive }) => isAlive)
      while (placed.length > 0 && things.size + this.spawning.length < (options.objects * elapsedMs) / durationMs)
        this.spawn(oneOf(random, placed))
      simulation.runFor(STEP_MS)
      if (elapsedMs % 60_000 === 0) options.onProgress?.(this.progress(elapsedMs))
    }
    simulation.runFor(2000)
    this.hear()
  }

  private hear(): void {
    for (const step of this.answers.splice(0)) step()
  }

  private shards(): ChurnResult['sets'] {
    const leaders = replicasOf(this.simulation.peers).filter(({ isLeader }) => isLeader)
    return { all: leaders.length, anew: leaders.filter(({ repairs }) => repairs > 0).length }
  }

  private progress(elapsedMs: number): string {
    const { all, anew } = this.shards()
    return `${elapsedMs / 60_000} min: ${this.things.size} objects, ${all} shards, ${anew} repaired`
  }

  private spawn(peer: SimulatedPeer): void {
    const { random } = this
    const [x, , z] = peer.position
    const position: Vector3 = [x + between(random, -AOI, AOI) / 2, 0.5, z + between(random, -AOI, AOI) / 2]
    const id = peer.world.spawn(peer.now, { position, props: { colour: Math.floor(random() * 2 ** 24) } }, refusal =>
      this.answers.push(() => {
        this.spawning.splice(this.spawning.indexOf(peer), 1)
        if (refusal !== undefined) return
        this.things.set(id, { position, owners: [peer.peerRecord.id] })
        if (random() < GIFT_SHARE) this.give(peer, id, oneOf(random, this.simulation.peers), this.gifts)
      })
    )
    this.spawning.push(peer)
  }

  private give(peer: SimulatedPeer, id: string, to: SimulatedPeer, answers: Record<string, number>): void {
    if (!peer.isAlive || to === peer) return
    const thing = this.things.get(id)!
    const add = (answer: string, by = 1): void => void (answers[answer] = (answers[answer] ?? 0) + by)
    thing.owners = [peer.peerRecord.id, to.peerRecord.id]
    add('unanswered')
    peer.world.keeping.transact(
      peer.now,
      transaction => transaction.give(id, to.peerRecord.id),
      ({ refusal }) => {
        add('unanswered', -1)
        add(refusal?.code ?? 'committed')
        if (refusal === undefined) thing.owners = [to.peerRecord.id]
        else if (refusal.code !== 'outcome-unknown' && refusal.code !== 'left') thing.owners = [peer.peerRecord.id]
      }
    )
  }

  /** Returns how long it took. */
  private settle(): number {
    const { simulation } = this
    const startMs = simulation.now
    simulation.runFor(SETTLE_MS)
    if (replicasOf(simulation.peers).some(({ repairs }) => repairs > 0)) simulation.runFor(GATHERING_MS)
    return simulation.now - startMs
  }

  private collect(): number | string {
    const { simulation } = this
    const { world, now } = simulation.peers[0]
    let outcome: number | string | undefined
    world.keeping.collect(
      now,
      'world',
      () => {},
      answer => (outcome = answer.refusal ? answer.refusal.code : answer.value.objects)
    )
    for (let waitedMs = 0; outcome === undefined && waitedMs < GATHERING_MS; waitedMs += 1000) simulation.runFor(1000)
    return outcome ?? 'unanswered'
  }

  /** Newcomers go wherever anything was built. Returns the owner that they saw of each object. */
  private visit(): Map<string, string> {
    const { simulation } = this
    const stops = new Map<string, { at: Vector3; ids: string[] }>()
    for (const [id, { position }] of this.things) {
      const [x, , z] = position.map(metres => Math.round(metres / VISIT_METRES) * VISIT_METRES)
      if (stops.get(`${x},${z}`)?.ids.push(id) === undefined) stops.set(`${x},${z}`, { at: [x, 0, z], ids: [id] })
    }
    const seen = new Map<string, string>()
    for (const waiting = [...stops.values()]; waiting.length > 0;) {
      const visits = waiting.splice(0, VISITORS).map(({ at, ids }) => ({ ids, visitor: simulation.add(at) }))
      for (let waitedMs = 0; waitedMs < VISIT_MS; waitedMs += 1000) {
        simulation.runFor(1000)
        for (const { visitor } of visits)
          for (const { id, owner } of visitor.world.look(visitor.now)) seen.set(id, owner)
        if (visits.every(({ ids }) => ids.every(id => this.things.get(id)!.owners.includes(seen.get(id)!)))) break
      }
      for (const { visitor } of visits) simulation.retire(visitor)
    }
    simulation.runFor(SETTLE_MS / 6)
    return seen
  }

  private giveAll(seen: ReadonlyMap<string, string>): Record<string, number> {
    const { peers } = this.simulation
    const answers: Record<string, number> = {}
    const ranks = new Map(peers.map(({ peerRecord }, rank) => [peerRecord.id, rank]))
    for (const [id, { owners }] of this.things) {
      const rank = ranks.get(owners.length === 1 ? owners[0] : (seen.get(id) ?? ''))
      if (rank !== undefined) this.give(peers[rank], id, peers[(rank + 1) % peers.length], answers)
    }
    for (let waitedMs = 0; answers.unanswered > 0 && waitedMs <= CALL_TIMEOUT_MS; waitedMs += 1000)
      this.simulation.runFor(1000)
    return answers
  }
}
