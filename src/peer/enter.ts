// From options to a peer that is in its world; on any failure, back to nothing held.
import { equalBytes, type Contact } from '../../overlay/index.js'
import type { EnterOptions, Peer } from '../api/types.js'
import { VorldError } from '../api/errors.js'
import { isSigned, personFrom, personOf, type Person } from '../identity/keys.js'
import { realRuntime as runtime } from '../async/runtime.js'
import { firstOf } from '../async/signals.js'
import type { Driver } from './driver/driver.js'
import { createLibp2pStack, type Libp2pStack } from './driver/libp2p-stack.js'
import type { StackInputs } from './driver/stack.js'
import { stopNode, type Libp2pNode } from '../net/node/node.js'
import { Door } from '../net/members/door.js'
import { Reach } from '../net/node/reach.js'
import { createRollCall } from '../net/entry/roll-call.js'
import { startIntroducedNode, type Introductions } from '../net/entry/introductions.js'
import type { LatestSettings } from '../net/settings/settings.js'
import type { Calls } from './driver/calls.js'
import { createPeer } from './peer.js'
import type { Endpoint, Platform } from '../platform/platform.js'
import { newSecrets, memoryStore, type Kept, type Store } from '../storage/store.js'
import { EMPTY, type Definition } from '../identity/definition.js'
import type { ProofCache } from '../wire/proofs.js'
import { ENTER_MS } from './entry/arrival.js'
import { Codes } from './entry/code.js'
import { enrol, heedSite } from './entry/enrolment.js'
import { decideIntent, type Intent } from './entry/intent.js'
import { settingsAtStart } from './entry/network.js'
import { checkedOptions } from './entry/options.js'
import { findSlot, formerSelf } from './entry/slots.js'
import { findStart, type Approach, type Start } from './entry/start.js'

/** A peer, with what the library's own commands need of it. */
export interface Entered {
  peer: Peer
  node: Libp2pNode
  calls: Calls
  driver: Driver<Libp2pStack>
  /** The latest. */
  readonly definition: Definition
  secret?: Uint8Array
  door: Door
  reach: Reach
  hasAvatar: boolean
  settings: LatestSettings
}

interface Steering {
  /** In place of the one that `data` names. */
  store?: Store
  /** In place of what the options and the store would decide. */
  decide?: (store: Store, person: Person, usual: () => Intent) => Intent
  /** A command's short visit. It takes `keep` and `quota` from the last start, so that it evicts nothing. */
  isVisit?: boolean
  /** What another peer of this process has verified. */
  proofs?: ProofCache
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
  const given = checkedOptions(options)
  const { data, at, code, behaviours, signal = new AbortController().signal } = given
  let undo = async (): Promise<void> => {}
  let publicPeer: Peer | undefined
  let scout: Libp2pNode | undefined
  try {
    signal.throwIfAborted()
    const named = given.world?.scene
    const scene =
      named === undefined ? undefined : named === EMPTY.name ? EMPTY : await platform.loadScene(named, behaviours)
    for (const warning of scene?.warnings ?? []) console.warn(warning)
    const store = steering.store ?? (data === undefined ? memoryStore() : await platform.openStore(data))
    undo = store.close
    const person = personFrom(store.secrets.person)
    const { invite, site } = given.site
      ? await (await import('./site/visit.js')).visitSite(given.site, given.invite, store, signal)
      : { ...given, site: undefined }
    const settings = { ...given, invite }
    const usual = (): Intent => decideIntent({ ...settings, published: site?.definition }, scene, store, person)
    const intent = steering.decide?.(store, person, usual) ?? usual()
    const { worldId, secret } = intent
    const reach = new Reach(store.wasExposed(worldId))
    reach.vouch(intent.remembered)
    if (intent.kind === 'join') reach.invited(intent.invite.contacts)
    const network = settingsAtStart(intent, settings, store, person, reach)
    if (site?.network) network.latest.take(site.network)
    const [x, , z] = at ?? settings.invite?.near ?? [0, 0, 0]
    const enrolment = enrol(intent, store, person)
    const door = new Door(personOf(person.key), enrolment.roster)
    const { definitions } = network
    if (site) definitions.adopt(site.definition)
    if (site) definitions.onChange(site.outdate)
    const bounds = { worldId, secret, door, reach, settings: network.latest, definitions, goal: [x, z] as const }
    const prepare = (): Promise<Endpoint> =>
      platform.prepare({ ...settings, ice: network.ice }, store.kept, () => publicPeer?.invite)
    let endpoint = await prepare()
    const ownKey = personFrom(store.secrets.peer).key
    const selves = [
      ...(settings.invite?.contacts.filter(({ key }) => equalBytes(key, ownKey)) ?? []),
      ...formerSelf(store, endpoint)
    ]
    reach.vouch(selves)

    let deadline = runtime.now() + ENTER_MS
    const isPage = store.folder === undefined
    const how = { store, person, isKnown: data !== undefined, isPage, selves, transports: endpoint.dials, signal }
    let start: Start | undefined
    // A copied folder has its original's peer key, which must not go on the network twice. So a folder asks under a
    // temporary key, and that node answers roll calls for it until it has entered. A code is good for one key only.
    const hasRelays = intent.kind === 'open' && Boolean(network.latest.current?.rendezvous.length)
    const hasContacts = intent.kind === 'join' || hasRelays || intent.remembered.length + selves.length > 0
    if (!isPage && hasContacts && !code) {
      const ways = await startIntroducedNode(newSecrets().peer, bounds, { ...endpoint, listen: [], addresses: [] })
      scout = ways.node
      start = await search(ways, intent, how)
      // Its ports were not held meanwhile.
      endpoint = await prepare()
    }
    const seed = store.secrets.peer
    const ways = await startIntroducedNode(seed, bounds, endpoint)
    const { node, rendezvous } = ways
    undo = () => stopNode(node).then(store.close)
    const codes = new Codes(ways.signalling, reach, personFrom(seed).key)
    const answered = code && (await codes.answer(code))
    if (answered) settings.onAnswer!(answered.answer)
    // What the rendezvous has connected the scout to, this node must reach for itself.
    if (start?.contacts.some(({ addresses }) => addresses.length === 0)) start = await findStart(ways, intent, how)
    const { role, definition, position, contacts } = start ?? (await search(ways, intent, { ...how, answered }))
    if (seed !== store.secrets.peer)
      throw new VorldError('data-in-use', `The data folder ${store.folder} is a copy of one in use; try a new code.`)
    network.confirm(definition)
    enrolment.confirm(definition, role === 'founder')
    if (code || rendezvous.urls.length > 0) deadline = runtime.now() + ENTER_MS
    const remainingMs = deadline - runtime.now()
    if (store.folder !== undefined && store.slot > 0) console.warn(furtherSlot(store.folder, store.slot))
    const mayRecover = !isPage || definition.format === 1
    const recovery = mayRecover ? await import('../keepers/recovery/recovery.js') : undefined
    const disk = await store.openDisk(worldId)
    undo = () => Promise.all([stopNode(node), disk.close()]).then(store.close)
    const last: Partial<Kept> = steering.isVisit ? store.kept : {}
    const { keep = last.keep, quota = last.quota } = settings
    const connect = (inputs: StackInputs): Libp2pStack => createLibp2pStack({ node, endpoint, worldId, person }, inputs)
    const real = { runtime, connect, verify: isSigned, key: personFrom(seed).key }
    const means = {
      ...real,
      platform,
      endpoint,
      store,
      disk,
      door,
      reach,
      person,
      rendezvous,
      codes,
      settings: network.latest
    }
    const world = {
      definition: definitions.definition,
      definitions,
      secret,
      contacts,
      isFounding: intent.kind === 'found',
      position: at ?? position
    }
    const { peer, calls, driver, revisions, settle } = createPeer({
      ...settings,
      keep,
      quota,
      openSite: site,
      proofs: steering.proofs,
      Recovery: recovery?.Recovery,
      ...means,
      ...world
    })
    undo = () => peer.leave()
    const entered = {
      peer,
      node,
      calls,
      driver,
      secret,
      door,
      reach,
      settings: network.latest,
      hasAvatar: settings.avatar !== false,
      get definition() {
        return definitions.definition
      }
    }
    if (site) calls.call(({ keeping }, now) => keeping.takeRulings(now, site.rulings))
    if (site) heedSite(door, site, driver.world.keeping.decrees.inForce, role === 'founder')
    const changes = { ...settings.world, scene }
    if (steering.furnish) {
      // What it stores stands, so a revision must be refused before.
      revisions.check(changes)
      await steering.furnish(entered)
    }
    revisions.begin(changes)
    await firstOf([signal, door.notices.expelled], async either => {
      await settle(role, remainingMs, either)
      await door.gate?.catchUp()
    })
    if (site) await store.keep({ site: given.site!.href })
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

interface Search extends Approach {
  store: Store
  person: Person
  /** Whether the person can be anywhere else: one without a store is new. */
  isKnown: boolean
  /** Where another peer with this one's key may be. */
  selves: readonly Contact[]
}

/** Learns the world, and leaves the store in a free slot. */
async function search(ways: Introductions, intent: Intent, how: Search): Promise<Start> {
  const { store, person, selves, transports, signal } = how
  const start = await findStart(ways, intent, how)
  if (!how.isKnown) return start
  const rollCall = createRollCall(ways.node, intent.worldId, person, transports)
  const present = await findSlot(store, rollCall, [...(start.isDeserted ? [] : start.contacts), ...selves], signal)
  if (store.slot === 0 || present.length === 0) return start
  // The world is running, and a further slot's database may be empty.
  return { ...start, role: 'joiner', contacts: [...new Set([...present, ...start.contacts])] }
}
