// One peer's state, shared by the parts that each do one job on it, and the order in which they run.
import type { PeerRecord } from './peer-record.js'
import { Door } from './guards/door.js'
import { Doubts } from './guards/doubts.js'
import { Inquiries } from './guards/inquiries.js'
import { Introductions } from './guards/introductions.js'
import { Sampling } from './guards/sampling.js'
import { Shunning } from './guards/shunning.js'
import { Linking } from './links/linking.js'
import { Listings } from './links/listings.js'
import { Outbox } from './links/outbox.js'
import { LinkTable } from './links/table.js'
import { Post } from './messages/post.js'
import { Routing } from './messages/routing.js'
import { Shouting } from './messages/shouting.js'
import { Avatar } from './motion/avatar.js'
import { Hearing } from './peers/hearing.js'
import { Known } from './peers/known.js'
import { Roster, USUAL_KNOWN } from './peers/roster.js'
import { Healing } from './placing/healing.js'
import { Joining } from './placing/joining.js'
import { Presence } from './placing/presence.js'
import { Probing } from './placing/probing.js'
import { Scouting } from './placing/scouting.js'
import { Budget } from './reports/budget.js'
import { Duties } from './reports/duties.js'
import { LINK_TIMEOUT_MS, NEVER, STALL_GRACE_MS, STALL_MS, SWEEP_MS, tune, type Tuning } from './tuning.js'
import type { OverlayHost, OverlayOptions, OverlayStats } from './types.js'

/** An avatar that is moved once a tick would otherwise get one tick just before each move, and another after it. */
const MOVE_GRACE_MS = 5

export class Core {
  /** Milliseconds since this overlay's first call, which keeps times small integers. */
  now = 0
  /** The moment at which others' silence is judged: now, or for a while after a stall, when that began. */
  blameAt = 0
  private graceUntil = NEVER
  nextTickAt = 0
  private lastTickAt = NEVER
  private isHurried = false
  private nextSweepAt = 0

  peerRecord: PeerRecord
  readonly tuning: Tuning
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
    dials: 0,
    lookUps: 0
  }

  readonly self: Known
  readonly avatar: Avatar
  readonly budget: Budget
  readonly presence: Presence
  readonly roster = new Roster(this)
  readonly hearing = new Hearing(this)
  readonly links = new LinkTable(this)
  readonly listings = new Listings(this, USUAL_KNOWN)
  readonly linking = new Linking(this)
  readonly duties = new Duties(this)
  readonly outbox = new Outbox(this)
  readonly post = new Post(this)
  readonly routing = new Routing(this)
  readonly shouting = new Shouting(this)
  readonly joining = new Joining(this)
  readonly probing = new Probing(this)
  readonly scouting = new Scouting(this)
  readonly healing = new Healing(this)
  readonly shunning = new Shunning(this)
  readonly door = new Door(this)
  readonly doubts = new Doubts(this)
  readonly sampling = new Sampling(this)
  readonly inquiries = new Inquiries(this)
  readonly introductions = new Introductions(this)

  constructor(options: OverlayOptions) {
    this.peerRecord = options.peerRecord
    this.tuning = tune(options.rules, options.looseness)
    this.host = options.host
    this.random = options.random
    this.hasDht = options.dht ?? true
    this.fadeMs = options.fadeMs ?? 0
    this.self = new Known(options.peerRecord.incarnation)
    this.avatar = new Avatar(options.position, options.rules.maxSpeed)
    this.budget = new Budget(options.uploadBudget ?? Infinity)
    this.presence = new Presence(this)
    this.presence.setPeerRecord(options.peerRecord)
    this.presence.sample()
  }

  /** Moves the clock, and notices if this peer has not been running. */
  reach(now: number): void {
    const gapMs = now - this.now
    if (gapMs <= 0) return
    this.now = now
    if (now >= this.graceUntil) this.blameAt = now
    if (gapMs < STALL_MS) return
    this.blameAt = now - gapMs
    this.graceUntil = now + STALL_GRACE_MS
    this.presence.sample()
    if (gapMs < LINK_TIMEOUT_MS) return
    // The other ends have given up by now, and stamps this old cannot be read.
    while (this.links.all.length > 0) this.links.drop(this.links.all[0], 'timeout')
    this.healing.resume()
  }

  /** Brings the next tick forward, as far as half a tick after the last. */
  hurry(): void {
    this.isHurried = true
    this.nextTickAt = Math.min(this.nextTickAt, Math.max(this.now, this.lastTickAt + this.tuning.tickMs / 2))
  }

  tick(): void {
    const { now, links } = this
    this.lastTickAt = now
    this.nextTickAt = now + this.tuning.tickMs + (this.isHurried ? MOVE_GRACE_MS : 0)
    this.isHurried = false
    this.presence.sample()
    for (let i = links.active.length - 1; i >= 0; i--) links.checkSilence(links.active[i])
    if (now >= this.nextSweepAt) this.sweep()
    this.inquiries.tick()
    this.duties.tick()
    this.joining.tick()
    this.linking.tick()
    this.routing.tick()
    this.outbox.flushAll(true)
  }

  private sweep(): void {
    this.nextSweepAt = this.now + SWEEP_MS
    this.links.sweep()
    this.roster.sweep()
    this.duties.redrawRing()
    this.linking.sweep()
    this.budget.sweep(this.linking.crowd)
    this.healing.sweep()
    this.post.sweep()
    this.shunning.sweep()
    this.door.sweep()
    this.doubts.sweep()
    this.sampling.sweep()
  }
}
