// What a test holds: the clock, the network's faults, and the way in.
import { checkFunction, checkInteger, checkKeys, checkNumber, refuse } from '../src/api/checks.js'
import { VorldError } from '../src/api/errors.js'
import type { Peer } from '../src/api/types.js'
import { fillInGlobals } from '../src/platform/node/globals.js'
import { streamFor } from '../sim/kernel/random.js'
import { MAX_RUN_SECONDS, withDefaults } from '../sim/kernel/settings.js'
import { Network } from '../sim/models/network/network.js'
import { Peers } from './peers.js'
import type { ModelStack } from './stack.js'
import type { Conditions, Simulation, SimulationOptions } from './types.js'
import { VirtualTime } from './virtual-time.js'

const MAX_LOSS = 0.9
const MAX_DELAY_MS = 10_000
const POLL_MS = 50

function checkConditions({ loss = 0, jitterMs = 0 }: Conditions): void {
  checkNumber('The loss', loss, 0, MAX_LOSS)
  checkNumber('jitterMs', jitterMs, 0, MAX_DELAY_MS)
}

function checkedLatency(latencyMs: NonNullable<SimulationOptions['latencyMs']>): [number, number] {
  const [min, max] = Array.isArray(latencyMs) && latencyMs.length === 2 ? latencyMs : [latencyMs, latencyMs]
  checkNumber('latencyMs', min, 0, MAX_DELAY_MS)
  checkNumber('The longest latencyMs', max, min as number, MAX_DELAY_MS)
  return [min as number, max as number]
}

function checkedMs(seconds: number, least = 0): number {
  checkNumber('The time in seconds', seconds, least, MAX_RUN_SECONDS)
  return Math.round(1000 * seconds)
}

export function createSimulation(options: SimulationOptions = {}): Simulation {
  checkKeys('The options object', options, ['seed', 'latencyMs', 'loss', 'jitterMs'])
  const { seed = 1, latencyMs, loss, jitterMs } = options
  checkInteger('The seed', seed, 0, Number.MAX_SAFE_INTEGER)
  checkConditions(options)
  fillInGlobals()
  const settings = withDefaults({
    seed,
    loss,
    jitterMs,
    latencyMs: latencyMs === undefined ? undefined : checkedLatency(latencyMs)
  })
  const time = new VirtualTime(streamFor(seed, 'peers'), fail)
  const network = new Network<ModelStack, ModelStack>(settings, time.wheel)
  const peers = new Peers(network, time)
  /** The `reject` of each `run` and `until` that waits. */
  const waiting = new Set<(error: unknown) => void>()

  /** With nobody to tell, it is an unhandled rejection, which fails the test too. */
  function fail(error: unknown): void {
    if (waiting.size === 0) void Promise.reject(error)
    for (const reject of waiting) reject(error)
  }

  /** A peer's calls are not refused then, since a game's loop would take that for a fault. */
  function checkOpen(): void {
    if (time.isClosed) throw new VorldError('left', 'This simulation has been closed.')
  }

  /** Lets time pass for `ms`, or until `early` settles. */
  async function pass<T>(ms: number, early?: Promise<T>): Promise<{ value: T } | undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<{ value: T } | undefined>()
    checkOpen()
    const release = time.keepRunning(true)
    const cancel = time.after(ms, () => resolve(undefined))
    early?.then(value => resolve({ value }), reject)
    waiting.add(reject)
    try {
      return await promise
    } finally {
      waiting.delete(reject)
      cancel()
      release()
    }
  }

  function guarded(call: () => unknown): () => void {
    checkFunction('The callback', call)
    return () => {
      const result = call()
      if (result instanceof Promise) result.catch(fail)
    }
  }

  const entryOf = (peer: Peer): { index: number; crash: () => void } =>
    peers.entered.get(peer) ?? refuse('The peer', 'one that entered this simulation', peer)

  function heal(): void {
    network.paths.heal()
    network.directory.forEach(({ sockets, streams }) => {
      for (const end of [...sockets.values(), ...streams.ends]) end.resumeAfterHealing()
    })
  }

  return {
    get now() {
      return time.now() / 1000
    },
    enterWorld: async (given = {}) => {
      checkOpen()
      const release = time.keepRunning()
      return peers.enter(given).finally(release)
    },
    async run(seconds) {
      await pass(checkedMs(seconds))
    },

    async until<T>(condition: (() => T | Promise<T>) | Promise<T>, seconds = 60) {
      type Met = Exclude<T, false | null | undefined>
      const endMs = time.now() + checkedMs(seconds)
      if (condition instanceof Promise) {
        const settled = await pass(endMs - time.now(), condition)
        if (settled) return settled.value as Met
      } else {
        checkFunction('The condition', condition)
        for (;;) {
          const value = await condition()
          if (value) return value as Met
          if (time.now() >= endMs) break
          await pass(Math.min(POLL_MS, endMs - time.now()))
        }
      }
      throw new VorldError('aborted', `The condition was not met in ${seconds} s of the simulation with seed ${seed}.`)
    },

    after: (seconds, call) => time.after(checkedMs(seconds), guarded(call)),
    every(seconds, call) {
      const [ms, run] = [checkedMs(seconds, 0.001), guarded(call)]
      let cancel = time.after(ms, function tick() {
        cancel = time.after(ms, tick)
        run()
      })
      return () => cancel()
    },
    random: streamFor(seed, 'test'),

    partition(inside) {
      if (!Array.isArray(inside)) refuse('The peers', 'a list', inside)
      const indices = new Set(inside.map((peer: Peer) => entryOf(peer).index))
      heal()
      network.paths.split(false, indices)
    },
    heal,
    setConditions(conditions) {
      checkKeys('The conditions', conditions, ['loss', 'jitterMs'])
      checkConditions(conditions)
      settings.loss = conditions.loss ?? settings.loss
      settings.jitterMs = conditions.jitterMs ?? settings.jitterMs
    },
    crash: peer => entryOf(peer).crash(),
    close() {
      time.isClosed = true
    }
  }
}
