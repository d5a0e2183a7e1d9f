// Message codes. A frame is a u16 timestamp and then messages back to back, each beginning with its code as a varint.
// links/inbox.ts reads the fields, and links/handshake.ts those of `HELLO`.
import type { CloseReason } from '../types.js'

export const HELLO = 0
export const BYE = 1
/** Repeat your `HELLO` with your whole peer record. */
export const WHO = 2
export const PING = 3
/** The last timestamp received, and how long ago. It answers `PING`. */
export const ECHO = 4
export const NEED = 5
/** Changes to the sender's list of trusted links. */
export const LINKS = 6
/** Begins a report, under a reference. `UNBIND` ends it, as does `GONE` when the subject has left the world. */
export const BIND = 7
export const UNBIND = 8
export const GONE = 9
export const ASK_PEER_RECORD = 10
export const PEER_RECORD = 11
export const REFERRAL = 12
export const BROADCAST = 13
export const ROUTED = 14
/** How many routed messages have arrived on this link. */
export const ACK = 15
export const LINK_MESSAGE = 16
/** The sender passes this subject's poses on to the subject's own zone, so it needs more than heartbeats. */
export const RELAYING = 17
/** Send this subject's place and pose again. */
export const REPEAT = 18
/** A message with its length in front, and then its kind. One of an unknown kind is skipped. */
export const EXTENSION = 19
export const ASK_SAMPLES = 20
export const ASK_ABOUT = 21
export const SAMPLE = 22
/** Other links contradict what you report, or omit, of this peer. */
export const DISPUTE = 23
/** From here on, a code is this plus the reference of the peer whose pose follows. */
export const FIRST_POSE = 24

/** Kinds of `EXTENSION`: send this subject's properties from this version on; and a change to them. */
export const ASK_PROPS = 1
export const PROPS = 2

/** The sender's own reference. */
export const OWN_REFERENCE = 0
export const MAX_REFERENCE = 16_000

export const HELLO_HAS_PEER_RECORD = 1
export const HELLO_WANTS_PEER_RECORD = 2
export const HELLO_HAS_ECHO = 4
export const HELLO_NEED_SHIFT = 4

/** How much one end wants a link. */
export const UNNEEDED = 0
export const USEFUL = 1
export const ESSENTIAL = 2
/** This end will close it, whatever the other wants. */
export const EVICTED = 3

export const CLOSE_REASONS: readonly CloseReason[] = ['unneeded', 'full', 'left', 'timeout', 'version', 'garbage']
