// Who should run an object: the peer whose cell holds it, among those that follow it and are willing and able.
import type { Neighbour } from '../../../overlay/index.js'
import { restingFrame } from '../../crdt/frames.js'
import { groupBy } from '../../model/lists.js'
import { metresTo, squareTo } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { MAX_DECLINED } from '../../wire/record-codec.js'
import type { State } from '../../wire/records.js'
import { FAR } from '../objects/interest.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'
import { isAhead, versionSum } from './roles.js'

/** By willingness: the radii that are added to a peer's distance. */
const HANDICAPS = [0, 16, -3]
/** From inside a container, a peer sees too little of the outside to run it well. */
const TIER_HANDICAP = 6
/** Further out, peers may not know each other. They agree only on who is nearest to the tile's centre. */
const EXACT_RADII = 0.75

/** A slightly nearer peer must stay so for this long, or a crowd would pass everything round and round. */
const RIVAL_MS = 5000
/** Once this many have declined an object, its steward keeps it, and asks again only after a while. */
const ENOUGH_DECLINES = 3
const DECLINED_MS = 60_000
/** A steward that has moved off hands over well within this, if it knows. */
const REMIND_MS = 2000
/** For a probe to be answered, twice. */
const ABSENT_MS = 1500
/** For the tile to arrive, so that a newcomer does not start from an old state. */
const ARRIVAL_MS = 1500
/** Each better-placed peer gets this long to take an orphan, since it may lack a behaviour. */
const TURN_MS = 1000
const MAX_TURNS = 8
const NEAREST_TURNS = 4
const MIN_SETTLE_MS = 250
const MAX_SETTLE_MS = 1200

type Parts = Needs<
  | 'neighbours'
  | 'runs'
  | 'authority'
  | 'waker'
  | 'interest'
  | 'surroundings'
  | 'stateTransfer'
  | 'failureDetector'
  | 'behaviours'
  | 'requestQueue'
>

type Candidate = { peer: Neighbour; score: number }

export class Stewards {
  /** Since when each has needed an authority, and had none that answers, under this state. */
  private readonly orphans = new WeakMap<LiveObject, { state: State | undefined; since: number }>()
  private readonly upgradeAskedAt = new WeakMap<LiveObject, number>()

  constructor(private readonly parts: Parts) {}

  /** The recorded authority while it is there, else whoever would take the object. */
  authorityOf(object: LiveObject): number {
    const { state } = object
    if (!state || state.mode === 'free') return this.stewardOf(object).incarnation
    const stands = state.mode === 'pinned' || this.parts.failureDetector.addressOf(state.authority)
    return stands ? state.authority : this.stewardOf(object).incarnation
  }

  stewardOf(object: LiveObject): Neighbour {
    // One who is indoors may stand between two outsiders, who then know it but not each other.
    const onlyArbitrates = !object.isLively && !object.isDynamic
    const best = this.candidates(object, undefined, onlyArbitrates ? 0 : TIER_HANDICAP).at(0)
    return best?.peer ?? this.parts.interest.of(object.tile).ranked[0]
  }

  /** Whether this peer has been near for long enough to hold the tile's latest. */
  isAcquainted(tile: Tile): boolean {
    const { interest, surroundings, now, neighbours } = this.parts
    if (!neighbours.isSettled) return false
    if (neighbours.company === 0) return true
    return interest.follows(tile)
      ? surroundings.hasFollowed(tile, now - ARRIVAL_MS)
      : now - tile.rootSince >= ARRIVAL_MS
  }

  /** Takes an object that has no authority. The next best hear of it directly, as they may be doing the same. */
  claim(object: LiveObject): void {
    const { authority, stateTransfer, neighbours } = this.parts
    const others = this.candidates(object).filter(({ peer }) => peer !== neighbours.self)
    const rivals = others.slice(0, 2).map(({ peer }) => peer)
    const waits = rivals.map(peer => MIN_SETTLE_MS + (peer.links ? 1.5 * peer.roundTripMs : MAX_SETTLE_MS))
    authority.seize(object, 'stewarded', Math.min(MAX_SETTLE_MS, Math.max(0, ...waits)))
    if (object.blueprint.behaviours || !object.isLively) for (const rival of rivals) stateTransfer.send(rival, [object])
  }

  /** For the objects on a tile that this peer keeps. */
  watch(object: LiveObject): void {
    const { failureDetector, authority, interest, rules, waker, runs, neighbours } = this.parts
    const { state, tile, isFree } = object
    const isFollowed = interest.follows(tile)
    const needsRunning = object.isLively && isFollowed
    if (state?.mode === 'stewarded' && !runs.get(object) && this.remind(object, state.authority)) return
    if (needsRunning && state?.mode === 'stewarded' && !runs.has(object)) this.offerUpgrade(object)
    const isServed =
      runs.has(object) ||
      state?.mode === 'pinned' ||
      (isFree ? !needsRunning : failureDetector.addressOf(state!.authority))
    if (isServed || !this.isAcquainted(tile)) return void this.orphans.delete(object)
    const { position } = restingFrame(object)
    let turn = !isFollowed && interest.of(tile).isRoot ? 0 : Infinity
    if (isFollowed) turn = this.candidates(object).findIndex(({ peer }) => peer === neighbours.self)
    // From far off, an authority that is alive and well may simply be out of sight.
    const isClose = squareTo(neighbours.self, { x: position[0], z: position[2] }) <= (rules.aoi / 2) ** 2
    if (!isFree && turn >= NEAREST_TURNS && !(isClose && needsRunning)) return void this.orphans.delete(object)
    if (!isFree && failureDetector.absenceMs(state!.authority, tile) < ABSENT_MS)
      return void this.orphans.delete(object)
    if (this.orphanedMs(object) < Math.min(turn, MAX_TURNS) * TURN_MS) return
    if (!needsRunning && !object.isDynamic) authority.free(object)
    else if (!authority.canRun(object) || !isFollowed) {
      if (!isFree) authority.free(object)
    } else {
      this.claim(object)
      if (object.isDynamic) waker.wakeAround(object)
    }
  }

  /** A peer with newer code asks for the object, or one that was left open would run the old code for everyone. */
  private offerUpgrade(object: LiveObject): void {
    const { now, behaviours, authority, requestQueue } = this.parts
    if (!authority.canRun(object) || !isAhead(behaviours, object) || requestQueue.isAsking(object)) return
    if (now - (this.upgradeAskedAt.get(object) ?? -Infinity) < RIVAL_MS) return
    this.upgradeAskedAt.set(object, now)
    requestQueue.ask(object, { verb: 'upgrade', data: versionSum(behaviours, object) })
  }

  private orphanedMs(object: LiveObject): number {
    const { now } = this.parts
    const known = this.orphans.get(object)
    if (known && known.state === object.state) return now - known.since
    this.orphans.set(object, { state: object.state, since: now })
    return 0
  }

  /** A successor that has moved off may never have heard that it is one. Says whether the authority is such a peer. */
  private remind(object: LiveObject, incarnation: number): boolean {
    const { failureDetector, interest, stateTransfer, neighbours } = this.parts
    const [address, peer] = [failureDetector.addressOf(incarnation), neighbours.peer(incarnation)]
    if (!address || !interest.of(object.tile).isRoot || (peer && interest.tierOf(peer, object.tile) !== FAR))
      return false
    if (this.orphanedMs(object) < REMIND_MS) return true
    this.orphans.delete(object)
    stateTransfer.send(address, [object])
    return true
  }

  /** For an object that this peer runs. Awake bodies are reviewed in clusters instead. */
  reviewRun(object: LiveObject): void {
    const { now, authority, runs, behaviours } = this.parts
    const run = runs.get(object)!
    if (run.mode !== 'stewarded' || run.isSettling(now)) return
    if (!object.isLively) return authority.free(object)
    const isMigrating = now - run.since < RIVAL_MS && authority.canRun(object) && isAhead(behaviours, object)
    if (!isMigrating) this.reconsider([object])
  }

  /** Passes the objects on together, if another is clearly better placed or this peer cannot go on. */
  reconsider(objects: readonly LiveObject[], position?: Readonly<Vector3>): void {
    const { now, authority, incarnation, rules, runs, neighbours } = this.parts
    const [first] = objects
    const run = runs.get(first)!
    const isAble = objects.every(object => authority.canRun(object))
    if (!isAble) for (const object of objects) runs.get(object)!.decline(incarnation)
    else if (now - run.since > DECLINED_MS) run.declined = []
    // It may have been given newer code since it declined.
    else run.declined = run.declined.filter(other => other !== incarnation)
    const candidates = this.candidates(first, position).filter(({ peer }) => !run.declined.includes(peer.incarnation))
    const own = candidates.find(({ peer }) => peer === neighbours.self)
    if (own && run.declined.length >= ENOUGH_DECLINES) return
    // Whoever handed it here can run it, and decides whom to try next.
    const giver = isAble ? undefined : candidates.find(({ peer }) => peer.incarnation === first.state!.incarnation)
    const best = giver ?? (run.declined.length < MAX_DECLINED ? candidates.at(0) : undefined)
    if (!best) return objects.forEach(object => authority.free(object))
    if (best === own) return void (run.rival = undefined)
    if (run.rival?.incarnation !== best.peer.incarnation) run.rival = { incarnation: best.peer.incarnation, since: now }
    // A body mostly comes to rest before a handover would pay, unless another is far more willing.
    const margin = first.isDynamic ? 2 * rules.aoi : neighbours.vicinity.strayMetres
    const isDue = !own || best.score + margin < own.score || now - run.rival.since >= RIVAL_MS
    if (isDue) authority.handOver(objects, best.peer)
  }

  leave(): void {
    const { authority, incarnation, runs } = this.parts
    const successorOf = (object: LiveObject): Neighbour | undefined =>
      this.candidates(object).find(
        ({ peer }) => peer.incarnation !== incarnation && !runs.get(object)!.declined.includes(peer.incarnation)
      )?.peer
    for (const [successor, objects] of groupBy(runs.keys(), successorOf)) {
      if (successor) authority.handOver(objects, successor)
      else objects.forEach(object => authority.free(object))
    }
  }

  handicapOf({ willingness }: Neighbour): number {
    return HANDICAPS[willingness] ?? 0
  }

  /** Those that follow its tile, this peer included, best first. */
  private candidates(object: LiveObject, at = restingFrame(object).position, indoors = TIER_HANDICAP): Candidate[] {
    const { interest, rules, neighbours } = this.parts
    const { self, others } = neighbours.vicinity
    const [{ tile }, point] = [object, { x: at[0], z: at[2] }]
    const scored = []
    for (const peer of [self, ...others]) {
      const tier = interest.tierOf(peer, tile)
      if (tier === FAR) continue
      const exact = metresTo(peer, point)
      const metres = exact <= EXACT_RADII * rules.aoi ? exact : rules.aoi + metresTo(peer, tile)
      scored.push({ peer, score: metres + rules.aoi * (tier * indoors + this.handicapOf(peer)) })
    }
    return scored.sort((a, b) => a.score - b.score)
  }
}
