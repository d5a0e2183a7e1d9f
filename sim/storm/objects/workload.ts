// Keeps a storm's peers acting on the objects that they see, and then has the outcome checked.
import { distance } from '../../../src/model/maths.js'
import { between, oneOf, someOf, type Random } from '../../kernel/random.js'
import { STEP_MS } from '../../workloads/movement/walkers.js'
import type { Simulation } from '../../engine/simulation.js'
import { checkCopies, checkLooks, checkStewards } from './agreement.js'
import { EventTracker, STAY_MS } from './events.js'
import { Editor } from './edits.js'
import { nameOf, takeCensus, watcherOf, type Census } from './census.js'
import { markForfeits } from './forfeits.js'
import { Grabs } from './grabs.js'
import { emptyHistory } from './history.js'
import { checkAnswers, checkChanges, checkCounts, checkEvents, checkRaces } from './guarantees.js'
import { isOwner, isPortable, mayEdit, Harness, type Target } from './harness.js'
import type { Peer } from '../../engine/peer.js'

interface Plan {
  count: number
  isClean: boolean
  hasBodies: boolean
  /** How long the faults go on. */
  durationMs: number
}

/** How much the checks had to work on. */
export interface Tally {
  spawned: number
  /** With a living holder at the end. */
  present: number
  /** Acknowledged. */
  edits: number
  races: number
  /** Events that a receiver was bound to get. */
  owedEvents: number
  /** These two count only in a clean storm: acknowledged adds, and changes of steward of a counter that had any. */
  adds: number
  handovers: number
}

/** Repeats weight the draw. */
const ACTS = ['set', 'set', 'set', 'move', 'remove', 'emit', 'emit', 'carry', 'race', 'drive', 'add', 'add'] as const
const ACTS_PER_PEER_SECOND = 0.4
/** All objects are spawned within this share of the storm, and at most this share of them is removed. */
const SPAWNING_SHARE = 0.6
const REMOVED_SHARE = 0.2
const STEWARD_SAMPLE_MS = 1000
/** Together these span a timer's period. */
const EARLIER_CENSUSES = 4
const CENSUS_GAP_MS = 700

export class ObjectWorkload {
  private readonly harness: Harness
  private readonly editor: Editor
  private readonly grabs: Grabs
  private readonly events: EventTracker
  /** Of each counter. */
  private readonly stewards = new Map<string, string>()
  private spawns = 0
  private removals = 0
  private handovers = 0
  private present = 0

  constructor(
    private readonly simulation: Simulation,
    private readonly plan: Plan,
    private readonly random: Random
  ) {
    this.harness = new Harness(simulation, emptyHistory(plan.isClean), random)
    this.editor = new Editor(this.harness, plan.hasBodies)
    this.grabs = new Grabs(this.harness)
    this.events = new EventTracker(this.harness, this.editor.rooms)
  }

  get tally(): Tally {
    const { objects, races, owed, isClean } = this.harness.history
    const all = [...objects.values()]
    return {
      spawned: objects.size,
      present: this.present,
      edits: all.flatMap(({ edits }) => edits).filter(({ isAcknowledged }) => isAcknowledged).length,
      races: races.length,
      owedEvents: owed.length,
      adds: isClean ? all.reduce((sum, { adds }) => sum + adds.acknowledged, 0) : 0,
      handovers: this.handovers
    }
  }

  /** Runs a fault, and records which changes were lost with the peers that it removed. */
  underFault<T>(fault: () => T): T {
    const { peers } = this.simulation
    // A copy in mid-handoff may be the last one, and its peer must then take it back.
    const census = takeCensus(peers, true)
    const outcome = fault()
    markForfeits(this.harness.history, census, new Set(peers.filter(({ isAlive }) => !isAlive).map(nameOf)))
    return outcome
  }

  /** One step's new acts. */
  act(): void {
    const { random, plan } = this
    const { actors } = this.harness
    if (actors.length === 0) return
    const due = plan.count * Math.min(1, this.simulation.now / (SPAWNING_SHARE * plan.durationMs))
    for (; this.spawns < due; this.spawns++) this.editor.spawn(oneOf(random, actors))
    for (const peer of actors) if (random() < (ACTS_PER_PEER_SECOND * STEP_MS) / 1000) this.actAs(peer)
  }

  /** After each step: takes in what the peers were told, and carries on what they began. */
  follow(): void {
    const { simulation, grabs, events } = this
    for (const peer of simulation.peers) {
      for (const event of peer.events.splice(0)) events.heard(peer, event)
      for (const id of peer.lost.splice(0)) grabs.lost(peer, id)
      for (const { id, behaviour, error } of peer.failures.splice(0)) {
        this.harness.history.failures.push(`the ${behaviour} of ${id} threw in ${nameOf(peer)}: ${String(error)}`)
      }
    }
    grabs.step()
    events.step()
    if (this.plan.isClean && simulation.now % STEWARD_SAMPLE_MS === 0) this.countHandovers()
  }

  calm(): void {
    this.grabs.letGo()
  }

  /** Sends a last round of events over the healed network, watches for a few seconds, and checks. */
  finish(): string[] {
    const { simulation, harness, random } = this
    const { history } = harness
    this.grabs.step(true)
    for (const peer of harness.actors) {
      for (const target of someOf(random, harness.targets(peer), 2)) this.events.emit(peer, target, true)
    }
    this.wait(STAY_MS - EARLIER_CENSUSES * CENSUS_GAP_MS)
    const earlier: Census[] = []
    for (; earlier.length < EARLIER_CENSUSES; this.wait(CENSUS_GAP_MS)) earlier.push(takeCensus(simulation.peers))
    const census = takeCensus(simulation.peers)
    const snapshot = { aoi: simulation.settings.aoi, watchers: simulation.peers.map(watcherOf), census, earlier }
    this.present = [...census.values()].filter(copies => copies.some(({ isRemoved }) => !isRemoved)).length
    return interleaved([
      ...[checkCopies, checkStewards, checkLooks].map(check => check(snapshot)),
      ...[checkChanges, checkCounts, checkRaces, checkAnswers, checkEvents].map(check => check(history, snapshot))
    ])
  }

  private wait(durationMs: number): void {
    for (let waitedMs = 0; waitedMs < durationMs; waitedMs += STEP_MS) {
      this.simulation.runFor(STEP_MS)
      this.follow()
    }
  }

  private actAs(peer: Peer): void {
    const { harness, editor, grabs, random } = this
    const isEditable = ({ view }: Target): boolean => mayEdit(peer, view)
    const isFree = (target: Target): boolean => isEditable(target) && !grabs.isContested(target.view.id)
    const isMovable = (target: Target): boolean =>
      isPortable(target) && isFree(target) && !grabs.has(peer, target.view.id)
    const isOwn = ({ view }: Target): boolean => isOwner(peer, view)
    const isCounter = ({ tracked }: Target): boolean => tracked.kind === 'counter'
    const acts: Record<(typeof ACTS)[number], [fits: (target: Target) => boolean, act: (target: Target) => void]> = {
      set: [isEditable, target => this.setTogether(peer, target)],
      move: [isMovable, target => editor.move(peer, target)],
      remove: [target => isFree(target) && isOwn(target) && !isCounter(target), target => this.remove(peer, target)],
      emit: [isEditable, target => this.events.emit(peer, target, this.plan.isClean)],
      carry: [isMovable, target => grabs.carry(peer, target)],
      race: [one => isMovable(one) && one.view.shared && harness.isQuiet(one.tracked), one => this.race(peer, one)],
      drive: [target => isMovable(target) && isOwn(target), target => grabs.drive(peer, target)],
      add: [isCounter, target => editor.add(peer, target)]
    }
    const [fits, act] = acts[oneOf(random, ACTS)]
    const fitting = harness.targets(peer).filter(fits)
    if (fitting.length > 0) act(oneOf(random, fitting))
  }

  private setTogether(peer: Peer, target: Target): void {
    const key = oneOf(this.random, ['a', 'b', 'c'])
    const rivals = target.view.shared ? this.rivals(peer, target, oneOf(this.random, [0, 0, 1, 2])) : []
    for (const each of [{ peer, target }, ...rivals]) this.editor.set(each.peer, each.target, key)
  }

  private remove(peer: Peer, target: Target): void {
    if (this.removals >= REMOVED_SHARE * this.spawns) return
    this.removals++
    this.editor.remove(peer, target)
  }

  private race(peer: Peer, target: Target): void {
    const rivals = this.rivals(peer, target, Math.floor(between(this.random, 1, 4)))
    if (rivals.length > 0) this.grabs.race([peer, ...rivals.map(rival => rival.peer)], target)
  }

  /** Up to `count` others who see the object, each with its own view. */
  private rivals(peer: Peer, { view, tracked }: Target, count: number): Array<{ peer: Peer; target: Target }> {
    const { aoi } = this.simulation.settings
    const near = this.harness.actors.filter(
      other => other !== peer && distance(other.position, view.worldPosition) <= aoi
    )
    return someOf(this.random, near, count).flatMap(other => {
      const target = this.harness.targets(other).find(seen => seen.tracked === tracked)
      return target === undefined ? [] : [{ peer: other, target }]
    })
  }

  private countHandovers(): void {
    for (const [id, copies] of takeCensus(this.simulation.peers)) {
      const stewards = copies.filter(({ isSteward }) => isSteward)
      if (stewards.length !== 1 || !this.harness.history.objects.get(id)?.adds.acknowledged) continue
      if ((this.stewards.get(id) ?? stewards[0].peer) !== stewards[0].peer) this.handovers++
      this.stewards.set(id, stewards[0].peer)
    }
  }
}

/** The first of each list, then the second: a report that is cut short still shows every kind of violation. */
function interleaved(lists: readonly string[][]): string[] {
  const ranked = lists.flatMap(list => list.map((line, rank) => ({ line, rank })))
  return ranked.sort((a, b) => a.rank - b.rank).map(({ line }) => line)
}
