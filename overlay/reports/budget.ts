// Keeps the upload within what the user allows: far poses coarsen first, then optional links go, then all waits.
import { SWEEP_MS } from '../tuning.js'

/** Beyond this many in the radius, far avatars are mostly hidden behind near ones. */
const CROWD = 30
const MAX_CROWD_STRETCH = 6
/** Far poses are then down to heartbeats. */
const MAX_COARSENESS = 64
const BURST_SECONDS = 0.5
const MESSAGE_SHARE = 0.4

/** Priorities of traffic. What keeps links alive comes before them all, and is never held back. */
export const STRUCTURE = 0
export const PRESENCE = 1
export const PEER_RECORDS = 2
export const DETAIL = 3
/** Each priority leaves this much credit to those above it. Hints may borrow, or a rush of joins would form islands. */
const RESERVE_SECONDS = [-1, 0, 0.15, 0.3]

export class Budget {
  coarseness = 1
  private crowdStretch = 1
  private credit: number
  private creditedAt = 0
  /** Messages are paid off in instalments, so that a large one does not hold up the heartbeats. */
  private messageDebt = 0
  private spentSinceSweep = 0

  constructor(readonly bytesPerSecond: number) {
    this.credit = bytesPerSecond * BURST_SECONDS
  }

  get isLimited(): boolean {
    return this.bytesPerSecond !== Infinity
  }

  affords(rank: number): boolean {
    return !this.isLimited || this.credit > RESERVE_SECONDS[rank] * this.bytesPerSecond
  }

  get affordsMessages(): boolean {
    return this.messageDebt <= this.bytesPerSecond * BURST_SECONDS * MESSAGE_SHARE && this.affords(PRESENCE)
  }

  /** No optional link is taken on. */
  get refusesOptionalLinks(): boolean {
    return this.coarseness > 2
  }

  /** Coarser poses were not enough: optional links are given up. */
  get shedsOptionalLinks(): boolean {
    return this.coarseness > MAX_COARSENESS / 2
  }

  /** By how much the allowed error grows at `share` of the radius. */
  stretchAt(share: number): number {
    return this.crowdStretch * (1 + (this.coarseness - 1) * share)
  }

  earn(now: number): void {
    if (!this.isLimited) return
    const earned = (this.bytesPerSecond * (now - this.creditedAt)) / 1000
    this.credit = Math.min(this.bytesPerSecond * BURST_SECONDS, this.credit + earned)
    const instalment = Math.min(this.messageDebt, earned * MESSAGE_SHARE)
    this.messageDebt -= instalment
    this.spend(instalment)
    this.creditedAt = now
  }

  spend(bytes: number): void {
    this.credit -= bytes
    this.spentSinceSweep += bytes
  }

  /** Moves a message's bytes from the frame being written to the debt that is paid in instalments. */
  defer(bytes: number): void {
    if (!this.isLimited) return
    this.messageDebt += bytes
    this.spend(-bytes)
  }

  sweep(crowd: number): void {
    this.crowdStretch = Math.max(1, Math.min(MAX_CROWD_STRETCH, Math.sqrt(crowd / CROWD)))
    const use = this.spentSinceSweep / ((this.bytesPerSecond * SWEEP_MS) / 1000)
    this.spentSinceSweep = 0
    if (use > 0.9 || !this.affords(PRESENCE)) this.coarseness = Math.min(MAX_COARSENESS, this.coarseness * 1.4)
    else if (use < 0.75) this.coarseness = Math.max(1, this.coarseness / 1.15)
  }
}
