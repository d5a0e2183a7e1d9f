// One peer's objects, shared by the parts that each do one job on them, and the order in which those run.
import { STALL_MS, type Delivery, type Overlay, type WorldRules } from '../../overlay/index.js'
import { BehaviourRunner } from './behaviours/runner.js'
import { RequestQueue } from './authority/request-queue.js'
import { Authority } from './authority/authority.js'
import { Hands } from './authority/hands.js'
import { FailureDetector } from './replication/failure-detector.js'
import { RequestServer } from './authority/request-server.js'
import { Stewards } from './authority/stewards.js'
import { Leases } from './authority/leases.js'
import { Avatar } from './avatar.js'
import { Editor } from './editor.js'
import { hillsOf, type Ground } from '../model/land.js'
import { Keepers } from '../keepers/keepers.js'
import { MotionSender } from './motion/sender.js'
import { Stripes } from './motion/stripes.js'
import { STREAM_MS } from './motion/track.js'
import { MotionReceiver } from './motion/receiver.js'
import { Bodies } from './physics/bodies.js'
import { reviewClusters } from './physics/clusters.js'
import { Waker } from './physics/waker.js'
import { personOf } from '../wire/ids.js'
import type { EventRecord } from '../wire/records.js'
import { Proofs } from '../wire/proofs.js'
import { TileReview } from './tile-review.js'
import { Arrival } from './replication/arrival.js'
import { AntiEntropy } from './replication/anti-entropy.js'
import { StateTransfer } from './replication/state-transfer.js'
import { Handoff } from './replication/handoff.js'
import { receive } from './inbox.js'
import { EventLog } from './replication/event-log.js'
import { Lookout } from './replication/lookout.js'
import { Mail } from '../messaging/router.js'
import { EventOrder } from './replication/event-order.js'
import { Interest } from './objects/interest.js'
import { Precedence } from './replication/precedence.js'
import { Multicast } from './replication/multicast.js'
import { Receipts } from './replication/receipts.js'
import { Topics } from './replication/topics.js'
import { Batcher } from './replication/batcher.js'
import type { LiveObject, Update, Placing } from './objects/live-object.js'
import { Containers } from './objects/containers.js'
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
  private readonly touched = new Set<LiveObject>()

  readonly overlay: Overlay
  readonly host: WorldHost
  readonly rules: WorldRules
  readonly behaviours: Behaviours
  readonly random: () => number
  readonly gravity: number
  /** Undefined where it is flat. */
  readonly hills: Ground | undefined
  readonly tileMetres: number
  readonly incarnation: number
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

  readonly proofs: Proofs
  readonly keepers: Keepers
  readonly store = new Store(this)
  readonly rooms = new Containers(this)
  readonly surroundings = new Surroundings(this)
  readonly views = new Views(this)
  readonly editor = new Editor(this)
  readonly avatar = new Avatar(this)
  private readonly tileReview = new TileReview(this)

  readonly interest = new Interest(this)
  readonly mail = new Mail(this)
  readonly batcher = new Batcher(this)
  readonly multicast = new Multicast(this)
  readonly topics = new Topics(this)
  readonly receipts = new Receipts(this)
  readonly precedence = new Precedence(this)
  readonly antiEntropy = new AntiEntropy(this)
  readonly stateTransfer = new StateTransfer(this)
  readonly handoff = new Handoff(this)
  readonly log = new EventLog(this)
  readonly eventOrder = new EventOrder(this)
  readonly arrival = new Arrival(this)
  readonly lookout = new Lookout(this)

  readonly failureDetector = new FailureDetector(this)
  readonly authority = new Authority(this)
  readonly stewards = new Stewards(this)
  readonly leases = new Leases(this)
  readonly requestQueue = new RequestQueue(this)
  readonly requestServer = new RequestServer(this)
  readonly hands = new Hands(this)
  readonly behaviourRunner = new BehaviourRunner(this)

  readonly motionSender = new MotionSender(this)
  readonly stripes = new Stripes(this)
  readonly motionReceiver = new MotionReceiver(this)
  readonly bodies = new Bodies(this)
  readonly waker = new Waker(this)

  constructor(options: SharedWorldOptions) {
    const { overlay, host, rules, behaviours, random, peerRecord, scene, seed = 0, founder, proofs, keeping } = options
    this.overlay = overlay
    this.host = host
    this.rules = rules
    this.behaviours = behaviours
    this.random = random
    this.gravity = scene.gravity
    this.hills = hillsOf(scene.land, seed)
    // As far as an avatar strays from its site, so that a peer follows about as many tiles in any world.
    this.tileMetres = Math.max(rules.aoi / 4, rules.maxSpeed * 0.15)
    this.incarnation = peerRecord.incarnation
    this.peerId = peerRecord.id
    this.person = personOf(peerRecord.person)
    this.founder = personOf(founder)
    const hasShortVotes = keeping.worldFormat === 1
    const needsDescent = keeping.keepers === 'named' && !hasShortVotes
    this.proofs = new Proofs(peerRecord, host, { founder: this.founder, needsDescent, hasShortVotes }, proofs)
    this.keepers = new Keepers(this, keeping)
    for (const definition of definitionsOf(scene, this.founder)) this.store.define(definition, true)
    this.touched.clear()
    this.surroundings.noteScenery()
    this.keepers.load(keeping.stored)
  }

  get deadline(): number {
    if (this.isHurried || this.inbox.length > 0 || this.touched.size > 0) return this.now
    const { batcher, mail, requestQueue, bodies } = this
    return Math.min(
      this.isIdle ? this.reviewAt : this.tickAt,
      batcher.deadline,
      mail.deadline,
      requestQueue.deadline,
      bodies.deadline,
      this.keepers.deadline
    )
  }

  /** Nothing moves, could stop the avatar, or is waited for: so reviews are enough. */
  private get isIdle(): boolean {
    const { store, authority, motionSender, antiEntropy, eventOrder, receipts } = this
    return (
      store.fittings + authority.running.size + motionSender.driven.size === 0 &&
      antiEntropy.isIdle &&
      eventOrder.isIdle &&
      receipts.isIdle
    )
  }

  reach(now: number): void {
    if (now - Math.max(this.now, this.reviewAt) > STALL_MS && this.reviewAt > -Infinity) this.failureDetector.stalled()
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
    this.requestQueue.flush()
    this.reconcile()
    if (this.now >= this.batcher.deadline) this.batcher.sign()
    this.settle()
  }

  /** What follows from any input. */
  settle(): void {
    this.reconcile()
    this.eventOrder.drain()
    this.keepers.flush()
    this.mail.flush()
  }

  /** Makes `advance` due at once, and with it perhaps a review. */
  hurry(reviews = false): void {
    this.isHurried = true
    if (reviews) this.reviewAt = Math.min(this.reviewAt, this.now)
  }

  touch(object: LiveObject): void {
    this.touched.add(object)
  }

  /** Called in the middle of a merge, so it must write nothing. */
  merged(object: LiveObject, record: Update, former: Placing): void {
    this.touch(object)
    if (record.kind === 'state') this.keepers.archiver.noteState(object, record)
    if (object.removal) return
    this.motionReceiver.dropOutdated(object)
    if (object.placeBasis === former.basis) return
    this.motionReceiver.holdStill(object, former)
    if (object.run) object.run.isAsleep = false
    if (!object.drive) return
    // A hand keeps its course, and says so at once.
    if (this.hands.has(object)) object.drive.sent = undefined
    else this.authority.startDrive(object, object.anchor, this.now)
  }

  happened(event: EventRecord): void {
    const object = this.store.objects.get(event.id)
    if (!object || !this.views.sees(object)) return
    const { id, name, data, isOfBehaviour, person: sender } = event
    // An application speaks only for its own person.
    const by = isOfBehaviour || event.by?.split('.')[0] === sender ? event.by : sender
    this.host.event({ object: id, name, data, by, isOfBehaviour, sender })
    this.avatar.obey(event, object)
  }

  private reconcile(): void {
    for (const object of this.touched) {
      this.touched.delete(object)
      this.judge(object)
      // Tending comes first, since it may bring back what a hand would take for gone.
      this.leases.reconcile(object)
      this.authority.reconcile(object)
      this.motionReceiver.follow(object)
      if (object.isDead) object.children.forEach(child => this.touch(child))
    }
  }

  private judge(object: LiveObject): void {
    const { decrees, plots } = this.keepers
    if (this.store.objects.get(object.id) !== object) return
    this.store.bar(object, decrees.bars(object) || plots.bars(object))
    plots.notice(object)
  }

  private tick(): void {
    this.tickAt = this.now + STREAM_MS
    this.surroundings.tick()
    this.avatar.tick()
    for (const object of Array.from(this.authority.running)) {
      this.requestServer.tick(object)
      if (object.run) this.behaviourRunner.tick(object)
    }
    this.waker.tick()
    this.bodies.tick()
    this.motionSender.tick()
    this.antiEntropy.tick()
    this.receipts.tick()
    this.eventOrder.tick()
  }

  private review(): void {
    this.reviewAt = this.now + REVIEW_MS
    this.surroundings.review()
    this.store.sweep()
    this.handoff.sweep()
    for (const object of Array.from(this.authority.running))
      if (!this.bodies.isOwn(object)) this.stewards.reviewRun(object)
    reviewClusters(this)
    const isAtRest = this.tileReview.review()
    this.leases.review()
    this.topics.review(isAtRest)
    this.log.review()
    for (const part of [
      this.stateTransfer,
      this.eventOrder,
      this.failureDetector,
      this.stripes,
      this.motionReceiver,
      this.lookout
    ])
      part.sweep()
  }
}
