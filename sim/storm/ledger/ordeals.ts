// Faults that outlast every timer in the system, and the two acts of a person: a backup put back, and a recovery.
import { CALL_TIMEOUT_MS } from '../../../src/world/index.js'
import { between, oneOf, someOf } from '../../kernel/random.js'
import type { SimulatedPeer } from '../../engine/simulation.js'
import { names } from '../overlay/faults.js'
import type { Dealing } from './dealing.js'
import { ledgerReplicasOf, replicasOf, type Faults } from './faults.js'
import type { Stage } from './stage.js'

export const ORDEALS = ['partition', 'evening', 'tabs', 'backup', 'recovery'] as const
export type Ordeal = (typeof ORDEALS)[number]

const MINUTE_MS = 60_000
/** The longest timer is of ten minutes. */
const LONG_MS = 12 * MINUTE_MS
/** Time for every follower to catch up, in a healed network. */
const LULL_MS = 20_000
/** Acts in a long wait. */
const SPARSE_ACTS = 40
const RECOVERY_MS = 60_000
/** For a host that is the only keeper to trade again. */
const BACK_MS = 10_000

export class Ordeals {
  constructor(
    private readonly stage: Stage,
    private readonly dealing: Dealing,
    private readonly harm: Faults
  ) {}

  /** It begins in the middle of the other faults, and of deals. */
  undergo(ordeal: Ordeal): void {
    this.stage.pauseAgenda()
    this[ordeal]()
  }

  private get founder(): SimulatedPeer {
    return this.stage.simulation.peers.find(({ id }) => id === '0')!
  }

  /** Both sides go on dealing for an hour. */
  partition(): void {
    const { stage } = this
    const { simulation, random } = stage
    this.harm.calm()
    const { peer: voter } = oneOf(random, ledgerReplicasOf(simulation.peers))
    const company = someOf(random, simulation.peers, oneOf(random, [0, Math.floor(simulation.peers.length / 2)]))
    const inside = [...new Set([voter, ...company])]
    simulation.partition({ inside })
    stage.note(`cut off ${names(inside)} for an hour`)
    this.dealFor(60 * MINUTE_MS)
  }

  /** All lids close at once. Next day the founder is back with a few and a stranger, and the rest come late. */
  evening(): void {
    const { stage, harm } = this
    const { simulation, random } = stage
    harm.calm()
    const [{ founder }, all] = [this, simulation.peers]
    const isOnlyKeeper = stage.keepers === 1
    harm.takeDown(all)
    stage.note('all crash for the night')
    stage.runFor(between(random, 1, 14) * 60 * MINUTE_MS, Infinity)
    for (const peer of new Set([founder, ...someOf(random, all, oneOf(random, [0, 1, 3]))])) harm.restart(peer)
    stage.note(`join ${stage.enter().id}`)
    stage.runFor(BACK_MS)
    if (isOnlyKeeper) this.dealing.issue(this.founder, founder.peerRecord.id)
    this.dealFor(LONG_MS)
  }

  /** Most close within ten seconds. Those whom the ledger and the archive can spare never come back. */
  tabs(): void {
    const { stage, harm } = this
    const { simulation, random } = stage
    harm.calm()
    const { founder } = this
    const others = simulation.peers.filter(peer => peer !== founder)
    const closing = someOf(random, others, Math.ceil(between(random, 0.5, 1) * others.length))
    for (const peer of closing) {
      if (random() < 0.3) harm.depart(peer)
      harm.takeDown([peer])
      this.dealFor(10_000 / closing.length, 1)
    }
    stage.note(`the tabs of ${names(closing)} have closed`)
    stage.runFor(CALL_TIMEOUT_MS)
    if (stage.keepers === 1) this.dealing.issue(this.founder, founder.peerRecord.id)
    this.dealFor(LONG_MS)
  }

  /** A voter forgets a quarter of a minute of deals. The others are there, so nothing need be lost. */
  backup(): void {
    const { stage } = this
    const { simulation, random } = stage
    this.lull()
    const { peer } = oneOf(random, ledgerReplicasOf(simulation.peers))
    const backup = new Map(peer.disk.stored)
    this.dealFor(15_000, 60)
    this.lull()
    simulation.restart(peer, { backup })
    stage.note(`put back the old disk of ${peer.id}`)
    stage.runFor(LULL_MS)
  }

  /** A group loses its majority for good. A copy of everything survives, so the recovery may lose nothing. */
  recovery(): void {
    const { stage } = this
    const { simulation } = stage
    this.lull()
    const { founder } = this
    const doomed = this.majorityToLose()
    for (const peer of doomed) {
      if (peer === founder) simulation.restart(peer, { wipe: true })
      else {
        stage.departed.add(peer.peerRecord.id)
        simulation.crash(peer)
      }
    }
    stage.note(`${names(doomed)} lose their disks: a group's majority`)
    this.dealFor(LONG_MS)
    let outcome: string | undefined
    const { world, now } = this.founder
    world.keeping.recover(
      now,
      simulation.now,
      answer => (outcome = answer.refusal ? answer.refusal.message : JSON.stringify(answer.value))
    )
    for (const endMs = simulation.now + RECOVERY_MS; outcome === undefined && simulation.now < endMs;)
      this.dealFor(1000, 3)
    stage.note(`recover: ${outcome}`)
    stage.recoveries++
    // The founder is now the only keeper.
    if (stage.keepers !== 'anyone') stage.keepers = 1
  }

  /** Each set of the archive keeps a member, and so does each group but one of a sole voter, who has learners. */
  private majorityToLose(): SimulatedPeer[] {
    const { simulation, random } = this.stage
    const groups = ledgerReplicasOf(simulation.peers)
    const sets = [...replicasOf(simulation.peers), ...groups.filter(({ members }) => members.length > 1)]
    for (let tries = 0; tries < 100; tries++) {
      const { members } = oneOf(random, groups)
      const persons = someOf(random, members, Math.ceil(members.length / 2))
      if (sets.every(set => set.members.some(person => !persons.includes(person))))
        return simulation.peers.filter(({ peerRecord }) => persons.includes(peerRecord.id))
    }
    throw new Error('no majority can be lost with a copy of everything left')
  }

  private lull(): void {
    this.harm.calm()
    this.stage.runFor(LULL_MS)
    this.stage.runUntil(() => !this.stage.isBusy, CALL_TIMEOUT_MS)
  }

  private dealFor(durationMs: number, acts = SPARSE_ACTS): void {
    const { stage } = this
    for (let act = 0; act < acts; act++) {
      if (stage.actors.length > 0) this.dealing.act(oneOf(stage.random, stage.actors))
      stage.runFor(durationMs / acts, 1000)
    }
  }
}
