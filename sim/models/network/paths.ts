// What lies between two peers, who are named by their index. Hashes stand in for tables of pairs.
import { pairShare, saltFor, streamFor, type Random } from '../../kernel/random.js'
import type { LinkClass, Settings } from '../../kernel/settings.js'
import { Placement } from './placement.js'

/** TCP waits about this much beyond a round trip before it sends again. */
const RETRANSMIT_MARGIN_MS = 200
const MAX_RETRANSMIT_MS = 8000
const MAX_RETRANSMITS = 16

/** In place of an index: a machine that is no peer, and stands where a server would. */
export const HUB = -1

/** The same in both directions. */
export interface Path {
  readonly latencyMs: number
  /** The share of packets that its access links lose. The setting `loss` comes on top. */
  readonly loss: number
}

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
  /** At least 1, or an exchange of frames could hold time still. */
  readonly leastLatencyMs: number
  private readonly placement: Placement
  private readonly latencySalt: number
  private readonly blockSalt: number
  private readonly blockedPairs = new Set<number>()
  private partition: Partition | undefined

  constructor(private readonly settings: Settings) {
    this.random = streamFor(settings.seed, 'network')
    this.latencySalt = saltFor(settings.seed, 'latency')
    this.blockSalt = saltFor(settings.seed, 'blocked')
    this.placement = new Placement(settings)
    const { leastBackboneMs = Math.min(...settings.latencyMs), leastLastMileMs } = this.placement
    // Only one last mile, since a server has none.
    this.leastLatencyMs = Math.max(1, Math.round(leastBackboneMs + leastLastMileMs))
  }

  between(a: number, b: number): Path {
    const { placement, servers } = this
    const [min, max] = this.settings.latencyMs
    const [near, far] = [this.classOf(a), this.classOf(b)]
    const backboneMs =
      placement.backboneMs(a - servers, b - servers) ??
      min + pairShare(this.latencySalt, a, b === HUB ? a : b) * (max - min)
    return {
      latencyMs: Math.max(this.leastLatencyMs, Math.round(backboneMs + (near?.delay ?? 0) + (far?.delay ?? 0))),
      loss: either(near?.loss ?? 0, far?.loss ?? 0)
    }
  }

  classOf(index: number): LinkClass | undefined {
    return this.placement.classOf(index - this.servers)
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

  lossOn(path: Path): number {
    return either(this.settings.loss, path.loss)
  }

  isLost(path: Path, random: Random): boolean {
    const loss = this.lossOn(path)
    return loss > 0 && random() < loss
  }

  /** How often a packet is sent again before it arrives. */
  retransmits(path: Path, random = this.random): number {
    let count = 0
    while (count < MAX_RETRANSMITS && this.isLost(path, random)) count++
    return count
  }

  /** For a packet that is not lost. */
  transitMs({ latencyMs }: Path, random: Random): number {
    const { jitterMs } = this.settings
    return jitterMs > 0 ? latencyMs + Math.round(random() * jitterMs) : latencyMs
  }

  /** For a packet that is sent again until it arrives. */
  reliableTransitMs(path: Path, random = this.random, retransmits = this.retransmits(path, random)): number {
    let stallMs = 0
    for (let tries = 0; tries < retransmits; tries++) stallMs += retransmitMs(path.latencyMs, tries)
    return stallMs + this.transitMs(path, random)
  }

  roundTripsMs(path: Path, count: number, random = this.random): number {
    let totalMs = 0
    for (let leg = 0; leg < 2 * count; leg++) totalMs += this.reliableTransitMs(path, random)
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

/** The chance that at least one of two things happens. */
function either(a: number, b: number): number {
  return a + b - a * b
}

function pairKey(a: number, b: number): number {
  return Math.min(a, b) * 2 ** 26 + Math.max(a, b)
}
