// One moment of a run, as the replay page draws it.
import { voronoiCells } from '../../overlay/index.js'
import type { Peer } from '../engine/peer.js'
import type { Simulation } from '../engine/simulation.js'
import { settledOf } from '../metrics/consistency.js'
import { Grid } from '../metrics/grid.js'
import type { Movement } from '../workloads/movement/movement.js'

/** Peers are named by their place in `ids`. Lists of pairs are flat, and lengths are decimetres from the area's corner. */
export interface Frame {
  t: number
  ids: string[]
  places: number[]
  cells: number[][]
  links: number[]
  /** A watcher, and one in its radius whom it does not list. */
  missed: number[]
}

/** Only the first thread gets it. */
export function frameOf(simulation: Simulation, { area }: Movement, t: number, hasSites: boolean): Frame | undefined {
  const { members: peers, settings, now } = simulation
  const ranks = new Map(peers.map((peer, rank) => [peer.index, rank]))
  const flat = (points: ReadonlyArray<readonly [number, number]>): number[] =>
    points.flatMap(([x, z]) => [Math.round(10 * (x - area.x)), Math.round(10 * (z - area.z))])
  const places = peers.map(({ position: [x, , z] }) => [x, z] as const)
  const middle = [area.x + area.size / 2, area.z + area.size / 2] as const
  const settled = settledOf({ now, peers })
  const [xs, zs] = [0, 2].map(axis => Float64Array.from(settled, ({ position }) => position[axis]))
  const grid = new Grid(xs, zs, settings.aoi)
  const linksOf = (peer: Peer): number[] =>
    [...peer.ends.values()].flatMap(({ isOpen, farIndex }) => {
      const [rank, other] = [ranks.get(peer.index)!, ranks.get(farIndex) ?? -1]
      return isOpen && other > rank ? [rank, other] : []
    })
  const missedBy = (watcher: Peer): number[] => {
    const [x, , z] = watcher.position
    const seen = new Set([watcher.id, ...simulation.look(watcher).map(({ id }) => id)])
    const unseen = grid.near(x, z).filter(other => !seen.has(settled[other].id))
    return unseen.flatMap(other => [ranks.get(watcher.index)!, ranks.get(settled[other].index)!])
  }
  const sites = hasSites ? simulation.collect(peers, ({ overlay }) => overlay.neighbourhood().site, 1) : []
  const links = simulation.collect(peers, linksOf, 1).flat()
  const missed = simulation.collect(settled, missedBy, 1).flat()
  if (simulation.network.team.rank > 0) return undefined
  const cells = voronoiCells(sites, middle, area.size / 2 + settings.aoi / 2).map(flat)
  return { t, ids: peers.map(({ id }) => id), places: flat(places), cells, links, missed }
}
