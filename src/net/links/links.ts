// The overlay's links as libp2p streams: dials, arrivals, writes and closes.
import type { Connection, Stream } from '@libp2p/interface'
import type { LinkId, Overlay, OverlayHost } from '../../../overlay/index.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { keyOf, transportOf, type Transport } from '../node/addresses.js'
import { carriesLink, hangUp } from '../node/connections.js'
import { openStream, type Opened } from '../node/dial.js'
import { createLink, type Link } from './link.js'
import type { Libp2pNode } from '../node/node.js'
import { signalFor } from '../patches/circuit-relay.js'

const MAX_UNANSWERED = 256

/** Gives the overlay an input at the present time, and sees to its next deadline. */
export type Drive = <T>(input: (overlay: Overlay, now: number) => T) => T

export interface Links extends Pick<OverlayHost, 'dial' | 'send' | 'close'> {
  /** The handler for the link protocol. */
  accept: (stream: Stream, connection: Connection) => void
  /** The key of the peer whose frame the overlay is reading just now. */
  readonly sender: Uint8Array | undefined
  transports(): Record<string, number>
  readonly counts: Readonly<{ unreliable: number }>
  /** Resolves when the links closed so far have delivered their last frames, or timed out. */
  flushed(): Promise<unknown>
}

/** Hears of each link's beginning and end, once each. */
interface LinkWatcher {
  linked(connection: Connection): void
  unlinked(connection: Connection): void
}

export function createLinks(
  node: Libp2pNode,
  protocol: string,
  transports: readonly Transport[],
  drive: Drive,
  watcher: LinkWatcher
): Links {
  const links = new Map<LinkId, Link>()
  const dials = new Map<LinkId, { abort: () => void; timedOut: () => void }>()
  /** Addresses behind a firewall use up a dial's whole time, so the next dial to these peers begins with signalling. */
  const unanswered = new BoundedMap<string, true>(MAX_UNANSWERED)
  const closing = new Set<Promise<unknown>>()
  const counts = { unreliable: 0 }
  let sender: Uint8Array | undefined

  function attach(id: LinkId, opened: Opened): void {
    const key = keyOf(opened.connection.remotePeer)
    unanswered.delete(String(key))
    const events = {
      frame: (frame: Uint8Array) =>
        drive((overlay, now) => {
          sender = key
          overlay.receive(now, id, frame)
          sender = undefined
        }),
      drained: () => drive((overlay, now) => overlay.drained(now, id)),
      closed() {
        links.delete(id)
        watcher.unlinked(opened.connection)
        drive((overlay, now) => overlay.closed(now, id))
      }
    }
    links.set(id, createLink(opened, events, counts))
    signalFor(node.services.relay, opened.connection)
    watcher.linked(opened.connection)
  }

  return {
    counts,
    get sender() {
      return sender
    },

    dial(id, contact, viaLinks) {
      const controller = new AbortController()
      const via = viaLinks.flatMap(link => links.get(link)?.connection.remotePeer ?? [])
      const name = String(contact.key)
      const signalsFirst = unanswered.delete(name)
      dials.set(id, {
        abort: () => controller.abort(),
        timedOut() {
          if (via.length > 0 && !signalsFirst) unanswered.set(name, true)
          controller.abort(new DOMException('the dial timed out', 'TimeoutError'))
        }
      })
      openStream(node, { contact, protocol, transports, via, signalsFirst, signal: controller.signal }).then(
        opened => {
          if (!dials.delete(id)) return opened.stream.abort(new Error('dial given up'))
          attach(id, opened)
          drive((overlay, now) => overlay.opened(now, id))
        },
        () => {
          if (dials.delete(id)) drive((overlay, now) => overlay.closed(now, id))
        }
      )
    },

    accept(stream, connection) {
      const key = keyOf(connection.remotePeer)
      drive((overlay, now) => {
        const id = key && overlay.accept(now, key)
        if (id === undefined) stream.abort(new Error('no room'))
        else attach(id, { stream, connection })
      })
    },

    send: (id, frame, reliable) => links.get(id)?.send(frame, reliable) ?? true,

    close(id, reason) {
      if (reason === 'timeout') dials.get(id)?.timedOut()
      else dials.get(id)?.abort()
      dials.delete(id)
      const link = links.get(id)
      if (!link) return
      links.delete(id)
      watcher.unlinked(link.connection)
      const done = link.close().then(async () => {
        // After silence the connection may be dead without knowing it, and the next dial would reuse it.
        const isSuspect = reason === 'timeout' || reason === 'garbage'
        if (isSuspect && !carriesLink(link.connection)) await hangUp(link.connection)
        closing.delete(done)
      })
      closing.add(done)
    },

    transports() {
      const tally: Record<string, number> = {}
      for (const { connection } of links.values()) {
        const transport = transportOf(connection.remoteAddr) ?? 'other'
        tally[transport] = (tally[transport] ?? 0) + 1
      }
      return tally
    },

    flushed: () => Promise.all(closing)
  }
}
