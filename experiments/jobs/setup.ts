// From a configuration to what the simulator runs.
import {
  checkRun,
  mostPresent,
  InputError,
  LIMITS,
  loadProtocol,
  MIXES,
  readPlaces,
  readTrace,
  sizeFor,
  speedLimitFor,
  wander,
  type Movement,
  type People,
  type Protocol,
  type RunOptions,
  type Settings
} from '../../sim/index.js'
import type { Config } from '../scenario/config.js'

/** Throws an `InputError` for settings that do not fit each other. `own` takes the place of the named protocol. */
export async function setUp(
  config: Config,
  seed: number,
  own?: Protocol
): Promise<{ movement: Movement; options: RunOptions }> {
  const { world, network, churn } = config
  const { jitter: jitterMs, access, ...conditions } = network
  const isTrace = config.movement.model === 'trace'
  const movement = movementOf(config, seed)
  const maxSpeed = world.maxSpeed ?? speedLimitFor(isTrace ? undefined : config.movement.speed)
  const links = { ...delaysOf(network), access: typeof access === 'string' ? MIXES[access] : access }
  const options: RunOptions = {
    // Faults, objects and parameters have the same names in both.
    ...config,
    settings: { seed, aoi: world.aoi, maxSpeed, jitterMs, ...conditions, ...links },
    protocol: own ?? (await loadProtocol(config.protocol)),
    exit: churn.exit,
    crashes: churn.crashes,
    measureFrom: config.measureFrom ?? (isTrace ? undefined : config.duration / 2)
  }
  checkRun(movement, options)
  return { movement, options }
}

/** Tells what had to be guessed or made up in the files of latencies, once for each. */
export function reviewLatencies(cases: ReadonlyArray<{ config: Config }>, warn: (text: string) => void): void {
  const networks = cases.map(
    ({ config: { network } }) => [String([network.latency, network.latencyUnit]), network] as const
  )
  for (const network of new Map(networks).values()) delaysOf(network, warn)
}

function delaysOf({ latency, latencyUnit }: Config['network'], warn?: (text: string) => void): Partial<Settings> {
  if (typeof latency === 'string') return { places: readPlaces(latency, latencyUnit, warn) }
  return { latencyMs: [Math.min(...latency), Math.max(...latency)] }
}

export function peopleOf({ peers, duration, churn }: Config, seed: number): People {
  return { ...churn, peers, seed, durationSeconds: duration, staySeconds: churn.stay, awaySeconds: churn.away }
}

function movementOf(config: Config, seed: number): Movement {
  const { movement, world } = config
  const { model, file, scale, unit, at, ...rest } = movement
  if (model !== 'trace') {
    const people = peopleOf(config, seed)
    const size = world.size ?? Math.min(LIMITS.metres, sizeFor(mostPresent(people), world.aoi, world.neighbours))
    return wander({ ...rest, ...people, atSeconds: at, model, size })
  }
  if (file === undefined) throw new InputError('the movement model trace needs a file')
  const { sessions, arrivals, returns } = config.churn
  if (sessions ?? arrivals ?? returns) throw new InputError('a trace has its own arrivals, sessions and returns')
  return readTrace(file, { ...rest, unit: scale ?? unit })
}
