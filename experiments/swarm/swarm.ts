// A scenario on real peers: each case and seed in turn, and then the same in the simulator.
import { InputError } from '../../sim/index.js'
import { enterWorld, type Vector3, type World } from '../../src/index.js'
import { localExecutor } from '../jobs/pool.js'
import type { Case, Scenario } from '../scenario/read.js'
import { planSweep, type Outcome } from '../jobs/sweep.js'
import { playable, twinOf } from './plan.js'
import { runSwarm, type SwarmOptions } from './run.js'

/** A process that is this late gets in the way of what it measures. */
const OVERLOADED_MS = 250

interface SwarmPlan extends Omit<SwarmOptions, 'guest'> {
  folder: string
  code: string
  /** Of a running world. */
  invite?: string
  at?: Vector3
  warn(text: string): void
}

export async function playSwarm(scenario: Scenario, plan: SwarmPlan): Promise<Outcome[]> {
  const { seeds } = scenario
  const { invite, at, folder, code, signal } = plan
  const visited = invite === undefined ? undefined : await visit(invite, plan)
  const guest = visited && { invite: invite!, centre: at ?? visited.position }
  const cases = playable(scenario.cases, text => plan.warn(text)).map(one =>
    visited ? within(visited.world, one) : one
  )
  // Planned first, since that refuses what cannot run.
  const twins = cases.map(({ config, swept }) => ({ config: twinOf(config), swept: { ...swept, nodes: 'simulated' } }))
  const sweep = await planSweep({ ...scenario, cases: twins }, folder, code)
  const outcomes: Outcome[] = []
  let done = 0
  for (const { config, swept } of cases) {
    const runs: Outcome['runs'] = []
    for (const seed of seeds) {
      const onProgress = (share: number): void => plan.onProgress((done + share) / (cases.length * seeds.length))
      const { lateMs, failures, ...result } = await runSwarm(config, seed, { ...plan, guest, onProgress })
      signal.throwIfAborted()
      if (failures.length > 0) plan.warn(`${failures.length} tries to enter failed; the first: ${failures[0]}`)
      if (lateMs > OVERLOADED_MS)
        plan.warn(`a process ran up to ${Math.round(lateMs)} ms late, so the figures show this machine's limit too`)
      runs.push({ seed, ...result })
      done++
    }
    outcomes.push({ config, swept: { ...swept, nodes: 'real' }, runs })
  }
  // The simulator knows nothing of the others in a running world.
  if (guest) return outcomes
  const executor = localExecutor(plan.processes, () => {})
  const simulated = await sweep.run(executor, () => {})
  return outcomes.flatMap((real, index) => [real, simulated[index]])
}

/** Learns a world's rules, and a spot beside whoever gave the invite. */
async function visit(invite: string, { host, signal }: SwarmPlan): Promise<{ world: World; position: Vector3 }> {
  const peer = await enterWorld({ invite, host, signal, name: 'Swarm', servePage: false })
  const { world, avatar } = peer
  await peer.leave()
  return { world, position: avatar.position }
}

function within({ aoi, maxSpeed }: World, { config, swept }: Case): Case {
  const { model, speed } = config.movement
  if (model !== 'trace' && speed > maxSpeed)
    throw new InputError(`movement.speed is ${speed}, and this world allows at most ${maxSpeed} m/s`)
  return { swept, config: { ...config, world: { ...config.world, aoi, maxSpeed } } }
}
