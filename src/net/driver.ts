// Runs the overlay and the shared world on a libp2p node and a real clock.
import {
  createOverlay,
  type Delivery,
  type Overlay,
  type OverlayHost,
  type OverlayOptions
} from '../../overlay/index.js'
import type { Stats } from '../api.js'
import {
  createSharedWorld,
  type Eagerness,
  type ObjectEvent,
  type SharedWorld,
  type SharedWorldOptions,
  type WorldHost
} from '../world/index.js'
import type { Transport } from './addresses.js'
import { sweepConnections } from './connections.js'
import { datagramsOf } from './datagrams.js'
import { createTileIndex } from './dht.js'
import { createGossip } from './gossip.js'
import { createLinks, type Drive } from './links.js'
import { idleLoad, loadAfter } from './load.js'
import { stopNode, type Libp2pNode } from './node.js'
import { loadPhysics } from './physics.js'
import { gossipProtocol, linkProtocol } from './protocols.js'

/** Long enough to hide a correction, short enough not to lag behind the next. */
const FADE_MS = 150
/** Also keeps a far deadline within what a timer can hold. */
const MAX_SLEEP_MS = 60_000
/** Both ends may dial at once, while earlier links are still closing. */
const MAX_LINK_STREAMS = 8

/** What the shared world has to say of the object `id`. */
export type News = { id: string } & (
  ({ kind: 'event' } & ObjectEvent) | { kind: 'lost' } | { kind: 'failed'; behaviour: string; error: unknown }
)

export interface DriverOptions
  extends
    Pick<OverlayOptions, 'rules' | 'card' | 'position' | 'uploadBudget'>,
    Pick<SharedWorldOptions, 'founder' | 'scene' | 'behaviours'>,
    Pick<WorldHost, 'sign' | 'verify'> {
  node: Libp2pNode
  worldId: string
  transports: readonly Transport[]
  readCard: OverlayHost['readCard']
  carries: boolean
  /** These three run outside the calls of the overlay and the world, so they may drive them. */
  placed: () => void
  deliver: (message: Delivery) => void
  news: (news: News) => void
}

export interface Driver {
  /** These two are for reading only; inputs go through `drive`. */
  readonly overlay: Overlay
  readonly world: SharedWorld
  /** Counts the calls of `drive`. */
  readonly inputs: number
  drive: Drive
  /** A hidden page's timers are late, so it leaves behaviours and physics to others. */
  setHidden: (isHidden: boolean) => void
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
  const { node, worldId, rules, card, position, uploadBudget, founder, scene, behaviours, sign, verify } = options
  const stopping = new AbortController()
  let timer: ReturnType<typeof setTimeout> | undefined
  let wakeAt = Infinity
  let inputs = 0
  let load = idleLoad(clock())
  let isHidden = false
  let eagerness: Eagerness = 'shares'

  const drive: Drive = input => {
    const now = clock()
    inputs++
    const result = input(overlay, now)
    if (stopping.signal.aborted) return result
    // A hidden tab's timers are late by up to a minute, but its inputs are not.
    if (overlay.deadline <= now) overlay.advance(now)
    const wanted = isHidden || now < load.shedsUntil ? 'sheds' : options.carries ? 'carries' : 'shares'
    if (wanted !== eagerness) world.setEagerness(now, (eagerness = wanted))
    if (world.deadline <= now) {
      weigh(() => world.advance(now))
      if (overlay.deadline <= now) overlay.advance(now)
    }
    const deadline = Math.min(overlay.deadline, world.deadline)
    if (deadline < wakeAt) {
      clearTimeout(timer)
      wakeAt = Math.min(deadline, now + MAX_SLEEP_MS)
      timer = setTimeout(wake, Math.max(0, wakeAt - clock()))
    }
    return result
  }

  function weigh<T>(work: () => T): T {
    const began = performance.now()
    const result = work()
    const ended = performance.now()
    load = loadAfter(load, ended, ended - began)
    return result
  }

  function wake(): void {
    wakeAt = Infinity
    drive(() => {})
  }

  const gossip = createGossip(node, gossipProtocol(worldId), (topic, data) =>
    drive((_, now) => weigh(() => world.gossiped(now, topic, data)))
  )
  const links = createLinks(node, linkProtocol(worldId), options.transports, drive, gossip)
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
      if (!weigh(() => world.deliver(copy))) queueMicrotask(() => options.deliver(copy))
    }
  }
  const overlay = createOverlay({ rules, card, position, uploadBudget, host, random: Math.random, fadeMs: FADE_MS })
  const report = (news: News): void => queueMicrotask(() => options.news(news))
  const worldHost: WorldHost = {
    gossip,
    sign,
    verify,
    loadPhysics() {
      void loadPhysics().then(engine => stopping.signal.aborted || drive((_, now) => world.usePhysics(now, engine)))
    },
    event: event => report({ kind: 'event', id: event.object, ...event }),
    lost: id => report({ kind: 'lost', id }),
    failed: (id, behaviour, error) => report({ kind: 'failed', id, behaviour, error })
  }
  const world = createSharedWorld({
    overlay,
    card,
    rules,
    founder,
    scene,
    behaviours,
    host: worldHost,
    random: Math.random
  })
  const stopSweeping = sweepConnections(node)
  node.addEventListener('connection:open', ({ detail }) => datagramsOf(detail))

  return {
    overlay,
    world,
    get inputs() {
      return inputs
    },
    drive,

    setHidden(value) {
      drive(() => (isHidden = value))
    },

    async listen() {
      await node.handle(gossipProtocol(worldId), gossip.accept, { maxInboundStreams: MAX_LINK_STREAMS })
      await node.handle(linkProtocol(worldId), links.accept, { maxInboundStreams: MAX_LINK_STREAMS })
    },

    stats() {
      const { bytesSent, bytesReceived, framesSent, framesReceived, dials } = overlay.stats
      const { held, running, written, byGossip, byNeighbour, byRepair } = world.stats
      return {
        links: overlay.stats.links,
        transports: links.transports(),
        bytesSent,
        bytesReceived,
        framesSent,
        framesReceived,
        unreliableFramesSent: links.counts.unreliable,
        dials,
        dht: { ...tiles.stats },
        objects: { held, running, written, byGossip, byNeighbour, byRepair },
        gossip: gossip.stats()
      }
    },

    async stop() {
      const now = clock()
      world.leave(now)
      overlay.leave(now)
      stopping.abort()
      clearTimeout(timer)
      stopSweeping()
      await links.flushed()
      await gossip.stop()
      await stopNode(node)
    }
  }
}
