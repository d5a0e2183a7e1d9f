// From options to a peer that is in its world; on any failure, back to nothing held.
import { MAX_COORDINATE, type Contact } from '../../overlay/index.js'
import type { EnterOptions, Peer, Vector3 } from '../api.js'
import { VorldError } from '../errors.js'
import { personFrom } from '../keys.js'
import { clock } from '../net/driver.js'
import { startNode, stopNode, type Libp2pNode } from '../net/node.js'
import { askWelcome, type Asking, type Welcome } from '../net/welcome.js'
import { createPeer } from '../peer/peer.js'
import type { Platform } from '../platform.js'
import { passingStore } from '../store/store.js'
import { EMPTY } from './definition.js'
import { decideIntent } from './intent.js'
import type { Invite } from './invite.js'
import { checkedOptions } from './options.js'

/** From the first dial to having a place. */
const ENTER_MS = 20_000
const INVITED_MS = 10_000
const REMEMBERED_MS = 4000
/** Metres from the giver of the invite: in plain sight, and not inside it. */
const SPAWN_DISTANCE = 4

export async function enter(options: EnterOptions, platform: Platform): Promise<Peer> {
  const settings = checkedOptions(options)
  const { data, at, name, uploadBudget, behaviours, carry, signal = new AbortController().signal } = settings
  let undo = async (): Promise<void> => {}
  let entered: Peer | undefined
  try {
    signal.throwIfAborted()
    const named = settings.world?.scene
    const scene =
      named === undefined ? undefined : named === EMPTY.name ? EMPTY : await platform.loadScene(named, behaviours)
    const store = data === undefined ? passingStore() : await platform.openStore(data)
    undo = store.close
    const person = personFrom(store.secrets.person)
    const intent = decideIntent(settings, scene, store, person)
    const endpoint = await platform.prepare(settings, store.kept, () => entered?.invite)
    const node = await startNode(store.secrets.peer, intent.worldId, endpoint)
    undo = () => stopNode(node).then(store.close)

    const deadline = clock() + ENTER_MS
    const { definition, position, contacts } =
      intent.kind === 'join'
        ? await approach(node, intent.invite, intent.remembered, { transports: endpoint.dials, signal })
        : { definition: intent.definition, position: [0, 0, 0] satisfies Vector3, contacts: intent.remembered }
    const parts = {
      node,
      platform,
      endpoint,
      store,
      person,
      definition,
      contacts,
      name,
      uploadBudget,
      behaviours,
      carry
    }
    const { peer, settle } = createPeer({ ...parts, position: at ?? position })
    undo = () => peer.leave()
    await settle(intent.kind === 'join' ? 'joiner' : 'founder', deadline - clock(), signal)
    signal.throwIfAborted()
    entered = peer
    return peer
  } catch (error) {
    await undo()
    throw signal.aborted
      ? new VorldError('aborted', 'Entering the world was given up.', { cause: signal.reason })
      : error
  }
}

/** Learns the world from the invite's peers or, if they are gone, from those met in it before. */
async function approach(
  node: Libp2pNode,
  invite: Invite,
  remembered: readonly Contact[],
  how: Pick<Asking, 'transports' | 'signal'>
): Promise<Welcome & { contacts: Contact[] }> {
  const ask = (contacts: readonly Contact[], timeoutMs: number): Promise<Welcome> =>
    askWelcome(node, { ...how, world: invite.world, contacts, timeoutMs })
  const invited = new Set(invite.contacts.map(({ key }) => key.join()))
  const others = remembered.filter(({ key }) => !invited.has(key.join()))
  const { definition, position } = await ask(invite.contacts, INVITED_MS).catch((error: unknown) =>
    ask(others, REMEMBERED_MS).catch(() => Promise.reject(error))
  )
  const distance = Math.min(SPAWN_DISTANCE, definition.world.aoi / 4)
  return { definition, position: beside(invite.near ?? position, distance), contacts: [...invite.contacts, ...others] }
}

function beside([x, y, z]: Vector3, distance: number): Vector3 {
  const angle = 2 * Math.PI * Math.random()
  const inside = (value: number): number => Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, value))
  return [inside(x + distance * Math.cos(angle)), y, inside(z + distance * Math.sin(angle))]
}
