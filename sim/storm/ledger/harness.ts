// What a ledger storm's workload and faults share: the peers, an agenda, and the history of their calls.
import { Refusal, type Transaction, type Vector3 } from '../../../src/world/index.js'
import { between, oneOf, type Random } from '../../kernel/random.js'
import type { Simulation } from '../../engine/simulation.js'
import { MAX_UNMARKED_UNKNOWNS } from './checker.js'
import { countKey, outcomeOf, type Call, type Effect, type History } from './history.js'
import type { Peer } from '../../engine/peer.js'

/** How soon a fault can follow an answer. */
const STEP_MS = 10
/** A marker is one more record, often in one more shard, so some calls have none. */
const UNMARKED_SHARE = 0.3

/** What a transaction throws when it finds that it has nothing to do. */
export class Declined extends Error {}

export interface Operation {
  what: string
  effects: Effect[]
  run(transaction: Transaction): void
  mustCommit?: boolean
}

export class Harness {
  readonly history: History = { items: [], calls: [], reads: [] }
  /** What was done to the world, and when. */
  readonly faults: string[] = []
  /** The script's name for every person who has entered, by id. */
  readonly names = new Map<string, string>()
  /** Persons who have gone for good, or are about to. */
  readonly departed = new Set<string>()
  /** Each runs once, after the next commit. */
  readonly onCommit: Array<(caller: Peer) => void> = []
  /** How many keepers are named, the founder included. */
  keepers: number | 'anyone' = 1
  recoveries = 0
  private isOver = false
  private readonly pending = new Map<Call, Peer>()
  private agenda: Array<{ atMs: number; step: () => void }> = []

  constructor(
    readonly simulation: Simulation,
    readonly random: Random,
    /** Of the square that everyone stands in. */
    private readonly side: number,
    private readonly tabShare: number
  ) {}

  get actors(): Peer[] {
    return this.simulation.peers.filter(peer => peer.isReady)
  }

  /** Those who await an answer, the latest last. */
  get callers(): Peer[] {
    return [...this.pending.values()].filter(({ isAlive }) => isAlive)
  }

  get isBusy(): boolean {
    return this.callers.length > 0
  }

  enter(): Peer {
    const isBrowser = this.names.size > 0 && this.random() < this.tabShare
    const peer = this.simulation.add([this.random() * this.side, 0, this.random() * this.side], { isBrowser })
    this.names.set(peer.peerRecord.id, peer.id)
    return peer
  }

  /** In the square, and within the peer's reach. */
  placeNear({ position: [x, , z] }: Peer): Vector3 {
    const reach = this.simulation.settings.aoi / 3
    const near = (at: number): number => Math.round(between(this.random, Math.max(0, at - reach), at + reach))
    return [near(x), 0.5, near(z)]
  }

  later(delayMs: number, step: () => void): void {
    if (!this.isOver) this.agenda.push({ atMs: this.simulation.now + delayMs, step })
  }

  /** Cancels what is planned, and refuses further plans. */
  dropAgenda(): void {
    this.isOver = true
    this.pauseAgenda()
  }

  /** Cancels what is planned. */
  pauseAgenda(): void {
    this.agenda = []
    this.onCommit.length = 0
  }

  /** `idleStepMs` is the longest step while nothing is planned. */
  runFor(durationMs: number, idleStepMs = STEP_MS): void {
    const { simulation } = this
    for (const endMs = Math.round(simulation.now + durationMs); simulation.now < endMs;) {
      const due = this.agenda.filter(({ atMs }) => atMs <= simulation.now)
      this.agenda = this.agenda.filter(({ atMs }) => atMs > simulation.now)
      for (const { step } of due) step()
      simulation.runUntil(
        this.isOver ? endMs : Math.min(endMs, simulation.now + (this.agenda.length > 0 ? STEP_MS : idleStepMs))
      )
    }
    for (const [call, peer] of this.pending) call.isOrphan = !peer.isAlive
  }

  /** False if it did not come true in time. */
  runUntil(isTrue: () => boolean, withinMs: number, everyMs = 500): boolean {
    for (let waitedMs = 0; !isTrue(); waitedMs += everyMs) {
      if (waitedMs >= withinMs) return false
      this.runFor(everyMs)
    }
    return true
  }

  stamped(text: string): string {
    return `${(this.simulation.now / 1000).toFixed(2)} s: ${text}`
  }

  note(text: string): void {
    this.faults.push(this.stamped(text))
  }

  /** Reads the marker of a committed call. Linearizability requires every later read to see it. */
  recheck(peer: Peer): void {
    const { reads, calls } = this.history
    const marked = calls.filter(one => one.marker && outcomeOf(one) === 'committed')
    const call = oneOf<Call | undefined>(this.random, marked.slice(-3))
    if (!call || !peer.isReady) return
    const [, person, ...counter] = call.marker!.split('/')
    const label = this.stamped(`${peer.id} reads the mark of ${call.label}`)
    peer.world.keeping.transact(
      peer.now,
      transaction => transaction.count(counter.join('/'), person),
      answer => answer.refusal ?? reads.push({ label, times: answer.value.result })
    )
  }

  transact(peer: Peer, operation: Operation, committed?: () => void): void {
    if (!peer.isReady) return
    const { simulation, history } = this
    const { what, effects, mustCommit } = operation
    const label = `call ${history.calls.length} (${this.stamped(`${peer.id} ${what}`)})`
    const open = history.calls.filter(call => call.marker === undefined && outcomeOf(call) === 'unknown')
    const isMarked = this.random() >= UNMARKED_SHARE || open.length >= MAX_UNMARKED_UNKNOWNS
    const counter = isMarked ? `${peer.peerRecord.id}/mark${history.calls.length}` : undefined
    const marker = counter && countKey(peer.peerRecord.id, counter)
    const call: Call = { label, effects, marker, startedAtMs: simulation.now, answers: [], mustCommit }
    history.calls.push(call)
    this.pending.set(call, peer)
    const run = (transaction: Transaction): void => {
      operation.run(transaction)
      if (counter !== undefined) transaction.issue(counter, 1)
    }
    peer.world.keeping.transact(peer.now, run, ({ refusal }) => {
      const cause = refusal?.code === 'threw' ? refusal.cause : refusal
      const isExpected = cause instanceof Declined || (cause instanceof Refusal && cause.code !== 'bad-option')
      if (cause !== undefined && !isExpected)
        throw new Error(`${label} met ${cause instanceof Error ? cause.stack : 'something that is no error'}`)
      call.answers.push(refusal?.code ?? 'committed')
      call.answeredAtMs = simulation.now
      this.pending.delete(call)
      if (refusal !== undefined) return
      committed?.()
      for (const step of this.onCommit.splice(0)) this.later(0, () => step(peer))
    })
  }
}
