// Who should run an object: the peer whose cell holds it, among those that follow it and are willing and able.
import type { Neighbour } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { groupBy } from '../../model/lists.js'
import type { Vector3 } from '../../model/objects.js'
import { MAX_DECLINED } from '../../wire/record-codec.js'
import { FAR, squareTo } from '../objects/interest.js'
import type { LiveObject } from '../objects/live-object.js'
import { restingFrame } from '../../crdt/frames.js'
import type { Tile } from '../objects/tile.js'
import type { Eagerness } from '../types.js'

/** By the overlay's fingerprint. */
export const EAGERNESS: readonly Eagerness[] = ['shares', 'sheds', 'carries']
/** In radii, added to a peer's distance. */
const HANDICAPS = [0, 16, -3]
/** From inside a container, a peer sees too little of the outside to run it well. */
const TIER_HANDICAP = 6
/** Further out, peers may not know each other. They agree only on who is nearest to the tile's centre. */
const EXACT_RADII = 0.75

/** A slightly nearer peer must stay so for this long, or a crowd would pass everything round and round. */
const RIVAL_MS = 5000
/** A steward whose object so many have declined keeps it, and asks again only after a while. */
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

export class Stewards {
  constructor(private readonly core: Core) {}

  /** The recorded authority while it is there, else whoever would take the object. */
  authorityOf(object: LiveObject): number {
    const { state } = object
    const stands =
      state &&
      state.mode !== 'free' &&
      (state.mode === 'pinned' || this.core.failureDetector.addressOf(state.authority))
    return stands ? state.authority : this.stewardOf(object).incarnation
  }

  stewardOf(object: LiveObject): Neighbour {
    // One who is indoors may stand between two outsiders, who then know it but not each other.
    const onlyArbitrates = !object.isLively && !object.isDynamic
    const best = this.candidates(object.tile, restingFrame(object).position, onlyArbitrates ? 0 : TIER_HANDICAP).at(0)
    return best?.peer ?? this.core.interest.of(object.tile).ranked[0]
  }

  /** Whether this peer has been near for long enough to hold the tile's latest. */
  isAcquainted(tile: Tile): boolean {
    const { interest, surroundings, failureDetector, now } = this.core
    if (!failureDetector.isSettled) return false
    if (failureDetector.company === 0) return true
    return interest.follows(tile)
      ? surroundings.hasFollowed(tile, now - ARRIVAL_MS)
      : now - tile.rootSince >= ARRIVAL_MS
  }

  /** Takes an object that has no authority. The next best hear of it directly, as they may be doing the same. */
  claim(object: LiveObject): void {
    const { authority, stateTransfer, interest } = this.core
    const rivals = this.candidates(object.tile, restingFrame(object).position)
      .map(({ peer }) => peer)
      .filter(peer => peer !== interest.self)
      .slice(0, 2)
    const settleMs = Math.max(
      0,
      ...rivals.map(peer => MIN_SETTLE_MS + (peer.links ? 1.5 * peer.roundTripMs : MAX_SETTLE_MS))
    )
    authority.seize(object, 'stewarded', Math.min(MAX_SETTLE_MS, settleMs))
    if (object.blueprint.behaviours || !object.isLively) for (const rival of rivals) stateTransfer.send(rival, [object])
  }

  /** For the objects on a tile that this peer keeps. */
  watch(object: LiveObject): void {
    const { failureDetector, authority, interest, now, rules, waker } = this.core
    const { state, tile, isFree } = object
    const needsRunning = object.isLively && interest.follows(tile)
    if (state?.mode === 'stewarded' && !object.run && this.remind(object, state.authority)) return
    const isServed =
      object.run !== undefined ||
      state?.mode === 'pinned' ||
      (isFree ? !needsRunning : failureDetector.addressOf(state!.authority))
    if (isServed || !this.isAcquainted(tile)) return void (object.orphanedAt = undefined)
    const { position } = restingFrame(object)
    const turn = interest.follows(tile)
      ? this.candidates(tile, position).findIndex(({ peer }) => peer === interest.self)
      : interest.of(tile).isRoot
        ? 0
        : Infinity
    // From far off, an authority that is alive and well may simply be out of sight.
    const isClose = squareTo(interest.self, { x: position[0], z: position[2] }) <= (rules.aoi / 2) ** 2
    if (!isFree && turn >= NEAREST_TURNS && !(isClose && needsRunning)) return void (object.orphanedAt = undefined)
    if (!isFree && failureDetector.absenceMs(state!.authority, tile) < ABSENT_MS)
      return void (object.orphanedAt = undefined)
    if (now - (object.orphanedAt ??= now) < Math.min(turn, MAX_TURNS) * TURN_MS) return
    if (!needsRunning && !object.isDynamic) authority.free(object)
    else if (!authority.canRun(object) || !interest.follows(tile)) {
      if (!isFree) authority.free(object)
    } else {
      this.claim(object)
      if (object.isDynamic) waker.disturb(waker.boundsOf(object))
    }
  }

  /** A successor that has moved off may never have heard that it is one. Says whether the authority is such a peer. */
  private remind(object: LiveObject, incarnation: number): boolean {
    const { failureDetector, interest, stateTransfer, now } = this.core
    const [address, peer] = [failureDetector.addressOf(incarnation), interest.peer(incarnation)]
    if (!address || !interest.of(object.tile).isRoot || (peer && interest.tierOf(peer, object.tile) !== FAR))
      return false
    if (now - (object.orphanedAt ??= now) < REMIND_MS) return true
    object.orphanedAt = undefined
    stateTransfer.send(address, [object])
    return true
  }

  /** For an object that this peer runs and that is no awake body: those go in clusters. */
  reviewRun(object: LiveObject): void {
    const { now, authority } = this.core
    const run = object.run!
    if (run.mode !== 'stewarded' || now < run.servesFrom || run.waiting.length > 0) return
    if (!object.isLively) return authority.free(object)
    this.reconsider([object], restingFrame(object).position)
  }

  /** Passes the objects on together, if another is clearly better placed or this peer cannot go on. */
  reconsider(objects: readonly LiveObject[], position: Readonly<Vector3>): void {
    const { now, authority, interest, incarnation, rules } = this.core
    const [first] = objects
    const run = first.run!
    const isAble = objects.every(object => authority.canRun(object))
    if (!isAble) for (const object of objects) object.run!.decline(incarnation)
    else if (now - run.since > DECLINED_MS) run.declined = []
    const candidates = this.candidates(first.tile, position).filter(
      ({ peer }) => !run.declined.includes(peer.incarnation)
    )
    const own = candidates.find(({ peer }) => peer === interest.self)
    if (own && run.declined.length >= ENOUGH_DECLINES) return
    // Whoever handed it here can run it, and decides whom to try next.
    const giver = isAble ? undefined : candidates.find(({ peer }) => peer.incarnation === first.state!.incarnation)
    const best = giver ?? (run.declined.length < MAX_DECLINED ? candidates.at(0) : undefined)
    if (!best) return objects.forEach(object => authority.free(object))
    if (best === own) return void (run.rival = undefined)
    if (run.rival?.incarnation !== best.peer.incarnation) run.rival = { incarnation: best.peer.incarnation, since: now }
    // A body mostly comes to rest before a handover would pay, unless another is far more willing.
    const margin = first.isDynamic ? 2 * rules.aoi : interest.vicinity.strayMetres
    const isDue = !own || best.score + margin < own.score || now - run.rival.since >= RIVAL_MS
    if (isDue) authority.handOver(objects, best.peer)
  }

  leave(): void {
    const { authority, incarnation } = this.core
    const successorOf = (object: LiveObject): Neighbour | undefined =>
      this.candidates(object.tile, restingFrame(object).position).find(
        ({ peer }) => peer.incarnation !== incarnation && !object.run!.declined.includes(peer.incarnation)
      )?.peer
    for (const [successor, objects] of groupBy(authority.running, successorOf)) {
      if (successor) authority.handOver(objects, successor)
      else objects.forEach(object => authority.free(object))
    }
  }

  handicapOf({ willingness }: Neighbour): number {
    return HANDICAPS[willingness] ?? 0
  }

  /** Those that follow the tile, this peer included, best first. */
  private candidates(
    tile: Tile,
    [x, , z]: Readonly<Vector3>,
    indoorsHandicap = TIER_HANDICAP
  ): Array<{ peer: Neighbour; score: number }> {
    const { interest, rules } = this.core
    const { self, others } = interest.vicinity
    const point = { x, z }
    const scored = []
    for (const peer of [self, ...others]) {
      const tier = interest.tierOf(peer, tile)
      if (tier === FAR) continue
      const exact = Math.sqrt(squareTo(peer, point))
      const metres = exact <= EXACT_RADII * rules.aoi ? exact : rules.aoi + Math.sqrt(squareTo(peer, tile))
      scored.push({ peer, score: metres + rules.aoi * (tier * indoorsHandicap + this.handicapOf(peer)) })
    }
    return scored.sort((a, b) => a.score - b.score)
  }
}
