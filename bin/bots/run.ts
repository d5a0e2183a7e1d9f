// The bots that `vorld peer` brings along: ordinary peers, written against the public API.
import { once } from 'node:events'
import { join } from 'node:path'
import { MAX_COORDINATE } from '../../overlay/limits.js'
import { enterWorld, type EnterOptions, type Peer, type Vector3 } from '../../src/index.js'
import { joinFlock } from './flock.js'
import { beGuide } from './guide.js'
import { beTrader } from './trader.js'

const NAMES = 'Alder Briar Clover Dune Ember Fern Gale Hazel Iris Juniper Kestrel Lark'.split(' ')
/** Room for a flock's whole ride inside the world's bounds. */
const HOME_LIMIT = MAX_COORDINATE - 100

export interface Cast {
  flock: number
  guide: boolean
  trader: boolean
}

interface BotOptions extends Cast, Pick<EnterOptions, 'host' | 'iceServers' | 'behaviours' | 'data'> {
  warn: (text: string) => void
  signal: AbortSignal
}

interface Role extends Pick<EnterOptions, 'outfit' | 'data'> {
  name: string
  /** Metres from the contact. */
  offset: [x: number, z: number]
  play: (peer: Peer) => void
}

function rolesOf({ flock, guide, trader, data, warn }: BotOptions, home: Vector3): Role[] {
  const mates = new Set<string>()
  const flocking = Array.from({ length: flock }, (_, index): Role => {
    const round = Math.floor(index / NAMES.length)
    const name = `${NAMES[index % NAMES.length]}${round > 0 ? ` ${round + 1}` : ''}`
    return { name, offset: [8 * Math.sin(index), 8 * Math.cos(index)], play: peer => joinFlock(peer, home, mates) }
  })
  // The trader's shells are worth something only for as long as it stays the same person.
  const stall = data === undefined ? undefined : join(data, 'trader')
  return [
    ...(guide ? [{ name: 'Guide', outfit: 'hue=45&hat=2', offset: [-4, -5], play: beGuide } satisfies Role] : []),
    ...(trader
      ? [
          {
            name: 'Trader',
            outfit: 'hue=290&hat=0',
            offset: [4, -5],
            data: stall,
            play: peer => beTrader(peer, warn)
          } satisfies Role
        ]
      : []),
    ...flocking
  ]
}

/** They join through `contact`, one after another. Resolves once they have left. */
export async function runBots(contact: Peer, options: BotOptions): Promise<void> {
  const { host, iceServers, behaviours, warn, signal } = options
  const [x, y, z] = contact.avatar.position.map(part => Math.max(-HOME_LIMIT, Math.min(HOME_LIMIT, part)))
  const bots: Peer[] = []
  for (const { name, offset, play, ...own } of rolesOf(options, [x, y, z])) {
    if (signal.aborted) break
    const at: Vector3 = [x + offset[0], contact.groundAt(x + offset[0], z + offset[1]), z + offset[1]]
    const common = { host, iceServers, behaviours, signal, invite: contact.invite, servePage: false }
    try {
      bots.push(await enterWorld({ ...common, ...own, name: `${name} (bot)`, at }))
      play(bots.at(-1)!)
    } catch (error) {
      if (!signal.aborted)
        warn(`${name} (bot) could not join: ${error instanceof Error ? error.message : String(error)}`)
    }
  }
  if (!signal.aborted) await once(signal, 'abort')
  await Promise.all(bots.map(peer => peer.leave()))
}
