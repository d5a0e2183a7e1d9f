// A stage whose calls on the ledger run the simulation until they are answered.
import type { Settings, SimulatedPeer } from '../../sim/index.js'
import type { Answer, KeptState, Transaction } from '../../src/world/index.js'
import { Stage, type Spot } from '../objects/stage.js'

export const circle = (count: number, metres = 12): Spot[] =>
  Array.from({ length: count }, (_, i) => [metres * Math.cos(i * 2.4), metres * Math.sin(i * 2.4) + i / 10])

export type Result<T> = { code: string; value?: T; message?: string }

export class Bank extends Stage {
  constructor(count = 6, settings: Partial<Settings> = {}) {
    super(circle(count), settings)
  }

  begin<T>(call: (done: Answer<T>) => void): Result<T> {
    const result: Result<T> = { code: 'pending' }
    call(({ refusal, ...rest }) =>
      Object.assign(result, { code: refusal?.code ?? 'ok', message: refusal?.message }, rest)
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

  seats(peer: SimulatedPeer): KeptState['seats'] {
    return peer.world.keeping.inspect().seats
  }

  /** Those that have a leader. */
  sets(): Array<KeptState['seats'][number] & { leader: SimulatedPeer; peers: SimulatedPeer[] }> {
    return this.sim.peers.flatMap(leader =>
      this.seats(leader)
        .filter(({ isLeader }) => isLeader)
        .map(seat => ({ ...seat, leader, peers: this.sim.peers.filter(({ card }) => seat.members.includes(card.id)) }))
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
