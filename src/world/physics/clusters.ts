// Bodies that touch, or are about to, have one authority: so a stack on a cell border stands. They pass on and fall
// asleep together.
import type { Neighbour } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { add, ZERO } from '../../model/maths.js'
import type { Entry } from '../objects/live-object.js'
import { radiusOf, restingFrame } from '../../crdt/frames.js'
import { Spheres, type Sphere } from './spheres.js'

const MARGIN_METRES = 0.2
/** The side with this many times more bodies keeps them all. Between near equals, whose counts the two may see differently, tags decide. */
const OUTNUMBERS = 2

export function reviewClusters(core: Core): void {
  const { surroundings, authority, bodies } = core
  const own = [...authority.running].filter(entry => bodies.isOwn(entry))
  if (own.length === 0) return
  const others = surroundings.solids.filter(
    entry => entry.isDynamic && !entry.run && entry.state?.mode === 'stewarded' && !entry.isAsleep
  )
  const spheres = [...own, ...others].map(item => ({
    item,
    centre: authority.latestPose(item).position,
    radius: radiusOf(item, restingFrame(item)) + MARGIN_METRES
  }))
  const index = new Spheres(spheres)
  const taken = new Set<Sphere<Entry>>()
  for (const seed of spheres.slice(0, own.length)) if (!taken.has(seed)) review(core, index.chain([seed], taken))
}

function review(core: Core, cluster: ReadonlyArray<Sphere<Entry>>): void {
  const { authority, bodies, stewarding } = core
  const mine = cluster.map(({ item }) => item).filter(entry => entry.run)
  if (mine.some(({ run }) => core.now < run!.servesFrom || run!.waiting.length > 0)) return
  if (mine.every(entry => bodies.isResting(entry))) return mine.forEach(entry => fallAsleep(core, entry))
  const winner = winnerOf(core, cluster, mine)
  if (winner) return authority.handOver(mine, winner)
  const centre = cluster.reduce((sum, { centre }) => add(sum, centre, 1 / cluster.length), ZERO)
  const mustYield = !core.plans.follows(mine[0].shelf) || !mine.every(entry => authority.canRun(entry))
  if (mine.length === cluster.length || mustYield) stewarding.reconsider(mine, centre)
}

/** The other authority in the cluster that should have all of it, if there is one. */
function winnerOf(
  { plans, stewarding }: Core,
  cluster: ReadonlyArray<Sphere<Entry>>,
  mine: readonly Entry[]
): Neighbour | undefined {
  const counts = new Map<number, number>()
  for (const { item } of cluster) counts.set(item.state!.authority, (counts.get(item.state!.authority) ?? 0) + 1)
  let best = plans.self
  for (const [tag, count] of counts) {
    const peer = plans.peer(tag)
    if (!peer || peer === best || mine.some(({ run }) => run!.declined.includes(tag))) continue
    const ratio = count / counts.get(best.tag)!
    const bySize = ratio > OUTNUMBERS ? -1 : ratio < 1 / OUTNUMBERS ? 1 : 0
    if ((stewarding.handicapOf(peer) - stewarding.handicapOf(best) || bySize || tag - best.tag) < 0) best = peer
  }
  return best === plans.self ? undefined : best
}

function fallAsleep({ authority }: Core, entry: Entry): void {
  entry.run!.isAsleep = true
  if (entry.blueprint.behaviours?.length) authority.checkpoint(entry)
  else authority.free(entry)
}
