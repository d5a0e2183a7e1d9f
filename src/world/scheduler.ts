// When the parts run, and in which order.
import { STALL_MS } from '../../overlay/index.js'
import { nextTurn } from '../model/clock.js'
import type { Refusal } from '../model/refusal.js'
import { checkpointIfDue } from './authority/checkpoints.js'
import { STREAM_MS } from './motion/track.js'
import { reviewClusters } from './physics/clusters.js'
import type { Wiring } from './wiring.js'

const REVIEW_MS = 500

export class Scheduler {
  private tickAt = -Infinity
  private reviewAt = -Infinity
  private isHurried = false

  constructor(private readonly wiring: Wiring) {}

  /** With a `slackMs` for periodic work that nobody watches. */
  deadline(slackMs: number): number {
    const { now, reactions, clock, batcher, messenger, requestQueue, bodies, keepers } = this.wiring
    if (this.isHurried || !reactions.isIdle) return now
    return Math.min(
      this.isIdle ? this.reviewAt + slackMs : this.tickAt,
      keepers.tickAt + slackMs,
      keepers.journal.deadline,
      clock.deadline,
      batcher.deadline,
      messenger.deadline,
      requestQueue.deadline,
      bodies.deadline
    )
  }

  /** Nothing moves, could stop the avatar, or is waited for: so reviews are enough. */
  private get isIdle(): boolean {
    const { store, runs, drives, antiEntropy, eventOrder, receipts, subscribers } = this.wiring
    return (
      store.activeVersion + runs.size + drives.size === 0 &&
      antiEntropy.isIdle &&
      eventOrder.isIdle &&
      receipts.isIdle &&
      subscribers.isIdle
    )
  }

  reach(now: number): void {
    const { clock, neighbours, keepers } = this.wiring
    if (now - Math.max(clock.now, this.reviewAt) > STALL_MS && this.reviewAt > -Infinity) neighbours.stalled()
    clock.now = Math.max(clock.now, now)
    keepers.start()
  }

  advance(): void {
    const { now, clock, messenger, reactions, keepers, bodies, requestQueue, batcher } = this.wiring
    this.isHurried = false
    clock.ring()
    messenger.advance(() => reactions.run())
    keepers.advance()
    bodies.step()
    if (now >= this.reviewAt) this.review()
    if (now >= this.tickAt) this.tick()
    requestQueue.flush()
    reactions.run()
    if (now >= batcher.deadline) batcher.sign()
    this.settle()
  }

  /** Makes `advance` due at once, and with it perhaps a review. */
  hurry(reviews = false): void {
    this.isHurried = true
    if (reviews) this.reviewAt = Math.min(this.reviewAt, this.wiring.now)
  }

  /** Hands on what this peer runs and holds, and refuses all calls that are open. */
  leave(farewell: Refusal): void {
    const { multicast, arrival, precedence, hands, leases, stewards, batcher, receipts, requestQueue } = this.wiring
    const { handoff, transactions, archiver, keepers, messenger, bodies } = this.wiring
    multicast.isLeaving = true
    this.advance()
    for (const part of [arrival, precedence, hands, leases, this.wiring.subscriptions]) part.leave(farewell)
    this.settle()
    stewards.leave()
    batcher.sign()
    receipts.leave(farewell)
    requestQueue.abandon(farewell)
    handoff.leave()
    transactions.abandon(farewell)
    archiver.tick(Infinity)
    keepers.leave(farewell)
    messenger.flush()
    bodies.close()
  }

  /** What follows from any input. */
  private settle(): void {
    const { now, reactions, eventOrder, messenger, keepers } = this.wiring
    reactions.run()
    this.wiring.terrain?.settle()
    eventOrder.drain()
    messenger.flush()
    keepers.journal.flush(now)
  }

  private tick(): void {
    const { now, surroundings, avatar, runs, drives, requestServer, runner, waker, bodies } = this.wiring
    const { motionSender, antiEntropy, receipts, eventOrder } = this.wiring
    this.tickAt = now + STREAM_MS
    surroundings.tick()
    if (this.isIdle) return
    avatar.tick()
    for (const object of Array.from(runs.keys())) {
      requestServer.tick(object)
      if (runs.has(object)) runner.tick(object)
    }
    waker.tick()
    bodies.tick()
    for (const [object, drive] of drives) checkpointIfDue(this.wiring, object, drive)
    for (const part of [motionSender, this.wiring.subscribers, antiEntropy, receipts, eventOrder]) part.tick()
  }

  private review(): void {
    const { now, surroundings, store, handoff, runs, bodies, stewards, tileReview, leases, topics } = this.wiring
    const { multicast, stateTransfer, eventOrder, failureDetector, stripes, motionReceiver, lookout } = this.wiring
    const { archiver, regionLoader, plots, eventLog } = this.wiring
    this.reviewAt = nextTurn(this.reviewAt, now, REVIEW_MS)
    archiver.tick()
    regionLoader.tick()
    surroundings.review()
    for (const part of [store, handoff, plots]) part.sweep()
    for (const object of Array.from(runs.keys())) if (!bodies.isOwn(object)) stewards.reviewRun(object)
    this.wiring.terrain?.review()
    reviewClusters(this.wiring)
    const isAtRest = tileReview.review()
    leases.review()
    this.wiring.subscriptions.review()
    topics.review(isAtRest)
    eventLog.review()
    for (const part of [multicast, stateTransfer, eventOrder, failureDetector, stripes, motionReceiver, lookout])
      part.sweep()
  }
}
