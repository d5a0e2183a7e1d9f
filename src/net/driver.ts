// Runs the overlay on a libp2p node and a real clock.
import {
  createOverlay,
  type Delivery,
  type Overlay,
  type OverlayHost,
  type OverlayOptions
} from '../../overlay/index.js'
import type { Stats } from '../api.js'
import type { Transport } from './addresses.js'
import { sweepConnections } from './connections.js'
import { datagramsOf } from './datagrams.js'
import { createTileIndex } from './dht.js'
import { createLinks, type Drive } from './links.js'
import { stopNode, type Libp2pNode } from './node.js'
import { linkProtocol } from './protocols.js'

/** Long enough to hide a correction, short enough not to lag behind the next. */
const FADE_MS = 150
/** Also keeps a far deadline within what a timer can hold. */
const MAX_SLEEP_MS = 60_000
/** Both ends may dial at once, while earlier links are still closing. */
const MAX_LINK_STREAMS = 8

export interface DriverOptions extends Pick<OverlayOptions, 'rules' | 'card' | 'position' | 'uploadBudget'> {
  node: Libp2pNode
  worldId: string
  transports: readonly Transport[]
  readCard: OverlayHost['readCard']
  /** These two run outside the overlay's own calls, so they may drive it. */
  placed: () => void
  deliver: (message: Delivery) => void
}

export interface Driver {
  /** For reading only; inputs go through `drive`. */
  readonly overlay: Overlay
  drive: Drive
  /** Lets others link to this peer. */
  listen(): Promise<void>
  stats(): Omit<Stats, 'seen'>
  /** The goodbyes are written before this returns, since a closing page gets no later turn. */
  stop(): Promise<void>
}

export function clock(): number {
  return Math.floor(performance.now())
}

export function createDriver(options: DriverOptions): Driver {
  const { node, worldId, rules, card, position, uploadBudget } = options
  const stopping = new AbortController()
  let timer: ReturnType<typeof setTimeout> | undefined
  let wakeAt = Infinity

  const drive: Drive = input => {
    const now = clock()
    const result = input(overlay, now)
    if (stopping.signal.aborted) return result
    // A hidden tab's timers are late by up to a minute, but its inputs are not.
    if (overlay.deadline <= now) overlay.advance(now)
    if (overlay.deadline < wakeAt) {
      clearTimeout(timer)
      wakeAt = Math.min(overlay.deadline, now + MAX_SLEEP_MS)
      timer = setTimeout(wake, wakeAt - now)
    }
    return result
  }

  function wake(): void {
    wakeAt = Infinity
    drive(() => {})
  }

  const links = createLinks(node, linkProtocol(worldId), options.transports, drive)
  const tiles = createTileIndex(node, worldId, stopping.signal)
  const host: OverlayHost = {
    dial: links.dial,
    send: links.send,
    close: links.close,
    readCard: options.readCard,
    register: tiles.register,
    lookUp(tile) {
      void tiles.lookUp(tile).then(contacts => drive((_, now) => overlay.lookedUp(now, tile, contacts)))
    },
    placed: () => queueMicrotask(options.placed),
    deliver(message) {
      const copy = { ...message, payload: new Uint8Array(message.payload) }
      queueMicrotask(() => options.deliver(copy))
    }
  }
  const overlay = createOverlay({ rules, card, position, uploadBudget, host, random: Math.random, fadeMs: FADE_MS })
  const stopSweeping = sweepConnections(node)
  node.addEventListener('connection:open', ({ detail }) => datagramsOf(detail))

  return {
    overlay,
    drive,
    listen: () => node.handle(linkProtocol(worldId), links.accept, { maxInboundStreams: MAX_LINK_STREAMS }),

    stats() {
      const { bytesSent, bytesReceived, framesSent, framesReceived, dials } = overlay.stats
      return {
        links: overlay.stats.links,
        transports: links.transports(),
        bytesSent,
        bytesReceived,
        framesSent,
        framesReceived,
        unreliableFramesSent: links.counts.unreliable,
        dials,
        dht: { ...tiles.stats }
      }
    },

    async stop() {
      overlay.leave(clock())
      stopping.abort()
      clearTimeout(timer)
      stopSweeping()
      await links.flushed()
      await stopNode(node)
    }
  }
}
