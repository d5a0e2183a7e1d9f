// What lies between two peers, who are named by their index. Hashes stand in for tables of pairs.
import { pairShare, saltFor, streamFor, type Random } from '../../kernel/random.js'
import type { Settings } from '../../kernel/settings.js'

/** TCP waits about this much beyond a round trip before it sends again. */
const RETRANSMIT_MARGIN_MS = 200
const MAX_RETRANSMIT_MS = 8000
const MAX_RETRANSMITS = 16

interface Partition {
  isInside: (index: number) => boolean
  /** Only what leaves the inside is stopped. */
  oneWay: boolean
}

export class Paths {
  /** For the models that every thread runs whole, or that run on one. A link draws from its peer's own stream. */
  private readonly random: Random
  /** The first so many indices are servers, which anyone can reach. */
  servers = 0
  private readonly latencySalt: number
  private readonly blockSalt: number
  private readonly blockedPairs = new Set<number>()
  private partition: Partition | undefined

  constructor(private readonly settings: Settings) {
    this.random = streamFor(settings.seed, 'network')
    this.latencySalt = saltFor(settings.seed, 'latency')
    this.blockSalt = saltFor(settings.seed, 'blocked')
  }

  get leastLatencyMs(): number {
    return Math.max(1, Math.round(Math.min(...this.settings.latencyMs)))
  }

  /** At least 1, or an exchange of frames could hold time still. */
  latencyMs(a: number, b: number): number {
    const [min, max] = this.settings.latencyMs
    return Math.max(1, Math.round(min + pairShare(this.latencySalt, a, b) * (max - min)))
  }

  block(a: number, b: number): void {
    this.blockedPairs.add(pairKey(a, b))
  }

  isBlocked(a: number, b: number): boolean {
    if (this.blockedPairs.size > 0 && this.blockedPairs.has(pairKey(a, b))) return true
    const { blocked } = this.settings
    return blocked > 0 && Math.min(a, b) >= this.servers && pairShare(this.blockSalt, a, b) < blocked
  }

  /** Without `inside`, each peer falls on either side by the toss of a coin, those yet to come included. */
  split(oneWay: boolean, inside?: ReadonlySet<number>): void {
    const salt = Math.floor(this.random() * 2 ** 31)
    this.partition = { oneWay, isInside: index => inside?.has(index) ?? pairShare(salt, index, index) < 0.5 }
  }

  heal(): void {
    this.partition = undefined
  }

  isCut(from: number, to: number): boolean {
    if (this.partition === undefined) return false
    const { isInside, oneWay } = this.partition
    return isInside(from) !== isInside(to) && (!oneWay || isInside(from))
  }

  /** A handshake needs both directions. */
  canConnect(a: number, b: number): boolean {
    return !this.isBlocked(a, b) && !this.isCut(a, b) && !this.isCut(b, a)
  }

  isLost(random: Random): boolean {
    return this.settings.loss > 0 && random() < this.settings.loss
  }

  /** For a packet that is not lost. */
  transitMs(latencyMs: number, random: Random): number {
    const { jitterMs } = this.settings
    return jitterMs > 0 ? latencyMs + Math.round(random() * jitterMs) : latencyMs
  }

  /** For a packet that is sent again until it arrives. */
  reliableTransitMs(latencyMs: number, random = this.random): number {
    let stallMs = 0
    for (let tries = 0; tries < MAX_RETRANSMITS && this.isLost(random); tries++)
      stallMs += retransmitMs(latencyMs, tries)
    return stallMs + this.transitMs(latencyMs, random)
  }

  roundTripsMs(latencyMs: number, count: number, random = this.random): number {
    let totalMs = 0
    for (let leg = 0; leg < 2 * count; leg++) totalMs += this.reliableTransitMs(latencyMs, random)
    return totalMs
  }
}

/** The wait before a packet is sent again, which doubles with each try. */
export function retransmitMs(latencyMs: number, tries: number): number {
  return Math.min(MAX_RETRANSMIT_MS, (2 * latencyMs + RETRANSMIT_MARGIN_MS) * 2 ** tries)
}

/** When a packet that has been stalled since `sinceMs` is next sent, given that its retries back off. */
export function nextRetryMs(latencyMs: number, sinceMs: number, now: number): number {
  let retryMs = sinceMs
  for (let tries = 0; retryMs < now; tries++) retryMs += retransmitMs(latencyMs, tries)
  return retryMs
}

function pairKey(a: number, b: number): number {
  return Math.min(a, b) * 2 ** 26 + Math.max(a, b)
}
