// Which of a scenario's cases real peers can play, and what the simulator must be told to play the same.
import { mostPresent, InputError } from '../../sim/index.js'
import { peopleOf } from '../jobs/setup.js'
import type { Case } from '../scenario/read.js'
import type { Config } from '../scenario/config.js'
import { MAX_SWARM_PEERS } from './limits.js'

/** The least that the simulator takes; loopback is quicker still. */
const LOOPBACK_MS = 1

/** What only a model network can do, if the case asks for any. */
function obstacleIn(config: Config): string | undefined {
  const { run, protocol, parameters, partition, freeze, network, churn } = config
  const { latency, uploadBudget: _, ...conditions } = network
  const isSet = ([name, value]: [string, unknown]): boolean =>
    name === 'dht' ? value === false : name === 'transport' ? value === 'webrtc' : Boolean(value)
  const [condition] = Object.entries(conditions).find(isSet) ?? []
  if (run !== 'movement') return `run: ${run}`
  if (protocol !== 'vorld') return 'another protocol'
  if (Object.keys(parameters).length > 0) return 'parameters'
  if (typeof latency === 'string') return 'places'
  if (churn.returns) return 'churn.returns'
  if (mostPresent(peopleOf(config, 1)) > MAX_SWARM_PEERS) return `over ${MAX_SWARM_PEERS} peers`
  return partition ? 'a partition' : freeze ? 'a freeze' : condition && `network.${condition}`
}

/** Throws if that leaves none. */
export function playable(cases: readonly Case[], warn: (text: string) => void): Case[] {
  const obstacles = [...new Set(cases.flatMap(({ config }) => obstacleIn(config) ?? []))].join(', ')
  const kept = cases.filter(({ config }) => obstacleIn(config) === undefined)
  if (kept.length === 0) throw new InputError(`only the simulator can run ${obstacles}; use vorld experiment`)
  if (kept.length < cases.length) warn(`${cases.length - kept.length} cases are left out, since they have ${obstacles}`)
  return kept
}

/** Real peers always run the shared world, and talk over loopback. */
export function twinOf(config: Config): Config {
  const { objects = { count: 0, editsPerSecond: 0 }, network } = config
  return { ...config, objects, network: { ...network, latency: [LOOPBACK_MS] } }
}
