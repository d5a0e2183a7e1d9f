// Plays movement through a simulation and sums up how it went. Times are seconds on the movement's own axis.
import type { Vector3 } from '../overlay/index.js'
import { Acts, type ActsPlan, type Scores } from './workloads/acts/acts.js'
import { actorsOf } from './workloads/acts/actors.js'
import { checkProtocol, simulationFor } from './baselines/index.js'
import type { Parameters, Protocol } from './baselines/protocol.js'
import { streamFor } from './kernel/random.js'
import { Simulation, type OverlayFactory } from './engine/simulation.js'
import { InputError } from './kernel/errors.js'
import { checkKnobs } from './kernel/knobs.js'
import { ALONE, type Team } from './kernel/team.js'
import type { Member } from './engine/member.js'
import { Consistency, type Accuracy, type Crowd } from './metrics/consistency.js'
import { Discovery, type DiscoveryFigures } from './metrics/discovery.js'
import { Islands } from './metrics/islands.js'
import { Timeline, type Distributions, type Sample } from './metrics/timeline.js'
import { Recovery } from './metrics/recovery.js'
import type { Usage } from './metrics/traffic.js'
import { exitsFor, type Exit, type Movement, type MovementSink } from './workloads/movement/movement.js'
import type { Peer } from './engine/peer.js'
import { frameOf, type Frame } from './replay/frame.js'
import type { Settings } from './kernel/settings.js'
import { STEP_MS } from './workloads/movement/walkers.js'

export interface View {
  t: number
  id: string
  sees: Array<[id: string, x: number, z: number]>
}

export interface RunOptions extends ActsPlan {
  settings?: Partial<Settings>
  createOverlay?: OverlayFactory
  /** In Vorld's place. */
  protocol?: Protocol
  /** The protocol's. Vorld's are its `Knobs`. */
  parameters?: Parameters
  /** How an agent goes at its last step. Default `leave`. */
  exit?: Exit
  /** In place of `exit`: the share of exits that are crashes. */
  crashes?: number
  /** Default: the start. */
  measureFrom?: number
  partition?: { from: number; to: number; oneWay?: boolean }
  freeze?: { from: number; to: number; share: number }
  crash?: { at: number; share: number }
  /** Gets what each watched peer sees at each whole second. */
  onView?: (view: View) => void
  /** Default: everyone. */
  watch?: readonly string[]
  /** These two get each whole second, the unmeasured ones included. */
  onSample?: (sample: Sample) => void
  onFrame?: (frame: Frame) => void
  onDistributions?: (distributions: Distributions) => void
  /** Gets the share of the run that is done. */
  onProgress?: (share: number) => void
}

export interface Summary extends Accuracy, Usage, Scores {
  seed: number
  peers: number
  /** The measured time. */
  from: number
  to: number
  islands: Islands['spread']
  discovery: DiscoveryFigures
  /** From healing until recall is back at 99.9%; null if it never was. Only in a run with a partition. */
  recoverySeconds?: number | null
}

const VIEWS_AT_ONCE = 256

/** Throws if the options do not fit the movement. */
export function checkRun(movement: Movement, options: RunOptions): void {
  const { measureFrom, partition, freeze, crash, watch, protocol, parameters, objects, settings } = options
  if (protocol) checkProtocol(protocol, parameters, movement.area)
  else checkKnobs(parameters)
  if (protocol && objects) throw new InputError('only vorld has objects')
  if (options.lookUpsPerSecond && (protocol || settings?.dht === false))
    throw new InputError('look-ups need vorld with its DHT')
  if (protocol && settings?.rendezvous) throw new InputError('only vorld has a rendezvous')
  if (protocol && settings?.browsers) throw new InputError('only vorld can run peers that cannot listen')
  const [start, end] = [movement.startSeconds, movement.startSeconds + movement.endMs / 1000]
  const span = `the run lasts from ${start} s to ${end} s`
  if (measureFrom !== undefined && measureFrom > start && measureFrom >= end) {
    throw new InputError(`nothing to measure from ${measureFrom} s on: ${span}`)
  }
  for (const [name, fault] of Object.entries({ partition, freeze })) {
    if (fault !== undefined && (fault.from >= end || fault.to <= Math.max(start, fault.from))) {
      throw new InputError(`a ${name} from ${fault.from} s to ${fault.to} s would do nothing: ${span}`)
    }
  }
  if (crash !== undefined && (crash.at <= start || crash.at >= end)) {
    throw new InputError(`a crash at ${crash.at} s would do nothing: ${span}`)
  }
  const ids = new Set(watch && movement.ids)
  const stranger = watch?.find(id => !ids.has(id))
  if (stranger !== undefined) throw new InputError(`cannot watch ${JSON.stringify(stranger)}: no agent has that id`)
}

/** On this thread, alone or as one of a team: `runOnThreads` makes one. */
export function runMovement(movement: Movement, options: RunOptions = {}, team = ALONE): Summary {
  checkRun(movement, options)
  const { startSeconds, endMs } = movement
  const toMs = (seconds: number): number => Math.max(0, Math.round(1000 * (seconds - startSeconds)))
  const simulation = simulationOf(movement, options, team)
  const sink = sinkFor(simulation, movement, exitsFor(simulation.settings.seed, options))
  const measureFromMs = toMs(options.measureFrom ?? startSeconds)
  simulation.wheel.after(measureFromMs, () => simulation.startMeasuring())
  scheduleFaults(simulation, options, seconds => Math.min(endMs + 1, toMs(seconds)))

  const [measured, unmeasured] = [new Consistency(crowdOf(simulation)), new Consistency(crowdOf(simulation))]
  const recovery = options.partition && new Recovery(toMs(options.partition.to))
  const [timeline, islands] = [new Timeline(simulation), new Islands(simulation)]
  const discovery = new Discovery(crowdOf(simulation), team, measureFromMs)
  const acts = new Acts(actorsOf(simulation), options, measureFromMs)
  const watched = options.watch && new Set(options.watch)
  const eachSecond = (nowMs: number): void => {
    // Whether or not anyone looks, so that watching a run does not change it.
    simulation.network.catchUpAll()
    const wanted = recovery?.wantsSample(nowMs)
    const t = startSeconds + nowMs / 1000
    if (nowMs >= measureFromMs || wanted || options.onSample) {
      const accuracy = (nowMs >= measureFromMs ? measured : unmeasured).sample()
      if (wanted) recovery?.add(nowMs, accuracy.recall ?? 1)
      const figures = { ...accuracy, islands: islands.sample(nowMs >= measureFromMs) }
      options.onSample?.(timeline.sample(t, figures))
    }
    if (nowMs >= measureFromMs) acts.sample()
    const frame = options.onFrame && frameOf(simulation, movement, t, options.protocol === undefined)
    if (frame) options.onFrame?.(frame)
    if (options.onView === undefined) return
    const watchers = simulation.members.filter(peer => !peer.isFrozen && watched?.has(peer.id) !== false)
    for (let at = 0; at < watchers.length; at += VIEWS_AT_ONCE) {
      const some = watchers.slice(at, at + VIEWS_AT_ONCE)
      for (const view of simulation.collect(some, peer => viewOf(simulation, peer, t), 1)) options.onView(view)
    }
  }

  for (let stepMs = 0; stepMs < endMs + STEP_MS; stepMs += STEP_MS) {
    const untilMs = Math.min(stepMs, endMs)
    while (movement.nextMs <= untilMs) {
      simulation.wheel.runUntil(movement.nextMs)
      movement.play(sink)
    }
    simulation.wheel.runUntil(untilMs)
    acts.step()
    discovery.step()
    if (untilMs === stepMs && stepMs % 1000 === 0) eachSecond(stepMs)
    options.onProgress?.(endMs === 0 ? 1 : untilMs / endMs)
  }

  simulation.network.catchUpAll()
  const discovered = discovery.finish()
  options.onDistributions?.(timeline.distributions(measured, discovered.seconds))
  return {
    seed: simulation.settings.seed,
    peers: movement.ids.length,
    from: startSeconds + measureFromMs / 1000,
    to: startSeconds + endMs / 1000,
    ...measured.accuracy,
    islands: islands.spread,
    discovery: discovered.figures,
    ...simulation.usage(),
    ...(recovery && { recoverySeconds: recovery.seconds }),
    ...acts.scores
  }
}

function simulationOf(
  { area }: Movement,
  { settings, protocol, parameters, objects, createOverlay }: RunOptions,
  team: Team
): Simulation {
  if (protocol) return simulationFor(protocol, parameters, settings ?? {}, area, team)
  return new Simulation(
    { ...(objects && { objects: {} }), knobs: parameters, ...settings },
    createOverlay,
    undefined,
    team
  )
}

/** With the peers of all threads. */
function crowdOf(simulation: Simulation): Crowd<Member> {
  return {
    settings: simulation.settings,
    get now() {
      return simulation.now
    },
    get peers() {
      return simulation.members
    },
    viewOf: watcher => simulation.viewOf(watcher as Peer),
    collect: (peers, ask) => simulation.collect(peers, ask)
  }
}

function sinkFor(simulation: Simulation, { ids, endMs }: Movement, nextExit: () => Exit): MovementSink {
  const peers = Array.from<Member | undefined>({ length: ids.length })
  const isAway = new Uint8Array(ids.length)
  return {
    step(agent, x, z, vx, vz) {
      const position: Vector3 = [x, 0, z]
      if (isAway[agent]) peers[agent] = simulation.reenter(peers[agent]!, position)
      isAway[agent] = 0
      const peer = (peers[agent] ??= simulation.enter(position, ids[agent]))
      simulation.move(peer, { position, velocity: [vx, 0, vz] }, true)
    },
    exit(agent) {
      // The end of the run is not a departure: the last views show those who were there.
      if (simulation.now >= endMs) return
      simulation[nextExit()](peers[agent]!)
      isAway[agent] = 1
    }
  }
}

function scheduleFaults(
  simulation: Simulation,
  { partition, freeze, crash }: RunOptions,
  toMs: (seconds: number) => number
): void {
  if (partition !== undefined) {
    simulation.wheel.after(toMs(partition.from), () => simulation.partition({ oneWay: partition.oneWay }))
    simulation.wheel.after(toMs(partition.to), () => simulation.heal())
  }
  if (crash !== undefined) {
    const random = streamFor(simulation.settings.seed, 'crash')
    simulation.wheel.after(toMs(crash.at), () => {
      for (const peer of simulation.members) if (random() < crash.share) simulation.crash(peer)
    })
  }
  if (freeze !== undefined) {
    const random = streamFor(simulation.settings.seed, 'freeze')
    simulation.wheel.after(toMs(freeze.from), () => {
      for (const peer of simulation.members)
        if (random() < freeze.share) simulation.freeze(peer, toMs(freeze.to) - simulation.now)
    })
  }
}

function viewOf(simulation: Simulation, peer: Peer, t: number): View {
  const millimetres = (metres: number): number => Math.round(1000 * metres) / 1000
  const seen = simulation.look(peer)
  return { t, id: peer.id, sees: seen.map(({ id, position: [x, , z] }) => [id, millimetres(x), millimetres(z)]) }
}
