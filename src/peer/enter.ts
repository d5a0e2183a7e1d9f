// From options to a peer that is in its world; on any failure, back to nothing held.
import { equalBytes, MAX_COORDINATE, type Contact } from '../../overlay/index.js'
import type { EnterOptions, Peer, Vector3 } from '../api/types.js'
import { VorldError } from '../api/errors.js'
import { personFrom, type Person } from '../identity/keys.js'
import { clock, type Driver } from './driver/driver.js'
import { startNode, stopNode, type Libp2pNode } from '../net/node/node.js'
import { Reach } from '../net/node/reach.js'
import { createRollCall } from '../net/entry/roll-call.js'
import { askWelcome, type WelcomeRequest, type Welcome } from '../net/entry/welcome.js'
import type { Calls } from './driver/calls.js'
import { createPeer } from './peer.js'
import type { Endpoint, Platform } from '../platform/platform.js'
import { newSecrets, memoryStore, type Kept, type Store } from '../storage/store.js'
import { EMPTY, type Definition } from '../identity/definition.js'
import { decideIntent, type Intent } from './entry/intent.js'
import { checkedOptions } from './entry/options.js'
import { findSlot, formerSelf } from './entry/slots.js'

/** From the first dial to having a place, without the time that the database takes. */
const ENTER_MS = 20_000
const INVITED_MS = 10_000
const REMEMBERED_MS = 4000
/** Metres from the giver of the invite: in plain sight, and not inside it. */
const SPAWN_DISTANCE = 4

/** A peer, with what the library's own commands need of it. */
export interface Entered {
  peer: Peer
  node: Libp2pNode
  calls: Calls
  driver: Driver
  definition: Definition
  secret?: Uint8Array
  reach: Reach
}

/** Where a peer begins. A founder takes its place without waiting for any of the contacts. */
interface Start extends Welcome {
  role: 'founder' | 'joiner'
  contacts: readonly Contact[]
}

interface Steering {
  /** In place of what the options and the store would decide. */
  decide?: (store: Store, person: Person, usual: () => Intent) => Intent
  /** A command's short visit. It takes `keep` and `quota` from the last start, so that it evicts nothing. */
  isVisit?: boolean
  /** Runs before the peer joins, and before the store remembers the world. */
  furnish?: (entered: Entered) => Promise<void>
}

export async function enter(options: EnterOptions, platform: Platform): Promise<Peer> {
  return (await enterSteered(options, platform)).peer
}

export async function enterSteered(
  options: EnterOptions,
  platform: Platform,
  steering: Steering = {}
): Promise<Entered> {
  const settings = checkedOptions(options)
  const { data, at, behaviours, signal = new AbortController().signal } = settings
  let undo = async (): Promise<void> => {}
  let publicPeer: Peer | undefined
  let scout: Libp2pNode | undefined
  try {
    signal.throwIfAborted()
    const named = settings.world?.scene
    const scene =
      named === undefined ? undefined : named === EMPTY.name ? EMPTY : await platform.loadScene(named, behaviours)
    for (const warning of scene?.warnings ?? []) console.warn(warning)
    const store = data === undefined ? memoryStore() : await platform.openStore(data)
    undo = store.close
    const person = personFrom(store.secrets.person)
    const usual = (): Intent => decideIntent(settings, scene, store, person)
    const intent = steering.decide?.(store, person, usual) ?? usual()
    const { worldId, secret } = intent
    const reach = new Reach(store.wasExposed(worldId))
    reach.vouch(intent.remembered)
    if (intent.kind === 'join') reach.invited(intent.invite.contacts)
    const bounds = { worldId, secret, reach }
    const prepare = (): Promise<Endpoint> => platform.prepare(settings, store.kept, () => publicPeer?.invite)
    let endpoint = await prepare()
    const ownKey = personFrom(store.secrets.peer).key
    const selves = [
      ...(settings.invite?.contacts.filter(({ key }) => equalBytes(key, ownKey)) ?? []),
      ...formerSelf(store, endpoint)
    ]
    reach.vouch(selves)

    const deadline = clock() + ENTER_MS
    const search = { store, person, isKnown: data !== undefined, selves, transports: endpoint.dials, signal }
    let start: Start | undefined
    // A copied folder has its original's peer key, which must not go on the network twice. So a folder asks under a
    // temporary key, and that node answers roll calls for it until it has entered.
    const hasContacts = intent.kind === 'join' || intent.remembered.length + selves.length > 0
    if (store.folder !== undefined && hasContacts) {
      scout = await startNode(newSecrets().peer, bounds, { ...endpoint, listen: [], addresses: [] })
      start = await findStart(scout, intent, search)
      // Its ports were not held meanwhile.
      endpoint = await prepare()
    }
    const node = await startNode(store.secrets.peer, bounds, endpoint)
    undo = () => stopNode(node).then(store.close)
    const { role, definition, position, contacts } = start ?? (await findStart(node, intent, search))
    const remainingMs = deadline - clock()
    if (store.folder !== undefined && store.slot > 0) console.warn(furtherSlot(store.folder, store.slot))
    const disk = await store.openDisk(worldId)
    undo = () => Promise.all([stopNode(node), disk.close()]).then(store.close)
    const last: Partial<Kept> = steering.isVisit ? store.kept : {}
    const { keep = last.keep, quota = last.quota } = settings
    const means = { node, platform, endpoint, store, disk, reach, person }
    const world = { definition, secret, contacts, isFounding: intent.kind === 'found', position: at ?? position }
    const { peer, calls, driver, settle } = createPeer({ ...settings, keep, quota, ...means, ...world })
    undo = () => peer.leave()
    const entered = { peer, node, calls, driver, definition, secret, reach }
    await steering.furnish?.(entered)
    for (const levels of scene?.assets ?? []) peer.addAsset(levels)
    await settle(role, remainingMs, signal)
    signal.throwIfAborted()
    if (!definition.world.private) publicPeer = peer
    return entered
  } catch (error) {
    await undo()
    throw signal.aborted
      ? new VorldError('aborted', 'Entering the world was given up.', { cause: signal.reason })
      : error
  } finally {
    if (scout) await stopNode(scout)
  }
}

function furtherSlot(folder: string, slot: number): string {
  return (
    `The identity in ${folder} is in use elsewhere, or the folder is a copy (it then holds copy.json). This peer takes ` +
    `slot ${slot}, with a database of its own, and has none of that person's duties as a named keeper.`
  )
}

interface Search extends Pick<WelcomeRequest, 'transports' | 'signal'> {
  store: Store
  person: Person
  /** Whether the person can be anywhere else: one without a store is new. */
  isKnown: boolean
  /** Where another peer with this one's key may be. */
  selves: readonly Contact[]
}

/** Learns the world, and leaves the store in a free slot. */
async function findStart(node: Libp2pNode, intent: Intent, how: Search): Promise<Start> {
  const { store, person, selves, transports, signal } = how
  const start =
    intent.kind === 'join'
      ? await approach(node, intent, { transports, signal })
      : alone(intent.definition, intent.remembered)
  if (!how.isKnown) return start
  const rollCall = createRollCall(node, intent.worldId, person, transports)
  const present = await findSlot(store, rollCall, [...start.contacts, ...selves], signal)
  if (store.slot === 0 || present.length === 0) return start
  // The world is running, and a further slot's database may be empty.
  return { ...start, role: 'joiner', contacts: [...new Set([...present, ...start.contacts])] }
}

function alone(definition: Definition, contacts: readonly Contact[]): Start {
  return { role: 'founder', definition, position: [0, 0, 0], contacts }
}

/** Learns the world from the invite's peers or, if they are gone, from those met in it before. */
async function approach(
  node: Libp2pNode,
  { invite, remembered, fallback }: Extract<Intent, { kind: 'join' }>,
  how: Pick<WelcomeRequest, 'transports' | 'signal'>
): Promise<Start> {
  const ask = (contacts: readonly Contact[], timeoutMs: number): Promise<Welcome> =>
    askWelcome(node, { ...how, world: invite.world, secret: invite.secret, contacts, timeoutMs })
  const invited = new Set(invite.contacts.map(({ key }) => key.join()))
  const others = remembered.filter(({ key }) => !invited.has(key.join()))
  const contacts = [...invite.contacts, ...others]
  try {
    const { definition, position } = await ask(invite.contacts, INVITED_MS).catch((error: unknown) =>
      ask(others, REMEMBERED_MS).catch(() => Promise.reject(error))
    )
    const distance = Math.min(SPAWN_DISTANCE, definition.world.aoi / 4)
    return { role: 'joiner', definition, position: beside(invite.near ?? position, distance), contacts }
  } catch (error) {
    how.signal.throwIfAborted()
    if (fallback && error instanceof VorldError && error.code === 'unreachable') return alone(fallback, contacts)
    throw error
  }
}

function beside([x, y, z]: Vector3, distance: number): Vector3 {
  const angle = 2 * Math.PI * Math.random()
  const inside = (value: number): number => Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, value))
  return [inside(x + distance * Math.cos(angle)), y, inside(z + distance * Math.sin(angle))]
}
