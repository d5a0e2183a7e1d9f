// Makes each part of a peer's world, gives it the others that it needs, and names the handler of each message.
import type { Decrees } from '../keepers/decrees/decrees.js'
import type { Quota } from '../keepers/disk/quota.js'
import { Keepers } from '../keepers/keepers.js'
import type { Ledger } from '../keepers/ledger/ledger.js'
import { AddressBook } from '../messaging/address-book.js'
import { LocalPeer } from '../messaging/local-peer.js'
import type { PlainHandlers } from '../messaging/messages.js'
import { Messenger } from '../messaging/messenger.js'
import { Neighbours } from '../messaging/neighbours.js'
import { Clock } from '../model/clock.js'
import { hillsOf, type Ground } from '../model/land.js'
import type { Land } from '../model/objects.js'
import type { Behaviours, Drives } from '../model/world.js'
import { Proofs } from '../wire/proofs.js'
import { Authority } from './authority/authority.js'
import { Hands } from './authority/hands.js'
import { Leases } from './authority/leases.js'
import { RequestQueue } from './authority/request-queue.js'
import { RequestServer } from './authority/request-server.js'
import type { Run } from './authority/run.js'
import { Stewards } from './authority/stewards.js'
import { BehaviourRunner } from './behaviours/runner.js'
import { Editor } from './editing/editor.js'
import { Subscribers } from './following/subscribers.js'
import { Subscriptions } from './following/subscriptions.js'
import { Plots } from './moderation/plots.js'
import type { Drive } from './motion/drive.js'
import { Poses } from './motion/poses.js'
import { MotionReceiver } from './motion/receiver.js'
import { MotionSender } from './motion/sender.js'
import { Stripes } from './motion/stripes.js'
import type { Track } from './motion/track.js'
import { Containers } from './objects/containers.js'
import { Interest } from './objects/interest.js'
import type { LiveObject } from './objects/live-object.js'
import { definitionsOf } from './objects/scene.js'
import { Store } from './objects/store.js'
import { Surroundings } from './objects/surroundings.js'
import { Views } from './objects/views.js'
import { Archiver } from './persistence/archiver.js'
import { Disputes } from './persistence/disputes.js'
import { liveWorld } from './persistence/live-world.js'
import { Publisher } from './persistence/publisher.js'
import { RegionLoader } from './persistence/region-loader.js'
import { Restorer } from './persistence/restorer.js'
import { ResurrectionGuard } from './persistence/resurrection-guard.js'
import { Transactions } from './persistence/transactions/transactions.js'
import { Avatar } from './physics/avatar.js'
import { Bodies } from './physics/bodies.js'
import { Waker } from './physics/waker.js'
import { KeeperCalls } from './keeper-calls.js'
import { Reactions } from './reactions.js'
import { AntiEntropy } from './replication/anti-entropy.js'
import { Arrival } from './replication/arrival.js'
import { Batcher } from './replication/batcher.js'
import { EventLog } from './replication/event-log.js'
import { EventOrder } from './replication/event-order.js'
import { FailureDetector } from './replication/failure-detector.js'
import { Handoff } from './replication/handoff.js'
import { Lookout } from './replication/lookout.js'
import { Multicast } from './replication/multicast.js'
import { Precedence } from './replication/precedence.js'
import { Receipts } from './replication/receipts.js'
import { StateTransfer } from './replication/state-transfer.js'
import { Topics } from './replication/topics.js'
import { Scheduler } from './scheduler.js'
import type { Terrain } from './terrain/terrain.js'
import { TileReview } from './tile-review.js'
import type { SharedWorldOptions } from './types.js'

export class Wiring extends LocalPeer {
  // A revision, or new code, changes these:
  behaviours: Behaviours
  gravity: number
  land: Land | undefined
  hills: Ground | undefined
  sculpting: boolean
  handed: Drives | undefined
  /** Once its code has been loaded. */
  terrain: Terrain | undefined = undefined

  readonly stats = { written: 0, byGossip: 0, byNeighbour: 0, byRepair: 0 }
  readonly peerKey: Uint8Array
  readonly proofs: Proofs
  readonly keepers: Keepers

  readonly neighbours = new Neighbours(this)
  readonly addressBook = new AddressBook(this)
  readonly messenger: Messenger = new Messenger(this, () => ({ plain: this.handlers, sealed: this.keepers.handlers }))

  readonly store = new Store(this)
  readonly interest = new Interest(this)
  readonly containers = new Containers(this)
  readonly surroundings = new Surroundings(this)
  readonly views = new Views(this)

  readonly batcher = new Batcher(this)
  readonly multicast = new Multicast(this)
  readonly topics = new Topics(this)
  readonly receipts = new Receipts(this)
  readonly precedence = new Precedence(this)
  readonly antiEntropy = new AntiEntropy(this)
  readonly stateTransfer = new StateTransfer(this)
  readonly handoff = new Handoff(this)
  readonly eventLog = new EventLog(this)
  readonly eventOrder = new EventOrder(this)
  readonly failureDetector = new FailureDetector(this)
  readonly arrival = new Arrival(this)
  readonly lookout = new Lookout(this)

  readonly drives = new Map<LiveObject, Drive>()
  readonly tracks = new Map<LiveObject, Track>()
  readonly poses = new Poses(this)
  readonly motionSender = new MotionSender(this)
  readonly motionReceiver = new MotionReceiver(this)
  readonly stripes = new Stripes(this)

  readonly runs = new Map<LiveObject, Run>()
  readonly authority = new Authority(this)
  readonly stewards = new Stewards(this)
  readonly leases = new Leases(this)
  readonly hands = new Hands(this)
  readonly requestQueue = new RequestQueue(this)
  readonly requestServer = new RequestServer(this)

  readonly bodies = new Bodies(this)
  readonly waker = new Waker(this)
  readonly avatar = new Avatar(this)
  readonly plots = new Plots(this)
  readonly editor = new Editor(this)
  readonly runner = new BehaviourRunner(this)

  readonly archiver = new Archiver(this)
  readonly restorer = new Restorer(this)
  readonly regionLoader = new RegionLoader(this)
  readonly resurrectionGuard = new ResurrectionGuard(this)
  readonly publisher = new Publisher(this)
  readonly disputes = new Disputes(this)
  readonly transactions = new Transactions(this)

  readonly keeperCalls = new KeeperCalls(this)
  readonly subscribers = new Subscribers(this)
  readonly subscriptions = new Subscriptions(this)

  readonly tileReview = new TileReview(this)
  readonly reactions = new Reactions(this)
  readonly scheduler = new Scheduler(this)

  // Under the names by which lower folders declare what they need of them:
  readonly tiles = this.interest
  readonly listener = this.reactions
  readonly events = this.reactions
  readonly sealer: Keepers
  readonly quota: Quota
  readonly ledger: Ledger
  readonly decrees: Decrees

  private readonly handlers: PlainHandlers = {
    push: (from, said) => this.multicast.onPush(from, said),
    receipt: (from, said) => this.receipts.onReceipt(from, said),
    tileSum: (from, said) => this.antiEntropy.onSum(from, said),
    tileList: (from, said) => this.antiEntropy.onList(from, said),
    spare: (_, said) => this.antiEntropy.onSpare(said),
    want: (from, { ids, isHandedOn }) => this.stateTransfer.sendByIds(from, ids, { isHandedOn }),
    proof: (from, said) => this.stateTransfer.onProof(from, said),
    take: (from, said) => this.stateTransfer.onTake(from, said),
    check: (from, said) => this.handoff.onCheck(from, said),
    have: (_, said) => this.handoff.onHave(said),
    count: (from, said) => this.arrival.onCount(from, said),
    counted: (from, said) => this.arrival.onCounted(from, said),
    heads: (from, said) => this.eventLog.onHeads(from, said),
    fetchEvents: (from, said) => this.eventLog.onFetch(from, said),
    events: (from, said) => this.eventLog.onEvents(from, said),
    requests: (_, said) => this.requestServer.onRequests(said),
    answers: (_, said) => this.requestQueue.onAnswers(said),
    motion: (from, said) => this.stripes.onMotion(from, said),
    subscribe: (from, said) => this.subscribers.onSubscribe(from, said),
    subscribed: (from, said) => this.subscriptions.onSubscribed(from, said),
    probe: from => this.failureDetector.answer(from),
    here: from => this.failureDetector.heard(from),
    seek: (from, said) => this.lookout.onSeek(from, said),
    found: (from, said) => this.lookout.onFound(from, said)
  }

  constructor(options: SharedWorldOptions) {
    super(options, new Clock())
    const { behaviours, peerRecord, scene, firstScene, revision = 0, seed = 0, keeping } = options
    this.behaviours = behaviours
    this.gravity = scene.gravity
    this.land = scene.land
    this.sculpting = scene.sculpting ?? true
    this.handed = scene.drives
    this.peerKey = peerRecord.key
    this.hills = hillsOf(scene.land, seed)
    const hasShortVotes = keeping.worldFormat === 1
    const provenance = {
      founder: this.founder,
      needsDescent: keeping.keepers === 'named' && !hasShortVotes,
      hasShortVotes
    }
    const isBanned = (person: string): boolean => this.decrees.banned.has(person)
    this.proofs = new Proofs(peerRecord, this.host, provenance, isBanned, options.proofs)
    this.keepers = this.sealer = new Keepers(options, this, liveWorld(this), keeping)
    this.quota = this.keepers.quota
    this.ledger = this.keepers.ledger
    this.decrees = this.keepers.decrees
    for (const definition of definitionsOf(scene, this.founder, firstScene)) this.store.define(definition, true)
    this.reactions.clear()
    this.surroundings.noteScenery()
    this.keepers.load(keeping.stored, revision)
  }
}
