// `vorld decree` and `vorld members`: a short visit as a folder's person, whose own peer may be running.
import { randomInt } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { VorldError } from '../api/errors.js'
import type { Peer } from '../api/types.js'
import { personFrom } from '../identity/keys.js'
import { newTicket } from '../members/invitations.js'
import { enterSteered, type Entered } from '../peer/enter.js'
import { decodeInvite, encodeInvite } from '../peer/entry/invite.js'
import { nodePlatform } from '../platform/node/platform.js'
import { memoryStore, newSecrets } from '../storage/store.js'
import { visitWorld } from './visit.js'

/** A neighbour that has no decrees says nothing, so that cannot be waited for. */
const LEARN_MS = 3000
const SPREAD_MS = 15_000
const POLL_MS = 50

export interface Moderator {
  data: string
  invite?: string
}

async function personIn(data: string): Promise<Uint8Array> {
  const person = await nodePlatform.readPerson(data)
  if (!person) throw new VorldError('bad-option', `The data folder ${data} holds no identity.`)
  return person
}

/** With no disk, and in a slot that the person's other peers do not take. */
async function visitBeside({ data, invite }: Moderator): Promise<Entered> {
  if (invite === undefined)
    throw new VorldError('bad-option', `A peer is running on ${data}; add --join with its link, or stop it.`)
  const secrets = { ...newSecrets(), person: await personIn(data) }
  const store = { ...memoryStore(), secrets, slot: randomInt(2 ** 16, 2 ** 30) }
  return enterSteered(
    { data, invite, servePage: false, avatar: false },
    { ...nodePlatform, openStore: async () => store }
  )
}

async function sharing({ driver }: Entered, ms: number): Promise<boolean> {
  const { decrees } = driver.world.keeping
  for (const end = Date.now() + ms; !decrees.isShared && Date.now() < end;) await delay(POLL_MS)
  return decrees.isShared
}

/** Resolves once what `act` did is on the folder's disk, or else another peer has it. */
export async function moderate<T>(who: Moderator, act: (peer: Peer) => T | Promise<T>): Promise<T> {
  await personIn(who.data)
  let isBeside = false
  const entered = await visitWorld({ ...who, avatar: false }).catch((error: unknown) => {
    isBeside = error instanceof VorldError && error.code === 'data-in-use'
    return isBeside ? visitBeside(who) : Promise.reject(error)
  })
  const { peer, driver, door } = entered
  try {
    const hasCompany = isBeside || peer.stats().links > 0
    if (hasCompany) await sharing(entered, LEARN_MS)
    const before = driver.world.keeping.decrees.inForce
    const result = await act(peer)
    const isDecreed = before !== driver.world.keeping.decrees.inForce
    const isSpread = !isDecreed || (hasCompany && (await sharing(entered, SPREAD_MS)))
    await door.gate?.catchUp()
    if (isBeside && (!isSpread || peer.stats().links === 0))
      throw new VorldError('unreachable', 'No peer of the world has confirmed that it heard; try again.')
    return result
  } finally {
    await peer.leave()
  }
}

/** Like `link`, but given by the folder's person. Signing it takes no peer. */
export async function reissueInvite(link: string, data: string, expiresIn?: number): Promise<string> {
  const invite = decodeInvite(link)
  if (!invite.secret) throw new VorldError('bad-option', "This is a public world's invite, and anyone may enter that.")
  const giver = { person: personFrom(await personIn(data)), world: invite.world, now: () => Date.now() / 1000 }
  return link.slice(0, link.lastIndexOf('#') + 1) + encodeInvite({ ...invite, ticket: newTicket(giver, expiresIn) })
}
