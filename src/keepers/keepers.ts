// All that makes the world last, shared by the parts that each do one job on it, and the order in which those run.
import { Malformed } from '../../overlay/index.js'
import { Archive } from './archive/archive.js'
import { Archiver } from '../world/persistence/archiver.js'
import { ShardReader } from './shards/reader.js'
import { Checkpoints } from './checkpoints/checkpoints.js'
import { Compaction } from './archive/compaction.js'
import { Strays } from './archive/strays.js'
import { Tombstones } from './archive/tombstones.js'
import { Restorer } from '../world/persistence/restorer.js'
import { Quarantine } from '../world/persistence/resurrection-guard.js'
import { RegionLoader } from '../world/persistence/region-loader.js'
import { BlockServer } from './assets/block-server.js'
import { BlockStore } from './assets/block-store.js'
import { BlockFetcher } from './assets/block-fetcher.js'
import type { Core } from '../world/wiring.js'
import { Transactions } from '../world/persistence/transactions/transactions.js'
import { Births } from './ledger/births.js'
import { Disputes } from '../world/persistence/disputes.js'
import { Publisher } from '../world/persistence/publisher.js'
import { DEFAULT_QUOTA_BYTES } from '../model/limits.js'
import * as s from '../wire/schema.js'
import type { Refusal } from '../model/refusal.js'
import { Decrees } from './decrees/decrees.js'
import { Plots } from '../world/moderation/plots.js'
import { Mirror } from './archive/mirror.js'
import { ArchiveReplica } from './archive/replica.js'
import { Ledger } from './ledger/ledger.js'
import { Saves } from './saves/saves.js'
import { migrate } from './migration.js'
import type { Replica } from './shards/replica.js'
import { Shards } from './shards/shards.js'
import { drawEra, firstConfig, type Member } from '../wire/configurations.js'
import { dispatch } from './dispatch.js'
import { Intake } from './archive/intake.js'
import { isRecordKey, Items } from './disk/items.js'
import { Journal } from './disk/journal.js'
import type { Message } from '../messaging/shard-messages.js'
import { Post, type Credential } from '../messaging/envelopes.js'
import { ShardRepair } from './archive/shard-repair.js'
import { ShardMerger } from './archive/shard-merger.js'
import { Uploader } from './archive/uploader.js'
import type { KeepingOptions } from '../model/keeping.js'
import { Candidacy } from './shards/candidacy.js'

const TICK_MS = 250
/** For a peer that sits in no set, and awaits nothing of the ledger. */
const IDLE_TICK_MS = 500
const MAX_PATIENCE = 4
/** Of the added patience, what is left after each tick that is on time. */
const CALMING = 0.93
const MAX_INBOX_BYTES = 32 << 20
/** Room for what is on its way to other keepers. */
const QUOTA_SLACK = 0.25
const VOLUME = 'volume'

export class Keepers {
  readonly counts = { commits: 0, restarts: 0 }
  readonly options: Omit<KeepingOptions, 'stored'>
  readonly quotaBytes: number
  readonly volume: number
  readonly member: Member
  /** Stretches the waits after which others count as gone. A peer that is itself behind must not blame them, and so add work. */
  patience = 1
  private tickAt = -Infinity
  private inbox: Array<{ body: Uint8Array; credential: Credential }> = []
  private inboxBytes = 0
  private ownMessages: Message[] = []
  private alarms: Array<{ at: number; ring: () => void }> = []
  private isStarted = false

  readonly journal: Journal
  readonly post: Post
  /** The archive's: objects, assets' blocks and saved values. */
  readonly items: Items
  readonly intake: Intake
  readonly uploader: Uploader

  /** The archive's. */
  readonly archiveShards: Shards<ArchiveReplica>
  readonly candidacy: Candidacy
  readonly shardRepair: ShardRepair
  readonly shardMerger: ShardMerger

  readonly ledger: Ledger
  readonly saves: Saves
  readonly births: Births
  readonly transactions: Transactions
  readonly publisher: Publisher
  readonly disputes: Disputes

  readonly archive: Archive
  readonly archiver: Archiver
  readonly tombstones: Tombstones
  readonly compaction: Compaction
  readonly strays: Strays
  readonly shardReader: ShardReader
  readonly restorer: Restorer
  readonly quarantine: Quarantine
  readonly regionLoader: RegionLoader
  readonly mirror: Mirror
  readonly checkpoints: Checkpoints

  readonly blockStore: BlockStore
  readonly blockServer: BlockServer
  readonly blockFetcher: BlockFetcher

  readonly decrees: Decrees
  readonly plots: Plots

  constructor(
    private readonly core: Core,
    { stored, ...options }: KeepingOptions
  ) {
    const volume = stored.get(VOLUME)
    this.options = options
    this.quotaBytes = options.quotaBytes ?? DEFAULT_QUOTA_BYTES
    this.volume = volume ? s.decode(s.count, volume) : Math.floor(core.random() * 2 ** 32)
    this.member = `${core.peerId}#${this.volume.toString(36)}`
    this.journal = new Journal(options.disk)
    if (!volume) this.journal.set(VOLUME, s.encode(s.count, this.volume))
    this.post = new Post(core)
    this.items = new Items(core)
    this.intake = new Intake(core)
    this.uploader = new Uploader(core)
    this.archiveShards = new Shards<ArchiveReplica>(core, {
      isLedger: false,
      isProven: false,
      replicaIn: config => new ArchiveReplica(core, config),
      descentOf: () => [],
      answered: config => this.shardRepair.answered(config),
      unanswered: position => this.shardRepair.unanswered(position)
    })
    this.candidacy = new Candidacy(core)
    this.shardRepair = new ShardRepair(core)
    this.shardMerger = new ShardMerger(core)
    this.ledger = new Ledger(core, options.keepers === 'named')
    this.saves = new Saves(core)
    this.births = new Births(core)
    this.transactions = new Transactions(core)
    this.publisher = new Publisher(core)
    this.disputes = new Disputes(core)
    this.archive = new Archive(core)
    this.archiver = new Archiver(core)
    this.tombstones = new Tombstones(core)
    this.compaction = new Compaction(core)
    this.strays = new Strays(core)
    this.shardReader = new ShardReader(core, this.archiveShards.shardClient, this.items)
    this.restorer = new Restorer(core)
    this.quarantine = new Quarantine(core)
    this.regionLoader = new RegionLoader(core)
    this.mirror = new Mirror(core)
    this.checkpoints = new Checkpoints(core)
    this.blockStore = new BlockStore(core)
    this.blockServer = new BlockServer(core)
    this.blockFetcher = new BlockFetcher(core)
    this.decrees = new Decrees(core)
    this.plots = new Plots(core)
  }

  get deadline(): number {
    if (this.inbox.length + this.ownMessages.length > 0 || !this.post.isIdle) return this.core.now
    let deadline = Math.min(this.tickAt, this.journal.deadline)
    for (const { at } of this.alarms) deadline = Math.min(deadline, at)
    return deadline
  }

  /** In the archive and in the ledger. */
  get replicas(): Replica[] {
    return [...this.archiveShards.replicas.all, ...this.ledger.shards.replicas.all]
  }

  get storedBytes(): number {
    return this.ledger.stores.reduce((sum, { bytes }) => sum + bytes, this.items.bytes)
  }

  get isFull(): boolean {
    return this.storedBytes >= this.quotaBytes
  }

  /** Handing things on has not helped, so this peer stores no more at all. */
  get isOverfull(): boolean {
    return this.storedBytes >= (1 + QUOTA_SLACK) * this.quotaBytes
  }

  /** Throws `Malformed` for a disk that holds what this code never wrote. */
  load(stored: KeepingOptions['stored']): void {
    const { items, ledger } = this
    const { changes = new Map<string, Uint8Array | undefined>(), former } = migrate(stored) ?? {}
    for (const [key, value] of changes) this.journal.set(key, value)
    for (const part of [items, ledger, this.decrees]) part.load(stored)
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
    for (const item of this.items.all) this.archive.review(item)
    for (const { raft } of this.replicas) raft.heardAt = this.core.now
    if (!this.options.isFounding || this.replicas.length > 0) return
    this.archiveShards.replicas.found(firstConfig(drawEra(this.core.random), this.member))
    this.ledger.found()
  }

  later(delayMs: number, ring: () => void): void {
    this.alarms.push({ at: this.core.now + Math.floor(delayMs), ring })
  }

  receive(body: Uint8Array, credential: Credential): void {
    if (this.inboxBytes > MAX_INBOX_BYTES) return
    this.inboxBytes += body.length + 256
    this.inbox.push({ body, credential })
  }

  loopBack(messages: readonly Message[]): void {
    for (const message of messages) this.ownMessages.push(message)
  }

  advance(): void {
    const { now } = this.core
    const { inbox, ownMessages, alarms } = this
    ;[this.inbox, this.ownMessages, this.inboxBytes] = [[], [], 0]
    for (const { body, credential } of inbox) this.open(body, credential)
    for (const message of ownMessages) s.unlessMalformed(() => dispatch(this, this.member, message))
    if (alarms.some(({ at }) => at <= now)) {
      const due = this.alarms.filter(({ at }) => at <= now)
      this.alarms = this.alarms.filter(({ at }) => at > now)
      for (const { ring } of due) ring()
    }
    if (now >= this.tickAt) this.tick()
    this.archiveShards.flush()
    this.ledger.shards.flush()
  }

  flush(): void {
    this.post.flush()
    this.journal.flush(this.core.now)
  }

  leave(farewell: Refusal): void {
    this.transactions.abandon(farewell)
    this.blockFetcher.abandon(farewell)
    for (const { shardClient } of [this.ledger.shards, this.archiveShards, this.ledger.shards]) shardClient.abandon()
    this.archiver.tick(Infinity)
    for (const { directory } of [this.archiveShards, this.ledger.shards]) directory.remember()
    this.journal.flush(Infinity)
  }

  private open(body: Uint8Array, credential: Credential): void {
    const { overlay, now } = this.core
    try {
      const { from = '', messages = [], epoch = Infinity } = this.post.open(body, credential) ?? {}
      if (epoch < this.ledger.epochs.rank) this.ledger.epochs.tell(from)
      for (const message of messages) dispatch(this, from, message)
    } catch (error) {
      if (!(error instanceof Malformed)) throw error
      const peerRecord = this.post.senderBy(credential)
      if (peerRecord) overlay.quarantine(now, peerRecord, 'forgery')
    }
  }

  private tick(): void {
    const { now } = this.core
    const {
      archiveShards,
      ledger,
      shardRepair,
      shardMerger,
      archiver,
      compaction,
      tombstones,
      uploader,
      regionLoader,
      mirror,
      decrees
    } = this
    const lateMs = this.tickAt === -Infinity ? 0 : now - this.tickAt
    const isIdle = this.replicas.length + ledger.shards.shardClient.count === 0
    this.patience = Math.min(MAX_PATIENCE, Math.max(1 + CALMING * (this.patience - 1), lateMs / TICK_MS))
    this.tickAt = now + (isIdle ? IDLE_TICK_MS : TICK_MS)
    this.candidacy.tick()
    archiveShards.tick(lateMs)
    ledger.tick(lateMs)
    for (const part of [
      shardMerger,
      shardRepair,
      archiver,
      compaction,
      tombstones,
      uploader,
      regionLoader,
      mirror,
      decrees
    ])
      part.tick()
    this.strays.tick()
    this.blockServer.tick()
    this.blockFetcher.tick()
    this.plots.sweep()
  }
}
