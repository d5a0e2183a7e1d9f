// The bots that `vorld peer` brings along: ordinary peers, written against the public API.
import { once } from 'node:events'
import { join } from 'node:path'
import { MAX_COORDINATE } from '../../overlay/limits.js'
import { enterWorld, type EnterOptions, type Peer, type Vector3 } from '../../src/index.js'
import { addressesOf } from '../../src/net/node/addresses.js'
import { decodeInvite, encodeInvite } from '../../src/peer/entry/invite.js'
import { messageOf } from '../terminal/printable.js'
import { joinFlock } from './flock.js'
import { beGuide } from './guide.js'
import { beTrader } from './trader.js'

const NAMES = 'Alder Briar Clover Dune Ember Fern Gale Hazel Iris Juniper Kestrel Lark'.split(' ')
/** Leaves room for the flock to circle inside the world's bounds. */
const HOME_LIMIT = MAX_COORDINATE - 100

export interface BotFlags {
  /** The size of the flock. */
  bots?: number
  guide?: boolean
  trader?: boolean
}

interface BotOptions extends Pick<EnterOptions, 'host' | 'iceServers' | 'behaviours' | 'data'> {
  warn: (text: string) => void
  signal: AbortSignal
}

interface Role extends Pick<EnterOptions, 'outfit' | 'data'> {
  name: string
  /** Metres from the contact. */
  offset: [x: number, z: number]
  play: (peer: Peer) => void
}

function rolesOf({ bots = 0, guide, trader }: BotFlags, { data, warn }: BotOptions, home: Vector3): Role[] {
  const mates = new Set<string>()
  const roles = Array.from({ length: bots }, (_, index): Role => {
    const round = Math.floor(index / NAMES.length)
    const name = `${NAMES[index % NAMES.length]}${round > 0 ? ` ${round + 1}` : ''}`
    return { name, offset: [8 * Math.sin(index), 8 * Math.cos(index)], play: peer => joinFlock(peer, home, mates) }
  })
  // Shells are a counter that the trader issues, so it must keep its identity between runs.
  const stall = data === undefined ? undefined : join(data, 'trader')
  const trade = (peer: Peer): void => beTrader(peer, warn)
  if (trader) roles.unshift({ name: 'Trader', outfit: 'hue=290&hat=0', offset: [4, -5], data: stall, play: trade })
  if (guide) roles.unshift({ name: 'Guide', outfit: 'hue=45&hat=2', offset: [-4, -5], play: beGuide })
  return roles
}

/** With only the machine's own addresses: a router or a proxy may not lead back in from inside. */
export function direct(text: string): string {
  const invite = decodeInvite(text)
  const contacts = invite.contacts.map(contact => ({
    ...contact,
    addresses: addressesOf(contact, ['tcp']).map(({ bytes }) => bytes)
  }))
  return encodeInvite({ ...invite, contacts })
}

/** The bots join through `contact`, one after another. Resolves once they have left. */
export async function runBots(contact: Peer, flags: BotFlags, options: BotOptions): Promise<void> {
  const { host, iceServers, behaviours, warn, signal } = options
  const [x, y, z] = contact.avatar.position.map(part => Math.max(-HOME_LIMIT, Math.min(HOME_LIMIT, part)))
  const bots: Peer[] = []
  for (const { name, offset, play, ...own } of rolesOf(flags, options, [x, y, z])) {
    if (signal.aborted) break
    const at: Vector3 = [x + offset[0], contact.groundAt(x + offset[0], z + offset[1]), z + offset[1]]
    const common = { host, iceServers, behaviours, signal, invite: direct(contact.invite), servePage: false }
    try {
      bots.push(await enterWorld({ ...common, ...own, name: `${name} (bot)`, at }))
      play(bots.at(-1)!)
    } catch (error) {
      if (!signal.aborted) warn(`${name} (bot) could not join: ${messageOf(error)}`)
    }
  }
  if (!signal.aborted) await once(signal, 'abort')
  await Promise.all(bots.map(peer => peer.leave()))
}
