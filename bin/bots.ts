import { once } from 'node:events'
import { MAX_COORDINATE } from '../overlay/limits.js'
import { enterWorld, type EnterOptions, type Peer, type Vector3 } from '../src/index.js'
import { wander } from './wander.js'

const NAMES = [
  'Alder',
  'Briar',
  'Clover',
  'Dune',
  'Ember',
  'Fern',
  'Gale',
  'Hazel',
  'Iris',
  'Juniper',
  'Kestrel',
  'Lark'
]
const STEP_MS = 100
/** After a stall a bot rides on from where it was, rather than leap. */
const MAX_STEP_SECONDS = 1
/** Room for a bot's whole ride inside the world's bounds. */
const HOME_LIMIT = MAX_COORDINATE - 100

export interface BotOptions extends Pick<EnterOptions, 'host' | 'iceServers' | 'behaviours'> {
  count: number
  warn: (text: string) => void
  signal: AbortSignal
}

function botName(index: number): string {
  const round = Math.floor(index / NAMES.length)
  return `${NAMES[index % NAMES.length]}${round > 0 ? ` ${round + 1}` : ''} (bot)`
}

function homeNear([x, y, z]: Vector3): Vector3 {
  const inside = (value: number): number => Math.max(-HOME_LIMIT, Math.min(HOME_LIMIT, value))
  return [inside(x), y, inside(z)]
}

/** Ordinary peers that join through `contact`, one after another, and ride about it. Resolves once they have left. */
export async function runBots(contact: Peer, { count, warn, signal, ...options }: BotOptions): Promise<void> {
  const home = homeNear(contact.avatar.position)
  const bots: Array<{ peer: Peer; timer: NodeJS.Timeout }> = []
  for (let index = 0; index < count && !signal.aborted; index++) {
    const name = botName(index)
    const ride = wander(home, contact.world, Math.random)
    try {
      const at = ride(0).position
      const peer = await enterWorld({ ...options, invite: contact.invite, name, at, servePage: false, signal })
      let steppedMs = performance.now()
      const timer = setInterval(() => {
        const nowMs = performance.now()
        peer.move(ride(Math.min((nowMs - steppedMs) / 1000, MAX_STEP_SECONDS)))
        steppedMs = nowMs
      }, STEP_MS)
      bots.push({ peer, timer })
    } catch (error) {
      if (!signal.aborted) warn(`${name} could not join: ${error instanceof Error ? error.message : String(error)}`)
    }
  }
  if (!signal.aborted) await once(signal, 'abort')
  for (const { timer } of bots) clearInterval(timer)
  await Promise.all(bots.map(({ peer }) => peer.leave()))
}
