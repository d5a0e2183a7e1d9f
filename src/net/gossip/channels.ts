// One gossip stream for each linked peer, opened once either end has a topic and closed with their last link.
import type { Connection, Libp2p, Stream } from '@libp2p/interface'
import { ignore, within } from '../../async/signals.js'
import { backOffMs } from '../../model/back-off.js'
import type { Channel } from '../patches/gossipsub.js'
import { MAX_BUFFERED_BYTES } from './limits.js'

const OPEN_MS = 5000
/** A stream may overtake the link that it belongs to, or lose its connection when a duplicate link closes. */
const RETRY = { firstMs: 100, maxMs: 30_000 }

interface ChannelEvents {
  isWanted(): boolean
  /** A peer has one channel at a time: the last has ended before the next begins. */
  began(channel: Channel): void
  ended(channel: Channel): void
}

export interface Channels {
  linked: (connection: Connection) => void
  unlinked: (connection: Connection) => void
  /** The handler for the gossip protocol. */
  accept: (stream: Stream, connection: Connection) => void
  openAll(): void
}

interface Neighbour {
  /** One entry for each link. */
  connections: Connection[]
  channel?: Channel
  isOpening: boolean
  retries: number
  retry?: ReturnType<typeof setTimeout>
}

export function createChannels(node: Libp2p, protocol: string, events: ChannelEvents): Channels {
  const neighbours = new Map<string, Neighbour>()

  function open(neighbour: Neighbour): void {
    const connection = neighbour.connections.at(-1)
    if (!connection || neighbour.channel || neighbour.isOpening || neighbour.retry || !events.isWanted()) return
    neighbour.isOpening = true
    void within(OPEN_MS, undefined, signal => connection.newStream(protocol, { signal }))
      .then(stream => adopt(stream, connection), ignore)
      .finally(() => {
        neighbour.isOpening = false
        openLater(neighbour)
      })
  }

  function openLater(neighbour: Neighbour): void {
    if (neighbour.channel || neighbour.retry || neighbour.connections.length === 0) return
    neighbour.retry = setTimeout(
      () => {
        neighbour.retry = undefined
        open(neighbour)
      },
      backOffMs(RETRY, neighbour.retries++)
    )
  }

  function adopt(stream: Stream, connection: Connection): void {
    const id = connection.remotePeer.toString()
    const neighbour = neighbours.get(id)
    // When both ends open one at once, both keep that of the lower id.
    const winning = node.peerId.toString() < id ? 'outbound' : 'inbound'
    const isBeaten = neighbour?.channel?.stream.direction === winning && stream.direction !== winning
    if (!neighbour?.connections.includes(connection) || isBeaten || stream.status !== 'open') {
      return stream.abort(new Error('no link, or a second gossip stream'))
    }
    neighbour.channel?.close()
    const beganAt = performance.now()
    const channel: Channel = {
      stream,
      connection,
      get isOpen() {
        return neighbour.channel === channel
      },
      close() {
        if (!channel.isOpen) return
        neighbour.channel = undefined
        stream.abort(new Error('gossip ended'))
        events.ended(channel)
        if (performance.now() - beganAt > RETRY.maxMs) neighbour.retries = 0
        openLater(neighbour)
      }
    }
    neighbour.channel = channel
    stream.maxWriteBufferLength = MAX_BUFFERED_BYTES
    stream.addEventListener('close', () => channel.close())
    events.began(channel)
  }

  return {
    accept: adopt,
    openAll: () => neighbours.forEach(open),

    linked(connection) {
      const id = connection.remotePeer.toString()
      const neighbour = neighbours.get(id) ?? { connections: [], isOpening: false, retries: 0 }
      neighbours.set(id, neighbour)
      neighbour.connections.push(connection)
      open(neighbour)
    },

    unlinked(connection) {
      const id = connection.remotePeer.toString()
      const neighbour = neighbours.get(id)
      if (!neighbour?.connections.includes(connection)) return
      const { connections, channel } = neighbour
      connections.splice(connections.indexOf(connection), 1)
      if (channel && !connections.includes(channel.connection)) channel.close()
      if (connections.length > 0) return
      clearTimeout(neighbour.retry)
      neighbours.delete(id)
    }
  }
}
