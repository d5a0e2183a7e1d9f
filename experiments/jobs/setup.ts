// From a configuration to what the simulator runs.
import {
  checkRun,
  InputError,
  LIMITS,
  loadProtocol,
  readTrace,
  sizeFor,
  speedLimitFor,
  wander,
  type Movement,
  type RunOptions
} from '../../sim/index.js'
import type { Config } from '../scenario/config.js'

/** Throws an `InputError` for settings that do not fit each other. */
export async function setUp(config: Config, seed: number): Promise<{ movement: Movement; options: RunOptions }> {
  const { world, network, churn } = config
  const { latency, jitter: jitterMs, ...conditions } = network
  const isTrace = config.movement.model === 'trace'
  const movement = movementOf(config, seed)
  const maxSpeed = world.maxSpeed ?? speedLimitFor(isTrace ? undefined : config.movement.speed)
  const latencyMs = [Math.min(...latency), Math.max(...latency)] as const
  const options: RunOptions = {
    // Faults, objects and parameters have the same names in both.
    ...config,
    settings: { seed, aoi: world.aoi, maxSpeed, latencyMs, jitterMs, ...conditions },
    protocol: await loadProtocol(config.protocol),
    exit: churn.exit,
    measureFrom: config.measureFrom ?? (isTrace ? undefined : config.duration / 2)
  }
  checkRun(movement, options)
  return { movement, options }
}

function movementOf({ movement, world, peers, duration, churn }: Config, seed: number): Movement {
  const { model, file, scale, unit, at, ...rest } = movement
  if (model !== 'trace') {
    const size = world.size ?? Math.min(LIMITS.metres, sizeFor(peers, world.aoi, world.neighbours))
    const times = { durationSeconds: duration, staySeconds: churn.stay, atSeconds: at }
    return wander({ ...rest, ...times, model, peers, size, seed })
  }
  if (file === undefined) throw new InputError('the movement model trace needs a file')
  return readTrace(file, { ...rest, unit: scale ?? unit })
}
