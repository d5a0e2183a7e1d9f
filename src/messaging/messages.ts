// The one table of all that peers say to each other about objects and their keeping. A row gives a message its code,
// its type, its encoder and a decoder with every bound. Its handler is named in world/wiring.ts or keepers/keepers.ts.
// A code is its row's place, so a new row needs a higher PROTOCOL_VERSION in overlay/limits.ts.
import { MAX_COORDINATE, MAX_PAYLOAD_BYTES } from '../../overlay/index.js'
import { MAX_DECREES, MAX_PROOFS, MAX_STREAM_MESSAGE_BYTES } from '../model/limits.js'
import { clamped } from '../model/maths.js'
import { idHash, listFields, sumFields } from '../sync/reconciler.js'
import { digest, MAX_BLOCK_BYTES } from '../wire/blocks.js'
import { CERTIFICATE, MAX_CERTIFICATE_BYTES } from '../wire/certificates.js'
import { compressed } from '../wire/compression.js'
import { signature, type Member } from '../wire/configurations.js'
import { MAX_PROOF_BYTES } from '../wire/excerpts.js'
import { readTileId, writeTileId } from '../wire/fields.js'
import type { TileId } from '../wire/records.js'
import * as s from '../wire/schema.js'
import { listing, proof, shardMessage, summary, surveyPage } from './shard-messages.js'

/** An author and two others hold each change. */
export const COPIES = 3
/** Of objects, tiles or events, in one message. */
export const MAX_IDS = 256
/** Of one peer to one object, in one batch. */
export const MAX_REQUESTS = 64
export const MAX_VIEWERS = 2000
/** Assets, or blocks, in one message. */
export const MAX_SOUGHT = 32
/** What is older is sent as being this old. */
export const MAX_AGE_MS = 3_600_000

/** A peer, with where to look for it. */
export interface Address {
  readonly incarnation: number
  readonly x: number
  readonly z: number
}

export interface Sender extends Address {
  /** How long the payload was under way. */
  readonly transitMs: number
  /** It was meant for a tile's root, and so comes from outside the tile's tree. */
  readonly isFromAfar: boolean
  /** It came over the sender's own link, so the sender is who it says. */
  readonly isFirstHand: boolean
}

const metres: s.Shape<number> = {
  write: (to, value) => to.zigzag(Math.round(clamped(value))),
  read: from => from.zigzag(MAX_COORDINATE)
}
const address = s.struct({ incarnation: s.u48, x: metres, z: metres })
const tileId: s.Shape<TileId> = { write: writeTileId, read: readTileId }
const ageMs: s.Shape<number> = {
  write: (to, value) => to.varint(Math.max(0, Math.min(MAX_AGE_MS, value))),
  read: from => from.varint(MAX_AGE_MS)
}
const batch = s.bytes(MAX_PROOF_BYTES)
const longProof = compressed(MAX_CERTIFICATE_BYTES)
/** Only a certificate gains by compression. It stands behind an empty proof. */
const recordProof: s.Shape<Uint8Array> = {
  write(to, bytes) {
    if (bytes[0] !== CERTIFICATE && bytes.length > 0) return proof.write(to, bytes)
    to.u8(0)
    longProof.write(to, bytes)
  },
  read(from) {
    const bytes = proof.read(from)
    return bytes.length > 0 ? bytes : longProof.read(from)
  }
}
const some = <T>(shape: s.Shape<T>): s.Shape<readonly T[]> => s.list(shape, MAX_IDS)
const digests = s.list(digest, MAX_SOUGHT)

/** A batch or a certificate on its way to a tile's followers. It is also what gossip carries. */
export const notice = s.struct({
  tileId,
  /** Has sent it to all of its links that follow the tile. On those links, its own batch goes without the header. */
  publisher: s.optional(s.u48),
  /**
   * Who is to confirm it, by the low bits of their ids, and to whom.
   * With no witnesses: whoever it is routed to. With no author: the publisher.
   */
  receipt: s.optional(s.struct({ token: s.count, author: s.optional(address), witnesses: s.list(s.u24, COPIES) })),
  proof: recordProof
})

/** The messenger's own. */
const FRAMING = {
  /** Who the rest of the payload is from, when that is not the overlay's sender. */
  from: { address },
  /** The rest is for a tile's root, and is passed on by a peer that knows of a better one. */
  forTile: { tileId, relays: s.count },
  fragment: { serial: s.count, count: s.count, index: s.count, bytes: s.bytes(MAX_PAYLOAD_BYTES) },
  /** Holds sealed messages. It needs no signature on its sender's own link. */
  envelope: { body: s.bytes(MAX_STREAM_MESSAGE_BYTES), signature: s.optional(signature) }
}

/** Best effort, and from a sender that only a link vouches for. What matters in them is signed. */
const PLAIN = {
  push: { ageMs, notice },
  receipt: {
    token: s.count,
    heldIn: s.choice(['disk', 'memory', 'nowhere']),
    /** Another peer near the object, for an author that is far away. */
    next: s.optional(address),
    /** The highest clocks of edits that the witness holds, and the author did not know. */
    rivals: some(s.struct({ id: s.id, clock: s.count }))
  },

  tileSum: { tileId, ...sumFields },
  tileList: { tileId, ...listFields },
  /** The receiver need not keep the tile from afar: enough peers are nearer. */
  spare: { tileId },
  want: { isHandedOn: s.flag, ids: some(s.id) },
  proof: { ageMs, proof: recordProof },
  /** Whole objects, by the proofs that were sent before it. A token other than 0 asks for a receipt. */
  take: {
    isReply: s.flag,
    isHandedOn: s.flag,
    token: s.count,
    offers: some(s.struct({ id: s.id, hash: s.i32, fingerprints: s.list(s.u48, MAX_PROOFS) }))
  },
  check: { purpose: s.choice(['handoff', 'lease', 'home']), listed: some(idHash) },
  have: { listed: some(s.struct({ shortId: s.u24, hash: s.i32 })) },
  count: { tileIds: some(tileId) },
  counted: { counts: some(s.struct({ tileId, count: s.count })) },

  /** How far each sender's events have got. */
  heads: { tileId, heads: some(s.struct({ incarnation: s.u48, sequence: s.count, ageMs })) },
  /** One of a sender's events, with those before it that follow `after` and are no older than `ageMs`. */
  fetchEvents: { tileId, incarnation: s.u48, sequence: s.count, after: s.count, ageMs },
  events: { ageMs, batch },

  requests: { asker: address, hops: s.count, batch },
  answers: {
    id: s.id,
    answers: s.list(
      s.struct({ serial: s.count, outcome: s.choice(['done', 'taken', 'forbidden', 'unhandled']) }),
      MAX_REQUESTS
    )
  },
  /** Keyframes, and the short ids of the viewers that the receiver must pass them on to. */
  motion: { isHeavy: s.flag, ageMs, viewers: s.list(s.u24, MAX_VIEWERS), packet: s.bytes(4000) },

  /** Takes or renews a lease on the news of some objects. The answer lists those that its sender holds. */
  subscribe: { tileId, ids: some(s.id) },
  subscribed: { tileId, listed: some(s.struct({ key: s.id, hash: s.i32, isLive: s.flag })) },

  probe: {},
  here: {},
  seek: { token: s.count },
  found: { token: s.count }
}

/** These travel in an envelope, which proves its sender, and leaves only once the disk holds all that led to it. */
const SEALED = {
  shard: { isLedger: s.flag, said: shardMessage },
  challenge: { listing, isReply: s.flag },
  call: {},
  /** A rank of 0 declines. */
  volunteer: { load: s.wide, rank: s.count, upMs: s.wide, isServing: s.flag },

  epoch: { bytes: s.bytes(1024) },
  /** Index 0 asks for the summary, and the rest for pages. */
  survey: { serial: s.count, withPages: s.flag, index: s.count },
  surveyed: { serial: s.count, index: s.count, summary: s.optional(summary), page: s.optional(surveyPage) },

  holdSaved: { proof },
  heldSaved: { fingerprint: s.u48, isOnDisk: s.flag },

  decreeSum: sumFields,
  decreeList: listFields,
  decrees: { decrees: s.list(s.bytes(512), MAX_DECREES), wanted: some(s.id) },

  seekAssets: { assets: digests },
  holdAssets: { assets: digests },
  wantBlocks: { asset: digest, digests },
  /** The sender does not have them, or is too busy. */
  lackBlocks: { asset: digest, digests },
  block: { bytes: s.bytes(MAX_BLOCK_BYTES + 33) },
  gotBlock: { digest }
}

export const message = s.union({ ...FRAMING, ...PLAIN, ...SEALED })
/** All that an envelope may hold. None of it is compressed again, which would multiply what a few bytes expand to. */
export const sealed = s.union(SEALED)

export type Message = s.Of<typeof message>
export type Said<Kind extends Message['kind']> = Extract<Message, { kind: Kind }>
export type Plain = Said<keyof typeof PLAIN>
export type Sealed = Said<keyof typeof SEALED>

/** A handler may throw `Malformed`. */
export type PlainHandlers = { [Kind in Plain['kind']]: (from: Sender, message: Said<Kind>) => void }
export type SealedHandlers = { [Kind in Sealed['kind']]: (from: Member, message: Said<Kind>) => void }

export function isSealed(one: Message): one is Sealed {
  return Object.hasOwn(SEALED, one.kind)
}
