// The world's messages, inside the overlay's payloads. docs/object-protocol.md gives the layouts.

/** The first byte of each payload. An application's envelopes begin with a lower one. */
export const WORLD_MAIL = 3

/** Who the rest is from, when that is not the overlay's sender. */
export const FROM = 0
/** The rest is for a tile's root, and is passed on by a peer that knows of a better one. */
export const FOR_TILE = 1
export const PUSH = 2
export const RECEIPT = 3
export const COMPARE = 4
export const LIST = 5
export const WANT = 6
export const PROOF = 7
export const TAKE = 8
export const CHECK = 9
export const HAVE = 10
export const HEADS = 11
export const FETCH = 12
export const EVENTS = 13
export const ASK = 14
export const ANSWER = 15
export const PROBE = 16
export const HERE = 17
export const MOTION = 18
export const SPARE = 19
export const PIECE = 20
export const LETTER = 21
export const SEEK = 22
export const FOUND = 23
export const COUNT = 24
export const COUNTED = 25
