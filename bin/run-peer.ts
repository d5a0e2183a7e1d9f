import { Console } from 'node:console'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { enterWorld, type EnterOptions, type Peer } from '../src/index.js'
import { loadBehaviours } from './behaviours.js'
import { runBots, type Cast } from './bots/cast.js'
import { printable } from './printable.js'
import { servePeer } from './rpc/methods.js'
import { showStatus } from './status.js'
import { rethrow } from './wrong-calls.js'

/** A goodbye that takes longer is given up; neighbours then notice the silence. */
const LEAVE_LIMIT_MS = 7000

async function enter(options: EnterOptions, signal: AbortSignal): Promise<Peer | undefined> {
  try {
    return await enterWorld({ ...options, signal })
  } catch (error) {
    return signal.aborted ? undefined : rethrow(error)
  }
}

/** Runs a peer until a signal, or the end of its JSON-RPC input, tells it to leave. */
export async function runPeer(
  options: EnterOptions,
  extras: { modules: string[]; cast: Cast; rpc: boolean }
): Promise<void> {
  const stop = new AbortController()
  const stopped = once(stop.signal, 'abort')
  // Not `once`: under npm, one Ctrl-C arrives twice, and the second would cut the goodbye short.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort())
  for (const output of [process.stdout, process.stderr]) output.on('error', () => stop.abort())

  // A behaviour's console.log must not land among the JSON.
  if (extras.rpc) globalThis.console = new Console(process.stderr)
  const behaviours = await loadBehaviours(extras.modules)
  const peer = await enter({ ...options, behaviours }, stop.signal)
  if (!peer) return

  let warn = (text: string): void => void process.stderr.write(`vorld: ${printable(text)}\n`)
  if (extras.rpc) {
    peer.on('storage', ({ message }) => warn(message))
    void servePeer(peer, { input: process.stdin, output: process.stdout, warn })
      .catch((error: unknown) => warn(`cannot read standard input: ${String(error)}`))
      .finally(() => stop.abort())
  } else {
    warn = showStatus(peer, process.stdout, stop.signal)
  }
  const { host, iceServers, data } = options
  const bots = runBots(peer, { ...extras.cast, data, host, iceServers, behaviours, warn, signal: stop.signal })

  await stopped
  await Promise.race([Promise.all([bots, peer.leave()]), delay(LEAVE_LIMIT_MS, undefined, { ref: false })])
}
