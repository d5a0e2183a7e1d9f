// What the peers of a ledger storm do. Each acts on what it sees or was told, which may be stale.
import type { Goods, Transaction } from '../../../src/world/index.js'
import { between, oneOf, someOf } from '../../kernel/random.js'
import type { Effect, Item } from './history.js'
import { Declined, type Operation, type Harness } from './harness.js'
import type { Peer } from '../../engine/peer.js'

const FIRST_COINS = 100
/** Racers start up to this far apart. */
const RACE_MS = [0, 0, 50, 400]

export class LedgerWorkload {
  /** The founder's coins, as the ledger names them. */
  coins = ''
  /** By person: the items that it has taken, or found in its inventory. */
  private readonly stowed = new Map<string, Set<string>>()
  private readonly acknowledged = new Set<Item>()
  private offers = 0
  private races = 0

  constructor(private readonly harness: Harness) {}

  /** One transaction for each person. */
  issueCoins(founder: Peer): void {
    this.coins = `${founder.peerRecord.id}/coins`
    for (const to of this.harness.names.keys()) this.issue(founder, to)
  }

  /** It must commit. */
  issue(founder: Peer, to: string): void {
    const effects: Effect[] = [{ kind: 'pay', counter: this.coins, amount: FIRST_COINS, to }]
    const run = (transaction: Transaction): void => transaction.issue('coins', FIRST_COINS, to)
    this.harness.transact(founder, { what: `issues coins to ${to}`, effects, run, mustCommit: true })
  }

  /** `bytes` of text that does not deflate much make the shards split. */
  spawn(peer: Peer, bytes: number): void {
    const { harness } = this
    const codes = Array.from({ length: bytes }, () => 40 + Math.floor(50 * harness.random()))
    const text = String.fromCharCode(...codes)
    const item: Item = { id: '', creator: peer.peerRecord.id, position: harness.placeNear(peer), isPromised: false }
    item.id = peer.world.spawn(peer.now, { position: item.position, props: { text } }, refusal => {
      if (refusal === undefined) this.acknowledged.add(item)
    })
    harness.history.items.push(item)
  }

  /** An acknowledged item is on its creator's disk at least. In a calm world, it is on others' too. */
  promise(isCalm: boolean): void {
    for (const item of this.acknowledged) item.isPromised ||= isCalm || !this.harness.departed.has(item.creator)
  }

  act(peer: Peer): void {
    const acts = [
      () => this.give(peer, 1),
      () => this.give(peer, oneOf(this.harness.random, [2, 3])),
      () => this.trade(peer),
      () => this.trade(peer),
      () => this.pay(peer),
      () => this.stow(peer),
      () => this.harness.recheck(peer),
      () => (this.harness.random() < 0.5 ? this.raceForName() : this.readInventory(peer))
    ]
    if (this.harness.names.size > 1) oneOf(this.harness.random, acts)()
  }

  gift(peer: Peer, item: string, to: string): Operation {
    const effects: Effect[] = [{ kind: 'move', item, from: peer.peerRecord.id, to }]
    return { what: `gives ${item} to ${to}`, effects, run: transaction => transaction.give(item, to) }
  }

  /** One item, to several at once. */
  private give(peer: Peer, times: number): void {
    const item = this.itemOf(peer, peer.peerRecord.id)
    if (item === undefined) return
    for (let i = 0; i < times; i++) this.race(peer, this.gift(peer, item, this.other(peer)))
  }

  /** Several at once may overdraw. */
  private pay(peer: Peer): void {
    for (let times = oneOf(this.harness.random, [1, 1, 3]); times > 0; times--) {
      const [amount, to] = [this.amount(), this.other(peer)]
      const effects: Effect[] = [{ kind: 'pay', counter: this.coins, amount, from: peer.peerRecord.id, to }]
      this.race(peer, { what: `pays ${amount} to ${to}`, effects, run: t => t.pay('coins', amount, to) })
    }
  }

  /** An item for an item or for coins. Several may accept, while its maker withdraws it or gives the item away. */
  private trade(maker: Peer): void {
    const { harness } = this
    const { random } = harness
    const from = maker.peerRecord.id
    const rivals = harness.actors.filter(peer => peer !== maker)
    const takers = someOf(random, rivals, oneOf(random, [1, 1, 2, 3]))
    const item = this.itemOf(maker, from)
    if (takers.length === 0) return
    const wanted = random() < 0.5 || item === undefined ? this.itemOf(maker, takers[0].peerRecord.id) : undefined
    const goodsOf = (id?: string): Goods => (id ? { objects: [id] } : { counters: { coins: this.amount() } })
    if (item === undefined && wanted === undefined) return
    const [give, want, offer] = [goodsOf(item), goodsOf(wanted), this.offers++]
    const to = takers.length === 1 && random() < 0.5 ? takers[0].peerRecord.id : undefined
    const hand = (text: string): void => {
      for (const taker of takers) {
        const effects: Effect[] = [
          { kind: 'accept', offer },
          ...this.effectsOf(give, from, taker.peerRecord.id),
          ...this.effectsOf(want, taker.peerRecord.id, from)
        ]
        const what = `accepts offer ${offer} of ${from}: ${JSON.stringify(give)} for ${JSON.stringify(want)}`
        this.race(taker, { what, effects, run: transaction => transaction.accept(text) })
      }
      const twist = random()
      const effects: Effect[] = [{ kind: 'withdraw', offer }]
      if (twist < 0.15) this.race(maker, { what: `withdraws offer ${offer}`, effects, run: t => t.withdraw(text) })
      else if (twist < 0.3 && item !== undefined) this.race(maker, this.gift(maker, item, this.other(maker)))
    }
    maker.world.keeping.offer(maker.now, { give, want, to }, answer => {
      if (answer.refusal === undefined) hand(answer.value)
    })
  }

  private stow(peer: Peer): void {
    const { harness } = this
    const item = this.itemOf(peer, peer.peerRecord.id)
    if (item === undefined) return
    const stowed = this.stowedBy(peer.peerRecord.id)
    const isDrop = stowed.has(item)
    const position = harness.placeNear(peer)
    const run = (transaction: Transaction): void => {
      if (transaction.get(item).stowed !== isDrop) throw new Declined()
      if (isDrop) transaction.drop(item, position)
      else transaction.take(item)
    }
    const effect: Effect = isDrop ? { kind: 'drop', item, position } : { kind: 'take', item }
    const operation = { what: `${effect.kind}s ${item}`, effects: [effect], run }
    harness.transact(peer, operation, () => (isDrop ? stowed.delete(item) : stowed.add(item)))
    if (harness.random() < 0.2) this.race(peer, this.gift(peer, item, this.other(peer)))
  }

  private readInventory(peer: Peer): void {
    peer.world.keeping.inventory(peer.now, answer => {
      if (answer.refusal === undefined) this.stowed.set(peer.peerRecord.id, new Set(answer.value.map(({ id }) => id)))
    })
  }

  private raceForName(): void {
    const { random, actors } = this.harness
    const path = `/place${this.races++}`
    for (const peer of someOf(random, actors, oneOf(random, [2, 3, 4]))) {
      const effects: Effect[] = [{ kind: 'name', path, owner: peer.peerRecord.id }]
      this.race(peer, { what: `claims ${path}`, effects, run: t => t.name(path, { position: [0, 0, 0] }) })
    }
  }

  private race(peer: Peer, operation: Operation): void {
    const { harness } = this
    harness.later(harness.random() * oneOf(harness.random, RACE_MS), () => harness.transact(peer, operation))
  }

  /** One that `peer` takes to be `owner`'s. */
  private itemOf(peer: Peer, owner: string): string | undefined {
    if (!peer.isReady) return undefined
    const seen = peer.world.look(peer.now).flatMap(view => (view.owner === owner ? [view.id] : []))
    return oneOf(this.harness.random, owner === peer.peerRecord.id ? [...seen, ...this.stowedBy(owner)] : seen)
  }

  private effectsOf({ objects = [], counters = {} }: Goods, from: string, to: string): Effect[] {
    return [
      ...objects.map((item): Effect => ({ kind: 'move', item, from, to })),
      ...Object.values(counters).map((amount): Effect => ({ kind: 'pay', counter: this.coins, amount, from, to }))
    ]
  }

  private stowedBy(person: string): Set<string> {
    if (!this.stowed.has(person)) this.stowed.set(person, new Set())
    return this.stowed.get(person)!
  }

  /** Anyone else who has ever entered. */
  private other(peer: Peer): string {
    const others = [...this.harness.names.keys()].filter(person => person !== peer.peerRecord.id)
    return oneOf(this.harness.random, others)
  }

  private amount(): number {
    return Math.ceil(between(this.harness.random, 0.01, 0.6) * FIRST_COINS)
  }
}
