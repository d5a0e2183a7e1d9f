// Who listens at the rendezvous: the peers furthest north-east, north-west, south-east and south-west. In a Delaunay graph only the furthest
// has no neighbour further out, so every partition has exactly one holder of each post, and no message elects it.
import { equalBytes, type Neighbourhood, type Overlay } from '../../overlay/index.js'

const DIRECTIONS = [
  [1, 1],
  [1, -1],
  [-1, 1],
  [-1, -1]
]
const ALL_POSTS = 2 ** DIRECTIONS.length - 1

export interface Standing {
  site: readonly [x: number, z: number]
  /** One bit for each direction. */
  posts: number
  isPlaced: boolean
  /** How many others it knows. */
  known: number
  knows(key: Uint8Array): boolean
}

function postsIn({ site: [x, z], peers }: Neighbourhood): number {
  return DIRECTIONS.reduce((posts, [dx, dz], bit) => {
    const isOutdone = peers.some(({ site }) => (site[0] - x) * dx + (site[1] - z) * dz > 0)
    return isOutdone ? posts : posts | (1 << bit)
  }, 0)
}

export function standingOf(overlay: Pick<Overlay, 'neighbourhood' | 'isPlaced'>): Standing {
  const neighbourhood = overlay.neighbourhood()
  const { site, peers } = neighbourhood
  const { isPlaced } = overlay
  // Without a link, what it remembers of others says nothing.
  const isAlone = peers.every(({ link }) => link === undefined)
  return {
    site,
    posts: isAlone ? ALL_POSTS : isPlaced ? postsIn(neighbourhood) : 0,
    isPlaced,
    known: isAlone ? 0 : peers.length,
    knows: key => !isAlone && peers.some(({ peerRecord }) => peerRecord && equalBytes(peerRecord.key, key))
  }
}
