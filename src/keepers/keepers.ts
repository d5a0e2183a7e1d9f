// Wires the parts that make the world last, and runs them in order.
import type { AddressBook } from '../messaging/address-book.js'
import { HOME_VOLUME, memberOf } from '../messaging/envelopes.js'
import { LocalPeer, type LocalPeerOptions } from '../messaging/local-peer.js'
import type { SealedHandlers } from '../messaging/messages.js'
import type { Messenger } from '../messaging/messenger.js'
import type { Network, Sealer } from '../messaging/needs.js'
import type { Neighbours } from '../messaging/neighbours.js'
import { nextTurn, SLACK_MS } from '../model/clock.js'
import type { KeepingOptions } from '../model/keeping.js'
import { DEFAULT_QUOTA_BYTES } from '../model/limits.js'
import type { Refusal } from '../model/refusal.js'
import { drawEra, firstConfig, type Member } from '../wire/configurations.js'
import type { Proofs } from '../wire/proofs.js'
import * as s from '../wire/schema.js'
import { Archive } from './archive/archive.js'
import { Compaction } from './archive/compaction.js'
import { Intake } from './archive/intake.js'
import { Mirror } from './archive/mirror.js'
import type { LiveWorld } from './archive/needs.js'
import { Refiler } from './archive/refiler.js'
import { ArchiveReplica } from './archive/replica.js'
import { ShardMerger } from './archive/shard-merger.js'
import { ShardRepair } from './archive/shard-repair.js'
import { Strays } from './archive/strays.js'
import { Tombstones } from './archive/tombstones.js'
import { Uploader } from './archive/uploader.js'
import { BlockFetcher } from './assets/block-fetcher.js'
import { BlockServer } from './assets/block-server.js'
import { BlockStore } from './assets/block-store.js'
import { Checkpoints } from './checkpoints/checkpoints.js'
import { Decrees } from './decrees/decrees.js'
import { isRecordKey } from './disk/item-keys.js'
import { Items } from './disk/items.js'
import { Journal } from './disk/journal.js'
import { Quota } from './disk/quota.js'
import type { Epochs } from './ledger/epochs.js'
import { Ledger } from './ledger/ledger.js'
import type { Parts } from './ledger/needs.js'
import { migrate } from './migration.js'
import { Disclosure } from './recovery/disclosure.js'
import type { Recovery } from './recovery/recovery.js'
import { Saves } from './saves/saves.js'
import { Candidacy } from './shards/candidacy.js'
import { ShardReader } from './shards/reader.js'
import type { Replica } from './shards/replica.js'
import { Shards } from './shards/shards.js'

const TICK_MS = 250
/** For a peer that has no replica, and awaits nothing of the ledger. */
const IDLE_TICK_MS = 500
const MAX_PATIENCE = 4
/** Of the added patience, what is left after each tick that is on time. */
const CALMING = 0.93
const VOLUME = 'volume'

export class Keepers extends LocalPeer implements Parts, Sealer {
  readonly proofs: Proofs
  readonly neighbours: Neighbours
  readonly addressBook: AddressBook
  readonly messenger: Messenger
  readonly options: Omit<KeepingOptions, 'stored'>
  readonly volume: number
  readonly member: Member
  patience = 1
  tickAt = -Infinity
  private isStarted = false

  readonly journal: Journal
  readonly quota: Quota
  readonly candidacy = new Candidacy(this)

  /** The archive's: objects, assets' blocks and saved values. */
  readonly items = new Items(this)
  readonly archiveShards: Shards<ArchiveReplica> = new Shards(this, {
    isLedger: false,
    isProven: false,
    replicaIn: config => new ArchiveReplica(this, config),
    descentOf: () => [],
    answered: config => this.shardRepair.answered(config),
    unanswered: position => this.shardRepair.unanswered(position)
  })
  readonly shardReader = new ShardReader(this, this.archiveShards.shardClient, this.items)
  readonly shardRepair: ShardRepair = new ShardRepair(this)
  readonly shardMerger = new ShardMerger(this)
  readonly archive: Archive
  readonly intake: Intake = new Intake(this)
  readonly uploader: Uploader = new Uploader(this)
  readonly tombstones: Tombstones = new Tombstones(this)
  readonly compaction: Compaction = new Compaction(this)
  readonly strays: Strays = new Strays(this)
  readonly mirror = new Mirror(this)
  readonly refiler: Refiler = new Refiler(this)

  readonly blockStore: BlockStore = new BlockStore(this)
  readonly blockServer = new BlockServer(this)
  readonly blockFetcher = new BlockFetcher(this)

  readonly ledger: Ledger
  readonly disclosure: Disclosure = new Disclosure(this)
  readonly recovery: Recovery | undefined
  readonly saves: Saves = new Saves(this)
  readonly decrees: Decrees = new Decrees(this)
  readonly checkpoints = new Checkpoints(this)

  readonly handlers: SealedHandlers = {
    shard: (from, { isLedger, said }) => (isLedger ? this.ledger.shards : this.archiveShards).receive(from, said),
    challenge: (from, said) => this.shardMerger.onChallenge(from, said),
    call: from => this.candidacy.onCall(from),
    volunteer: (member, said) => this.rings.forEach(({ recruits }) => recruits.onVolunteer({ ...said, member })),
    epoch: (_, { bytes }) => this.epochs.take(bytes),
    survey: (from, said) => this.disclosure.onSurvey(from, said),
    surveyed: (from, said) => this.recovery?.onAnswer(from, said),
    holdSaved: (from, said) => this.saves.onHold(from, said),
    heldSaved: (from, said) => this.saves.onHeld(from, said),
    decreeSum: (from, said) => this.decrees.onSum(from, said),
    decreeList: (from, said) => this.decrees.onList(from, said),
    decrees: (from, said) => this.decrees.onDecrees(from, said),
    seekAssets: (from, said) => this.blockServer.onSeek(from, said),
    wantBlocks: (from, said) => this.blockServer.onWant(from, said),
    gotBlock: (from, said) => this.blockServer.onGot(from, said),
    holdAssets: (from, said) => this.blockFetcher.onHold(from, said),
    lackBlocks: (from, said) => this.blockFetcher.onLack(from, said),
    block: (from, said) => this.blockFetcher.onBlock(from, said)
  }

  constructor(
    peer: LocalPeerOptions & { Recovery?: typeof Recovery },
    network: Pick<Network, 'clock' | 'proofs' | 'neighbours' | 'addressBook' | 'messenger'>,
    readonly live: LiveWorld,
    { stored, ...options }: KeepingOptions
  ) {
    super(peer, network.clock)
    const volume = stored.get(VOLUME)
    this.proofs = network.proofs
    this.neighbours = network.neighbours
    this.addressBook = network.addressBook
    this.messenger = network.messenger
    this.options = options
    this.volume = volume
      ? s.decode(s.count, volume)
      : options.disk.isHome
        ? HOME_VOLUME
        : Math.floor(this.random() * 2 ** 32)
    this.member = memberOf(this.peerId, this.volume)
    this.journal = new Journal(options.disk)
    if (!volume) this.journal.set(VOLUME, s.encode(s.count, this.volume))
    this.quota = new Quota(options.quotaBytes ?? DEFAULT_QUOTA_BYTES, () => [this.items, ...this.ledger.stores])
    this.archive = new Archive(this)
    this.ledger = new Ledger(this)
    this.recovery = peer.Recovery && new peer.Recovery(this)
  }

  get epochs(): Epochs {
    return this.ledger.epochs
  }

  get allReplicas(): Replica[] {
    return this.rings.flatMap(({ replicas }) => replicas.all)
  }

  private get rings(): Shards[] {
    return [this.archiveShards, this.ledger.shards]
  }

  /** Throws `Malformed` for a disk that holds what this code never wrote. */
  load(stored: KeepingOptions['stored'], revision: number): void {
    const { items, ledger } = this
    const { changes = new Map<string, Uint8Array | undefined>(), former } = migrate(stored) ?? {}
    for (const [key, value] of changes) this.journal.set(key, value)
    for (const part of [items, ledger, this.decrees]) part.load(stored)
    this.refiler.load(stored, revision)
    this.archiveShards.load(
      former ? new Map([...changes].flatMap(([key, value]) => (value ? [[key, value]] : []))) : stored
    )
    if (former) ledger.former.setMeta(former)
    for (const item of [...items.all].filter(({ key }) => isRecordKey(key))) {
      ledger.former.records.items.put(item.key, item, items.proofsOf(item))
      items.drop(item)
    }
  }

  /** When the world is first given the time. */
  start(): void {
    if (this.isStarted) return
    this.isStarted = true
    this.refiler.refile()
    for (const item of this.items.all) this.archive.review(item)
    for (const { raft } of this.allReplicas) raft.heardAt = this.now
    if (!this.options.isFounding || this.allReplicas.length > 0) return
    this.archiveShards.replicas.found(firstConfig(drawEra(this.random), this.member))
    this.ledger.found()
  }

  advance(): void {
    this.shardRepair.foundIfFirst()
    if (this.now >= this.tickAt) this.tick()
    for (const ring of this.rings) ring.flush()
  }

  leave(farewell: Refusal): void {
    this.blockFetcher.abandon(farewell)
    // A request that fails in one ring may start one in the other.
    for (const { shardClient } of [this.ledger.shards, ...this.rings]) shardClient.abandon()
    for (const { directory } of this.rings) directory.remember()
    this.journal.flush(Infinity)
  }

  private tick(): void {
    const { now, ledger, shardMerger, shardRepair, compaction, tombstones, uploader, mirror, strays } = this
    const lateMs = this.tickAt === -Infinity || now - this.tickAt <= SLACK_MS ? 0 : now - this.tickAt
    const isIdle = this.allReplicas.length + ledger.shards.shardClient.count === 0
    this.patience = Math.min(MAX_PATIENCE, Math.max(1 + CALMING * (this.patience - 1), lateMs / TICK_MS))
    this.tickAt = nextTurn(this.tickAt, now, isIdle ? IDLE_TICK_MS : TICK_MS)
    this.candidacy.tick()
    this.archiveShards.tick(lateMs)
    ledger.tick(lateMs)
    for (const part of [this.disclosure, this.recovery]) part?.tick()
    for (const part of [shardMerger, shardRepair, compaction, tombstones, uploader, mirror, strays]) part.tick()
    for (const part of [this.decrees, this.blockServer, this.blockFetcher]) part.tick()
  }
}
