// The numbers on the wire. docs/protocol.md gives the layout of each message.
import type { CloseReason } from '../types.js'

export const HELLO = 0
export const BYE = 1
export const WHO = 2
export const PING = 3
export const ECHO = 4
export const NEED = 5
export const LINKS = 6
export const BIND = 7
export const UNBIND = 8
export const GONE = 9
export const ASK_PEER_RECORD = 10
export const PEER_RECORD = 11
export const LEAD = 12
export const SHOUT = 13
export const PARCEL = 14
export const ACK = 15
export const NOTE = 16
export const RELAYING = 17
export const REPEAT = 18
/** A later revision's message, with its length in front, which this one skips. */
export const EXTENSION = 19
export const ASK_SAMPLES = 20
export const ASK_ABOUT = 21
export const SAMPLE = 22
export const DISPUTE = 23
/** From here on, a code is this plus the reference of the peer whose pose follows. */
export const FIRST_POSE = 24

/** The sender's own reference. */
export const OWN_REFERENCE = 0
export const MAX_REFERENCE = 16_000

export const HELLO_HAS_PEER_RECORD = 1
export const HELLO_WANTS_PEER_RECORD = 2
export const HELLO_HAS_ECHO = 4
export const HELLO_NEED_SHIFT = 4

/** An entry of `LINKS` is one byte: a slot, and these. */
export const SLOT_MASK = 63
export const SLOT_IS_TAKEN = 64
export const SLOT_HAS_NEXT = 128

/** How much one end wants a link. */
export const UNNEEDED = 0
export const USEFUL = 1
export const ESSENTIAL = 2
/** This end will close it, whatever the other wants. */
export const EVICTED = 3

export const CLOSE_REASONS: readonly CloseReason[] = ['unneeded', 'full', 'left', 'timeout', 'version', 'garbage']
