// One peer's objects, shared by the parts that each do one job on them, and the order in which those run.
import { STALL_MS, type Delivery, type Overlay, type WorldRules } from '../../overlay/index.js'
import { Acting } from './authority/behaviour-runner.js'
import { Asking } from './authority/request-queue.js'
import { Authority } from './authority/authority.js'
import { Hands } from './authority/hands.js'
import { Presence } from './replication/failure-detector.js'
import { Serving } from './authority/request-server.js'
import { Stewarding } from './authority/stewards.js'
import { Tending } from './authority/leases.js'
import { Avatar } from './avatar.js'
import { Editing } from './editor.js'
import { hillsOf, type Ground } from '../model/land.js'
import { Keepers } from '../keepers/keepers.js'
import { Streaming } from './motion/sender.js'
import { Stripes } from './motion/stripes.js'
import { STREAM_MS } from './motion/track.js'
import { Tracking } from './motion/receiver.js'
import { Bodies } from './physics/bodies.js'
import { reviewClusters } from './physics/clusters.js'
import { Waking } from './physics/waker.js'
import { personOf } from '../wire/ids.js'
import type { Happening } from '../wire/records.js'
import { Sheets } from '../wire/proofs.js'
import { Rounds } from './tile-review.js'
import { Arrival } from './replication/arrival.js'
import { Comparing } from './replication/anti-entropy.js'
import { Copying } from './replication/state-transfer.js'
import { Custody } from './replication/handoff.js'
import { receive } from './inbox.js'
import { Log } from './replication/event-log.js'
import { Lookout } from './replication/lookout.js'
import { Mail } from '../messaging/mail.js'
import { Ordering } from './replication/event-order.js'
import { Plans } from './objects/interest.js'
import { Precedence } from './replication/precedence.js'
import { Pushing } from './replication/multicast.js'
import { Receipts } from './replication/receipts.js'
import { Topics } from './replication/topics.js'
import { Writing } from './replication/batcher.js'
import type { Entry, Layer, Placing } from './objects/live-object.js'
import { Rooms } from './objects/containers.js'
import { definitionsOf } from './objects/scene.js'
import { Store } from './objects/store.js'
import { Surroundings } from './objects/surroundings.js'
import type { Behaviours, SharedWorldOptions, WorldHost, WorldStats } from './types.js'
import { Views } from './objects/views.js'

const REVIEW_MS = 500

export class Core {
  now = 0
  private tickAt = -Infinity
  private reviewAt = -Infinity
  private isHurried = false
  readonly inbox: Delivery[] = []
  /** Objects whose records have changed since the parts last looked. */
  private readonly touched = new Set<Entry>()

  readonly overlay: Overlay
  readonly host: WorldHost
  readonly rules: WorldRules
  readonly behaviours: Behaviours
  readonly random: () => number
  readonly gravity: number
  /** Undefined where it is flat. */
  readonly hills: Ground | undefined
  readonly tileMetres: number
  readonly tag: number
  readonly peerId: string
  readonly person: string
  readonly founder: string
  readonly stats: WorldStats = {
    held: 0,
    running: 0,
    topics: 0,
    written: 0,
    byGossip: 0,
    byNeighbour: 0,
    byRepair: 0
  }

  readonly sheets: Sheets
  readonly keepers: Keepers
  readonly store = new Store(this)
  readonly rooms = new Rooms(this)
  readonly surroundings = new Surroundings(this)
  readonly views = new Views(this)
  readonly editing = new Editing(this)
  readonly avatar = new Avatar(this)
  private readonly rounds = new Rounds(this)

  readonly plans = new Plans(this)
  readonly mail = new Mail(this)
  readonly writing = new Writing(this)
  readonly pushing = new Pushing(this)
  readonly topics = new Topics(this)
  readonly receipts = new Receipts(this)
  readonly precedence = new Precedence(this)
  readonly comparing = new Comparing(this)
  readonly copying = new Copying(this)
  readonly custody = new Custody(this)
  readonly log = new Log(this)
  readonly ordering = new Ordering(this)
  readonly arrival = new Arrival(this)
  readonly lookout = new Lookout(this)

  readonly presence = new Presence(this)
  readonly authority = new Authority(this)
  readonly stewarding = new Stewarding(this)
  readonly tending = new Tending(this)
  readonly asking = new Asking(this)
  readonly serving = new Serving(this)
  readonly hands = new Hands(this)
  readonly acting = new Acting(this)

  readonly streaming = new Streaming(this)
  readonly stripes = new Stripes(this)
  readonly tracking = new Tracking(this)
  readonly bodies = new Bodies(this)
  readonly waking = new Waking(this)

  constructor(options: SharedWorldOptions) {
    const { overlay, host, rules, behaviours, random, card, scene, seed = 0, founder, sheets, keeping } = options
    this.overlay = overlay
    this.host = host
    this.rules = rules
    this.behaviours = behaviours
    this.random = random
    this.gravity = scene.gravity
    this.hills = hillsOf(scene.land, seed)
    // As far as an avatar strays from its site, so that a peer follows about as many shelves in any world.
    this.tileMetres = Math.max(rules.aoi / 4, rules.maxSpeed * 0.15)
    this.tag = card.tag
    this.peerId = card.id
    this.person = personOf(card.person)
    this.founder = personOf(founder)
    const hasShortVotes = keeping.worldFormat === 1
    const needsDescent = keeping.keepers === 'named' && !hasShortVotes
    this.sheets = new Sheets(card, host, { founder: this.founder, needsDescent, hasShortVotes }, sheets)
    this.keepers = new Keepers(this, keeping)
    for (const definition of definitionsOf(scene, this.founder)) this.store.define(definition, true)
    this.touched.clear()
    this.surroundings.noteScenery()
    this.keepers.load(keeping.stored)
  }

  get deadline(): number {
    if (this.isHurried || this.inbox.length > 0 || this.touched.size > 0) return this.now
    const { writing, mail, asking, bodies } = this
    return Math.min(
      this.isIdle ? this.reviewAt : this.tickAt,
      writing.deadline,
      mail.deadline,
      asking.deadline,
      bodies.deadline,
      this.keepers.deadline
    )
  }

  /** Nothing moves, could stop the avatar, or is waited for: so reviews are enough. */
  private get isIdle(): boolean {
    const { store, authority, streaming, comparing, ordering, receipts } = this
    return (
      store.fittings + authority.running.size + streaming.driven.size === 0 &&
      comparing.isIdle &&
      ordering.isIdle &&
      receipts.isIdle
    )
  }

  reach(now: number): void {
    if (now - Math.max(this.now, this.reviewAt) > STALL_MS && this.reviewAt > -Infinity) this.presence.stalled()
    this.now = Math.max(this.now, now)
    this.keepers.start()
  }

  advance(): void {
    this.isHurried = false
    for (const message of this.inbox.splice(0)) {
      receive(this, message)
      this.reconcile()
    }
    this.keepers.advance()
    this.bodies.step()
    if (this.now >= this.reviewAt) this.review()
    if (this.now >= this.tickAt) this.tick()
    this.asking.flush()
    this.reconcile()
    if (this.now >= this.writing.deadline) this.writing.seal()
    this.settle()
  }

  /** What follows from any input. */
  settle(): void {
    this.reconcile()
    this.ordering.drain()
    this.keepers.flush()
    this.mail.flush()
  }

  /** Makes `advance` due at once, and with it perhaps a review. */
  hurry(reviews = false): void {
    this.isHurried = true
    if (reviews) this.reviewAt = Math.min(this.reviewAt, this.now)
  }

  touch(entry: Entry): void {
    this.touched.add(entry)
  }

  /** Called in the middle of a merge, so it must write nothing. */
  merged(entry: Entry, record: Layer, former: Placing): void {
    this.touch(entry)
    if (record.kind === 'state') this.keepers.archiving.noteState(entry, record)
    if (entry.removal) return
    this.tracking.dropOutdated(entry)
    if (entry.placeBasis === former.basis) return
    this.tracking.holdStill(entry, former)
    if (entry.run) entry.run.isAsleep = false
    if (!entry.drive) return
    // A hand keeps its course, and says so at once.
    if (this.hands.has(entry)) entry.drive.sent = undefined
    else this.authority.startDrive(entry, entry.anchor, this.now)
  }

  happened(event: Happening): void {
    const entry = this.store.entries.get(event.id)
    if (!entry || !this.views.sees(entry)) return
    const { id: object, name, data, isOfBehaviour, person: sender } = event
    // An application speaks only for its own person.
    const by = isOfBehaviour || event.by?.split('.')[0] === sender ? event.by : sender
    this.host.event({ object, name, data, by, isOfBehaviour, sender })
    this.avatar.obey(event, entry)
  }

  private reconcile(): void {
    for (const entry of this.touched) {
      this.touched.delete(entry)
      this.judge(entry)
      // Tending comes first, since it may bring back what a hand would take for gone.
      this.tending.reconcile(entry)
      this.authority.reconcile(entry)
      this.tracking.follow(entry)
      if (entry.isDead) entry.children.forEach(child => this.touch(child))
    }
  }

  private judge(entry: Entry): void {
    const { decrees, plots } = this.keepers
    if (this.store.entries.get(entry.id) !== entry) return
    this.store.bar(entry, decrees.bars(entry) || plots.bars(entry))
    plots.notice(entry)
  }

  private tick(): void {
    this.tickAt = this.now + STREAM_MS
    this.surroundings.tick()
    this.avatar.tick()
    for (const entry of Array.from(this.authority.running)) {
      this.serving.tick(entry)
      if (entry.run) this.acting.tick(entry)
    }
    this.waking.tick()
    this.bodies.tick()
    this.streaming.tick()
    this.comparing.tick()
    this.receipts.tick()
    this.ordering.tick()
  }

  private review(): void {
    this.reviewAt = this.now + REVIEW_MS
    this.surroundings.review()
    this.store.sweep()
    this.custody.sweep()
    for (const entry of Array.from(this.authority.running))
      if (!this.bodies.isOwn(entry)) this.stewarding.reviewRun(entry)
    reviewClusters(this)
    const isAtRest = this.rounds.review()
    this.tending.review()
    this.topics.review(isAtRest)
    this.log.review()
    for (const part of [this.copying, this.ordering, this.presence, this.stripes, this.tracking, this.lookout])
      part.sweep()
  }
}
