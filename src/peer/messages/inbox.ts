// Admits each genuine message once, and no faster than an honest sender would send.
import { Bucket, type Rate } from '../../../overlay/index.js'
import type { Message } from './envelope.js'
import { BoundedMap } from '../../model/bounded-map.js'

export const CHAT_RATE: Rate = { burst: 10, perSecond: 2 }
export const SEND_RATE: Rate = { burst: 60, perSecond: 30 }
/** A stall on the way lets an honest sender's messages arrive in a burst. */
const SLACK = 4
/** Messages beyond even that, on a sender's own link, before it counts as flooding. */
export const PATIENCE = 500
const MAX_SENDERS = 2048
/** The replay window: how far messages may overtake each other. */
const WINDOW = 256

interface Sender {
  newest: number
  /** Bit n: `newest - n` has arrived. */
  arrived: bigint
  chats: Bucket
  sends: Bucket
  excess: Bucket
}

const lenient = ({ burst, perSecond }: Rate): Bucket => new Bucket({ burst: SLACK * burst, perSecond })

export type Admission = 'admitted' | 'refused' | 'flood'

export function createInbox(): (
  now: number,
  incarnation: number,
  message: Message,
  isFirstHand?: boolean
) => Admission {
  const senders = new BoundedMap<number, Sender>(MAX_SENDERS)
  return (now, incarnation, { kind, sequence }, isFirstHand = false) => {
    const sender = senders.get(incarnation) ?? {
      newest: 0,
      arrived: 0n,
      chats: lenient(CHAT_RATE),
      sends: lenient(SEND_RATE),
      excess: new Bucket({ burst: PATIENCE, perSecond: 1 })
    }
    senders.set(incarnation, sender)
    if (sequence > sender.newest) {
      sender.arrived = BigInt.asUintN(WINDOW, sender.arrived << BigInt(Math.min(sequence - sender.newest, WINDOW)))
      sender.newest = sequence
    }
    const behind = sender.newest - sequence
    if (behind >= WINDOW || (sender.arrived >> BigInt(behind)) & 1n) return 'refused'
    sender.arrived |= 1n << BigInt(behind)
    if ((kind === 'chat' ? sender.chats : sender.sends).take(now)) return 'admitted'
    return isFirstHand && !sender.excess.take(now) ? 'flood' : 'refused'
  }
}
