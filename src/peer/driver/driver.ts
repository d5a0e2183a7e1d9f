// Runs the overlay and the shared world on a network and a clock: libp2p and real time, or the simulator's.
import {
  createOverlay,
  equalBytes,
  type PeerRecord,
  type Offence,
  type Delivery,
  type Overlay,
  type OverlayHost
} from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import type { EnterOptions, GroundSquare, Stats, Vector3 } from '../../api/types.js'
import { editionOf, type Definition } from '../../identity/definition.js'
import type { isSigned, Person } from '../../identity/keys.js'
import type { OpenDisk } from '../../storage/disk.js'
import type { Runtime } from '../../async/runtime.js'
import { ignore, sharedController, within } from '../../async/signals.js'
import type {
  Behaviours,
  Eagerness,
  Keeping,
  KeepingOptions,
  ObjectEvent,
  SharedWorld,
  SharedWorldOptions,
  WorldHost
} from '../../world/index.js'
import { createSharedWorld } from '../../world/index.js'
import type { Drive } from '../../net/links/links.js'
import { Load } from './load.js'
import { tryLoadingPhysics } from './physics.js'
import type { PeerRecords } from './peer-records.js'
import type { NetworkStack, StackInputs } from './stack.js'

/** Long enough to hide a correction, short enough not to lag behind the next. */
const FADE_MS = 150
/** Also keeps a far deadline within what a timer can hold. */
const MAX_SLEEP_MS = 60_000
export const PULSE_MS = 100
/** How long a clean leave waits to hand over its replicas, and then for the disk. */
const RETIRE_MS = 1500
const FLUSH_MS = 1000

/** `isFirstHand` if it came on its sender's own link, so that nobody else can have held it back or altered it. */
export type Arrival = Delivery & { isFirstHand: boolean }

/** What the shared world has to say of the object `id`. */
export type News = { id: string } & (
  ({ kind: 'event' } & ObjectEvent) | { kind: 'lost' } | { kind: 'failed'; behaviour: string; error: unknown }
)

export interface DriverOptions<Stack extends NetworkStack = NetworkStack>
  extends
    Pick<EnterOptions, 'uploadBudget' | 'carry' | 'shed' | 'keep' | 'quota'>,
    Pick<SharedWorldOptions, 'proofs' | 'Recovery'> {
  runtime: Runtime
  connect: (inputs: StackInputs) => Stack
  /** Checks what any `person` has signed. */
  verify: typeof isSigned
  disk: OpenDisk
  person: Person
  definition: Definition
  /** Only at the start that makes the definition. */
  isFounding: boolean
  position: Vector3
  behaviours: Behaviours
}

/** These run outside the calls of the overlay and the world, so they may drive them. */
interface DriverEvents {
  placed: () => void
  deliver: (message: Arrival) => void
  offended: (offence: Offence, peerRecord: PeerRecord | undefined) => void
  news: (news: News) => void
  edited: (id: string) => void
  groundChanged: (square: GroundSquare) => void
  /** Up to ten times a second, when the overlay has just run: waking a process costs more than most of its work. */
  pulse: () => void
}

export interface Driver<Stack extends NetworkStack = NetworkStack> {
  /** These two are for reading only; inputs go through `drive`. */
  readonly overlay: Overlay
  readonly world: SharedWorld
  /** Counts the calls of `drive`. */
  readonly inputs: number
  readonly runtime: Runtime
  readonly stack: Stack
  drive: Drive
  /** The caller has got its peer. */
  markEntered: () => void
  /** A hidden page's timers are late, so it leaves behaviours and physics to others. */
  setHidden: (isHidden: boolean) => void
  stats(): Omit<Stats, 'seen'>
  /** Says goodbye at once, since a closing page gets no later turn. `stop` must follow. */
  depart(): void
  loadTerrain(): Promise<void>
  /** Resolves once the changed land that has arrived so far counts. */
  terrainLoaded: () => Promise<void> | undefined
  /** Falls silent without a goodbye, as in a crash. `stop` must follow. */
  halt(): void
  /** Hands this peer's replicas to others and says goodbye, unless it has departed; then flushes the disk. */
  stop(): Promise<void>
}

export function createDriver<Stack extends NetworkStack>(
  options: DriverOptions<Stack>,
  peerRecords: PeerRecords,
  events: DriverEvents
): Driver<Stack> {
  const { runtime, verify, proofs, disk, person, definition, position, uploadBudget, behaviours } = options
  const { context, founder } = definition
  const { soon = queueMicrotask } = runtime
  const worldId = definition.world.id
  const load = new Load(runtime.now())
  const stopping = sharedController()
  let markEntered: () => void = ignore
  const entered = new Promise<void>(resolve => (markEntered = resolve))
  let cancelWake = ignore
  let wakeAt = Infinity
  let pulseAt = 0
  let inputs = 0
  let writing: Promise<void> | undefined
  let terrainLoading: Promise<void> | undefined
  let isHidden = false
  let isReceiving = false
  let eagerness: Eagerness = 'shares'

  const drive: Drive = input => {
    const now = runtime.now()
    inputs++
    const result = input(overlay, now)
    if (stopping.signal.aborted) return result
    // A hidden tab's timers are late by up to a minute, but its inputs are not.
    advanceOverlay(now)
    const wanted = options.shed || isHidden || now < load.shedsUntil ? 'sheds' : options.carry ? 'carries' : 'shares'
    if (wanted !== eagerness) world.setEagerness(now, (eagerness = wanted))
    if (world.deadline <= now) {
      weigh(() => world.advance(now))
      advanceOverlay(now)
    }
    // A deadline that has moved later counts too, or each move would be followed by a needless wake-up.
    const deadline = Math.min(overlay.deadline, world.lastDeadline, now + MAX_SLEEP_MS)
    if (deadline !== wakeAt) {
      cancelWake()
      wakeAt = deadline
      cancelWake = runtime.after(Math.max(0, wakeAt - runtime.now()), wake)
    }
    return result
  }

  function advanceOverlay(now: number): void {
    if (overlay.deadline > now) return
    overlay.advance(now)
    if (now < pulseAt) return
    const dueAt = pulseAt
    pulseAt = Infinity
    queueMicrotask(() => {
      try {
        if (!stopping.signal.aborted) events.pulse()
      } finally {
        // From its end, so that a slow listener that drives this peer leaves time for the sockets.
        pulseAt = Math.max(dueAt + PULSE_MS, runtime.now() + PULSE_MS / 2)
      }
    })
  }

  function weigh<T>(work: () => T): T {
    const began = runtime.now()
    const result = work()
    const ended = runtime.now()
    load.add(ended, ended - began)
    return result
  }

  function written(failure?: Error): void {
    writing = undefined
    drive((_, now) => world.keeping.written(now, failure?.message))
  }

  /** The end of one write may begin the next. */
  async function diskIdle(): Promise<void> {
    while (writing) await writing
  }

  function loadTerrain(): Promise<void> {
    return (terrainLoading ??= runtime.outside(import('../../world/terrain/terrain.js')).then(
      ({ Terrain }) => drive((_, now) => world.useTerrain(now, Terrain)),
      (cause: unknown) => {
        terrainLoading = undefined
        const error = new VorldError('unreachable', 'Vorld could not load its code for changed land.', { cause })
        console.warn(error)
        throw error
      }
    ))
  }

  function readPeerRecord(bytes: Uint8Array): PeerRecord | undefined {
    const peerRecord = peerRecords.read(bytes)
    if (peerRecord) stack.met(peerRecord)
    return peerRecord
  }

  function wake(): void {
    wakeAt = Infinity
    isReceiving = false
    drive(() => {})
  }

  const stack = options.connect({
    drive,
    entered,
    gossiped: (topic, data) => drive((_, now) => weigh(() => world.gossiped(now, topic, data))),
    // What arrives together is handled together, and so shares one write of the disk and its answers' envelopes.
    received(key, message) {
      world.keeping.received(runtime.now(), key, message)
      if (!isReceiving) soon(wake)
      isReceiving = true
    },
    caught(key, offence) {
      const linked = overlay.neighbourhood().peers.filter(({ link }) => link !== undefined)
      const peerRecord = linked.find(({ peerRecord }) => peerRecord && equalBytes(peerRecord.key, key))?.peerRecord
      if (peerRecord) drive((_, now) => overlay.quarantine(now, peerRecord, offence))
    }
  })
  const { links, gossip, streams, tiles } = stack
  const host: OverlayHost = {
    dial: links.dial,
    send: links.send,
    close: links.close,
    readPeerRecord,
    revisePeerRecord: () => peerRecords.revise(),
    signProps: body => person.sign('props', context, body),
    verifyProps: (key, body, signature) => verify(key, signature, 'props', context, body),
    register: tiles.register,
    lookUp(tile) {
      void tiles
        .lookUp(tile)
        .then(({ contacts, servers }) => drive((_, now) => overlay.lookedUp(now, tile, contacts, servers)))
    },
    placed: () => queueMicrotask(events.placed),
    deliver(message) {
      const copy = { ...message, payload: new Uint8Array(message.payload) }
      if (weigh(() => world.deliver(copy))) return
      const { sender } = links
      const isFirstHand =
        sender !== undefined && copy.peerRecord !== undefined && equalBytes(sender, copy.peerRecord.key)
      queueMicrotask(() => events.deliver({ ...copy, isFirstHand }))
    },
    offended: (offence, peerRecord) => queueMicrotask(() => events.offended(offence, peerRecord))
  }
  const common = { ...editionOf(definition), peerRecord: peerRecords.own, random: runtime.random }
  const overlay = createOverlay({ ...common, position, uploadBudget, host, fadeMs: FADE_MS })
  const report = (news: News): void => queueMicrotask(() => events.news(news))
  const worldHost: WorldHost = {
    gossip,
    sign: body => person.sign('objects', context, body),
    verify: (key, body, signature) => verify(key, signature, 'objects', context, body),
    wallTime: () => runtime.wallTime(),
    loadTerrain: () => void loadTerrain().catch(ignore),
    groundChanged: square => queueMicrotask(() => events.groundChanged(square)),
    loadPhysics() {
      void entered
        .then(() => runtime.outside(tryLoadingPhysics()))
        .then(engine => stopping.signal.aborted || drive((_, now) => world.usePhysics(now, engine)))
    },
    event: event => report({ kind: 'event', id: event.object, ...event }),
    edited: id => queueMicrotask(() => events.edited(id)),
    lost: id => report({ kind: 'lost', id }),
    failed: (id, behaviour, error) => report({ kind: 'failed', id, behaviour, error })
  }
  const keeping: KeepingOptions = {
    disk: {
      isLasting: disk.isLasting,
      isHome: disk.isHome,
      outlastsKey: disk.outlastsKey,
      write: changes => void (writing = disk.write(changes).then(() => written(), written))
    },
    streams,
    stored: disk.takeStored(),
    isFounding: options.isFounding,
    worldId,
    keepers: definition.world.keepers,
    worldFormat: definition.format,
    quotaBytes: options.quota,
    keepsAll: options.keep,
    readPeerRecord
  }
  const world = createSharedWorld({
    ...common,
    overlay,
    founder,
    behaviours,
    host: worldHost,
    keeping,
    Recovery: options.Recovery,
    proofs
  })

  // The world may have begun with something to write or send.
  queueMicrotask(wake)

  function depart(): void {
    if (stopping.signal.aborted) return
    const now = runtime.now()
    world.leave(now)
    overlay.leave(now)
    halt()
  }

  function halt(): void {
    stopping.abort()
    cancelWake()
    stack.halt()
  }

  const awaited = (ms: number, ask: (keeping: Keeping, now: number, done: () => void) => void): Promise<void> =>
    within(
      ms,
      stopping.signal,
      () => new Promise<void>(done => drive((_, now) => ask(world.keeping, now, () => done()))),
      runtime
    ).catch(ignore)

  return {
    markEntered,
    depart,
    halt,
    loadTerrain,
    terrainLoaded: () => terrainLoading?.catch(ignore),
    runtime,
    stack,
    overlay,
    world,
    get inputs() {
      return inputs
    },
    drive,

    setHidden(value) {
      drive(() => (isHidden = value))
    },

    stats() {
      const { bytesSent, bytesReceived, framesSent, framesReceived, dials } = overlay.stats
      const { held, running, written, byGossip, byNeighbour, byRepair } = world.stats
      const { transports, unreliableFramesSent, dht, gossip, lines } = stack.stats()
      return {
        links: overlay.stats.links,
        transports,
        bytesSent,
        bytesReceived,
        framesSent,
        framesReceived,
        unreliableFramesSent,
        dials,
        dht,
        objects: { held, running, written, byGossip, byNeighbour, byRepair },
        gossip,
        keeping: { ...world.keeping.stats, lines }
      }
    },

    async stop() {
      await awaited(RETIRE_MS, (keeping, now, done) => keeping.retire(now, done))
      await awaited(FLUSH_MS, (keeping, now, done) => keeping.sync(now, done))
      depart()
      await Promise.all([stack.stop(), within(FLUSH_MS, undefined, diskIdle, runtime).catch(ignore)])
    }
  }
}
