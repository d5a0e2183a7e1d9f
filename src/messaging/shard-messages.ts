// The parts of sealed messages: what shards say among themselves and to their clients, and what a survey is told.
import { MAX_PEER_RECORD_BYTES } from '../../overlay/index.js'
import {
  KEEPERS,
  MAX_DECREES,
  MAX_PROOFS,
  MAX_RECORD_BYTES,
  MAX_TOP_HOLDERS,
  MAX_TRANSACTION_KEYS
} from '../model/limits.js'
import { ballot, json, MAX_CERTIFICATE_BYTES, vote } from '../wire/certificates.js'
import { config, member, reconfigurations, signature, type Configuration } from '../wire/configurations.js'
import { COUNTER, MAX_KEY_BYTES } from '../wire/ledger-values.js'
import * as s from '../wire/schema.js'

/** Items or keys in one message. */
export const MAX_BATCH = 512
/** A bundle is closed at about this size. */
export const BATCH_BYTES = 48_000
/** Of Raft's log, in one append. */
export const MAX_ENTRIES = 256
export const MAX_LISTINGS = 6
export const MAX_LISTED_ZONES = 64
export const MAX_TRANSACTION_RECORDS = 32_768
/** Writes to a counter that may pass while its top holders are read from several shards. */
export const MAX_RANKED_WRITES = 1024
/** A follower's items are compared with its leader's in this many parts. */
export const BUCKETS = 64

const textKey = s.text(MAX_KEY_BYTES)
/** Most keys are of an object that is no part of another, and name it twice in hex. */
const ROOT_KEY = /^o\/([-,\d]{1,21})\/([0-9a-f]{24})\/00\/\2$/
const key = s.mapped(
  s.union({ text: { text: textKey }, root: { region: s.text(21), id: s.id } }),
  read => (read.kind === 'text' ? read.text : `o/${read.region}/${read.id}/00/${read.id}`),
  (text: string) => {
    const root = ROOT_KEY.exec(text)
    return root ? { kind: 'root' as const, region: root[1], id: root[2] } : { kind: 'text' as const, text }
  }
)
export const proof = s.bytes(MAX_CERTIFICATE_BYTES)
const hashes = s.list(s.struct({ key, hash: s.i32 }), MAX_BATCH)

/** Items, and those of their proofs that the receiver may lack. */
const bundleWith = (key: s.Shape<string>) =>
  s.struct({
    items: s.list(s.struct({ key, hash: s.i32, fingerprints: s.list(s.u48, MAX_PROOFS) }), 2 * MAX_BATCH),
    proofs: s.list(proof, 8 * MAX_PROOFS)
  })
const bundle = bundleWith(key)
/** As checkpoints have it. */
export const storedBundle = bundleWith(textKey)

const whereabouts = s.struct({ peerRecord: s.bytes(MAX_PEER_RECORD_BYTES), x: s.wide, z: s.wide, ageMs: s.count })

/** A configuration, how it came about, and where its members were last heard of. */
export const listing = s.struct({
  config,
  reconfigurations,
  leader: s.optional(member),
  whereabouts: s.list(whereabouts, KEEPERS)
})
const listings = s.list(listing, MAX_LISTINGS)

/** What a shard records of a transaction: its proposal while locked, and its certificate while committed. */
export const transactionRecord = s.struct({
  id: s.id,
  state: s.choice(['locked', 'committed', 'finished', 'refused']),
  /** By the shard's clock: from then on it is too old for a yes, and need not be remembered once it is over. */
  untilMs: s.wide,
  proof,
  /** Of a lock that has lasted: the shard's yes, which its successors could not give once they had forgotten its reconfigurations. */
  yes: s.optional(s.struct({ vote, reconfigurations }))
})

/** What the shard has made of the decrees that name keepers. `isDue`: named, and not made a voter since. */
const roster = s.list(
  s.struct({
    person: s.person,
    isKeeper: s.flag,
    isDue: s.flag,
    /** Each signer's last decree on the person that is used up. */
    heeded: s.list(s.struct({ by: s.person, sequence: s.wide }), MAX_DECREES)
  }),
  MAX_DECREES
)
/** A ledger shard's state beside its records and transaction records. `isForked`: it has met two histories, and serves no more. */
export const ledgerState = s.struct({ roster, isForked: s.flag })

export const successors = s.optional(s.list(config, 2))

const command = s.union({
  put: { bundle },
  file: { record: transactionRecord, isVote: s.flag },
  /** Asks for one yes to the locks since the last round. */
  round: { count: s.count },
  /** Every replica has the proposal, in its lock. A vote without a configuration is the shard's own. */
  commit: {
    id: s.id,
    votes: s.list(s.joined(s.struct({ config: s.optional(config) }), ballot), MAX_TRANSACTION_KEYS),
    reconfigurations
  },
  state: { state: ledgerState },
  /** Brings the shard's clock to its voters' disks. */
  noop: {}
})

const chunk = s.struct({
  bundle,
  /** With the last: the buckets that were sent, and all of the shard's state but its items. */
  rest: s.optional(
    s.struct({
      buckets: s.list(s.count, BUCKETS),
      reconfigurations,
      ledger: s.optional(
        s.struct({ state: ledgerState, transactionRecords: s.list(transactionRecord, MAX_TRANSACTION_RECORDS) })
      )
    })
  )
})

const term = s.count
const raft = s.union({
  requestVote: { term, stateTerm: s.wide, sequence: s.wide, isPreVote: s.flag },
  vote: { term, isPreVote: s.flag },
  append: {
    term,
    after: s.wide,
    clockMs: s.wide,
    round: s.wide,
    entries: s.list(s.union({ command: { command }, reconfigure: { successors: s.list(config, 2) } }), MAX_ENTRIES)
  },
  ack: {
    term,
    result: s.choice(['ok', 'gap', 'lost']),
    sequence: s.wide,
    round: s.wide,
    attestations: s.list(s.struct({ sequence: s.wide, signature }), MAX_ENTRIES),
    reconfiguration: s.optional(signature),
    status: s.struct({ load: s.wide, rank: s.count })
  },
  invite: { term },
  digest: { term, digest: s.struct({ salt: s.i32, sums: s.list(s.i32, BUCKETS) }) },
  install: {
    term,
    transfer: s.count,
    index: s.count,
    chunk,
    last: s.optional(s.struct({ sequence: s.wide, clockMs: s.wide, successors }))
  },
  installed: { term, transfer: s.count, index: s.count }
})

/** Names a view of the ledger as it was at the first `list` that had this number. */
const view = s.optional(s.count)

const request = s.union({
  ping: {},
  /** Unless `isStrict`, a leader that was deposed a moment ago may answer: that will do where a vote follows. */
  read: { keys: s.list(key, MAX_TRANSACTION_KEYS), isStrict: s.flag },
  /** `births` prove who made the objects that have no record yet. */
  prepare: { proposal: proof, births: s.list(s.bytes(2 * MAX_RECORD_BYTES), MAX_TRANSACTION_KEYS) },
  commit: { certificate: proof },
  abort: { id: s.id, vote, reconfigurations },
  forget: {
    id: s.id,
    receipts: s.list(s.struct({ member, low: s.u48, high: s.u48, signature }), MAX_TRANSACTION_KEYS)
  },
  /** From the request's position on. `tiles` has a bit for each tile of a region; 0 asks for everything. */
  list: {
    high: s.u48,
    afterKey: key,
    prefix: key,
    view,
    tiles: s.count,
    zones: s.struct({ only: s.list(s.i32, MAX_LISTED_ZONES), skipped: s.list(s.i32, MAX_LISTED_ZONES) })
  },
  fetch: { keys: s.list(key, MAX_BATCH), view },
  /** `stalled`: running objects that the sender has had unchanged for so long that they have stopped. */
  save: { hashes, bundle, stalled: hashes },
  /** Saved values, for the ledger's voters. */
  hold: { bundle },
  /** For the archive: any key under which it holds the object. */
  locate: { id: s.id },
  /** The counts of `persons`, and the top `limit` of the rest, as they stood at the first request with this `view`. */
  rank: {
    counter: s.text(MAX_KEY_BYTES, COUNTER),
    view: s.count,
    limit: s.upTo(MAX_TOP_HOLDERS),
    persons: s.list(s.person, MAX_RANKED_WRITES),
    withLog: s.flag
  }
})

const holder = s.struct({ person: s.person, count: s.u48, version: s.count })

const response = s.union({
  done: {},
  /** The receiver does not lead the shard that was asked for. */
  elsewhere: { listings },
  /** To a repeated request: it waits its turn here. */
  held: {},
  /** The shard is forked, or the record is locked by a transaction whose other shard has no quorum. */
  stopped: { why: s.choice(['forked', 'no-quorum']) },
  values: {
    stamp: s.count,
    isStrict: s.flag,
    records: s.list(s.struct({ key, version: s.count, value: json }), MAX_TRANSACTION_KEYS)
  },
  /** `lapsed`: it is so old that the shard may have committed and forgotten it. */
  vote: { vote, reconfigurations, reason: s.choice(['conflict', 'full', 'forbidden', 'lapsed']) },
  /** The certificate is missing once every shard has applied it. */
  committed: { certificate: s.optional(proof) },
  /** The certificate is not this shard's. */
  disowned: {},
  /** Signed only if other shards have a part in it. */
  applied: { signature: s.optional(signature) },
  /**
   * `isEnd` of the shard's range, or of the request's. `isSettling`: some objects were left out, as they may still move.
   * `isGathering`: the shard is new, and may lack much.
   */
  listed: { hashes, isEnd: s.flag, isSettling: s.flag, isGathering: s.flag },
  /** The first `count` keys were looked for. */
  fetched: { bundle, count: s.count },
  /**
   * The shard's hashes for the request's bundle and then for its hashes, and those of its items that hold more than
   * what was sent. `isSafe`: it has three members.
   */
  saved: { hashes: s.list(s.optional(s.i32), 3 * MAX_BATCH), bundle, isSafe: s.flag },
  located: { key: s.optional(key), isGathering: s.flag },
  ranked: {
    mark: s.u48,
    peak: s.u48,
    holders: s.list(holder, MAX_TOP_HOLDERS + MAX_RANKED_WRITES),
    log: s.list(s.list(holder, MAX_TRANSACTION_KEYS), MAX_RANKED_WRITES)
  }
})

/** The same for the archive's shards and for the ledger's. */
export const shardMessage = s.union({
  ask: { serial: s.count, position: s.u48, known: s.optional(s.id), isRepeat: s.flag, request },
  /** The listing is left out if the asker knew it. */
  reply: { serial: s.count, listing: s.optional(listing), config: s.optional(s.id), response },
  where: { position: s.u48 },
  news: { listings },
  register: { listing },
  /** With a listing where the receiver may have to take up a replica first. */
  raft: { config: s.id, listing: s.optional(listing), message: raft }
})

/** A replica of the ledger, as a survey is told of it. `cases` are its locked and committed transaction records. */
const replicaReport = s.struct({
  config,
  reconfigurations,
  stateTerm: s.wide,
  sequence: s.wide,
  successors,
  cases: s.list(transactionRecord, MAX_TRANSACTION_RECORDS)
})
export const MAX_REPLICAS = 512
export const MAX_NEIGHBOURS = 64
export const replicas = s.list(replicaReport, MAX_REPLICAS)
/** Ids of configurations in which a peer has voted, and which it has left. */
export const retired = s.list(s.id, MAX_REPLICAS)

export const summary = s.struct({
  /** In this epoch, and in the last before it. */
  replicas,
  formerReplicas: replicas,
  retired,
  /** The era, if its own copies are of the whole ledger. */
  wholeCopyOf: s.optional(s.u48),
  neighbours: s.list(whereabouts, MAX_NEIGHBOURS)
})
/** `titles` has only proofs: the certificates that stored objects carry. */
export const surveyPage = s.struct({ source: s.choice(['table', 'former', 'copies', 'titles']), bundle })

export type Bundle = s.Of<typeof bundle>
export type Listing = s.Of<typeof listing>
export type TransactionRecord = s.Of<typeof transactionRecord>
export type Whereabouts = s.Of<typeof whereabouts>
export type LedgerState = s.Of<typeof ledgerState>
export type Command = s.Of<typeof command>
export type Chunk = s.Of<typeof chunk>
export type ReplicaReport = s.Of<typeof replicaReport>
export type Summary = s.Of<typeof summary>
export type SurveyPage = s.Of<typeof surveyPage>
export type ShardMessage = s.Of<typeof shardMessage>
export type Request = s.Of<typeof request>
export type Response = s.Of<typeof response>
export type ShardSaid<Kind extends ShardMessage['kind']> = Extract<ShardMessage, { kind: Kind }>
export type Asked<Kind extends Request['kind']> = Extract<Request, { kind: Kind }>
export type Holder = s.Of<typeof holder>
export type Hashes = s.Of<typeof hashes>

/** What the keepers' Raft groups carry. */
export interface Carried {
  config: Configuration
  command: Command
  digest: { salt: number; sums: readonly number[] }
  chunk: Chunk
  status: { load: number; rank: number }
}
