// The acts that last a while: carrying an object, driving a pinned one, and racing to grab.
import { CALL_TIMEOUT_MS, type Done, type ObjectMotion, type Vector3 } from '../../../src/world/index.js'
import { between } from '../../kernel/random.js'
import { nameOf } from './census.js'
import type { Racer } from './history.js'
import { QUIET_MS, type Harness, type Target } from './harness.js'
import type { Peer } from '../../engine/peer.js'

const CARRY_MS = [300, 5000] as const
const DRIVE_MS = [2000, 12_000] as const
/** Radii a second: a long drive leaves its driver's sight far behind. */
const DRIVE_SPEED = 0.3

interface Grab {
  peer: Peer
  id: string
  untilMs: number
  isAnswered: boolean
  /** Undefined once the object has been refused or taken away. */
  motion: (() => ObjectMotion) | undefined
}

interface Contest {
  id: string
  startMs: number
  /** When it last had a racer without an answer. */
  openAtMs: number
  entrants: Array<{ grab: Grab; racer: Racer }>
}

export class Grabs {
  private grabs: Grab[] = []
  private contests: Contest[] = []

  constructor(private readonly harness: Harness) {}

  isContested(id: string): boolean {
    return this.contests.some(contest => contest.id === id)
  }

  has(peer: Peer, id: string): boolean {
    return this.grabs.some(grab => grab.peer === peer && grab.id === id)
  }

  carry(peer: Peer, target: Target): void {
    this.grab(peer, target, between(this.harness.random, ...CARRY_MS), () => {})
  }

  drive(peer: Peer, { view, tracked }: Target): void {
    const { simulation, random } = this.harness
    if (this.harness.attempt(() => peer.world.pin(peer.now, tracked.id)) !== undefined) return
    const [startMs, angle, speed] = [simulation.now, 2 * Math.PI * random(), DRIVE_SPEED * simulation.settings.aoi]
    const velocity: Vector3 = [speed * Math.cos(angle), 0, speed * Math.sin(angle)]
    const motion = (): ObjectMotion => {
      const seconds = (simulation.now - startMs) / 1000
      const [x, , z] = view.position
      return { position: [x + velocity[0] * seconds, 1, z + velocity[2] * seconds], velocity }
    }
    tracked.wasHandled = true
    this.harness.stir(tracked.id)
    this.grabs.push({ peer, id: tracked.id, untilMs: startMs + between(random, ...DRIVE_MS), isAnswered: true, motion })
  }

  /** The winner holds on until the race is judged, since a late grab would rightly succeed after a release. */
  race(peers: readonly Peer[], target: Target): void {
    const { simulation, history } = this.harness
    const { id } = target.tracked
    const entrants = peers.map(peer => {
      const racer: Racer = {
        name: nameOf(peer),
        answer: undefined,
        wasToldLost: false,
        isAlive: true,
        isHolding: false
      }
      return { racer, grab: this.grab(peer, target, Infinity, answer => (racer.answer = answer)) }
    })
    this.contests.push({ id, startMs: simulation.now, openAtMs: simulation.now, entrants })
    history.races.push({ object: id, atMs: simulation.now, racers: entrants.map(({ racer }) => racer) })
  }

  lost(peer: Peer, id: string): void {
    for (const grab of this.grabs) if (grab.peer === peer && grab.id === id) grab.motion = undefined
    for (const { grab, racer } of this.contests.flatMap(({ entrants }) => entrants)) {
      if (grab.peer === peer && grab.id === id) racer.wasToldLost = true
    }
  }

  /** All but the racers let go at the next step. */
  letGo(): void {
    for (const grab of this.grabs) if (grab.untilMs !== Infinity) grab.untilMs = 0
  }

  /** At the last step, races are judged as they stand. */
  step(isLast = false): void {
    this.contests = this.contests.filter(contest => {
      if (!this.isDecided(contest) && !isLast) return true
      for (const { grab } of contest.entrants) grab.untilMs = 0
      return false
    })
    this.grabs = this.grabs.filter(grab => this.keep(grab))
  }

  private grab(peer: Peer, { tracked }: Target, holdMs: number, answered: (answer: string) => void): Grab {
    const { harness } = this
    const motion = (): ObjectMotion => ({ position: [peer.position[0] + 1.5, 1.5, peer.position[2]] })
    const grab: Grab = { peer, id: tracked.id, untilMs: harness.simulation.now + holdMs, isAnswered: false, motion }
    const answer = (code: string | undefined): void => {
      grab.isAnswered = true
      if (code !== undefined) grab.motion = undefined
      answered(code ?? 'granted')
    }
    const call = (done: Done): void => peer.world.grab(peer.now, tracked.id, done)
    const refused = harness.ask(peer, `grab of ${tracked.id}`, call, refusal => answer(refusal?.code))
    if (refused !== undefined) answer(refused)
    tracked.wasHandled = true
    harness.stir(tracked.id)
    this.grabs.push(grab)
    return grab
  }

  /** Moves the object or lets it go, and says whether there is more to do. */
  private keep(grab: Grab): boolean {
    const { harness } = this
    const { peer, id, motion } = grab
    harness.stir(id)
    if (!peer.isAlive) return false
    if (peer.isFrozen) return true
    if (motion === undefined) return !grab.isAnswered
    if (harness.simulation.now < grab.untilMs) harness.attempt(() => peer.world.move(peer.now, id, motion()))
    else {
      harness.attempt(() => peer.world.release(peer.now, id, { velocity: [2, 2, 0] }))
      grab.motion = undefined
    }
    return true
  }

  /** A race with two holders stays open: a partition may have caused that, and healing must resolve it. */
  private isDecided(contest: Contest): boolean {
    const { now } = this.harness.simulation
    const living = contest.entrants.filter(({ grab, racer }) => (racer.isAlive = grab.peer.isAlive))
    if (living.some(({ grab }) => grab.peer.isFrozen)) {
      contest.startMs = contest.openAtMs = now
      return false
    }
    for (const { grab, racer } of living) {
      const { world, now: ownNow, peerRecord } = grab.peer
      racer.isHolding = world.find(ownNow, contest.id)?.holder === peerRecord.id
    }
    if (living.some(({ grab }) => !grab.isAnswered) && now - contest.startMs <= CALL_TIMEOUT_MS) contest.openAtMs = now
    return now - contest.openAtMs >= QUIET_MS && living.filter(({ racer }) => racer.isHolding).length < 2
  }
}
