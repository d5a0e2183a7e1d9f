// One peer's state, shared by the parts that each do one job on it, and the order in which they run.
import type { PeerRecord } from './peer-record.js'
import { ConnectionGate } from './guards/connection-gate.js'
import { Reputation } from './guards/reputation.js'
import { CrossChecks } from './guards/cross-checks.js'
import { SybilQuota } from './guards/sybil-quota.js'
import { SpotChecks } from './guards/spot-checks.js'
import { Quarantine } from './guards/quarantine.js'
import { LinkSelector } from './links/selector.js'
import { LinkLists } from './links/link-lists.js'
import { Outbox } from './links/outbox.js'
import { reviewQuietLinks } from './links/quiet.js'
import { LinkTable } from './links/table.js'
import { Uplink } from './links/uplink.js'
import { Messenger } from './messages/messenger.js'
import { Router } from './messages/router.js'
import { Broadcaster } from './messages/broadcaster.js'
import { Avatar } from './motion/avatar.js'
import { UpdateFilter } from './peers/update-filter.js'
import { KnownPeer } from './peers/known.js'
import { PeerTable, USUAL_KNOWN } from './peers/table.js'
import { PartitionRepair } from './membership/partition-repair.js'
import { Join } from './membership/join.js'
import { Presence } from './membership/presence.js'
import { Prober } from './membership/prober.js'
import { DhtDiscovery } from './membership/dht-discovery.js'
import { PropsPublisher } from './props/publisher.js'
import { PropsSubscriber } from './props/subscriber.js'
import { Budget } from './reports/budget.js'
import { ReportTable } from './reports/table.js'
import { NEVER, STALL_GRACE_MS, STALL_MS, SWEEP_MS, tune, type Tuning } from './tuning.js'
import type { OverlayHost, OverlayOptions, OverlayStats, WorldRules } from './types.js'

/** An avatar that is moved once a tick would otherwise get one tick just before each move, and another after it. */
const MOVE_GRACE_MS = 5
/** Between two ticks, while a join or a message waits for the next. */
const QUICK_TICK_MS = 100

export class Core {
  /** Milliseconds since this overlay's first call, which keeps times small integers. */
  now = 0
  /** The time at which liveness is judged: `now`, or for a while after this peer has stalled, the stall's start. */
  livenessTime = 0
  private graceUntil = NEVER
  nextTickAt = 0
  private lastTickAt = NEVER
  private isHurried = false
  private nextSweepAt = 0

  peerRecord: PeerRecord
  tuning: Tuning
  private readonly knobs: OverlayOptions['knobs']
  readonly host: OverlayHost
  readonly random: () => number
  readonly hasDht: boolean
  readonly fadeMs: number
  readonly stats: OverlayStats = {
    links: 0,
    known: 0,
    coarseness: 1,
    bytesSent: 0,
    bytesReceived: 0,
    framesSent: 0,
    framesReceived: 0,
    framesLate: 0,
    dials: 0,
    lookUps: 0
  }

  readonly self: KnownPeer
  readonly avatar: Avatar
  readonly budget: Budget
  readonly presence: Presence
  readonly peerTable = new PeerTable(this)
  readonly updateFilter = new UpdateFilter(this)
  readonly links = new LinkTable(this)
  readonly linkLists = new LinkLists(this, USUAL_KNOWN)
  readonly selector = new LinkSelector(this)
  readonly reportTable = new ReportTable(this)
  readonly outbox = new Outbox(this)
  readonly uplink = new Uplink(this)
  readonly messenger = new Messenger(this)
  readonly router = new Router(this)
  readonly broadcaster = new Broadcaster(this)
  readonly propsPublisher = new PropsPublisher(this)
  readonly propsSubscriber = new PropsSubscriber(this)
  readonly join = new Join(this)
  readonly prober = new Prober(this)
  readonly discovery = new DhtDiscovery(this)
  readonly partitionRepair = new PartitionRepair(this)
  readonly quarantine = new Quarantine(this)
  readonly gate = new ConnectionGate(this)
  readonly reputation = new Reputation(this)
  readonly spotChecks = new SpotChecks(this)
  readonly crossChecks = new CrossChecks(this)
  readonly sybilQuota = new SybilQuota(this)

  constructor(options: OverlayOptions) {
    this.peerRecord = options.peerRecord
    this.tuning = tune(options.rules, options.knobs)
    this.knobs = options.knobs
    this.host = options.host
    this.random = options.random
    this.hasDht = options.dht ?? true
    this.fadeMs = options.fadeMs ?? 0
    this.self = new KnownPeer(options.peerRecord.incarnation)
    this.avatar = new Avatar(options.position, options.rules.maxSpeed, this.tuning.turns === 1)
    this.budget = new Budget(options.uploadBudget ?? Infinity)
    this.presence = new Presence(this)
    this.self.place.rulesTag = this.tuning.rulesTag
    this.presence.setPeerRecord(options.peerRecord)
    this.presence.sample()
  }

  setRules(rules: WorldRules): void {
    this.tuning = tune(rules, this.knobs)
    this.presence.obeyRules()
  }

  /** Moves the clock, and notices if this peer has not been running. */
  setTime(now: number): void {
    const gapMs = now - this.now
    if (gapMs <= 0) return
    this.now = now
    if (now >= this.graceUntil) this.livenessTime = now
    if (gapMs < STALL_MS) return
    this.livenessTime = now - gapMs
    this.graceUntil = now + STALL_GRACE_MS
    this.presence.sample()
    if (gapMs < this.tuning.linkTimeoutMs) return
    // The other ends have timed out by now, and 16-bit timestamps this old are ambiguous.
    while (this.links.all.length > 0) this.links.drop(this.links.all[0], 'timeout')
    this.partitionRepair.resume()
  }

  /** Brings the next tick forward, as far as half a quick tick after the last. */
  hurry(): void {
    this.isHurried = true
    this.tickAfter(this.quickTickMs / 2)
  }

  tickSoon(): void {
    this.tickAfter(this.quickTickMs)
  }

  /** A move that nobody needs to hear of yet only brings on a tick that is nearly due, which saves waking for that. */
  movedAsExpected(): void {
    this.isHurried = true
    if (this.now >= this.nextTickAt - MOVE_GRACE_MS - this.quickTickMs / 2) this.nextTickAt = this.now
  }

  private get quickTickMs(): number {
    return Math.min(QUICK_TICK_MS, this.tuning.tickMs)
  }

  private tickAfter(gapMs: number): void {
    this.nextTickAt = Math.min(this.nextTickAt, Math.max(this.now, this.lastTickAt + gapMs))
  }

  tick(): void {
    const { now, links } = this
    this.lastTickAt = now
    this.nextTickAt =
      now + (this.join.hasSettled ? this.tuning.tickMs : this.quickTickMs) + (this.isHurried ? MOVE_GRACE_MS : 0)
    this.isHurried = false
    this.presence.sample()
    links.checkSilence()
    if (now >= this.nextSweepAt) this.sweep()
    this.crossChecks.tick()
    this.reportTable.tick()
    this.join.tick()
    this.selector.tick()
    this.router.tick()
    this.propsPublisher.tick()
    this.outbox.flushAll(true)
  }

  private sweep(): void {
    this.nextSweepAt = this.now + SWEEP_MS
    this.links.sweep()
    this.peerTable.sweep()
    this.reportTable.updateEnclosing()
    this.selector.sweep()
    reviewQuietLinks(this)
    this.budget.sweep(this.now, this.selector.crowd, this.uplink.sweep())
    this.partitionRepair.sweep()
    this.messenger.sweep()
    this.propsPublisher.sweep()
    this.quarantine.sweep()
    this.gate.sweep()
    this.reputation.sweep()
    this.spotChecks.sweep()
  }
}
