// Everyone trades with neighbours as fast as answers come. How many trades commit, and how soon?
import type { Goods } from '../../../src/world/index.js'
import { positionOf } from '../../../src/wire/ring.js'
import {
  oneOf,
  someOf,
  streamFor,
  createSimulation,
  sizeFor,
  NODE_CPU,
  mean,
  quantile,
  type Random,
  type Simulation,
  type SimulatedPeer
} from '../../../sim/index.js'
import { ledgerLeadersOf } from '../../../sim/storm/ledger/short-faults.js'
import { AOI } from './walkers.js'

const ONE_WAY_MS = 50
const ENTER_MS = 10_000
const PARTNERS = 3
const COINS = 1_000_000
/** One turn in 19 has two trades, so a tenth of the trades have a rival. */
const RIVAL_SHARE = 1 / 19
/** After a failure: time for the item's owner to show. */
const PAUSE_MS = 3000
/** For the trades that began in the measured time to end. */
const TAIL_MS = 1500
/** The gap between a loop's reads. Reads split the shards about as far as trades would, and cost the simulator far less. */
const READ_GAP_MS = 20
const READS_AT_ONCE = 2
/** The number of loops doubles this many times while they read. */
const DOUBLINGS = 5

interface CommitsOptions {
  seed: number
  peers: number
  /** Trades that each peer keeps going at once. */
  loops: number
  /** Before the measured time: peers begin one by one to read their counts, which splits the shards; then they trade. */
  readSeconds: number
  warmSeconds: number
  seconds: number
  /** Called every five simulated seconds. */
  onProgress?(line: string): void
}

interface Trade {
  startedAtMs: number
  persons: string[]
  isContended: boolean
  latencyMs: number
}

interface Ware {
  id: string
  holder: SimulatedPeer
}

/** One peer's run of trades, in its own two items and its own coins: no other loop touches these. */
interface Loop {
  peer: SimulatedPeer
  partners: SimulatedPeer[]
  counter: string
  wares: Ware[]
}

/** The figures are of the trades that span shards and began in the measured time. */
export const tradeInTown = (options: CommitsOptions): object => new Market(options).run()

class Market {
  private readonly simulation: Simulation
  private readonly random: Random
  private readonly trades: Trade[] = []
  private commits = 0
  private tradesFromMs = Infinity

  constructor(private readonly options: CommitsOptions) {
    const { seed } = options
    const objects = { cpu: NODE_CPU, keepers: 'anyone' } as const
    this.simulation = createSimulation({ seed, aoi: AOI, latencyMs: [ONE_WAY_MS, ONE_WAY_MS], objects })
    this.random = streamFor(seed, 'market')
  }

  run(): object {
    const { simulation, options, random } = this
    const side = sizeFor(options.peers, AOI)
    for (let i = 1; i <= options.peers; i++) {
      simulation.add([random() * side, 0, random() * side])
      simulation.runUntil((i * ENTER_MS) / options.peers)
    }
    simulation.runFor(ENTER_MS / 2)
    // They begin one by one, as the shards split: all at once would swamp the first.
    for (const peer of simulation.peers)
      for (let loop = 0; loop < options.loops; loop++)
        simulation.wheel.after(700 * options.readSeconds * Math.max(0, 1 + Math.log2(random()) / DOUBLINGS), () =>
          peer.whenAwake(() => this.open(peer, loop))
        )
    this.tradesFromMs = simulation.now + 1000 * options.readSeconds
    this.runFor(options.readSeconds)
    this.runFor(options.warmSeconds)
    return this.measure()
  }

  private measure(): object {
    const { simulation, options } = this
    const { peers, now: fromMs } = simulation
    const meters = (): number[][] => [
      peers.map(({ cpu }) => cpu!.busyMs),
      peers.map(({ world }) => world.keeping.stats.restarts),
      peers.map(({ traffic }) => traffic.sent),
      ...(['messages', 'sent', 'dials'] as const).map(meter => peers.map(({ streamTraffic }) => streamTraffic[meter]))
    ]
    // Later splits can only make more trades span shards.
    const borders = ledgerLeadersOf(simulation.peers).map(({ low }) => low)
    const shardOf = (person: string): number => borders.filter(low => low <= positionOf(`count/${person}`)).length
    const [before, commitsBefore] = [meters(), this.commits]
    this.runFor(options.seconds)
    const [busy, ...rest] = meters().map((meter, kind) => meter.map((value, at) => value - before[kind][at]))
    const [restarts, linkBytes, messages, bytes, dials] = rest.map(
      meter => (mean(meter) * peers.length) / (this.commits - commitsBefore)
    )
    const all = this.trades.filter(({ startedAtMs }) => startedAtMs >= fromMs)
    simulation.runFor(TAIL_MS)
    const trades = all.filter(({ persons: [a, b] }) => shardOf(a) !== shardOf(b))
    const latencies = trades.map(({ latencyMs }) => latencyMs)
    const failed = latencies.filter(ms => ms === Infinity).length
    const promptShare = (some: Trade[]): number => mean(some.map(({ latencyMs }) => Number(latencyMs <= 1000)))
    return {
      commitsPerSecond: (trades.length - failed) / options.seconds,
      // Of `accept`. One that failed, or was not answered in time, counts as infinite.
      latencyMs: { p50: quantile(latencies, 0.5), p99: quantile(latencies, 0.99) },
      withinSecond: { all: promptShare(trades), contended: promptShare(trades.filter(trade => trade.isContended)) },
      failed,
      contended: trades.filter(({ isContended }) => isContended).length / trades.length,
      spanning: trades.length / all.length,
      restartsPerCommit: restarts,
      sets: borders.length,
      // The share of the time that a peer's modelled processor is busy.
      cpu: { mean: mean(busy) / options.seconds / 1000, most: Math.max(...busy) / options.seconds / 1000 },
      // On streams, but for the last: mostly the news for all who see the object.
      perCommit: { messages, bytes, dials, linkBytes }
    }
  }

  private runFor(seconds: number): void {
    const { simulation } = this
    for (let left = seconds; left > 0; left -= 5) {
      const [before, spell] = [this.commits, Math.min(5, left)]
      simulation.runFor(1000 * spell)
      const rate = Math.round((this.commits - before) / spell)
      this.options.onProgress?.(
        `${simulation.now / 1000} s: ${rate} commits a second, ${ledgerLeadersOf(simulation.peers).length} sets`
      )
    }
  }

  /** Runs the step outside the world's own callback, once the peer's processor is free. */
  private soon(peer: SimulatedPeer, step: () => void, delayMs = 0): void {
    const { simulation } = this
    simulation.wheel.after(delayMs + Math.round(peer.cpu!.backlogMs), () =>
      simulation.ownerOf(peer.peerRecord).whenAwake(step)
    )
  }

  private open(peer: SimulatedPeer, index: number): void {
    const [x, , z] = peer.position
    const away = ({ position }: SimulatedPeer): number => Math.hypot(position[0] - x, position[2] - z)
    const others = this.simulation.peers.filter(other => other !== peer)
    const partners = others.sort((a, b) => away(a) - away(b)).slice(0, PARTNERS)
    const counter = `${peer.peerRecord.id}/coins${index}`
    const spawn = (): Ware => ({ id: peer.world.spawn(peer.now, { position: [x, 0.5, z] }), holder: peer })
    const loop: Loop = { peer, partners, counter, wares: [spawn(), spawn()] }
    const fund = (): void =>
      peer.world.keeping.transact(
        peer.now,
        transaction =>
          [peer, ...partners].forEach(({ peerRecord }) => transaction.issue(counter, COINS, peerRecord.id)),
        ({ refusal }) => this.soon(peer, refusal ? fund : () => this.read(loop), refusal ? PAUSE_MS : 0)
      )
    this.soon(peer, fund, 1000)
  }

  private read(loop: Loop): void {
    const { peer, partners, counter } = loop
    if (this.simulation.now >= this.tradesFromMs) return this.turn(loop)
    let open = READS_AT_ONCE
    for (const { peerRecord } of someOf(this.random, [peer, ...partners], READS_AT_ONCE))
      peer.world.keeping.transact(
        peer.now,
        transaction => transaction.count(counter, peerRecord.id),
        () => --open === 0 && this.soon(peer, () => this.read(loop), 2 * this.random() * READ_GAP_MS)
      )
  }

  /** A rival trade is accepted by the other party at the same moment, and needs the same count of coins. */
  private turn(loop: Loop): void {
    const { peer, partners, wares, counter } = loop
    const isContended = this.random() < RIVAL_SHARE
    const deals = wares.slice(0, isContended ? 2 : 1).map((ware, index) => {
      const partner = ware.holder === peer ? oneOf(this.random, partners) : ware.holder
      const [maker, taker] = index === 0 ? [partner, peer] : [peer, partner]
      return { ware, maker, taker, offer: undefined as string | undefined }
    })
    let [unsigned, open, hasFailed] = [deals.length, deals.length, false]
    const ended = (isDone: boolean): void => {
      hasFailed ||= !isDone
      if (--open === 0)
        this.soon(peer, () => (hasFailed ? this.recover(loop) : this.turn(loop)), hasFailed ? PAUSE_MS : 0)
    }
    const acceptAll = (): void => {
      for (const { ware, maker, taker, offer } of deals) {
        const persons = [maker.peerRecord.id, taker.peerRecord.id]
        const trade = { startedAtMs: this.simulation.now, persons, isContended, latencyMs: Infinity }
        this.trades.push(trade)
        if (offer === undefined) ended(false)
        else
          this.accept(taker, offer, trade, isDone => {
            if (isDone) ware.holder = ware.holder === maker ? taker : maker
            ended(isDone)
          })
      }
    }
    const signed = (): void => {
      if (--unsigned === 0) acceptAll()
    }
    for (const deal of deals) {
      const { ware, maker, taker } = deal
      const [item, coin]: Goods[] = [{ objects: [ware.id] }, { counters: { [counter]: 1 } }]
      const [give, want] = ware.holder === maker ? [item, coin] : [coin, item]
      this.soon(maker, () =>
        maker.world.keeping.offer(maker.now, { give, want, to: taker.peerRecord.id }, answer => {
          if (answer.refusal === undefined) deal.offer = answer.value
          // The offer's text takes one way across the network, as it would by chat.
          this.soon(maker, signed, ONE_WAY_MS)
        })
      )
    }
  }

  private accept(taker: SimulatedPeer, offer: string, trade: Trade, ended: (isDone: boolean) => void): void {
    this.soon(taker, () =>
      taker.world.keeping.transact(
        taker.now,
        transaction => transaction.accept(offer),
        ({ refusal }) =>
          this.soon(taker, () => {
            if (refusal === undefined) {
              trade.latencyMs = this.simulation.now - trade.startedAtMs
              this.commits++
            }
            ended(refusal === undefined)
          })
      )
    )
  }

  private recover(loop: Loop): void {
    const { peer, partners } = loop
    for (const ware of loop.wares) {
      const owner = peer.world.find(peer.now, ware.id)?.owner
      ware.holder = partners.find(({ peerRecord }) => peerRecord.id === owner) ?? peer
    }
    this.turn(loop)
  }
}
