// All that makes the world last, shared by the parts that each do one job on it, and the order in which those run.
import { Malformed } from '../../../overlay/index.js'
import { Archive } from '../archive/archive.js'
import { Archiving } from '../archive/archiving.js'
import { Borrowing } from '../archive/borrowing.js'
import { Checkpoints } from '../archive/checkpoints.js'
import { Restoring } from '../archive/restoring.js'
import { Visiting } from '../archive/visiting.js'
import { Giving } from '../assets/giving.js'
import { Holdings } from '../assets/holdings.js'
import { Pulling } from '../assets/pulling.js'
import type { Core } from '../core.js'
import { Belongings } from '../ledger/belongings.js'
import { Births } from '../ledger/births.js'
import { Credence } from '../ledger/credence.js'
import { Disputes } from '../ledger/disputes.js'
import { Publishing } from '../ledger/publishing.js'
import { Records } from '../ledger/records.js'
import { Voting } from '../ledger/voting.js'
import { DEFAULT_QUOTA_BYTES } from '../limits.js'
import * as s from '../records/shapes.js'
import type { Refusal } from '../refusal.js'
import { Decrees } from '../trust/decrees.js'
import { Plots } from '../trust/plots.js'
import { Admitting } from './admitting.js'
import type { Member } from './charters.js'
import { Desk } from './desk.js'
import { Directory } from './directory.js'
import { dispatch } from './dispatch.js'
import { Electing } from './electing.js'
import { Errands } from './errands.js'
import { Following } from './following.js'
import { Intake } from './intake.js'
import { Items } from './items.js'
import { Journal } from './journal.js'
import { Lending } from './lending.js'
import type { Message } from './messages.js'
import { Post, type Proof } from './post.js'
import { Reseating } from './reseating.js'
import { Rivalry } from './rivalry.js'
import { Saving } from './saving.js'
import { Seats } from './seats.js'
import type { KeepingOptions } from './types.js'
import { Volunteering } from './volunteering.js'

const TICK_MS = 250
/** For a peer that sits in no set. */
const IDLE_TICK_MS = 500
const MAX_PATIENCE = 4
/** Of the added patience, what is left after each tick that is on time. */
const CALMING = 0.93
const MAX_INBOX_BYTES = 32 << 20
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
  private inbox: Array<{ body: Uint8Array; proof: Proof }> = []
  private inboxBytes = 0
  private ownMessages: Message[] = []
  private alarms: Array<{ at: number; ring: () => void }> = []
  private isStarted = false

  readonly journal: Journal
  readonly post: Post
  readonly directory: Directory
  readonly errands: Errands
  readonly items: Items
  readonly intake: Intake
  readonly saving: Saving

  readonly seats: Seats
  readonly admitting: Admitting
  readonly following: Following
  readonly electing: Electing
  readonly volunteering: Volunteering
  readonly reseating: Reseating
  readonly rivalry: Rivalry
  readonly desk: Desk
  readonly lending: Lending

  readonly records: Records
  readonly births: Births
  readonly credence: Credence
  readonly voting: Voting
  readonly belongings: Belongings
  readonly publishing: Publishing
  readonly disputes: Disputes

  readonly archive: Archive
  readonly archiving: Archiving
  readonly borrowing: Borrowing
  readonly restoring: Restoring
  readonly visiting: Visiting
  readonly checkpoints: Checkpoints

  readonly holdings: Holdings
  readonly giving: Giving
  readonly pulling: Pulling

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
    this.directory = new Directory(core)
    this.errands = new Errands(core)
    this.items = new Items(core)
    this.intake = new Intake(core)
    this.saving = new Saving(core)
    this.seats = new Seats(core)
    this.admitting = new Admitting(core)
    this.following = new Following(core)
    this.electing = new Electing(core)
    this.volunteering = new Volunteering(core)
    this.reseating = new Reseating(core)
    this.rivalry = new Rivalry(core)
    this.desk = new Desk(core)
    this.lending = new Lending(core)
    this.records = new Records(core)
    this.births = new Births(core)
    this.credence = new Credence(core)
    this.voting = new Voting(core)
    this.belongings = new Belongings(core)
    this.publishing = new Publishing(core)
    this.disputes = new Disputes(core)
    this.archive = new Archive(core)
    this.archiving = new Archiving(core)
    this.borrowing = new Borrowing(core)
    this.restoring = new Restoring(core)
    this.visiting = new Visiting(core)
    this.checkpoints = new Checkpoints(core)
    this.holdings = new Holdings(core)
    this.giving = new Giving(core)
    this.pulling = new Pulling(core)
    this.decrees = new Decrees(core)
    this.plots = new Plots(core)
  }

  get deadline(): number {
    if (this.inbox.length + this.ownMessages.length > 0 || !this.post.isIdle) return this.core.now
    let deadline = Math.min(this.tickAt, this.journal.deadline)
    for (const { at } of this.alarms) deadline = Math.min(deadline, at)
    return deadline
  }

  /** Throws `Malformed` for a disk that holds what this code never wrote. */
  load(stored: KeepingOptions['stored']): void {
    for (const part of [this.items, this.directory, this.seats, this.decrees]) part.load(stored)
  }

  /** When the world is first given the time. */
  start(): void {
    if (this.isStarted) return
    this.isStarted = true
    for (const seat of this.seats.all) seat.heardAt = this.core.now
    if (this.options.isFounding && this.seats.all.length === 0) this.seats.found()
  }

  later(delayMs: number, ring: () => void): void {
    this.alarms.push({ at: this.core.now + Math.floor(delayMs), ring })
  }

  receive(body: Uint8Array, proof: Proof): void {
    if (this.inboxBytes > MAX_INBOX_BYTES) return
    this.inboxBytes += body.length + 256
    this.inbox.push({ body, proof })
  }

  loopBack(messages: readonly Message[]): void {
    for (const message of messages) this.ownMessages.push(message)
  }

  advance(): void {
    const { now } = this.core
    const { inbox, ownMessages, alarms } = this
    ;[this.inbox, this.ownMessages, this.inboxBytes] = [[], [], 0]
    for (const { body, proof } of inbox) this.open(body, proof)
    for (const message of ownMessages) s.unlessMalformed(() => dispatch(this, this.member, message))
    if (alarms.some(({ at }) => at <= now)) {
      const due = this.alarms.filter(({ at }) => at <= now)
      this.alarms = this.alarms.filter(({ at }) => at > now)
      for (const { ring } of due) ring()
    }
    if (now >= this.tickAt) this.tick()
    for (const seat of this.seats.all) if (seat.lead) s.unlessMalformed(() => seat.lead!.flush())
  }

  flush(): void {
    this.post.flush()
    this.journal.flush(this.core.now)
  }

  leave(farewell: Refusal): void {
    this.belongings.abandon(farewell)
    this.pulling.abandon(farewell)
    this.errands.abandon()
    this.archiving.tick(Infinity)
    this.directory.remember()
    this.journal.flush(Infinity)
  }

  private open(body: Uint8Array, proof: Proof): void {
    const { overlay, now } = this.core
    try {
      const { from = '', messages = [] } = this.post.open(body, proof) ?? {}
      for (const message of messages) dispatch(this, from, message)
    } catch (error) {
      if (!(error instanceof Malformed)) throw error
      const card = this.post.senderBy(proof)
      if (card) overlay.shun(now, card, 'forgery')
    }
  }

  private tick(): void {
    const { now } = this.core
    const seats = this.seats.all
    const lateness = this.tickAt === -Infinity ? 0 : (now - this.tickAt) / TICK_MS
    this.patience = Math.min(MAX_PATIENCE, Math.max(1 + CALMING * (this.patience - 1), lateness))
    this.tickAt = now + (seats.length > 0 ? TICK_MS : IDLE_TICK_MS)
    this.volunteering.tick()
    for (const seat of seats) {
      if (!seat.lead) this.electing.tick(seat)
      seat.lead?.tick()
      seat.docket.sweep(seat.clockMs)
      if (!seat.lead) continue
      this.rivalry.tick(seat)
      this.voting.recover(seat.lead)
    }
    const { reseating, errands, archiving, saving, visiting, checkpoints, decrees, directory } = this
    for (const part of [reseating, errands, archiving, saving, visiting, checkpoints, decrees, directory]) part.tick()
    this.giving.tick()
    this.pulling.tick()
    this.plots.sweep()
  }
}
