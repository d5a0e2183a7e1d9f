// One ledger storm: a calm start, transactions under short faults, one long fault, short faults again, healing, the
// checks, and a last round of gifts.
import { CALL_TIMEOUT_MS, KEEPERS } from '../../../src/world/index.js'
import { between, oneOf, someOf, streamFor } from '../../kernel/random.js'
import { createSimulation, type WorldFactory } from '../../engine/simulation.js'
import { LATENCIES_MS } from '../overlay/world.js'
import { takeAudit } from './audit.js'
import { checkHistory } from './checker.js'
import { LedgerWorkload } from './workload.js'
import { LONG_FAULTS, LongFaults, type LongFault } from './long-faults.js'
import { ShortFaults, ledgerReplicasOf, replicasOf } from './short-faults.js'
import { outcomeOf, type Audit } from './history.js'
import { Harness } from './harness.js'

export interface LedgerStormOptions {
  /** The size of the world is drawn from this range. */
  peers: readonly [min: number, max: number]
  /** The long fault and the keepers of a ledger storm, in place of what its seed draws. */
  ordeal?: LongFault
  keepers?: 1 | 3 | 5 | 'anyone'
}

/** How much the checks had to work on. */
export type LedgerTally = Record<
  'committed' | 'refused' | 'unknown' | 'transfers' | 'trades' | 'sets' | 'split' | 'newKeepers' | 'recoveries',
  number
>

const AOI = 50
const ITEMS_EACH = 3
const START_MS = 40_000
const FAULT_GAP_MS = [300, 4000] as const
/** The mean time between one peer's acts. */
const ACT_GAP_MS = 2500
/** For news of the last gifts to reach their viewers. */
const SPREAD_MS = 5000

export class LedgerStorm {
  readonly description: string
  private readonly harness: Harness
  private readonly workload: LedgerWorkload
  private readonly shortFaults: ShortFaults
  private readonly population: number
  private readonly longFault: LongFault
  /** Of objects: spawned before the faults, and during them. */
  private readonly bytes: readonly [before: number, during: number]
  private readonly firstKeepers = new Set<string>()
  private lastKeepers: string[][] = []

  constructor(
    seed: number,
    { peers: [min, max], ordeal, keepers: given }: LedgerStormOptions,
    createWorld?: WorldFactory
  ) {
    const random = streamFor(seed, 'ledger')
    this.population = min + Math.floor(random() * (max - min + 1))
    const side = AOI * oneOf(random, [0.3, 1, 3])
    const latencyMs = oneOf(random, LATENCIES_MS)
    const clockSkew = oneOf(random, [0.0001, 0.01])
    const syncMs = oneOf(random, [1, 5, 5, 50])
    this.bytes = oneOf(random, [
      [10_000, 60_000],
      [50_000, 0],
      [50_000, 100_000],
      [150_000, 0]
    ] as const)
    const [drawn, keepers] = [oneOf(random, LONG_FAULTS), oneOf(random, [1, 3, 5, 'anyone', 'anyone'] as const)]
    const kind = given ?? keepers
    const tabShare = oneOf(random, [0, 0, 0.5])
    const objects = { syncMs, keepers: kind === 'anyone' ? kind : 'named' } as const
    const settings = { seed, aoi: AOI, latencyMs, clockSkew, objects }
    this.longFault = ordeal ?? drawn
    this.harness = new Harness(createSimulation(settings, undefined, createWorld), random, side, tabShare)
    this.harness.keepers = kind
    this.workload = new LedgerWorkload(this.harness)
    this.shortFaults = new ShortFaults(this.harness, this.population)
    this.description =
      `${this.population} peers in ${side} m, ${100 * tabShare}% tabs; keepers: ${kind}; ordeal: ${this.longFault}; ` +
      `latency ${latencyMs.join(':')} ms, syncs of ${syncMs} ms, ` +
      `skew ${clockSkew}; ${this.bytes[0] / 1000} kB of objects, then ${this.bytes[1] / 1000} kB more`
  }

  get faults(): string[] {
    return this.harness.faults
  }

  get tally(): LedgerTally {
    const { calls } = this.harness.history
    const those = (outcome: string): typeof calls => calls.filter(call => outcomeOf(call) === outcome)
    const effects = those('committed').flatMap(call => call.effects)
    return {
      committed: those('committed').length,
      refused: those('refused').length,
      unknown: those('unknown').length,
      transfers: effects.filter(({ kind }) => kind === 'move').length,
      trades: effects.filter(({ kind }) => kind === 'accept').length,
      sets: this.lastKeepers.length,
      split: Number(this.lastKeepers.length > 1),
      newKeepers: [...new Set(this.lastKeepers.flat())].filter(person => !this.firstKeepers.has(person)).length,
      recoveries: this.harness.recoveries
    }
  }

  stamped(text: string): string {
    return this.harness.stamped(text)
  }

  run(durationMs: number, settleMs: number): string[] {
    const lines = this.begin() ? this.runFaultsAndCheck(durationMs, settleMs) : ['the first shards did not fill']
    const { names } = this.harness
    return lines.map(line => line.replace(/[a-z2-7]{52}/g, person => `P${names.get(person) ?? person}`))
  }

  private begin(): boolean {
    const { harness, workload, population } = this
    const { peers } = harness.simulation
    for (let i = 0; i < population; i++) {
      peers.push(harness.enter())
      harness.runFor(100)
    }
    const isFull = (): boolean =>
      harness.actors.length === population &&
      replicasOf(peers).some(({ isLeader, members }) => isLeader && members.length >= Math.min(KEEPERS, population))
    if (!harness.runUntil(isFull, START_MS) || !this.nameKeepers()) return false
    const bytes = Math.min(5000, Math.ceil(this.bytes[0] / (ITEMS_EACH * population)))
    for (const peer of peers) for (let i = 0; i < ITEMS_EACH; i++) workload.spawn(peer, bytes)
    workload.issueCoins(peers[0])
    harness.runFor(3000)
    harness.runUntil(() => !harness.isBusy, CALL_TIMEOUT_MS)
    workload.promise(true)
    for (const { members } of ledgerReplicasOf(peers)) for (const person of members) this.firstKeepers.add(person)
    return true
  }

  private nameKeepers(): boolean {
    const { harness } = this
    const { keepers } = harness
    const [founder, ...others] = harness.simulation.peers
    if (keepers === 'anyone') return true
    for (const { peerRecord } of someOf(harness.random, others, keepers - 1))
      founder.world.keeping.decree(founder.now, { keeper: peerRecord.id }, () => {})
    return harness.runUntil(() => founder.world.keeping.stats.voters.length === keepers, START_MS)
  }

  /** Transactions go on meanwhile. */
  private runShortFaults(durationMs: number): void {
    const { harness, workload, shortFaults } = this
    const { random } = harness
    const repeat = (gapMs: () => number, step: () => void): void =>
      harness.later(gapMs(), () => {
        if (harness.actors.length > 0) step()
        repeat(gapMs, step)
      })
    const faultGapMs = (): number => between(random, ...FAULT_GAP_MS)
    const actGapMs = (): number => (2 * random() * ACT_GAP_MS) / this.population
    const spawnGapMs = (): number => (durationMs * 8000) / this.bytes[1]
    repeat(faultGapMs, () => shortFaults.inject())
    repeat(actGapMs, () => workload.act(oneOf(random, harness.actors)))
    if (this.bytes[1] > 0) repeat(spawnGapMs, () => workload.spawn(oneOf(random, harness.actors), 4000))
    harness.runFor(durationMs)
  }

  private runFaultsAndCheck(durationMs: number, settleMs: number): string[] {
    const { harness, workload, shortFaults } = this
    this.runShortFaults(durationMs / 2)
    new LongFaults(harness, workload, shortFaults).inject(this.longFault)
    shortFaults.calm()
    this.runShortFaults(durationMs / 2)
    harness.dropAgenda()
    shortFaults.calm()
    harness.runFor(settleMs)
    workload.promise(false)

    const audit = takeAudit(harness, workload.coins)
    const lines = [...audit.failures, ...checkHistory(harness.history, audit)]
    this.lastKeepers = audit.witnesses.flatMap(({ ledgerReplicas }) =>
      ledgerReplicas.flatMap(replica => (replica.isLeader ? [replica.members] : []))
    )
    if (lines.length > 0) return lines
    this.giveAll(audit)
    const last = takeAudit(harness, workload.coins)
    return [...last.failures, ...checkHistory(harness.history, last)].map(line => `after the last gifts, ${line}`)
  }

  private giveAll({ witnesses }: Audit): void {
    const { harness, workload } = this
    const { peers } = harness.simulation
    const owners = new Map<string, string>()
    for (const { id, creator, isPromised } of harness.history.items) if (isPromised) owners.set(id, creator)
    const nths = new Map<string, number>()
    for (const { key } of witnesses.flatMap(({ records }) => records)) {
      const [kind, person, id, nth] = key.split('/')
      if (kind !== 'thing' || Number(nth) < (nths.get(id) ?? 0)) continue
      nths.set(id, Number(nth))
      owners.set(id, person)
    }
    for (const [index, peer] of peers.entries()) {
      const to = peers[(index + 1) % peers.length]
      for (const [id, owner] of owners)
        if (owner === peer.peerRecord.id && to !== peer)
          harness.transact(peer, { ...workload.gift(peer, id, to.peerRecord.id), mustCommit: true })
    }
    harness.runUntil(() => !harness.isBusy, CALL_TIMEOUT_MS + 1000)
    harness.runFor(SPREAD_MS)
  }
}
