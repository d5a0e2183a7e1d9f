// Bodies that touch, or are about to, have one authority: so a stack on a cell border stands. They pass on and fall
// asleep together.
import type { Neighbour } from '../../../overlay/index.js'
import { restingRadius } from '../../crdt/frames.js'
import { add, ZERO } from '../../model/maths.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'
import { Spheres, type Sphere } from './spheres.js'

const MARGIN_METRES = 0.2
/** The side with this many times more bodies takes all. Near equals may count differently, so their ids decide. */
const OUTNUMBERS = 2

type Cluster = ReadonlyArray<Sphere<LiveObject>>
type Parts = Needs<'neighbours' | 'runs' | 'authority' | 'stewards' | 'bodies' | 'poses' | 'interest' | 'surroundings'>

export function reviewClusters(parts: Parts): void {
  const { surroundings, bodies, runs, poses } = parts
  const own = [...runs.keys()].filter(object => bodies.isOwn(object))
  if (own.length === 0) return
  const others = surroundings.solids.filter(
    object => object.isDynamic && !runs.get(object) && object.state?.mode === 'stewarded' && !object.isAsleep
  )
  const spheres = [...own, ...others].map(item => ({
    item,
    centre: poses.latest(item).position,
    radius: restingRadius(item) + MARGIN_METRES
  }))
  const index = new Spheres(spheres)
  const taken = new Set<Sphere<LiveObject>>()
  for (const seed of spheres.slice(0, own.length)) if (!taken.has(seed)) review(parts, index.chain([seed], taken))
}

function review(parts: Parts, cluster: Cluster): void {
  const { authority, bodies, stewards, runs, now } = parts
  const mine = cluster.map(({ item }) => item).filter(object => runs.get(object))
  if (mine.some(object => runs.get(object)!.isSettling(now))) return
  if (mine.every(object => bodies.isResting(object))) return mine.forEach(object => fallAsleep(parts, object))
  const winner = winnerOf(parts, cluster, mine)
  if (winner) return authority.handOver(mine, winner)
  const centre = cluster.reduce((sum, { centre }) => add(sum, centre, 1 / cluster.length), ZERO)
  const mustYield = !parts.interest.follows(mine[0].tile) || !mine.every(object => authority.canRun(object))
  if (mine.length === cluster.length || mustYield) stewards.reconsider(mine, centre)
}

/** The other authority in the cluster that should have all of it, if there is one. */
function winnerOf({ neighbours, stewards, runs }: Parts, cluster: Cluster, mine: LiveObject[]): Neighbour | undefined {
  const counts = new Map<number, number>()
  for (const { item } of cluster) counts.set(item.state!.authority, (counts.get(item.state!.authority) ?? 0) + 1)
  let best = neighbours.self
  for (const [incarnation, count] of counts) {
    const peer = neighbours.peer(incarnation)
    if (!peer || peer === best || mine.some(object => runs.get(object)!.declined.includes(incarnation))) continue
    const ratio = count / counts.get(best.incarnation)!
    const bySize = ratio > OUTNUMBERS ? -1 : ratio < 1 / OUTNUMBERS ? 1 : 0
    if ((stewards.handicapOf(peer) - stewards.handicapOf(best) || bySize || incarnation - best.incarnation) < 0)
      best = peer
  }
  return best === neighbours.self ? undefined : best
}

function fallAsleep({ authority, runs }: Parts, object: LiveObject): void {
  runs.get(object)!.isAsleep = true
  if (object.hasBehaviours) authority.checkpoint(object)
  else authority.free(object)
}
