// Keeps the upload within what the user allows and the uplink carries: far poses coarsen first, and optional links go last.
import { SWEEP_MS } from '../tuning.js'
import { UplinkRate } from './uplink-rate.js'

/** Beyond this many in the radius, far avatars are mostly hidden behind near ones. */
const CROWD = 30
const MAX_CROWD_STRETCH = 6
/** The farthest are hidden best, so a crowd stretches their error by this share more. */
const FAR_CROWD_SHARE = 1.2
/** Far poses are then down to heartbeats. */
const MAX_COARSENESS = 16
const COARSENESS_STEP = 1.3
const STARVED_STEP = 2
/** A burst is a queue of its own. */
const BURST_SECONDS = 0.3
const MESSAGE_SHARE = 0.4
/** Between two cuts, an estimate is on average this much below what the uplink carries. */
const ESTIMATE_HEADROOM = 1.15
/** Spending is averaged over about this long. */
const AVERAGE_MS = 2000

/**
 * Priorities of traffic, as the seconds of credit that each leaves to those above it. What keeps links alive is never held
 * back. Hints may borrow most, or a rush of joins would form islands.
 */
export const STRUCTURE = -1
/** This peer's own poses, and the heartbeats and sites that it relays. */
export const UPKEEP = -0.3
export const PRESENCE = 0
export const DETAIL = 0.1
/** Debts beyond this are written off where only an estimate is kept to, so that hints always get through. */
const MAX_ESTIMATED_DEBT_SECONDS = 0.5

export class Budget {
  coarseness = 1
  private bytesPerSecond: number
  private readonly uplink = new UplinkRate()
  private crowdStretch = 1
  private credit: number
  private creditedAt = 0
  /** Messages are paid off in instalments, so that a large one does not hold up the heartbeats. */
  private messageDebt = 0
  /** Each is a sum that fades by `AVERAGE_MS`. Peer records come in bursts, which coarser poses would not end. */
  private spent = 0
  private spentOnPeerRecords = 0
  private spentPerSecond = 0

  constructor(readonly allowedPerSecond: number) {
    this.bytesPerSecond = allowedPerSecond
    this.credit = allowedPerSecond * BURST_SECONDS
  }

  get isLimited(): boolean {
    return this.bytesPerSecond !== Infinity
  }

  affords(priority: number): boolean {
    return !this.isLimited || this.credit > priority * this.bytesPerSecond
  }

  /** Only the user's budget holds an application's messages back. On a congested uplink, a link's window paces them. */
  get affordsMessages(): boolean {
    if (this.allowedPerSecond === Infinity) return true
    return this.messageDebt <= this.bytesPerSecond * BURST_SECONDS * MESSAGE_SHARE && this.affords(PRESENCE)
  }

  /** There is enough to spare for what could as well be done later. */
  get hasRoom(): boolean {
    return this.spentPerSecond < 0.6 * this.bytesPerSecond
  }

  /** Under the user's budget, which does not rise again as an estimate does, even news of peers is being held back. */
  get isStarved(): boolean {
    return this.bytesPerSecond === this.allowedPerSecond && !this.affords(PRESENCE)
  }

  /** No optional link is taken on. */
  get refusesOptionalLinks(): boolean {
    return this.coarseness > MAX_COARSENESS / 2
  }

  /** Coarser poses were not enough: optional links are given up. */
  get shedsOptionalLinks(): boolean {
    return this.coarseness === MAX_COARSENESS
  }

  /** By how much the allowed error grows at `share` of the radius. */
  stretchAt(share: number): number {
    const { crowdStretch } = this
    return (crowdStretch + FAR_CROWD_SHARE * (crowdStretch - 1) * share) * (1 + (this.coarseness - 1) * share)
  }

  earn(now: number): void {
    const { bytesPerSecond, creditedAt } = this
    this.creditedAt = now
    if (!this.isLimited) return
    const earned = (bytesPerSecond * (now - creditedAt)) / 1000
    const least = bytesPerSecond < this.allowedPerSecond ? -MAX_ESTIMATED_DEBT_SECONDS * bytesPerSecond : -Infinity
    this.credit = Math.max(least, Math.min(bytesPerSecond * BURST_SECONDS, this.credit + earned))
    const instalment = Math.min(this.messageDebt, earned * MESSAGE_SHARE)
    this.messageDebt -= instalment
    this.spend(instalment)
  }

  spend(bytes: number): void {
    this.credit -= bytes
    this.spent += bytes
  }

  /** For a part of the frame being written. */
  notePeerRecord(bytes: number): void {
    this.spentOnPeerRecords += bytes
  }

  /** Moves a message's bytes from the frame being written to the debt that is paid in instalments. */
  defer(bytes: number): void {
    if (this.allowedPerSecond !== Infinity) this.messageDebt += bytes
    this.spend(-bytes)
  }

  /** `queueMs` is the uplink's queue, if one has just been measured. */
  sweep(now: number, crowd: number, queueMs: number): void {
    this.crowdStretch = Math.max(1, Math.min(MAX_CROWD_STRETCH, Math.sqrt(crowd / CROWD)))
    this.spentPerSecond = (1000 * this.spent) / AVERAGE_MS
    if (this.uplink.update(now, this.spentPerSecond, queueMs)) this.credit = Math.min(this.credit, 0)
    this.bytesPerSecond = Math.min(this.allowedPerSecond, this.uplink.bytesPerSecond)
    const aim = Math.min(this.allowedPerSecond, ESTIMATE_HEADROOM * this.uplink.bytesPerSecond)
    const use = (1000 * (this.spent - this.spentOnPeerRecords)) / AVERAGE_MS / aim
    this.spent *= 1 - SWEEP_MS / AVERAGE_MS
    this.spentOnPeerRecords *= 1 - SWEEP_MS / AVERAGE_MS
    const step = this.isStarved ? STARVED_STEP : COARSENESS_STEP
    if (use > 0.95 || this.isStarved) this.coarseness = Math.min(MAX_COARSENESS, this.coarseness * step)
    else if (use < 0.85) this.coarseness = Math.max(1, this.coarseness / COARSENESS_STEP)
  }
}
