// All that peers say to keepers, and keepers to each other. docs/keeper-protocol.md explains each.
import { MAX_CARD_BYTES } from '../../../overlay/index.js'
import { digest, MAX_BLOCK_BYTES } from '../assets/blocks.js'
import { json, MAX_CERTIFICATE_BYTES, vote } from '../ledger/certificates.js'
import { MAX_KEY_BYTES } from '../ledger/values.js'
import { KEEPERS, MAX_DECREES, MAX_RECORD_BYTES, MAX_SHEETS, MAX_TRANSACTION_KEYS } from '../limits.js'
import * as s from '../records/shapes.js'
import { charter, id, member, seals, signature } from './charters.js'

/** Items or keys in one message. */
export const MAX_BATCH = 512
/** A batch of items is closed at about this size. */
export const BATCH_BYTES = 48_000
export const MAX_LISTINGS = 6
export const MAX_LISTED_ZONES = 64
/** Assets, or blocks, in one message. */
export const MAX_SOUGHT = 32
export const MAX_OPS = 256
export const MAX_FILINGS = 32_768
/** A follower's items are compared with its leader's in this many parts. */
export const BUCKETS = 64

const key = s.text(MAX_KEY_BYTES)
const proof = s.bytes(MAX_CERTIFICATE_BYTES)
const hashes = s.list(s.struct({ key, hash: s.i32 }), MAX_BATCH)

/** Items, and those of their proofs that the receiver may lack. */
export const bundle = s.struct({
  items: s.list(s.struct({ key, hash: s.i32, marks: s.list(s.u48, MAX_SHEETS) }), 2 * MAX_BATCH),
  proofs: s.list(proof, 8 * MAX_SHEETS)
})

/** A charter, how it came about, and where its members were last heard of. */
export const listing = s.struct({
  charter,
  seals,
  leader: s.optional(member),
  whereabouts: s.list(s.struct({ card: s.bytes(MAX_CARD_BYTES), x: s.wide, z: s.wide, ageMs: s.count }), KEEPERS)
})
const listings = s.list(listing, MAX_LISTINGS)

/** What a set has on file of a transaction: its proposal while locked, and its certificate while committed. */
export const filing = s.struct({
  id,
  state: s.choice(['locked', 'committed', 'finished', 'refused']),
  /** By the set's clock: from then on it is too old for a yes, and need not be remembered once it is over. */
  untilMs: s.wide,
  proof
})

/** All of a set's state but its items. */
export const standing = s.struct({
  sequence: s.wide,
  clockMs: s.wide,
  trustsUntilMs: s.wide,
  seals,
  /** Once there are any, even none, the set takes no more operations. */
  successors: s.optional(s.list(charter, 2))
})

const op = s.union({
  file: { filing, isVote: s.flag },
  put: { bundle },
  succeed: { successors: s.list(charter, 2) }
})

const request = s.union({
  ping: {},
  read: { keys: s.list(key, MAX_TRANSACTION_KEYS) },
  /** `births` prove who made the objects that have no record yet. */
  prepare: { proposal: proof, births: s.list(s.bytes(2 * MAX_RECORD_BYTES), MAX_TRANSACTION_KEYS) },
  commit: { certificate: proof },
  abort: { id, vote: s.optional(vote), seals },
  forget: { id, receipts: s.list(s.struct({ member, low: s.u48, high: s.u48, signature }), MAX_TRANSACTION_KEYS) },
  /** From the request's position on. `tiles` has a bit for each tile of a region; 0 asks for everything. */
  list: {
    high: s.u48,
    afterKey: key,
    prefix: key,
    tiles: s.count,
    zones: s.struct({ only: s.list(s.i32, MAX_LISTED_ZONES), skipped: s.list(s.i32, MAX_LISTED_ZONES) })
  },
  fetch: { keys: s.list(key, MAX_BATCH) },
  /** `stalled`: running objects that the sender has had unchanged for so long that they have stopped. */
  save: { hashes, bundle, stalled: hashes }
})

const response = s.union({
  done: {},
  /** The receiver does not lead the set that was asked for. */
  elsewhere: { listings },
  /** The set was seated anew, and does not commit yet. */
  waiting: {},
  values: { stamp: s.count, records: s.list(s.struct({ key, version: s.count, value: json }), MAX_TRANSACTION_KEYS) },
  vote: { vote, seals, reason: s.choice(['conflict', 'waiting', 'full', 'forbidden']) },
  /** The certificate is missing once every set has applied it. */
  committed: { certificate: s.optional(proof) },
  /** The set does not descend from the one that the transaction names. */
  foreign: { isOpen: s.flag },
  applied: { signature },
  /** `isEnd` of the set's range, or of the request's. `isSettling`: some objects were left out, as they may still move. */
  listed: { hashes, isEnd: s.flag, isSettling: s.flag },
  /** The first `count` keys were looked for. */
  fetched: { bundle, count: s.count },
  /** The set's hashes, and those of its items that hold more than what was sent. `isSafe`: it has three members. */
  saved: { hashes, bundle, isSafe: s.flag }
})

const digests = s.list(digest, MAX_SOUGHT)
const session = { charter: id, term: s.count }

const message = s.union({
  ask: { serial: s.count, position: s.u48, known: s.optional(id), request },
  /** The listing is left out if the asker knew it. */
  reply: { serial: s.count, listing: s.optional(listing), charter: s.optional(id), response },

  where: { position: s.u48 },
  news: { listings },
  register: { listing },
  challenge: { listing, clockMs: s.wide, isUnyielding: s.flag, isReply: s.flag },

  append: { ...session, after: s.wide, clockMs: s.wide, ops: s.list(op, MAX_OPS) },
  ack: {
    ...session,
    sequence: s.wide,
    status: s.choice(['ok', 'gap', 'lost']),
    votes: s.list(s.struct({ sequence: s.wide, signature }), MAX_OPS),
    seal: s.optional(signature),
    load: s.wide,
    rank: s.count
  },
  /** `isSound`: the set knows that it has missed nothing. */
  invite: { listing, term: s.count, isSound: s.flag },
  digest: { ...session, sums: s.list(s.i32, BUCKETS) },
  stock: {
    ...session,
    serial: s.count,
    isFirst: s.flag,
    bundle,
    last: s.optional(s.struct({ standing, filings: s.list(filing, MAX_FILINGS), buckets: s.list(s.count, BUCKETS) }))
  },
  stocked: { ...session, serial: s.count },
  canvass: { ...session, stateTerm: s.wide, sequence: s.wide, isTrial: s.flag },
  ballot: { ...session, isTrial: s.flag, isWaking: s.flag },

  call: {},
  /** A rank of 0 declines. */
  volunteer: { load: s.wide, rank: s.count, upMs: s.wide, isServing: s.flag },

  decreeSum: { sum: s.i32 },
  decreeMarks: { marks: s.list(s.u48, MAX_DECREES) },
  decrees: { decrees: s.list(s.bytes(512), MAX_DECREES) },

  seekAssets: { assets: digests },
  holdAssets: { assets: digests },
  wantBlocks: { asset: digest, digests },
  /** The sender does not have them, or is too busy. */
  lackBlocks: { asset: digest, digests },
  block: { bytes: s.bytes(MAX_BLOCK_BYTES + 33) },
  gotBlock: { digest }
})

export const MAX_MESSAGES = 1024
export const KEEPER_PROTOCOL = 1

/** `knownTag` is the receiver's tag as the sender knows it; until that is right, the receiver sends its card along. */
export const letter = s.struct({
  version: s.count,
  tag: s.u48,
  volume: s.count,
  x: s.wide,
  z: s.wide,
  knownTag: s.u48,
  card: s.optional(s.bytes(MAX_CARD_BYTES)),
  messages: s.list(s.bytes(4 << 20), MAX_MESSAGES)
})

export { message }
export type Bundle = s.Of<typeof bundle>
export type Listing = s.Of<typeof listing>
export type Filing = s.Of<typeof filing>
export type Standing = s.Of<typeof standing>
export type Op = s.Of<typeof op>
export type Request = s.Of<typeof request>
export type Response = s.Of<typeof response>
export type Message = s.Of<typeof message>
export type Said<Kind extends Message['kind']> = Extract<Message, { kind: Kind }>
export type Asked<Kind extends Request['kind']> = Extract<Request, { kind: Kind }>
export type Hashes = s.Of<typeof hashes>
