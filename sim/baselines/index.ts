// The protocols that Vorld is compared with, and how one takes its place in a simulation.
import { resolve } from 'node:path'
import type { Overlay } from '../../overlay/index.js'
import { Simulation, type OverlayFactory } from '../engine/simulation.js'
import { InputError } from '../kernel/errors.js'
import { checkParameters } from '../kernel/parameters.js'
import type { Settings } from '../kernel/settings.js'
import type { Team } from '../kernel/team.js'
import type { Usage } from '../metrics/traffic.js'
import { donnybrook } from './donnybrook.js'
import { checkArea, Encoding } from './encoding.js'
import { Groups } from './groups.js'
import { kindsOf, PEER_RECORDS } from './kinds.js'
import { mesh } from './mesh.js'
import { importModule } from './module.js'
import { broadcast, multicast } from './multicast.js'
import { checkMetrics, OwnMetrics } from './own-metrics.js'
import type { Limit, Parameters, Protocol, World } from './protocol.js'
import { psense } from './psense.js'
import { quon } from './quon.js'
import { ring } from './ring.js'
import { grid, server } from './servers.js'
import { Station, type RunContext } from './station.js'
import { von, vonShrinking } from './von.js'

const MAX_SERVERS = 1024
const TICK: Limit = { least: 1, isWhole: true }

export const BASELINES: Readonly<Record<string, Protocol>> = {
  mesh,
  broadcast,
  ring,
  server,
  grid,
  multicast,
  von,
  'von-shrinking': vonShrinking,
  psense,
  quon,
  donnybrook
}

const paths = new WeakMap<Protocol, string>()

/** What `loadProtocol` gives this protocol for, if anything. */
export function nameOf(protocol: Protocol | undefined): string | undefined {
  if (protocol === undefined) return 'vorld'
  return Object.keys(BASELINES).find(name => BASELINES[name] === protocol) ?? paths.get(protocol)
}

/** A baseline by its name, or the default export of a module; undefined for `vorld`. */
export async function loadProtocol(name: string): Promise<Protocol | undefined> {
  if (name === 'vorld') return undefined
  if (Object.hasOwn(BASELINES, name)) return BASELINES[name]
  if (!/\.[cm]?[jt]s$/.test(name))
    throw new InputError(
      `there is no protocol ${name}: name a .js file, or one of vorld, ${Object.keys(BASELINES).join(', ')}`
    )
  const loaded = (await importModule(name).catch((error: Error) => {
    throw new InputError(`cannot load ${name}: ${error.message.split('\n')[0]}`)
  })) as { default?: Partial<Protocol> }
  if (typeof loaded.default?.createPeer !== 'function')
    throw new InputError(`${name} must export, as its default, an object with the function createPeer`)
  paths.set(loaded.default as Protocol, resolve(name))
  return loaded.default as Protocol
}

/** Its defaults, under what was given. */
function parametersOf({ parameters, limits }: Protocol, given: Parameters = {}): Parameters {
  const all: Parameters = { ...parameters, ...given }
  checkParameters(all, Object.keys({ tickMs: 0, ...parameters }), { tickMs: TICK, ...limits })
  return all
}

/** Throws for what `simulationFor` cannot run. */
export function checkProtocol(protocol: Protocol, given: Parameters | undefined, area: World['area']): void {
  serverCountOf(protocol, parametersOf(protocol, given))
  checkArea(area)
  kindsOf(protocol)
  checkMetrics(protocol)
}

function serverCountOf(protocol: Protocol, parameters: Parameters): number {
  const count = protocol.countServers?.(parameters) ?? 0
  if (!(count >= Number(protocol.countServers !== undefined) && count <= MAX_SERVERS))
    throw new InputError(`a protocol with servers has 1 to ${MAX_SERVERS}, not ${count}`)
  return count
}

export function simulationFor(
  protocol: Protocol,
  given: Parameters | undefined,
  settings: Partial<Settings>,
  area: World['area'],
  team: Team
): Simulation {
  const parameters = parametersOf(protocol, given)
  const count = serverCountOf(protocol, parameters)
  // A station has as much of an overlay as a run of movement calls.
  const createStation: OverlayFactory = options => new Station(context, options) as unknown as Overlay
  const metrics = new OwnMetrics(protocol.metrics ?? {}, team)
  const simulation = new (class extends Simulation {
    override startMeasuring(): void {
      super.startMeasuring()
      metrics.reset()
    }

    override usage(): Usage {
      const usage = super.usage()
      return protocol.metrics ? { ...usage, protocolMetrics: metrics.figures(usage.peerSeconds) } : usage
    }
  })({ ...settings, clockSkew: 0, dht: false }, createStation, undefined, team)
  const { network } = simulation
  // A protocol may answer any frame at once.
  network.isLazy = false
  simulation.traffic.kinds = kindsOf(protocol)
  const world = { aoi: simulation.settings.aoi, maxSpeed: simulation.settings.maxSpeed, area }
  const servers = Array.from({ length: count }, (_, index) => index)
  const [encoding, groups] = [new Encoding(world), new Groups(network)]
  const charge: RunContext['charge'] = network.board.open((_, [address, bytes]) => {
    if (!network.isHere(address)) return
    const sender = network.directory[address]
    sender.bytes += bytes
    sender.traffic.sent += bytes
    // The totals of one that has gone are closed.
    if (sender.isAlive && sender.bytesByKind) sender.bytesByKind[PEER_RECORDS] += bytes
  })
  const context: RunContext = { protocol, parameters, world, servers, network, encoding, groups, metrics, charge }
  for (const _ of servers) simulation.addServer()
  return simulation
}
