// One ledger storm: a calm start, deals under short faults, one ordeal, short faults again, healing, the checks, and a last round of gifts.
import { CALL_TIMEOUT_MS, KEEPERS } from '../../../src/world/index.js'
import { between, oneOf, someOf, streamFor } from '../../kernel/random.js'
import { createSimulation, type WorldFactory } from '../../engine/engine.js'
import type { Settings } from '../../kernel/settings.js'
import type { StormOptions } from '../options.js'
import { takeAudit } from './audit.js'
import { checkHistory } from './checker.js'
import { Dealing } from './dealing.js'
import { ORDEALS, Ordeals, type Ordeal } from './ordeals.js'
import { Faults, ledgerReplicasOf, replicasOf } from './faults.js'
import { outcomeOf, type Audit } from './history.js'
import { Stage } from './stage.js'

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
  private readonly stage: Stage
  private readonly dealing: Dealing
  private readonly harm: Faults
  private readonly population: number
  private readonly ordeal: Ordeal
  /** Of objects: spawned before the faults, and during them. */
  private readonly bytes: readonly [before: number, during: number]
  private readonly firstKeepers = new Set<string>()
  private lastKeepers: string[][] = []

  constructor(seed: number, { peers: [min, max], ordeal, keepers: given }: StormOptions, createWorld?: WorldFactory) {
    const random = streamFor(seed, 'ledger')
    this.population = min + Math.floor(random() * (max - min + 1))
    const side = AOI * oneOf(random, [0.3, 1, 3])
    const latencyMs = oneOf<Settings['latencyMs']>(random, [
      [1, 10],
      [20, 80],
      [20, 80],
      [50, 200]
    ])
    const clockSkew = oneOf(random, [0.0001, 0.01])
    const syncMs = oneOf(random, [1, 5, 5, 50])
    this.bytes = oneOf(random, [
      [10_000, 60_000],
      [50_000, 0],
      [50_000, 100_000],
      [150_000, 0]
    ] as const)
    const [drawn, keepers] = [oneOf(random, ORDEALS), oneOf(random, [1, 3, 5, 'anyone', 'anyone'] as const)]
    const kind = given ?? keepers
    const tabShare = oneOf(random, [0, 0, 0.5])
    const objects = { syncMs, keepers: kind === 'anyone' ? kind : 'named' } as const
    const settings = { seed, aoi: AOI, latencyMs, clockSkew, objects }
    this.ordeal = ordeal ?? drawn
    this.stage = new Stage(createSimulation(settings, undefined, createWorld), random, side, tabShare)
    this.stage.keepers = kind
    this.dealing = new Dealing(this.stage)
    this.harm = new Faults(this.stage, this.population)
    this.description =
      `${this.population} peers in ${side} m, ${100 * tabShare}% tabs; keepers: ${kind}; ordeal: ${this.ordeal}; ` +
      `latency ${latencyMs.join(':')} ms, syncs of ${syncMs} ms, ` +
      `skew ${clockSkew}; ${this.bytes[0] / 1000} kB of objects, then ${this.bytes[1] / 1000} kB more`
  }

  get faults(): string[] {
    return this.stage.faults
  }

  get tally(): LedgerTally {
    const { calls } = this.stage.history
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
      recoveries: this.stage.recoveries
    }
  }

  stamped(text: string): string {
    return this.stage.stamped(text)
  }

  run(durationMs: number, settleMs: number): string[] {
    const lines = this.begin() ? this.weather(durationMs, settleMs) : ['the first keeper sets did not fill']
    const { names } = this.stage
    return lines.map(line => line.replace(/[a-z2-7]{52}/g, person => `P${names.get(person) ?? person}`))
  }

  private begin(): boolean {
    const { stage, dealing, population } = this
    const { peers } = stage.simulation
    for (let i = 0; i < population; i++) {
      peers.push(stage.enter())
      stage.runFor(100)
    }
    const isFull = (): boolean =>
      stage.actors.length === population &&
      replicasOf(peers).some(({ isLeader, members }) => isLeader && members.length >= Math.min(KEEPERS, population))
    if (!stage.runUntil(isFull, START_MS) || !this.nameKeepers()) return false
    const bytes = Math.min(5000, Math.ceil(this.bytes[0] / (ITEMS_EACH * population)))
    for (const peer of peers) for (let i = 0; i < ITEMS_EACH; i++) dealing.spawn(peer, bytes)
    dealing.issueCoins(peers[0])
    stage.runFor(3000)
    stage.runUntil(() => !stage.isBusy, CALL_TIMEOUT_MS)
    dealing.promise(true)
    for (const { members } of ledgerReplicasOf(peers)) for (const person of members) this.firstKeepers.add(person)
    return true
  }

  private nameKeepers(): boolean {
    const { stage } = this
    const { keepers } = stage
    const [founder, ...others] = stage.simulation.peers
    if (keepers === 'anyone') return true
    for (const { peerRecord } of someOf(stage.random, others, keepers - 1))
      founder.world.keeping.decree(founder.now, { keeper: peerRecord.id }, () => {})
    return stage.runUntil(() => founder.world.keeping.stats.voters.length === keepers, START_MS)
  }

  /** Deals under short faults. */
  private gust(durationMs: number): void {
    const { stage, dealing, harm } = this
    const { random } = stage
    const repeat = (gapMs: () => number, step: () => void): void =>
      stage.later(gapMs(), () => {
        if (stage.actors.length > 0) step()
        repeat(gapMs, step)
      })
    repeat(
      () => between(random, ...FAULT_GAP_MS),
      () => harm.strike()
    )
    repeat(
      () => (2 * random() * ACT_GAP_MS) / this.population,
      () => dealing.act(oneOf(random, stage.actors))
    )
    if (this.bytes[1] > 0)
      repeat(
        () => (durationMs * 8000) / this.bytes[1],
        () => dealing.spawn(oneOf(random, stage.actors), 4000)
      )
    stage.runFor(durationMs)
  }

  private weather(durationMs: number, settleMs: number): string[] {
    const { stage, dealing, harm } = this
    this.gust(durationMs / 2)
    new Ordeals(stage, dealing, harm).undergo(this.ordeal)
    harm.calm()
    this.gust(durationMs / 2)
    stage.dropAgenda()
    harm.calm()
    stage.runFor(settleMs)
    dealing.promise(false)

    const audit = takeAudit(stage, dealing.coins)
    const lines = [...audit.failures, ...checkHistory(stage.history, audit)]
    this.lastKeepers = audit.witnesses.flatMap(({ ledgerReplicas }) =>
      ledgerReplicas.flatMap(replica => (replica.isLeader ? [replica.members] : []))
    )
    if (lines.length > 0) return lines
    this.giveAll(audit)
    const last = takeAudit(stage, dealing.coins)
    return [...last.failures, ...checkHistory(stage.history, last)].map(line => `after the last gifts, ${line}`)
  }

  private giveAll({ witnesses }: Audit): void {
    const { stage, dealing } = this
    const { peers } = stage.simulation
    const owners = new Map<string, string>()
    for (const { id, creator, isPromised } of stage.history.items) if (isPromised) owners.set(id, creator)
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
          stage.transact(peer, { ...dealing.gift(peer, id, to.peerRecord.id), mustCommit: true })
    }
    stage.runUntil(() => !stage.isBusy, CALL_TIMEOUT_MS + 1000)
    stage.runFor(SPREAD_MS)
  }
}
