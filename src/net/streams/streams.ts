// The world's `Streams`: libp2p streams to keepers anywhere, dialled on demand and closed when idle.
import type { Connection, Libp2p, Stream } from '@libp2p/interface'
import { bytesToHex } from '@noble/hashes/utils.js'
import type { Contact } from '../../../overlay/index.js'
import { backOffMs } from '../../model/back-off.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { within } from '../../async/signals.js'
import type { Streams } from '../../world/index.js'
import {
  STREAM_IDLE_MS,
  MAX_ACCEPTED_STREAMS,
  MAX_DIALLED_STREAMS,
  MAX_STREAM_MESSAGE_BYTES
} from '../../model/limits.js'
import { keyOf, peerIdOf, type Transport } from '../node/addresses.js'
import { carriesLink, hangUp } from '../node/connections.js'
import { openStream, type Opened } from '../node/dial.js'
import { KeeperStream } from './stream.js'

/** What may wait for one peer; and for all together, in each direction. */
const MAX_WAITING_BYTES = 2 * MAX_STREAM_MESSAGE_BYTES
const MAX_TOTAL_BYTES = 16 * MAX_STREAM_MESSAGE_BYTES
/** What a waiting message costs beside its bytes. */
const OVERHEAD_BYTES = 64
const SWEEP_MS = 2000
/** A reader answers within two sweeps. Counted in sweeps, so that a peer that was itself frozen blames nobody. */
const MAX_SILENT_SWEEPS = 5
const DIAL_MS = 8000
const REDIAL = { firstMs: 250, maxMs: 8000 }
const MAX_BACKOFFS = 1024

export interface KeeperStreams extends Streams {
  /** The handler of their protocol. */
  accept: (stream: Stream, connection: Connection) => void
  readonly count: number
  /** Resolves when what was sent on open streams has been delivered, or after a timeout. */
  stop(): Promise<void>
}

interface Outbox {
  to: Contact
  messages: Uint8Array[]
  bytes: number
  /** The wait for a dial's turn, and then the dial. */
  timer?: ReturnType<typeof setTimeout>
  dialling?: AbortController
}

export function createKeeperStreams(
  node: Libp2p,
  protocol: string,
  transports: readonly Transport[],
  receive: (key: Uint8Array, message: Uint8Array) => void
): KeeperStreams {
  /** Two ends may dial at once. Each then reads both streams, and writes to its first, which keeps the order. */
  const open = new Map<string, KeeperStream[]>()
  const outboxes = new Map<string, Outbox>()
  const backoffs = new BoundedMap<string, { failures: number; until: number }>(MAX_BACKOFFS)
  const all = (): KeeperStream[] => [...open.values()].flat()
  let waitingBytes = 0
  let isStopped = false

  function attach(key: Uint8Array, opened: Opened): void {
    const id = bytesToHex(key)
    const stream: KeeperStream = new KeeperStream(opened, {
      message: message => isStopped || receive(key, message),
      mayHold: () => all().reduce((sum, { reader }) => sum + reader.heldBytes, 0) <= MAX_TOTAL_BYTES,
      closed() {
        const rest = open.get(id)?.filter(other => other !== stream) ?? []
        if (rest.length > 0) open.set(id, rest)
        else open.delete(id)
      }
    })
    for (const old of open.get(id) ?? []) {
      // A peer opens a stream only if it has none: so it has lost the old one, unless the two dials crossed.
      const hasCrossed = old.isDialled !== stream.isDialled && performance.now() - old.usedAt < DIAL_MS
      if (!hasCrossed) void old.close()
    }
    const alike = all().filter(({ isDialled }) => isDialled === stream.isDialled)
    if (alike.length >= (stream.isDialled ? MAX_DIALLED_STREAMS : MAX_ACCEPTED_STREAMS)) {
      void alike.reduce((a, b) => (b.usedAt < a.usedAt ? b : a)).close()
    }
    open.set(id, [...(open.get(id) ?? []), stream])
    backoffs.delete(id)
    flush(id)
  }

  function discard(id: string): void {
    const outbox = outboxes.get(id)
    clearTimeout(outbox?.timer)
    waitingBytes -= outbox?.bytes ?? 0
    outboxes.delete(id)
  }

  function flush(id: string): void {
    const [outbox, stream] = [outboxes.get(id), open.get(id)?.[0]]
    if (!outbox) return
    if (stream) {
      discard(id)
      const isBackedUp = stream.unsentBytes > 0 && all().reduce((sum, o) => sum + o.unsentBytes, 0) > MAX_TOTAL_BYTES
      if (!isBackedUp) stream.write(outbox.messages)
    } else if (!outbox.dialling && outbox.timer === undefined) {
      const waitMs = (backoffs.get(id)?.until ?? 0) - performance.now()
      if (waitMs > 0) outbox.timer = setTimeout(dial, waitMs, id, outbox)
      else dial(id, outbox)
    }
  }

  function dial(id: string, outbox: Outbox): void {
    clearTimeout(outbox.timer)
    const contact = outbox.to
    const dials = [...outboxes.values()].filter(({ dialling }) => dialling).length
    const isReachable = contact.addresses.length > 0 || node.getConnections(peerIdOf(contact.key)).length > 0
    if (!isReachable || dials >= MAX_DIALLED_STREAMS || isStopped) return discard(id)
    outbox.dialling = new AbortController()
    within(DIAL_MS, outbox.dialling.signal, signal => openStream(node, { contact, protocol, transports, signal })).then(
      opened => (isStopped ? opened.stream.abort(new Error('stopped')) : attach(contact.key, opened)),
      () => {
        if (outboxes.get(id) !== outbox) return
        discard(id)
        const failures = backoffs.get(id)?.failures ?? 0
        backoffs.set(id, { failures: failures + 1, until: performance.now() + backOffMs(REDIAL, failures) })
      }
    )
  }

  // A peer that connects is back, so its back-off ends.
  node.addEventListener('connection:open', ({ detail }) => {
    const id = bytesToHex(keyOf(detail.remotePeer) ?? new Uint8Array(0))
    const outbox = outboxes.get(id)
    if (backoffs.delete(id) && outbox && !outbox.dialling) queueMicrotask(() => outbox.dialling || dial(id, outbox))
  })

  const sweeper = setInterval(() => {
    for (const stream of all()) {
      const isSilent = stream.sweep() > MAX_SILENT_SWEEPS
      if (isSilent || performance.now() - stream.usedAt > STREAM_IDLE_MS) void stream.close()
      // The connection may be dead without knowing it, and the next dial would reuse it.
      if (isSilent && !carriesLink(stream.opened.connection)) void hangUp(stream.opened.connection)
    }
  }, SWEEP_MS)

  return {
    get count() {
      return all().length
    },
    isOpen: key => open.has(bytesToHex(key)),

    send(to, message) {
      const id = bytesToHex(to.key)
      const outbox = outboxes.get(id) ?? { to, messages: [], bytes: 0 }
      const cost = message.length + OVERHEAD_BYTES
      const backlog = outbox.bytes + (open.get(id)?.[0].unsentBytes ?? 0)
      const fits = backlog + cost <= MAX_WAITING_BYTES && waitingBytes + cost <= MAX_TOTAL_BYTES
      if (!fits || message.length > MAX_STREAM_MESSAGE_BYTES || isStopped) return
      // All that one turn has for a peer goes in one write.
      if (!outboxes.has(id)) queueMicrotask(() => flush(id))
      outboxes.set(id, outbox)
      outbox.to = to
      outbox.messages.push(message)
      outbox.bytes += cost
      waitingBytes += cost
    },

    accept(stream, connection) {
      const key = keyOf(connection.remotePeer)
      if (key && !isStopped) attach(key, { stream, connection })
      else stream.abort(new Error('no stream'))
    },

    async stop() {
      isStopped = true
      clearInterval(sweeper)
      for (const [id, { dialling }] of outboxes) {
        dialling?.abort()
        flush(id)
        discard(id)
      }
      await Promise.all(all().map(stream => stream.close()))
    }
  }
}
