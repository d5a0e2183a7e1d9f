// What a telephone line takes at most. docs/reference/sip.md lists these.
import type { Rate } from '../../../../overlay/index.js'

/** A phone's INVITE with every codec has about a third of this. */
export const MAX_MESSAGE_BYTES = 8192
/** From one address. A call takes three. */
export const MESSAGE_RATE: Rate = { perSecond: 300, burst: 1000 }
/** From all together, since each INVITE is remembered for 32 s. */
export const INVITE_RATE: Rate = { perSecond: 100, burst: 500 }
/** Transactions that are remembered, to recognise their retransmissions. */
export const MAX_TRANSACTIONS = 4096

export const RING_MS = 45_000
export const MAX_HOLD_MS = 10 * 60_000
/** Ends a call that a voicemail box or a forgotten handset keeps alive. */
export const MAX_CALL_MS = 4 * 3_600_000
/** Of calls to one number that people in the world ask for. */
export const DIAL_RATE: Rate = { perSecond: 1 / 300, burst: 3 }
