import { voronoiCells, type Neighbourhood } from '../../overlay/index.js'
import type { CellMap } from '../api/types.js'

/** Cells at the rim have no end, so all are cut to a square that holds every site and two radii more. */
export function cellMap(ownId: string, { site, peers }: Neighbourhood, aoi: number): CellMap {
  const cells = [
    { id: ownId, site, linked: false },
    ...peers.map(peer => ({ id: peer.peerRecord?.id ?? null, site: peer.site, linked: peer.link !== undefined }))
  ]
  const sites = cells.map(cell => cell.site)
  const spread = sites.reduce((most, [x, z]) => Math.max(most, Math.abs(x - site[0]), Math.abs(z - site[1])), 0)
  const polygons = voronoiCells(sites, site, spread + 2 * aoi)
  return { cells: cells.map((cell, index) => ({ ...cell, polygon: polygons[index] })) }
}
