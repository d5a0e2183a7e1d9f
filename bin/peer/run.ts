import { Console } from 'node:console'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import type { EnterOptions } from '../../src/index.js'
import { enterSteered, type Entered } from '../../src/peer/enter.js'
import { nodePlatform } from '../../src/platform/node/platform.js'
import type { Platform } from '../../src/platform/platform.js'
import { runBots, type BotFlags } from '../bots/run.js'
import { standardInput } from '../rpc/input.js'
import { servePeer } from '../rpc/methods.js'
import { warn } from '../terminal/printable.js'
import { stopOnSignals } from '../terminal/signals.js'
import { rethrow } from '../terminal/usage-error.js'
import { loadBehaviours } from './behaviours.js'
import { showStatus } from './status.js'
import { Watch } from './watch.js'

/** If leaving takes longer, the process exits anyway, and neighbours detect the failure by timeout. */
const LEAVE_LIMIT_MS = 7000

/** What `vorld peer` runs beside the peer. */
export interface Extras extends BotFlags {
  /** Paths of modules. */
  behaviours?: string[]
  rpc?: boolean
  watch?: boolean
  /** In place of Node's usual one. */
  platform?: Platform
}

/** Further work for a peer, until `signal` aborts. `tell` prints a line. */
type Job = (entered: Entered, tell: (text: string) => void, signal: AbortSignal) => void

/** Runs a peer until a signal, or the end of its JSON-RPC input, tells it to leave. */
export async function runPeer(options: EnterOptions, extras: Extras, job?: Job): Promise<void> {
  const stop = stopOnSignals()
  const stopped = once(stop.signal, 'abort')

  // A behaviour's console.log must not land among the JSON.
  if (extras.rpc) globalThis.console = new Console(process.stderr)
  const watch = extras.watch
    ? new Watch(options.world?.scene as string | undefined, extras.behaviours ?? [])
    : undefined
  await watch?.begin()
  const behaviours = await loadBehaviours(extras.behaviours ?? [])
  const onAnswer = (answer: string): void => warn(`give this answer to the maker of the code: ${answer}`)
  const entered = await enterSteered(
    { ...options, behaviours, onAnswer, signal: stop.signal },
    watch?.platform ?? extras.platform ?? nodePlatform
  ).catch((error: unknown) => (stop.signal.aborted ? undefined : rethrow(error)))
  if (!entered) return
  const { peer } = entered

  // The peer leaves by itself. A turn later, so that the notification is written first.
  let expulsion: string | undefined
  peer.on('expelled', ({ message }) => {
    expulsion = message
    setImmediate(() => stop.abort())
  })
  let tell = warn
  if (extras.rpc) {
    peer.on('storage', ({ message }) => warn(message))
    peer.on('rendezvous', ({ problem }) => problem && warn(problem))
    void servePeer(peer, { input: standardInput(), output: process.stdout, warn })
      .catch((error: unknown) => warn(`cannot read standard input: ${String(error)}`))
      .finally(() => stop.abort())
  } else {
    tell = showStatus(peer, process.stdout, stop.signal)
  }
  const { host, iceServers, data } = options
  const bots = runBots(peer, extras, { data, host, iceServers, behaviours, warn: tell, signal: stop.signal })
  void watch?.run(peer, tell, stop.signal)
  job?.(entered, tell, stop.signal)

  await stopped
  await Promise.race([Promise.all([bots, peer.leave()]), delay(LEAVE_LIMIT_MS, undefined, { ref: false })])
  if (expulsion) throw new Error(expulsion)
}
