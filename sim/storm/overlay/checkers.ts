// What must hold once a world has settled. These see plain data, and nothing of the simulator or of a peer's state.
import { delaunayEdges, MAX_LINKS } from '../../../overlay/index.js'

type Point = readonly [x: number, z: number]

export interface PeerSnapshot {
  id: string
  incarnation: number
  isPlaced: boolean
  /** The truth. */
  position: Point
  site: Point
  /** Avatars see each other only within one. Absent where there are no containers. */
  zone?: number
  linked: readonly string[]
  sees: ReadonlyArray<{ id: string; incarnation: number; position: Point }>
}

export interface Snapshot {
  aoi: number
  peers: readonly PeerSnapshot[]
  canConnect: (a: string, b: string) => boolean
}

/** `look` may list what lies up to a quarter beyond the radius. */
const MAX_REACH = 1.25
/** A standing avatar may be misplaced by rounding, and by a little more from afar. */
const TOLERANCE_METRES = 0.05
const TOLERANCE_PER_METRE = 0.01
/** A border this short, as a share of the distance between two sites, is a tie that either diagonal may win. */
const TIE = 1e-6

/** Each of these returns one line for each violation. */
export function checkPlaces({ peers, aoi }: Snapshot): string[] {
  return peers.flatMap(({ id, isPlaced, site, position }) => {
    if (!isPlaced) return [`${id} is not placed`]
    const strayed = distance(site, position)
    return strayed <= aoi ? [] : [`the site of ${id} is ${metres(strayed)} from its avatar`]
  })
}

export function checkLinks({ peers, canConnect }: Snapshot): string[] {
  const sites = peers.map(peer => peer.site)
  const edges = delaunayEdges(sites)
  const degrees = new Int32Array(peers.length)
  for (const end of edges.flat()) degrees[end]++
  return edges.flatMap(([i, j]) => {
    const [a, b] = [peers[i], peers[j]]
    if (a.linked.includes(b.id) && b.linked.includes(a.id)) return []
    if (!canConnect(a.id, b.id) || Math.max(degrees[i], degrees[j]) > MAX_LINKS || isTie(sites, i, j)) return []
    return [`${a.id} and ${b.id} are Delaunay neighbours, ${metres(distance(a.site, b.site))} apart, with no link`]
  })
}

export function checkViews({ peers, aoi }: Snapshot): string[] {
  const byId = new Map(peers.map(peer => [peer.id, peer]))
  const violations: string[] = []
  for (const watcher of peers) {
    const listed = new Set<string>()
    for (const seen of watcher.sees) {
      const problem = listed.has(seen.id) ? 'twice' : fault(watcher, seen, byId.get(seen.id), aoi)
      if (problem !== undefined) violations.push(`${watcher.id} sees ${seen.id} ${problem}`)
      listed.add(seen.id)
    }
    for (const other of peers) {
      const apart = distance(watcher.position, other.position)
      if (other === watcher || apart > aoi || other.zone !== watcher.zone || listed.has(other.id)) continue
      violations.push(`${watcher.id} misses ${other.id}, ${metres(apart)} away`)
    }
  }
  return violations
}

/** This one must hold all along. */
export function checkLinkCount(id: string, links: number): string[] {
  return links > MAX_LINKS ? [`${id} held ${links} links, above the cap of ${MAX_LINKS}`] : []
}

/** This too must hold all along, since every peer in a storm is honest. */
export function checkBlame(
  id: string,
  garbageCloses: number,
  offences: ReadonlyArray<{ offence: string }> = []
): string[] {
  if (offences.length > 0) return offences.map(({ offence }) => `${id} dropped an honest peer for ${offence}`)
  return garbageCloses > 0 ? [`${id} lost a link for garbage`] : []
}

function fault(
  watcher: PeerSnapshot,
  seen: PeerSnapshot['sees'][number],
  truth: PeerSnapshot | undefined,
  aoi: number
): string | undefined {
  if (truth === undefined) return 'who has gone'
  if (truth === watcher) return 'which is itself'
  if (truth.incarnation !== seen.incarnation) return 'as it was before its restart'
  if (truth.zone !== watcher.zone) return 'through a wall'
  const apart = distance(watcher.position, truth.position)
  if (apart > MAX_REACH * aoi) return `who is ${metres(apart)} away`
  const error = distance(seen.position, truth.position)
  return error <= TOLERANCE_METRES + TOLERANCE_PER_METRE * apart ? undefined : `${metres(error)} from where it is`
}

/** Cuts the bisector of two sites down to the stretch that no other site is nearer to, and sees if any is left. */
function isTie(sites: readonly Point[], i: number, j: number): boolean {
  const [ax, az] = sites[i]
  const [bx, bz] = [sites[j][0] - ax, sites[j][1] - az]
  let [low, high] = [-Infinity, Infinity]
  for (const [x, z] of sites) {
    const [cx, cz] = [x - ax, z - az]
    const side = bx * cz - bz * cx
    const power = cx * (cx - bx) + cz * (cz - bz)
    if (side > 0) high = Math.min(high, power / (2 * side))
    else if (side < 0) low = Math.max(low, power / (2 * side))
    else if (power < 0) return true
  }
  return high - low < TIE
}

function distance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1])
}

function metres(value: number): string {
  return `${value.toFixed(2)} m`
}
