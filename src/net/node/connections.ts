// Closes the connections that nothing uses. libp2p would keep them, and a browser has few to spare.
import type { Connection, Libp2p, Stream } from '@libp2p/interface'
import { within } from '../../async/signals.js'
import { isStreamProtocol, isLinkProtocol } from './protocols.js'

/** Beyond this, libp2p refuses arrivals. Links take at most 48, and keepers' streams 256. */
export const MAX_CONNECTIONS = 400
const SWEEP_MS = 2000
/** A link or a DHT query often comes back to the same peer, and a dial costs 19 ms of CPU. */
const IDLE_SWEEPS = 5
/** An open stream that is neither a link nor a keeper's does not hold a connection for ever. */
const LINKLESS_SWEEPS = 30
const MAX_IDLE = 32
const CLOSE_MS = 1000

export function carriesLink(connection: Connection): boolean {
  return connection.streams.some(stream => stream.status === 'open' && isLinkProtocol(stream.protocol))
}

function isInUse(connection: Connection): boolean {
  const isKeepers = ({ status, protocol }: Stream): boolean => status === 'open' && isStreamProtocol(protocol)
  return carriesLink(connection) || connection.streams.some(isKeepers)
}

const lastWords = new WeakMap<Connection, Promise<unknown>>()

/** Makes `hangUp` wait for `telling`, which must end soon and never reject. */
export function holdOpen(connection: Connection, telling: Promise<void>): void {
  lastWords.set(connection, Promise.all([lastWords.get(connection), telling]))
}

/** Closes without waiting on streams. Aborting alone would leave a WebSocket open. */
export async function hangUp(connection: Connection): Promise<void> {
  if (lastWords.has(connection)) await lastWords.get(connection)
  const reason = new Error('hung up')
  for (const stream of connection.streams.slice()) stream.abort(reason)
  await within(CLOSE_MS, undefined, signal => connection.close({ signal })).catch(() => connection.abort(reason))
}

/** Counts sweeps, not time, so that a peer that was frozen closes nothing on waking. Returns the function that stops. */
export function sweepConnections(node: Libp2p): () => void {
  const ages = new WeakMap<Connection, { idle: number; linkless: number }>()
  const timer = setInterval(() => {
    const spare = node.getConnections().flatMap(connection => {
      const age = ages.get(connection) ?? { idle: 0, linkless: 0 }
      ages.set(connection, age)
      age.linkless = isInUse(connection) ? 0 : age.linkless + 1
      age.idle = connection.streams.length > 0 ? 0 : age.idle + 1
      return age.linkless > 0 ? [{ connection, ...age }] : []
    })
    spare.sort((a, b) => a.idle - b.idle)
    spare.forEach(({ connection, idle, linkless }, rank) => {
      if (idle > IDLE_SWEEPS || linkless > LINKLESS_SWEEPS || (rank >= MAX_IDLE && idle > 1)) void hangUp(connection)
    })
  }, SWEEP_MS)
  return () => clearInterval(timer)
}
