// Who should run an object: the peer whose cell holds it, among those that follow it and are willing and able.
import type { Neighbour } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { groupBy } from '../../model/lists.js'
import type { Vector3 } from '../../model/objects.js'
import { MAX_DECLINED } from '../../wire/record-codec.js'
import { FAR, squareTo } from '../objects/interest.js'
import type { Entry } from '../objects/live-object.js'
import { restingFrame } from '../../crdt/frames.js'
import type { Shelf } from '../objects/tile.js'
import type { Eagerness } from '../types.js'

/** By the overlay's mark. */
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
/** For the shelf to arrive, so that a newcomer does not start from an old state. */
const ARRIVAL_MS = 1500
/** Each better-placed peer gets this long to take an orphan, since it may lack a behaviour. */
const TURN_MS = 1000
const MAX_TURNS = 8
const NEAREST_TURNS = 4
const MIN_SETTLE_MS = 250
const MAX_SETTLE_MS = 1200

export class Stewarding {
  constructor(private readonly core: Core) {}

  /** The recorded authority while it is there, else whoever would take the object. */
  authorityOf(entry: Entry): number {
    const { state } = entry
    const stands =
      state && state.mode !== 'free' && (state.mode === 'pinned' || this.core.presence.addressOf(state.authority))
    return stands ? state.authority : this.stewardOf(entry).tag
  }

  stewardOf(entry: Entry): Neighbour {
    // One who is indoors may stand between two outsiders, who then know it but not each other.
    const onlyArbitrates = !entry.isLively && !entry.isDynamic
    const best = this.candidates(entry.shelf, restingFrame(entry).position, onlyArbitrates ? 0 : TIER_HANDICAP).at(0)
    return best?.peer ?? this.core.plans.of(entry.shelf).ranked[0]
  }

  /** Whether this peer has been near for long enough to hold the shelf's latest. */
  isAcquainted(shelf: Shelf): boolean {
    const { plans, surroundings, presence, now } = this.core
    if (!presence.isSettled) return false
    if (presence.company === 0) return true
    return plans.follows(shelf)
      ? surroundings.hasFollowed(shelf, now - ARRIVAL_MS)
      : now - shelf.rootSince >= ARRIVAL_MS
  }

  /** Takes an object that has no authority. The next best hear of it directly, as they may be doing the same. */
  claim(entry: Entry): void {
    const { authority, copying, plans } = this.core
    const rivals = this.candidates(entry.shelf, restingFrame(entry).position)
      .map(({ peer }) => peer)
      .filter(peer => peer !== plans.self)
      .slice(0, 2)
    const settleMs = Math.max(
      0,
      ...rivals.map(peer => MIN_SETTLE_MS + (peer.links ? 1.5 * peer.roundTripMs : MAX_SETTLE_MS))
    )
    authority.seize(entry, 'stewarded', Math.min(MAX_SETTLE_MS, settleMs))
    if (entry.blueprint.behaviours || !entry.isLively) for (const rival of rivals) copying.send(rival, [entry])
  }

  /** For the objects on a shelf that this peer keeps. */
  watch(entry: Entry): void {
    const { presence, authority, plans, now, rules, waking } = this.core
    const { state, shelf, isFree } = entry
    const needsRunning = entry.isLively && plans.follows(shelf)
    if (state?.mode === 'stewarded' && !entry.run && this.remind(entry, state.authority)) return
    const isServed =
      entry.run !== undefined ||
      state?.mode === 'pinned' ||
      (isFree ? !needsRunning : presence.addressOf(state!.authority))
    if (isServed || !this.isAcquainted(shelf)) return void (entry.orphanedAt = undefined)
    const { position } = restingFrame(entry)
    const turn = plans.follows(shelf)
      ? this.candidates(shelf, position).findIndex(({ peer }) => peer === plans.self)
      : plans.of(shelf).isRoot
        ? 0
        : Infinity
    // From far off, an authority that is alive and well may simply be out of sight.
    const isClose = squareTo(plans.self, { x: position[0], z: position[2] }) <= (rules.aoi / 2) ** 2
    if (!isFree && turn >= NEAREST_TURNS && !(isClose && needsRunning)) return void (entry.orphanedAt = undefined)
    if (!isFree && presence.absenceMs(state!.authority, shelf) < ABSENT_MS) return void (entry.orphanedAt = undefined)
    if (now - (entry.orphanedAt ??= now) < Math.min(turn, MAX_TURNS) * TURN_MS) return
    if (!needsRunning && !entry.isDynamic) authority.free(entry)
    else if (!authority.canRun(entry) || !plans.follows(shelf)) {
      if (!isFree) authority.free(entry)
    } else {
      this.claim(entry)
      if (entry.isDynamic) waking.disturb(waking.boundsOf(entry))
    }
  }

  /** A successor that has moved off may never have heard that it is one. Says whether the authority is such a peer. */
  private remind(entry: Entry, tag: number): boolean {
    const { presence, plans, copying, now } = this.core
    const [address, peer] = [presence.addressOf(tag), plans.peer(tag)]
    if (!address || !plans.of(entry.shelf).isRoot || (peer && plans.tierOf(peer, entry.shelf) !== FAR)) return false
    if (now - (entry.orphanedAt ??= now) < REMIND_MS) return true
    entry.orphanedAt = undefined
    copying.send(address, [entry])
    return true
  }

  /** For an object that this peer runs and that is no awake body: those go in clusters. */
  reviewRun(entry: Entry): void {
    const { now, authority } = this.core
    const run = entry.run!
    if (run.mode !== 'stewarded' || now < run.servesFrom || run.waiting.length > 0) return
    if (!entry.isLively) return authority.free(entry)
    this.reconsider([entry], restingFrame(entry).position)
  }

  /** Passes the objects on together, if another is clearly better placed or this peer cannot go on. */
  reconsider(entries: readonly Entry[], position: Readonly<Vector3>): void {
    const { now, authority, plans, tag, rules } = this.core
    const [first] = entries
    const run = first.run!
    const isAble = entries.every(entry => authority.canRun(entry))
    if (!isAble) for (const entry of entries) entry.run!.decline(tag)
    else if (now - run.since > DECLINED_MS) run.declined = []
    const candidates = this.candidates(first.shelf, position).filter(({ peer }) => !run.declined.includes(peer.tag))
    const own = candidates.find(({ peer }) => peer === plans.self)
    if (own && run.declined.length >= ENOUGH_DECLINES) return
    // Whoever handed it here can run it, and decides whom to try next.
    const giver = isAble ? undefined : candidates.find(({ peer }) => peer.tag === first.state!.tag)
    const best = giver ?? (run.declined.length < MAX_DECLINED ? candidates.at(0) : undefined)
    if (!best) return entries.forEach(entry => authority.free(entry))
    if (best === own) return void (run.rival = undefined)
    if (run.rival?.tag !== best.peer.tag) run.rival = { tag: best.peer.tag, since: now }
    // A body mostly comes to rest before a handover would pay, unless another is far more willing.
    const margin = first.isDynamic ? 2 * rules.aoi : plans.vicinity.strayMetres
    const isDue = !own || best.score + margin < own.score || now - run.rival.since >= RIVAL_MS
    if (isDue) authority.handOver(entries, best.peer)
  }

  leave(): void {
    const { authority, tag } = this.core
    const successorOf = (entry: Entry): Neighbour | undefined =>
      this.candidates(entry.shelf, restingFrame(entry).position).find(
        ({ peer }) => peer.tag !== tag && !entry.run!.declined.includes(peer.tag)
      )?.peer
    for (const [successor, entries] of groupBy(authority.running, successorOf)) {
      if (successor) authority.handOver(entries, successor)
      else entries.forEach(entry => authority.free(entry))
    }
  }

  handicapOf({ mark }: Neighbour): number {
    return HANDICAPS[mark] ?? 0
  }

  /** Those that follow the shelf, this peer included, best first. */
  private candidates(
    shelf: Shelf,
    [x, , z]: Readonly<Vector3>,
    indoorsHandicap = TIER_HANDICAP
  ): Array<{ peer: Neighbour; score: number }> {
    const { plans, rules } = this.core
    const { self, others } = plans.vicinity
    const point = { x, z }
    const scored = []
    for (const peer of [self, ...others]) {
      const tier = plans.tierOf(peer, shelf)
      if (tier === FAR) continue
      const exact = Math.sqrt(squareTo(peer, point))
      const metres = exact <= EXACT_RADII * rules.aoi ? exact : rules.aoi + Math.sqrt(squareTo(peer, shelf))
      scored.push({ peer, score: metres + rules.aoi * (tier * indoorsHandicap + this.handicapOf(peer)) })
    }
    return scored.sort((a, b) => a.score - b.score)
  }
}
