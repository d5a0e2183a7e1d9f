// What a letter is about. Some subjects carry a number above their kind's bits.

// These arrive in order, and wait behind a partition or for a frozen peer.
export const FRAME = 0
/** With the size of the gossip that it stands for. */
export const RPC = 1
/** The handshake has ended: at the peer that was dialled, and at the one that dialled. */
export const ACCEPT = 2
export const OPENED = 3
export const CLOSED = 4

/** An unreliable frame. */
export const DATAGRAM = 5
/** The send buffer has filled, or has room again. */
export const BACKED_UP = 6
export const DRAINED = 7
/** Asks a common link to signal to the browser of that index; and its answer, with 1 if it could. */
export const SIGNAL = 8
export const SIGNALLED = 9

export const kindOf = (subject: number): number => subject & 15
export const numberOf = (subject: number): number => subject >> 4
export const withNumber = (kind: number, number: number): number => kind | (number << 4)
