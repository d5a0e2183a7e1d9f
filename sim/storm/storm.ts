// One storm: faults, then healing and stillness, then the checks. The seed decides everything.
import type { PhysicsEngine } from '../../src/world/index.js'
import { between, oneOf, streamFor, type Random } from '../kernel/random.js'
import { createSimulation, type OverlayFactory, type WorldFactory, type Simulation } from '../engine/simulation.js'
import { STEP_MS } from '../workloads/movement/walkers.js'
import { checkBlame, checkLinkCount, checkLinks, checkPlaces, checkViews } from './overlay/checkers.js'
import { addPeer, CLEAN_FAULTS, FAULTS, type FaultTarget } from './overlay/faults.js'
import { LedgerStorm, type LedgerTally } from './ledger/storm.js'
import { ObjectWorkload, type Tally } from './objects/workload.js'
import { DEFAULT_LEDGER_STORM, DEFAULT_STORM, type StormOptions } from './options.js'
import { snapshotOf } from './overlay/snapshot.js'
import { StormWorld } from './overlay/world.js'

export interface StormResult {
  seed: number
  world: string
  /** What was done, and when. */
  faults: string[]
  /** Empty if the storm passed. */
  violations: string[]
  /** The command that runs this storm again. */
  replay: string
  /** Only in a storm with objects. */
  tally?: Tally
  /** Only in a ledger storm. */
  dealings?: LedgerTally
}

/** Without `physics`, no object is a dynamic body. */
type Setup = StormOptions & { physics?: PhysicsEngine }

const FAULT_GAP_MS = [200, 4000] as const
const MAX_VIOLATIONS = 8
/** Of the storms with objects, the share with only clean faults, and the share with dynamic bodies. */
const CLEAN_SHARE = 1 / 3
const BODIES_SHARE = 1 / 2
/** Grabs must race under clocks that differ. */
const MIN_OBJECT_SKEW = 0.0001

/** Everything that is wrong with a simulation that should have settled, a line each. */
export function checkSettled(simulation: Simulation): string[] {
  const snapshot = snapshotOf(simulation)
  return [...checkPlaces(snapshot), ...checkLinks(snapshot), ...checkViews(snapshot)]
}

export function runStorm(
  seed: number,
  given: Partial<Setup> = {},
  createOverlay?: OverlayFactory,
  createWorld?: WorldFactory
): StormResult {
  const setup = { ...(given.ledger ? DEFAULT_LEDGER_STORM : DEFAULT_STORM), ...given }
  const { peers, durationSeconds, settleSeconds, objects, ledger } = setup
  const storm = ledger ? new LedgerStorm(seed, setup, createWorld) : new Storm(seed, setup, createOverlay, createWorld)
  let violations: string[]
  try {
    violations = storm.run(1000 * durationSeconds, 1000 * settleSeconds)
  } catch (error) {
    const cause = error instanceof Error ? (error.stack ?? '').split(/\n\s*/, 3).join(' ') : String(error)
    violations = [storm.stamped(cause)]
  }
  const surplus = violations.splice(MAX_VIOLATIONS).length
  if (surplus > 0) violations.push(`and ${surplus} more`)
  const flags = `--peers ${peers.join(':')} --duration ${durationSeconds} --settle ${settleSeconds}`
  const kind = ledger ? ' --ledger' : objects ? ` --objects ${objects.join(':')}` : ''
  const replay = `vorld storm --runs 1 --seed ${seed} ${flags}${kind}`
  const totals = storm instanceof LedgerStorm ? { dealings: storm.tally } : { tally: storm.workload?.tally }
  return { seed, world: storm.description, faults: storm.faults, violations, replay, ...totals }
}

class Storm implements FaultTarget {
  readonly random: Random
  readonly world: StormWorld
  readonly simulation: Simulation
  readonly avatars: FaultTarget['avatars'] = new Map()
  readonly faults: string[] = []
  readonly description: string
  readonly workload: ObjectWorkload | undefined
  private readonly isClean: boolean = false
  private agenda: Array<{ atMs: number; step: () => string | undefined }> = []

  constructor(seed: number, setup: Setup, createOverlay?: OverlayFactory, createWorld?: WorldFactory) {
    this.random = streamFor(seed, 'storm')
    this.world = new StormWorld(this.random, seed, setup.peers)
    const { settings } = this.world
    if (setup.objects === undefined) {
      this.simulation = createSimulation(settings, createOverlay)
      this.description = this.world.describe()
      return
    }
    const random = streamFor(seed, 'objects')
    const isClean = (this.isClean = random() < CLEAN_SHARE)
    const hasBodies = random() < BODIES_SHARE && setup.physics !== undefined
    const count = Math.floor(between(random, setup.objects[0], setup.objects[1] + 1))
    settings.clockSkew = Math.max(settings.clockSkew, MIN_OBJECT_SKEW)
    if (isClean) settings.blocked = 0
    this.simulation = createSimulation({ ...settings, objects: { physics: setup.physics } }, createOverlay, createWorld)
    const plan = { count, isClean, hasBodies, durationMs: 1000 * setup.durationSeconds }
    this.workload = new ObjectWorkload(this.simulation, plan, random)
    const extras = `${hasBodies ? ', some dynamic' : ''}${isClean ? '; clean faults' : ''}`
    this.description = `${this.world.describe()}; ${count} objects${extras}`
  }

  later(delayMs: number, step: () => string | undefined): void {
    this.agenda.push({ atMs: this.simulation.now + delayMs, step })
  }

  stamped(text: string): string {
    return `${(this.simulation.now / 1000).toFixed(1)} s: ${text}`
  }

  run(durationMs: number, settleMs: number): string[] {
    const { simulation, world, workload } = this
    const entranceMs = oneOf(this.random, [0, 0.05, 0.15]) * durationMs
    for (let i = 0; i < world.population; i++) this.later((i * entranceMs) / world.population, () => void addPeer(this))
    this.later(entranceMs, () => this.injectFault())
    for (let isFaulty = true; ;) {
      if (isFaulty && simulation.now >= durationMs) {
        isFaulty = false
        this.calm()
      }
      if (simulation.now >= durationMs + settleMs) return [...checkSettled(simulation), ...(workload?.finish() ?? [])]
      if (isFaulty) this.step()
      simulation.runFor(STEP_MS)
      workload?.follow()
      const breaches = simulation.peers.flatMap(({ id, mostLinks, overlay, garbageCloses, offences }) => [
        ...checkLinkCount(id, Math.max(mostLinks, overlay.stats.links)),
        ...checkBlame(id, garbageCloses, offences)
      ])
      if (breaches.length > 0) return breaches.map(line => this.stamped(line))
    }
  }

  private injectFault(): string | undefined {
    this.later(between(this.random, ...FAULT_GAP_MS), () => this.injectFault())
    const fault = oneOf(this.random, this.isClean ? CLEAN_FAULTS : FAULTS)
    return this.workload === undefined ? fault(this) : this.workload.underFault(() => fault(this))
  }

  private step(): void {
    const { simulation, world } = this
    const due = this.agenda.filter(({ atMs }) => atMs <= simulation.now)
    this.agenda = this.agenda.filter(({ atMs }) => atMs > simulation.now)
    for (const planned of due) {
      const done = planned.step()
      if (done !== undefined) this.faults.push(this.stamped(done))
    }
    for (const peer of simulation.peers) {
      const avatar = this.avatars.get(peer.id)!
      avatar.step()
      simulation.move(peer, world.motionOf(avatar))
    }
    this.workload?.act()
  }

  /** Blocked pairs and skewed clocks stay: they are properties of the world, not faults. */
  private calm(): void {
    const { simulation } = this
    simulation.heal()
    simulation.setConditions({ loss: 0, jitterMs: 0 })
    for (const peer of simulation.peers) {
      simulation.thaw(peer)
      simulation.move(peer, { position: peer.position, velocity: [0, 0, 0] })
    }
    this.workload?.calm()
    this.faults.push(this.stamped('all heals, and everyone stands still'))
  }
}
