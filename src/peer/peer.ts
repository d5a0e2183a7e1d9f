// The `Peer` that users hold, over a driver. Its time and chance are its runtime's, and it imports nothing of libp2p,
// since `vorld/testing` runs it on the simulator.
import type { Contact } from '../../overlay/index.js'
import type { Avatar, EnterOptions, Peer, PeerEvents, Vector3 } from '../api/types.js'
import { checkedMotion, checkedVector, checkKeys, checkName, checkOutfit } from '../api/checks.js'
import { createEntrances, type EntranceParts } from './entrances.js'
import { VorldError } from '../api/errors.js'
import type { Definition } from '../identity/definition.js'
import { personOf } from '../identity/keys.js'
import { createDriver, PULSE_MS, type Arrival, type Driver, type DriverOptions, type News } from './driver/driver.js'
import type { NetworkStack } from './driver/stack.js'
import { RUNTIME } from '../async/runtime.js'
import type { Reach } from '../net/node/reach.js'
import type { Endpoint, Platform } from '../platform/platform.js'
import type { Store } from '../storage/store.js'
import { ignore, sharedController, within } from '../async/signals.js'
import { checkedProps } from './entry/props.js'
import { Contacts } from './contacts.js'
import { createAssets, readInTurn } from './assets.js'
import { checkPresent, createCalls, type Calls } from './driver/calls.js'
import { PeerRecords } from './driver/peer-records.js'
import { avatarOf, watchAvatars } from './events/avatars.js'
import { Events } from './events/listeners.js'
import { createExplain } from './explain/explain.js'
import { holdBack } from '../async/hold-back.js'
import { createKeeping } from './keeping.js'
import { createLand } from './land.js'
import { cellMap } from './map.js'
import { createMembers, type PeerDoor } from './members.js'
import { createMessages, limiter } from './messages/messages.js'
import { createObjects } from './objects/objects.js'
import { watchLedger } from './events/ledger.js'
import { watchRendezvous } from './events/rendezvous.js'
import { Placement } from './driver/placement.js'
import type { OpenSite } from './site/visit.js'
import { createRevisions, type RevisionParts, type Revisions } from './revisions.js'
import { createScenes } from './objects/scenes.js'
import { watchStorage } from './events/storage.js'

const RECORD_EVERY_MS = 1000
const TELEPORT_MS = 20_000
const MAX_EARLY_MESSAGES = 256
/** Each new name or outfit is a signed peer record to everyone in view. */
const RENAME_RATE = { burst: 5, perSecond: 1 }

interface PeerParts<Stack extends NetworkStack>
  extends
    DriverOptions<Stack>,
    EntranceParts,
    RevisionParts,
    Pick<EnterOptions, 'name' | 'outfit' | 'props' | 'avatar'> {
  platform: Pick<Platform, 'loadScene' | 'loadModelTools' | 'onDiscard' | 'watchHidden'>
  /** The peer's own, by which the network finds it. */
  key: Uint8Array
  endpoint: Pick<Endpoint, 'page' | 'keep' | 'maintain'> & { addresses: ReadonlyArray<{ bytes: Uint8Array }> }
  store: Store
  reach: Pick<Reach, 'within' | 'takeRelays' | 'onExposed' | 'isExposed'>
  openSite?: OpenSite
  door: PeerDoor
  /** Peers of this world to try. */
  contacts: readonly Contact[]
}

interface NewPeer<Stack extends NetworkStack> {
  /** Its `leave` stops the node and closes the disk and the store, whether or not `settle` was reached. */
  peer: Peer
  calls: Calls
  driver: Driver<Stack>
  revisions: Revisions
  /** A founder is placed at once, and a joiner only by others. */
  settle: (role: 'founder' | 'joiner', timeoutMs: number, signal: AbortSignal) => Promise<void>
}

export function createPeer<Stack extends NetworkStack>(parts: PeerParts<Stack>): NewPeer<Stack> {
  const { runtime, verify, platform, endpoint, store, person, definition, contacts, behaviours } = parts
  const { disk, reach, secret, isFounding, keep, quota, rendezvous, settings } = parts
  const { world, hash } = definition
  const latest = (): Definition => parts.definitions.definition
  const contact = { key: parts.key, addresses: endpoint.addresses.map(({ bytes }) => bytes) }
  const peerRecords = new PeerRecords(
    hash,
    person,
    {
      ...contact,
      slot: store.slot,
      name: parts.name ?? `guest-${personOf(person.key).slice(0, 4)}`,
      outfit: parts.outfit ?? '',
      hasAvatar: parts.avatar
    },
    verify,
    runtime.random
  )
  const events = new Events()
  const placement = new Placement(() => overlay.isPlaced, runtime)
  // Neighbours see this peer, and may greet it, before its owner has had a chance to listen.
  const arrivals = holdBack<Arrival>(MAX_EARLY_MESSAGES, delivery => messages.receive(delivery))
  const news = holdBack<News>(MAX_EARLY_MESSAGES, one => objects.hear(one))
  const cheats = holdBack<PeerEvents['cheat']>(MAX_EARLY_MESSAGES, cheat => events.emit('cheat', cheat))
  const driver = createDriver(parts, peerRecords, {
    placed: () => placement.check(),
    deliver: arrivals.take,
    edited: id => objects.tellOf(id),
    groundChanged: square => land.changed(square),
    offended(offence, peerRecord) {
      if (offence === 'banned' && peerRecord) parts.door.notices.turnedAway(peerRecord)
      cheats.take({ id: peerRecord?.id ?? null, offence })
    },
    news: news.take,
    pulse
  })
  const { overlay, drive } = driver
  if (parts.props) overlay.setProps(runtime.now(), parts.props)
  const messages = createMessages({ world: hash, person, verify, peerRecords, driver, events })
  const known = new Contacts(store, reach, contacts)
  const compare = watchAvatars(world.aoi)
  const tellStorage = watchStorage(events)
  const tellLedger = watchLedger(events, isWatched =>
    drive((_, now) => driver.world.keeping.watchLedger(now, isWatched))
  )
  const tellRendezvous = watchRendezvous(events)
  const chargeRename = limiter('new names and outfits', RENAME_RATE, runtime)
  const left = sharedController()
  const calls = createCalls(driver, left.signal)
  const objects = createObjects(driver, events, left.signal, calls)
  const land = createLand(driver, events, objects.ask, latest)
  const assets = createAssets(calls, left.signal, runtime, parts.openSite)
  const revisions = createRevisions(parts, { calls, events, addAsset: assets.addAsset, left: left.signal })
  /** Cancels the opening. */
  let opening: (() => void) | undefined
  let isOpen = false
  let recordedAt = -Infinity
  let linksMet = 0
  let hasMetTwin = false
  let leaving: Promise<void> | undefined

  const self = (): Avatar => avatarOf(peerRecords.own, { ...overlay.self(runtime.now()), props: overlay.props })
  const here = (): Vector3 => self().position
  const view = (smooth = false): Avatar[] =>
    leaving ? [] : overlay.look(runtime.now(), smooth).map(sighting => avatarOf(sighting.peerRecord, sighting))

  const members = createMembers({
    ...parts,
    driver,
    calls,
    events,
    left: left.signal,
    invite: given => entrances.invite(given),
    leave: () => peer.leave()
  })
  const { ticket } = members
  const entrances = createEntrances(parts, { driver, known, contact: () => contact, here, ticket, left: left.signal })

  function pulse(): void {
    if (!leaving) members.watch(isOpen)
    if (!isOpen || leaving) return
    tell()
    if (runtime.now() - recordedAt >= RECORD_EVERY_MS && !leaving) recordNeighbours()
  }

  /** Nothing is compared until someone listens, so a first listener hears of all who are already here. */
  function tell(): void {
    objects.tell()
    land.tell()
    tellStorage(runtime.now(), driver.world.keeping.trouble)
    tellLedger(driver.world.keeping.ledger)
    tellRendezvous(rendezvous.problem)
    if (overlay.stats.links !== linksMet) remember()
    if (!events.isHeard('enter', 'move', 'props', 'leave')) return
    for (const [name, event] of compare(here(), view())) events.emit(name, event)
  }

  function remember(isLast = false): void {
    linksMet = known.meet(overlay.neighbourhood())
    known.save(runtime.now(), isLast)
  }

  function recordNeighbours(): void {
    recordedAt = runtime.now()
    for (const { peerRecord, position } of overlay.look(runtime.now()))
      messages.saw(peerRecord, position[0], position[2])
    remember()
    tellTwin()
  }

  /** Warns of a peer with this one's id, which the roll call missed since no contact knew it or could reach it. */
  function tellTwin(): void {
    if (hasMetTwin) return
    const { peers } = overlay.neighbourhood()
    hasMetTwin = peers.some(({ peerRecord, link }) => link !== undefined && peerRecord?.id === peer.id)
    if (!hasMetTwin) return
    console.error(`Another peer runs as ${peer.id}, and others see only one of you; restart either to part the two.`)
  }

  async function jump(target: Vector3): Promise<void> {
    checkPresent(left.signal)
    const checked = checkedVector('The position', target)
    if (!latest().world.teleports) throw new VorldError('forbidden', 'This world allows no teleports.')
    calls.call((_, now) => overlay.teleport(now, checked))
    await placement.wait(TELEPORT_MS, left.signal)
    await loaded(left.signal)
  }

  function loaded(signal: AbortSignal): Promise<void> {
    const whenLoaded = (done: () => void): void => calls.call((world, now) => world.whenLoaded(now, done))
    return within(TELEPORT_MS, signal, () => new Promise<void>(whenLoaded).then(driver.terrainLoaded), runtime)
  }

  function revise(field: 'name' | 'outfit', value: string): void {
    if (value === peerRecords.own[field]) return
    chargeRename()
    drive((_, now) => overlay.setPeerRecord(now, peerRecords.revise({ [field]: value })))
  }

  const peer: Peer = {
    ...assets,
    ...createScenes({
      calls,
      runtime,
      objects,
      assets,
      behaviours,
      loadTools: platform.loadModelTools,
      groundAt: land.methods.groundAt,
      here
    }),
    ...createKeeping(calls, here, runtime),
    ...land.methods,
    ...entrances.methods,
    ...revisions.methods,
    ...members.methods,
    id: peerRecords.own.id,
    get world() {
      return latest().world
    },
    get avatar() {
      return self()
    },
    get invite() {
      return entrances.invite()
    },
    get network() {
      return entrances.network()
    },
    get url() {
      return endpoint.page && `${endpoint.page}#${peer.invite}`
    },
    get riding() {
      return objects.riding()
    },

    move(motion) {
      checkPresent(left.signal)
      const checked = checkedMotion(motion)
      calls.call((_, now) => driver.world.moveAvatar(now, checked))
    },
    teleport(target) {
      const arrival = jump(target)
      // Leaving in mid-jump must not end a process that did not wait for the jump.
      arrival.catch(ignore)
      return arrival
    },
    rename(name) {
      checkPresent(left.signal)
      checkName(name)
      revise('name', name)
    },
    dress(outfit) {
      checkPresent(left.signal)
      checkOutfit(outfit)
      revise('outfit', outfit)
    },
    setProps(changes) {
      calls.call((_, now) => overlay.setProps(now, checkedProps(parts.avatar, self().props, changes)))
    },
    look(options = {}) {
      checkKeys('The options object', options, ['smooth', 'objects'])
      return { peers: view(Boolean(options.smooth)), objects: options.objects === false ? [] : objects.look() }
    },
    spawn: (options = {}) => objects.spawn(options),
    object: idOrName => objects.find(idOrName),
    follow: objects.follow,
    unfollow: objects.unfollow,
    map: () => cellMap(peer.id, overlay.neighbourhood(), world.aoi),
    chat(text) {
      checkPresent(left.signal)
      messages.chat(text)
    },
    send(data, options) {
      checkPresent(left.signal)
      messages.send(data, options)
    },
    explain: createExplain({
      driver,
      own: () => peerRecords.own,
      aoi: world.aoi,
      remembered: messages.remembered,
      faults: objects.faults,
      left: left.signal
    }),
    stats: () => ({ seen: view().length, ...driver.stats() }),
    on: (name, listener) => events.on(name, listener),

    leave() {
      if (leaving) return leaving
      if (opening) remember(true)
      left.abort(new VorldError('left', 'This peer has left the world.'))
      opening?.()
      events.clear()
      unwatch?.()
      const unmapped = upkeep?.stop()
      leaving = driver
        .stop()
        .finally(calls.abandon)
        .finally(() => disk.close())
        .finally(store.close)
        .finally(unhook)
        .finally(() => unmapped)
      return leaving
    }
  }
  Object.defineProperty(peer, RUNTIME, { value: runtime })
  const unhook = platform.onDiscard?.(() => {
    if (opening) remember(true)
    driver.depart()
    void peer.leave()
  })
  const unwatch = platform.watchHidden?.(driver.setHidden)
  const upkeep = endpoint.maintain?.(() => {
    const addresses = (contact.addresses = endpoint.addresses.map(({ bytes }) => bytes))
    drive((_, now) => overlay.setPeerRecord(now, peerRecords.revise({ addresses })))
  })

  async function settle(role: 'founder' | 'joiner', timeoutMs: number, signal: AbortSignal): Promise<void> {
    members.begin(world.id)
    await upkeep?.ready
    await driver.stack.listen(() => (leaving ? undefined : peerRecords.own))
    // The first shards must be on disk before the store remembers the world, since no later start would found them.
    if (isFounding) await calls.askKeeping<undefined>((keeping, now, done) => keeping.sync(now, done))
    drive((_, now) => {
      if (role === 'founder') overlay.found(now)
      if (contacts.length > 0) overlay.join(now, contacts)
    })
    for (const one of contacts) if (one.addresses.length === 0) entrances.meet(one)
    entrances.open()
    await placement.wait(timeoutMs, signal).catch((error: unknown) => {
      if (signal.aborted || rendezvous.urls.length === 0) throw error
      // The rendezvous merges what begins apart.
      drive((_, now) => overlay.found(now))
    })
    await driver.stack.welcome(() => ({ definition: latest(), position: here() }))
    rendezvous.review()
    known.meet(overlay.neighbourhood())
    reach.onExposed(() => void store.keep({ isExposed: true }).catch(ignore))
    const learnt = { isExposed: reach.isExposed, contacts: known.list(), network: settings.current?.bytes }
    revisions.open()
    await store.keep({ ...endpoint.keep, ...learnt, world: latest(), secret, roster: members.stored(), keep, quota })
    await loaded(signal)
    checkPresent(left.signal)
    if (keep) void readInTurn(peer, Object.keys(parts.openSite?.models ?? {}))
    runtime.after(0, driver.markEntered)
    // The caller gets a moment to add its listeners.
    opening = runtime.after(PULSE_MS, () => {
      isOpen = true
      tell()
      for (const held of [arrivals, news, cheats]) held.release()
    })
  }

  return { peer, calls, driver, revisions, settle }
}
