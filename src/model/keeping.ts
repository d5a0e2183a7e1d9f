// What a driver hands to the part of the world that lasts, and what it gets back.
import type { Contact, PeerRecord } from '../../overlay/index.js'
import type {
  Belonging,
  Decree,
  Home,
  Json,
  KeeperPolicy,
  LedgerStatus,
  OfferTerms,
  SignedDecree,
  TopHolder,
  Transaction,
  Vector3
} from './objects.js'
import type { Refusal } from './refusal.js'

/** Keys are short ASCII text. The world reads everything once, at its start. */
export interface Disk {
  /** False if a later start may not find it again. Its peer is then a keeper, and a witness, of last resort. */
  readonly isLasting: boolean
  /**
   * It is the first that this world has had in the store which made this person's key. No other disk of theirs ever is, so
   * it can be named before anyone has seen it. It is read only when the disk is new.
   */
  readonly isHome?: boolean
  /** Its peer has a new key at every start, as in a browser, so only the disk tells that it is the same device. */
  readonly outlastsKey?: boolean
  /**
   * Stores all of these or none, synced, and then calls `written`. Undefined deletes. There is one write at a time,
   * and neither the map nor its values change afterwards.
   */
  write(changes: ReadonlyMap<string, Uint8Array | undefined>): void
}

/** Connections to peers anywhere in the world, beside the overlay's links. They open on demand and close when idle. */
export interface Streams {
  /**
   * Messages keep their boundaries and their order, and are at most `MAX_STREAM_MESSAGE_BYTES`. They go on a stream that either end
   * has opened; else they wait for a dial, and are lost if that fails or too much waits. `message` never changes.
   */
  send(to: Contact, message: Uint8Array): void
  isOpen(key: Uint8Array): boolean
}

export interface KeepingOptions {
  disk: Disk
  streams: Streams
  /** All that the disk holds. */
  stored: ReadonlyMap<string, Uint8Array>
  /** Only at the start in which the founder makes the world: it then founds the ledger and the archive. */
  isFounding: boolean
  /** Unlike what signatures are made under, it differs between a world and its reset. */
  worldId: string
  keepers: KeeperPolicy
  /** Of the world's definition. Under format 1, certificates were made without proof of their shard's descent. */
  worldFormat: number
  /** Bytes that this peer stores at most. Default `DEFAULT_QUOTA_BYTES`. */
  quotaBytes?: number
  /** It holds a copy of the whole world, within its quota. */
  keepsAll?: boolean
  /** Parses and verifies a peer record, as for the overlay. */
  readPeerRecord(bytes: Uint8Array): PeerRecord | undefined
}

/** Called once, perhaps before the call that took it returns. It must not call the world. */
export type Answer<T> = (answer: { value: T; refusal?: undefined } | { refusal: Refusal }) => void

export interface KeepingStats {
  /** Shards that this peer is a member of, and of those the ones that it leads. */
  seats: number
  leads: number
  /** Objects, ledger records and assets' blocks on its disk, and the bytes of all that is there. */
  objects: number
  records: number
  blocks: number
  bytes: number
  /** Of all those, the ones that their keepers have not yet confirmed. */
  unsaved: number
  /** Totals of this peer's own transactions, and of their restarts. */
  commits: number
  restarts: number
  /** What keeps it from storing now: its last write failed, or it is at its quota. */
  problem: 'disk' | 'quota' | null
  /** The persons who vote in the ledger, as far as this peer knows. */
  voters: string[]
}

/** What a recovery finds on the disks that it reaches. */
export interface RecoveryReport {
  /** Every shard of the ledger still answers, so nothing calls for a recovery. */
  isRunning: boolean
  /** Peers that answered, this one included. */
  peers: number
  /** Persons who voted in the last known shards, and whose disks were not reached. */
  absentVoters: string[]
  /** A majority of each shard answered, and all agree: so every answered commit was found. */
  isComplete: boolean
  /** The share of the keys, from 0 to 1, of which no disk had a whole copy. Counts there may not add up. */
  uncovered: number
  /** Records that the new ledger begins with. */
  records: number
  /** Of those, the ones that no voter had. They are from visitors' copies, which are trusted to leave nothing out. */
  hearsay: number
  /** Certified transactions that are left out, since they contradict others, or build on ones that were not found. */
  leftOut: number
  /** Transactions that were under way, and are dropped. */
  dropped: number
}

export interface KeptReplica {
  /** Names the shard's present configuration. */
  config: string
  /** Its range of the ring, from `low` up to but not including `high`. */
  low: number
  high: number
  /** Ids of peers. */
  members: string[]
  /** 0 for a shard that descends from the founder's; else how many times its range has been repaired. */
  repairs: number
  isLeader: boolean
}

/** For checkers and metrics. */
export interface KeptState {
  /** In the archive. */
  replicas: KeptReplica[]
  /** `inDoubt` counts the transactions that hold locks there. */
  ledgerReplicas: Array<KeptReplica & { inDoubt: number }>
  /** Ids of the objects on its disk, removed ones aside. */
  objects: string[]
  /**
   * The ledger records on its disk, each with the id of the transaction that wrote it:
   * - `thing/PERSON/OBJECT/N`: `{held, …}`, the object's Nth owner, from 0 for its creator; `held` is false once given
   * - `count/PERSON/ISSUER/NAME`: a number
   * - `name/PATH`, `plot/X,Z`, `home/PERSON`, `offer/PERSON/SLOT`
   */
  records: Array<{ key: string; version: number; value: unknown; transaction: string }>
}

/** The signed statements that every peer holds. */
export interface Rulings {
  epoch?: Uint8Array
  decrees: Uint8Array[]
}

export interface DecreesInForce {
  readonly list: readonly SignedDecree[]
  /** With the sequence number of each ban. */
  readonly banned: ReadonlyMap<string, number>
  readonly moderators: ReadonlySet<string>
  /** Those whom anyone has named. */
  readonly keepers: ReadonlySet<string>
}

/** For reading only. */
export interface DecreeBook {
  /** It is the same object for as long as nothing changes. */
  readonly inForce: DecreesInForce
  /** Whether a neighbour has shown that it holds the same decrees. */
  readonly isShared: boolean
  /** As it would be with these too, of which it leaves out the forged. */
  inForceWith(signed: readonly Uint8Array[]): DecreesInForce
  /** The decrees on these persons, and on their signers. */
  concerning(persons: readonly string[]): Uint8Array[]
}

/** A page of a checkpoint. It is opaque, versioned, and proves itself with signatures. */
export type Page = Uint8Array

/**
 * `now` is the world's clock, and after any call its deadline may have moved. Every answer comes within
 * `CALL_TIMEOUT_MS`, but for `collect`, `survey` and `recover`. A transaction's refusal is one of these, beside those for bad arguments:
 * - `forbidden`, `taken` (a name, plot or offer), `insufficient` (a count), `unknown-object`: nothing was changed
 * - `unreachable` (no majority), `conflict` (it never got its turn), `full` (a disk or quota): nothing was changed
 * - `outcome-unknown`: it may yet commit, whole, or not at all
 */
export interface Keeping {
  readonly stats: Readonly<KeepingStats>
  /** The `problem` of `stats`, in words too, and cheap to read. */
  readonly trouble: { problem: NonNullable<KeepingStats['problem']> | 'rolled-back'; message: string } | undefined
  /** Undefined until the ledger has answered or failed to. It is the same object for as long as nothing changes. */
  readonly ledger: LedgerStatus | undefined
  /** While watched, the ledger is asked every few seconds whether it runs; otherwise only calls tell. */
  watchLedger(now: number, isWatched: boolean): void
  inspect(): KeptState

  /** The disk has finished a write. After a failure it is tried again, with what has come since. */
  written(now: number, failure?: string): void
  /** A message on a stream, from the peer that proved to hold `key`. Never throws. `message` is kept. */
  received(now: number, key: Uint8Array, message: Uint8Array): void
  /** Hands this peer's replicas to others, before the world's `leave`. A driver waits a second or two at most. */
  retire(now: number, done: () => void): void

  /**
   * What `run` throws is passed on as the `cause` of a refusal with the code `threw`. `run` must not call the world.
   * `effects` are those given to `afterCommit`, for the driver to run. `id` is the transaction's; empty if it wrote nothing.
   */
  transact<T>(
    now: number,
    run: (transaction: Transaction) => T,
    done: Answer<{ result: T; effects: Array<() => void>; id: string }>
  ): void
  /** Signs an offer, as text that its taker gives to `Transaction.accept`. */
  offer(now: number, terms: OfferTerms, done: Answer<string>): void
  /** Throws `bad-option` for text that is no offer of this world. */
  readOffer(offer: string): Required<Pick<OfferTerms, 'give' | 'want'>> & { from: string; to?: string }
  /** All that this peer's person has stowed. */
  inventory(now: number, done: Answer<Belonging[]>): void
  /** What this peer's person has of each counter that they have ever held. */
  balances(now: number, done: Answer<Record<string, number>>): void
  /** The persons who have most of a counter, as of one moment during the call. */
  topHolders(now: number, counter: string, limit: number, done: Answer<TopHolder[]>): void
  /** Claims the plot around a position, or the avatar; for one's present plot, sets its guests. Null gives it up. */
  claimHome(now: number, claim: { position?: Vector3; guests?: string[] } | null, done: Answer<Home | undefined>): void
  /**
   * Throws `forbidden` unless this person may. It is answered once it is on this disk; it spreads by itself. After
   * `full` it has no effect, and after `not-stored` it stands.
   */
  decree(now: number, decree: Decree, done: Answer<undefined>): void
  /** For the founder: makes a person the keeper in its place. Answers false if the two must still meet for that. */
  appoint(now: number, person: string, done: Answer<boolean>): void
  readonly rulings: Rulings
  /** Throws `Malformed` for one that is not genuine. */
  takeRulings(now: number, rulings: Rulings): void
  readonly decrees: DecreeBook
  /** Everyone of whom this peer's disk has a trace. It reads all that is stored. */
  persons(): string[]

  /** Of two values for one key, that with the later `wallClockMs` stands, and always this peer's own last. */
  save(now: number, key: string, value: Json, wallClockMs: number, done: Answer<undefined>): void
  /** Null if there is none, and `unreachable` if that cannot be told. By default this peer's person's. */
  saved(now: number, key: string, person: string | undefined, done: Answer<Json>): void

  /** What `recover` would find. It changes nothing. Both throw `forbidden` unless this is the founder, with a disk. */
  survey(now: number, done: Answer<RecoveryReport>): void
  /**
   * Fences the ledger's epoch, and starts the next with this peer as its one voter. Answered once that is on disk. The
   * wall clock orders it after epochs that this peer has not heard of.
   */
  recover(now: number, wallClockMs: number, done: Answer<RecoveryReport>): void

  /** Returns its id. `kept` may take longer than other answers, for as long as the keepers go on taking blocks. */
  addAsset(now: number, levels: readonly Uint8Array[], kept: Answer<undefined>): string
  /** Stores an asset as if it had been read from a neighbour. */
  cacheAsset(now: number, levels: readonly Uint8Array[]): void
  /** Its levels, if this disk has them all. */
  storedAsset(id: string): Uint8Array[] | undefined
  /** Goes on for as long as blocks come. Returns a function that gives up. */
  readAsset(now: number, id: string, reader: AssetReader): () => void

  /**
   * Reads the whole world, or what this person owns in the ledger, from its keepers. Refused if a range stays silent,
   * or if its shard is still gathering what it holds and this peer has no copy of its own.
   */
  collect(
    now: number,
    scope: 'world' | 'inventory',
    page: (page: Page) => void,
    done: Answer<{ objects: number; records: number }>
  ): void
  /** Of the objects in a world's earlier pages, those that the later ones neither hold nor show to be removed. */
  countLost(earlier: readonly Page[], later: readonly Page[]): number
  /** Throws `bad-option` for a page that is damaged or of another world. With `isTrial`, it only checks. */
  restore(now: number, page: Page, isTrial?: boolean): void
  /** Calls back when all that was stored so far is on this peer's disk. */
  sync(now: number, done: Answer<undefined>): void
}

export interface AssetReader {
  /** Where it is shown. Left out, it goes before all others of its level. */
  readonly at: Readonly<Vector3> | undefined
  /** These two must not call the world. */
  readonly level: (bytes: Uint8Array) => void
  readonly done: Answer<undefined>
}
