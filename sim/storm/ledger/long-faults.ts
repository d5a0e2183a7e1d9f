// Faults that outlast every timer in the system, and two acts of an operator: restoring a backup, and a recovery.
import { CALL_TIMEOUT_MS } from '../../../src/world/index.js'
import { between, oneOf, someOf } from '../../kernel/random.js'
import { names } from '../overlay/faults.js'
import type { LedgerWorkload } from './workload.js'
import { ledgerReplicasOf, replicasOf, type ShortFaults } from './short-faults.js'
import type { Harness } from './harness.js'
import type { Peer } from '../../engine/peer.js'

export const LONG_FAULTS = ['partition', 'evening', 'tabs', 'backup', 'recovery'] as const
export type LongFault = (typeof LONG_FAULTS)[number]

const MINUTE_MS = 60_000
/** The longest timer is of ten minutes. */
const LONG_MS = 12 * MINUTE_MS
/** Time for every follower to catch up, in a healed network. */
const LULL_MS = 20_000
/** Operations during a long wait. */
const SPARSE_ACTS = 40
const RECOVERY_MS = 60_000
/** For a host that is the only keeper to trade again. */
const BACK_MS = 10_000

export class LongFaults {
  constructor(
    private readonly harness: Harness,
    private readonly workload: LedgerWorkload,
    private readonly shortFaults: ShortFaults
  ) {}

  /** It interrupts the short faults, with transactions in flight. */
  inject(fault: LongFault): void {
    this.harness.pauseAgenda()
    this[fault]()
  }

  private get founder(): Peer {
    return this.harness.simulation.peers.find(({ id }) => id === '0')!
  }

  /** Both sides go on transacting for an hour. */
  partition(): void {
    const { harness } = this
    const { simulation, random } = harness
    this.shortFaults.calm()
    const { peer: voter } = oneOf(random, ledgerReplicasOf(simulation.peers))
    const company = someOf(random, simulation.peers, oneOf(random, [0, Math.floor(simulation.peers.length / 2)]))
    const inside = [...new Set([voter, ...company])]
    simulation.partition({ inside })
    harness.note(`cut off ${names(inside)} for an hour`)
    this.transactFor(60 * MINUTE_MS)
  }

  /** All peers crash at once. Next day the founder is back with a few and a stranger, and the rest come late. */
  evening(): void {
    const { harness, shortFaults } = this
    const { simulation, random } = harness
    shortFaults.calm()
    const [{ founder }, all] = [this, simulation.peers]
    const isOnlyKeeper = harness.keepers === 1
    shortFaults.takeDown(all)
    harness.note('all crash for the night')
    harness.runFor(between(random, 1, 14) * 60 * MINUTE_MS, Infinity)
    for (const peer of new Set([founder, ...someOf(random, all, oneOf(random, [0, 1, 3]))])) shortFaults.restart(peer)
    harness.note(`join ${harness.enter().id}`)
    harness.runFor(BACK_MS)
    if (isOnlyKeeper) this.workload.issue(this.founder, founder.peerRecord.id)
    this.transactFor(LONG_MS)
  }

  /** Most close within ten seconds. Those whom the ledger and the archive can spare never come back. */
  tabs(): void {
    const { harness, shortFaults } = this
    const { simulation, random } = harness
    shortFaults.calm()
    const { founder } = this
    const others = simulation.peers.filter(peer => peer !== founder)
    const closing = someOf(random, others, Math.ceil(between(random, 0.5, 1) * others.length))
    for (const peer of closing) {
      if (random() < 0.3) shortFaults.depart(peer)
      shortFaults.takeDown([peer])
      this.transactFor(10_000 / closing.length, 1)
    }
    harness.note(`the tabs of ${names(closing)} have closed`)
    harness.runFor(CALL_TIMEOUT_MS)
    if (harness.keepers === 1) this.workload.issue(this.founder, founder.peerRecord.id)
    this.transactFor(LONG_MS)
  }

  /** A voter forgets 15 s of transactions. The others are there, so nothing need be lost. */
  backup(): void {
    const { harness } = this
    const { simulation, random } = harness
    this.lull()
    const { peer } = oneOf(random, ledgerReplicasOf(simulation.peers))
    const backup = new Map(peer.disk.stored)
    this.transactFor(15_000, 60)
    this.lull()
    simulation.restart(peer, { backup })
    harness.note(`put back the old disk of ${peer.id}`)
    harness.runFor(LULL_MS)
  }

  /** A ledger shard loses its quorum for good. A copy of everything survives, so the recovery may lose nothing. */
  recovery(): void {
    const { harness } = this
    const { simulation } = harness
    this.lull()
    const { founder } = this
    const doomed = this.majorityToLose()
    for (const peer of doomed) {
      if (peer === founder) simulation.restart(peer, { wipe: true })
      else {
        harness.departed.add(peer.peerRecord.id)
        simulation.crash(peer)
      }
    }
    harness.note(`${names(doomed)} lose their disks: a group's majority`)
    this.transactFor(LONG_MS)
    let outcome: string | undefined
    const { world, now } = this.founder
    world.keeping.recover(
      now,
      simulation.now,
      answer => (outcome = answer.refusal ? answer.refusal.message : JSON.stringify(answer.value))
    )
    for (const endMs = simulation.now + RECOVERY_MS; outcome === undefined && simulation.now < endMs;)
      this.transactFor(1000, 3)
    harness.note(`recover: ${outcome}`)
    harness.recoveries++
    // A recovery leaves the founder as the only keeper.
    if (harness.keepers !== 'anyone') harness.keepers = 1
  }

  /** Every shard keeps a replica. A ledger shard with one voter is exempt, since its learners have copies. */
  private majorityToLose(): Peer[] {
    const { simulation, random } = this.harness
    const ledgerShards = ledgerReplicasOf(simulation.peers)
    const shards = [...replicasOf(simulation.peers), ...ledgerShards.filter(({ members }) => members.length > 1)]
    for (let tries = 0; tries < 100; tries++) {
      const { members } = oneOf(random, ledgerShards)
      const persons = someOf(random, members, Math.ceil(members.length / 2))
      if (shards.every(shard => shard.members.some(person => !persons.includes(person))))
        return simulation.peers.filter(({ peerRecord }) => persons.includes(peerRecord.id))
    }
    throw new Error('no majority can be lost with a copy of everything left')
  }

  private lull(): void {
    this.shortFaults.calm()
    this.harness.runFor(LULL_MS)
    this.harness.runUntil(() => !this.harness.isBusy, CALL_TIMEOUT_MS)
  }

  private transactFor(durationMs: number, acts = SPARSE_ACTS): void {
    const { harness } = this
    for (let act = 0; act < acts; act++) {
      if (harness.actors.length > 0) this.workload.act(oneOf(harness.random, harness.actors))
      harness.runFor(durationMs / acts, 1000)
    }
  }
}
