// The acts that last a while: carrying an object, driving a pinned one, and racing to grab.
import { CALL_TIMEOUT_MS, type Done, type ObjectMotion, type Vector3 } from '../../../src/world/index.js'
import { between } from '../../kernel/random.js'
import type { SimulatedPeer } from '../../engine/simulation.js'
import { nameOf } from './census.js'
import type { Racer } from './history.js'
import { QUIET_MS, type Stage, type Target } from './stage.js'

const CARRY_MS = [300, 5000] as const
const DRIVE_MS = [2000, 12_000] as const
/** Radii a second: a long drive leaves its driver's sight far behind. */
const DRIVE_SPEED = 0.3

interface Hand {
  peer: SimulatedPeer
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
  entrants: Array<{ hand: Hand; racer: Racer }>
}

export class Hands {
  private hands: Hand[] = []
  private contests: Contest[] = []

  constructor(private readonly stage: Stage) {}

  isContested(id: string): boolean {
    return this.contests.some(contest => contest.id === id)
  }

  has(peer: SimulatedPeer, id: string): boolean {
    return this.hands.some(hand => hand.peer === peer && hand.id === id)
  }

  carry(peer: SimulatedPeer, target: Target): void {
    this.grab(peer, target, between(this.stage.random, ...CARRY_MS), () => {})
  }

  drive(peer: SimulatedPeer, { view, entry }: Target): void {
    const { simulation, random } = this.stage
    if (this.stage.attempt(() => peer.world.pin(peer.now, entry.id)) !== undefined) return
    const [startMs, angle, speed] = [simulation.now, 2 * Math.PI * random(), DRIVE_SPEED * simulation.settings.aoi]
    const velocity: Vector3 = [speed * Math.cos(angle), 0, speed * Math.sin(angle)]
    const motion = (): ObjectMotion => {
      const seconds = (simulation.now - startMs) / 1000
      const [x, , z] = view.position
      return { position: [x + velocity[0] * seconds, 1, z + velocity[2] * seconds], velocity }
    }
    entry.wasHandled = true
    this.stage.stir(entry.id)
    this.hands.push({ peer, id: entry.id, untilMs: startMs + between(random, ...DRIVE_MS), isAnswered: true, motion })
  }

  /** The winner holds on until the race is judged, since a late grab would rightly succeed after a release. */
  race(peers: readonly SimulatedPeer[], target: Target): void {
    const { simulation, ledger } = this.stage
    const { id } = target.entry
    const entrants = peers.map(peer => {
      const racer: Racer = {
        name: nameOf(peer),
        answer: undefined,
        wasToldLost: false,
        isAlive: true,
        isHolding: false
      }
      return { racer, hand: this.grab(peer, target, Infinity, answer => (racer.answer = answer)) }
    })
    this.contests.push({ id, startMs: simulation.now, openAtMs: simulation.now, entrants })
    ledger.races.push({ object: id, atMs: simulation.now, racers: entrants.map(({ racer }) => racer) })
  }

  lost(peer: SimulatedPeer, id: string): void {
    for (const hand of this.hands) if (hand.peer === peer && hand.id === id) hand.motion = undefined
    for (const { hand, racer } of this.contests.flatMap(({ entrants }) => entrants)) {
      if (hand.peer === peer && hand.id === id) racer.wasToldLost = true
    }
  }

  /** All but the racers let go at the next step. */
  letGo(): void {
    for (const hand of this.hands) if (hand.untilMs !== Infinity) hand.untilMs = 0
  }

  /** At the last step, races are judged as they stand. */
  step(isLast = false): void {
    this.contests = this.contests.filter(contest => {
      if (!this.isDecided(contest) && !isLast) return true
      for (const { hand } of contest.entrants) hand.untilMs = 0
      return false
    })
    this.hands = this.hands.filter(hand => this.keep(hand))
  }

  private grab(peer: SimulatedPeer, { entry }: Target, holdMs: number, answered: (answer: string) => void): Hand {
    const { stage } = this
    const motion = (): ObjectMotion => ({ position: [peer.position[0] + 1.5, 1.5, peer.position[2]] })
    const hand: Hand = { peer, id: entry.id, untilMs: stage.simulation.now + holdMs, isAnswered: false, motion }
    const answer = (code: string | undefined): void => {
      hand.isAnswered = true
      if (code !== undefined) hand.motion = undefined
      answered(code ?? 'granted')
    }
    const grab = (done: Done): void => peer.world.grab(peer.now, entry.id, done)
    const refused = stage.ask(peer, `grab of ${entry.id}`, grab, refusal => answer(refusal?.code))
    if (refused !== undefined) answer(refused)
    entry.wasHandled = true
    stage.stir(entry.id)
    this.hands.push(hand)
    return hand
  }

  /** Moves the object or lets it go, and says whether there is more to do. */
  private keep(hand: Hand): boolean {
    const { stage } = this
    const { peer, id, motion } = hand
    stage.stir(id)
    if (!peer.isAlive) return false
    if (peer.isFrozen) return true
    if (motion === undefined) return !hand.isAnswered
    if (stage.simulation.now < hand.untilMs) stage.attempt(() => peer.world.move(peer.now, id, motion()))
    else {
      stage.attempt(() => peer.world.release(peer.now, id, { velocity: [2, 2, 0] }))
      hand.motion = undefined
    }
    return true
  }

  /** Two holders are left to it, since a partition may have made them and healing must unmake one. */
  private isDecided(contest: Contest): boolean {
    const { now } = this.stage.simulation
    const living = contest.entrants.filter(({ hand, racer }) => (racer.isAlive = hand.peer.isAlive))
    if (living.some(({ hand }) => hand.peer.isFrozen)) {
      contest.startMs = contest.openAtMs = now
      return false
    }
    for (const { hand, racer } of living) {
      const { world, now: ownNow, peerRecord } = hand.peer
      racer.isHolding = world.find(ownNow, contest.id)?.holder === peerRecord.id
    }
    if (living.some(({ hand }) => !hand.isAnswered) && now - contest.startMs <= CALL_TIMEOUT_MS) contest.openAtMs = now
    return now - contest.openAtMs >= QUIET_MS && living.filter(({ racer }) => racer.isHolding).length < 2
  }
}
