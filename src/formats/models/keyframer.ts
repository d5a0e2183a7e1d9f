// The keyframer of a 3DS file: a tree of nodes, each of which may show a mesh. Several may show the same one.
import type { Chunk } from './chunks.js'
import { compose, IDENTITY, product, type Matrix } from './matrix.js'

const [MESH_NODE, FIRST_NODE, LAST_NODE] = [0xb002, 0xb001, 0xb007]
const [ID, HEADER, PIVOT, POSITION, ROTATION, SCALE] = [0xb030, 0xb010, 0xb013, 0xb020, 0xb021, 0xb022]
/** The range of frames, the current one, a title, a copy's name and its bounds. */
const BOOKKEEPING = [0xb008, 0xb009, 0xb00a, 0xb011, 0xb014]
const NO_PARENT = 0xffff
/** A key has a number for each of these bits: tension, continuity, bias and two eases. */
const SPLINE_BITS = [1, 2, 4, 8, 16]

interface Node {
  name: string
  parent: number
  pivot: number[]
  /** Undefined if it has no keys. */
  local?: Matrix
}

/** By a mesh's name, for each copy: from the mesh's own axes to the scene, or undefined to stay as it was saved. */
export function placementsOf(keyframer: Chunk | undefined, notes: Set<string>): Map<string, Array<Matrix | undefined>> {
  const taken = new Set(keyframer?.all(MESH_NODE))
  keyframer?.all(...BOOKKEEPING)
  const [nodes, byId] = [[] as Node[], new Map<number, Node>()]
  // Without ids, nodes count in their order, cameras and lights too.
  const chunks = keyframer?.children.filter(({ kind }) => kind >= FIRST_NODE && kind <= LAST_NODE) ?? []
  for (const [order, chunk] of chunks.entries()) {
    if (!taken.has(chunk)) continue
    nodes.push(nodeOf(chunk, notes))
    byId.set(chunk.first(ID)?.u16() ?? order, nodes.at(-1)!)
  }
  const worlds = new Map<Node, Matrix | undefined>()
  /** Undefined below a camera or a light, and in a cycle of parents. */
  const worldOf = (node: Node | undefined): Matrix | undefined => {
    if (!node || worlds.has(node)) return node && worlds.get(node)
    worlds.set(node, undefined)
    const above = node.parent === NO_PARENT ? IDENTITY : worldOf(byId.get(node.parent))
    return worlds.set(node, above && product(above, node.local ?? IDENTITY)).get(node)
  }
  const placements = new Map<string, Array<Matrix | undefined>>()
  for (const node of nodes) {
    if (!placements.has(node.name)) placements.set(node.name, [])
    const world = node.local && worldOf(node)
    placements.get(node.name)!.push(world && product(world, compose(node.pivot.map(part => -part))))
  }
  return placements
}

function nodeOf(chunk: Chunk, notes: Set<string>): Node {
  chunk.all(...BOOKKEEPING)
  const header = chunk.first(HEADER)
  const [name, , parent] = header ? [header.text(), header.u32(), header.u16()] : ['', 0, NO_PARENT]
  const [position, turn, scale] = [POSITION, ROTATION, SCALE].map(kind =>
    firstKey(chunk.first(kind), kind === ROTATION ? 4 : 3, notes)
  )
  const local = (position ?? turn ?? scale) && compose(position ?? [0, 0, 0], turn && quaternionOf(turn), scale)
  return { name, parent, pivot: chunk.first(PIVOT)?.floats(3) ?? [0, 0, 0], local }
}

function firstKey(track: Chunk | undefined, width: number, notes: Set<string>): number[] | undefined {
  if (!track) return undefined
  const [, , , keys] = [track.u16(), track.u32(), track.u32(), track.u32()]
  if (keys === 0) return undefined
  if (keys > 1) notes.add('Its animation is left out: it stands as at its first keyframe.')
  const [, flags] = [track.u32(), track.u16()]
  track.floats(SPLINE_BITS.filter(bit => flags & bit).length)
  return track.floats(width)
}

/** The angle is clockwise. */
function quaternionOf([angle, ...axis]: number[]): number[] | undefined {
  const length = Math.hypot(...axis)
  return length > 0 ? [...axis.map(part => (-Math.sin(angle / 2) * part) / length), Math.cos(angle / 2)] : undefined
}
