// A stage whose calls on the ledger run the simulation until they are answered.
import type { Settings, SimulatedPeer } from '../../sim/index.js'
import type { Answer, Decree, KeptReplica, KeptState, Transaction } from '../../src/world/index.js'
import { Stage, type Spot } from '../objects/stage.js'

const circle = (count: number, metres = 12): Spot[] =>
  Array.from({ length: count }, (_, i) => [metres * Math.cos(i * 2.4), metres * Math.sin(i * 2.4) + i / 10])

export type Result<T> = { code: string; value?: T; message?: string; why?: string }
type Led<Replica> = Replica & { leader: SimulatedPeer; peers: SimulatedPeer[] }

export const ANYONE = { objects: { keepers: 'anyone' } } as const

export class Bank extends Stage {
  constructor(count = 6, settings: Partial<Settings> = {}) {
    super(circle(count), settings)
  }

  begin<T>(call: (done: Answer<T>) => void): Result<T> {
    const result: Result<T> = { code: 'pending' }
    call(({ refusal, ...rest }) =>
      Object.assign(result, { code: refusal?.code ?? 'ok', message: refusal?.message, why: refusal?.why }, rest)
    )
    return result
  }

  until(holds: () => boolean, seconds = 30): void {
    for (let step = 0; !holds(); step++) {
      if (step > 10 * seconds) throw new Error(`not within ${seconds} s: ${holds.toString()}`)
      this.sim.runFor(100)
    }
  }

  finish<T>(call: (done: Answer<T>) => void): Result<T> {
    const result = this.begin(call)
    this.until(() => result.code !== 'pending', 70)
    return result
  }

  start<T>(peer: SimulatedPeer, run: (transaction: Transaction) => T): Result<T> {
    return this.begin<T>(done =>
      peer.world.keeping.transact(peer.now, run, answer =>
        done(answer.refusal ? answer : { value: answer.value.result })
      )
    )
  }

  transact<T>(peer: SimulatedPeer, run: (transaction: Transaction) => T): Result<T> {
    const result = this.start(peer, run)
    this.until(() => result.code !== 'pending')
    return result
  }

  count(reader: SimulatedPeer, holder = reader): Result<number> {
    return this.transact(reader, t => t.count('coins', holder.peerRecord.id))
  }

  pay(payer: SimulatedPeer, amount: number, to: SimulatedPeer): Result<void> {
    return this.transact(payer, t => t.pay('coins', amount, to.peerRecord.id))
  }

  /** Gives everyone coins. */
  fund(amount = 100): this {
    this.transact(this.peers[0], t => this.peers.forEach(({ peerRecord }) => t.issue('coins', amount, peerRecord.id)))
    return this
  }

  decree(by: SimulatedPeer, decree: Decree): string {
    return this.finish(done => by.world.keeping.decree(by.now, decree, done)).code
  }

  /** Returns once they vote beside the founder. */
  name(...keepers: SimulatedPeer[]): void {
    for (const { peerRecord } of keepers) this.decree(this.peers[0], { keeper: peerRecord.id })
    this.until(() => this.groups().at(0)?.peers.length === keepers.length + 1)
    this.wait(2)
  }

  /** The ids of those that vote in the first group. */
  voters(): string[] {
    const { members = [] } = this.groups().at(0) ?? {}
    return members
      .map(person => [...this.peers, ...this.sim.peers].find(({ peerRecord }) => peerRecord.id === person)!.id)
      .sort()
  }

  /** In the archive. */
  replicas(peer: SimulatedPeer): KeptState['replicas'] {
    return peer.world.keeping.inspect().replicas
  }

  /** Those that vote nowhere. */
  outsiders(): SimulatedPeer[] {
    return this.sim.peers.filter(peer => peer.world.keeping.stats.seats === 0)
  }

  /** The archive's that have a leader. */
  sets(): Array<Led<KeptState['replicas'][number]>> {
    return this.led(peer => this.replicas(peer))
  }

  /** The ledger's that have a leader. */
  groups(): Array<Led<KeptState['ledgerReplicas'][number]>> {
    return this.led(peer => peer.world.keeping.inspect().ledgerReplicas)
  }

  private led<Replica extends KeptReplica>(replicasOf: (peer: SimulatedPeer) => Replica[]): Array<Led<Replica>> {
    return this.sim.peers.flatMap(leader =>
      replicasOf(leader)
        .filter(({ isLeader }) => isLeader)
        .map(replica => ({
          ...replica,
          leader,
          peers: this.sim.peers.filter(({ peerRecord }) => replica.members.includes(peerRecord.id))
        }))
    )
  }

  /** Those that have it on disk. */
  storers(id: string): SimulatedPeer[] {
    return this.sim.peers.filter(peer => peer.world.keeping.inspect().objects.includes(id))
  }

  owners(id: string): Array<string | undefined> {
    return [...new Set(this.sim.peers.map(peer => peer.world.find(peer.now, id)?.owner))]
  }
}

/** Nine peers are too few for two groups, so someone sits in both. Everyone has coins. */
export function twoGroups(): Bank {
  const bank = new Bank(9, { ...ANYONE, latencyMs: [50, 50] }).fund()
  for (const { peerRecord } of bank.peers)
    for (let i = 0; i < 10; i++) bank.start(bank.peers[0], t => t.issue(`pad${i}`, 1, peerRecord.id))
  bank.until(() => bank.groups().length > 1, 60)
  bank.wait(30)
  return bank
}
