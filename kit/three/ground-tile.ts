// One tile of changed land, as triangles. A facet that was shaped or painted is split into square metres, and the rest stay whole.
import { BufferAttribute, BufferGeometry, Vector3 } from 'three'
import type { Peer } from '../../src/browser.js'
import { FACET } from './hills.js'

/** Metres; a whole number of facets. */
export const TILE = 32
/** The facets around a tile are read too, since its edges must be split as theirs are. */
const READ = TILE + 2 * FACET + 1
const SIDE = TILE + 1
/** Heights change by whole centimetres, so less than this is rounding. */
const LEVEL_METRES = 1e-4

export type Surface = Pick<Peer, 'groundAt' | 'paintAt'>

/** Each takes whole metres from the tile's corner. */
interface Samples {
  height: (x: number, z: number) => number
  paint: (x: number, z: number) => string | null
}

function sample(surface: Surface, left: number, top: number): Samples {
  const read = <Value>(valueAt: (x: number, z: number) => Value): ((x: number, z: number) => Value) => {
    const values: Value[] = []
    for (let z = 0; z < READ; z++)
      for (let x = 0; x < READ; x++) values.push(valueAt(left + x - FACET, top + z - FACET))
    return (x, z) => values[x + FACET + (z + FACET) * READ]
  }
  return { height: read((x, z) => surface.groundAt(x, z)), paint: read((x, z) => surface.paintAt(x, z)) }
}

/** Whether two triangles of one colour would misdraw the facet that has this corner. */
function needsSplitting({ height, paint }: Samples, x: number, z: number): boolean {
  const [near, right, left, far] = [
    height(x, z),
    height(x + FACET, z),
    height(x, z + FACET),
    height(x + FACET, z + FACET)
  ]
  for (let j = 0; j <= FACET; j++) {
    for (let i = 0; i <= FACET; i++) {
      const [across, down] = [i / FACET, j / FACET]
      const level =
        i + j <= FACET
          ? near + across * (right - near) + down * (left - near)
          : far + (1 - across) * (left - far) + (1 - down) * (right - far)
      if (Math.abs(height(x + i, z + j) - level) > LEVEL_METRES || paint(x + i, z + j) !== paint(x, z)) return true
    }
  }
  return false
}

/**
 * Half a facet, from its right angle at `corner`: `sign` is 1 where its legs run toward +x and +z, and else -1. Each leg is
 * cut into steps of so many metres. Beside a split facet that is 1, or light would show through the T-junctions.
 */
function putHalf(triangles: number[], corner: number, sign: number, stepX: number, stepZ: number): void {
  const at = (x: number, z: number): number => corner + sign * (x + z * SIDE)
  for (let z = 0; z < FACET; z += stepZ) triangles.push(at(0, z), at(0, z + stepZ), at(stepX, 0))
  for (let x = stepX; x < FACET; x += stepX) triangles.push(at(x, 0), at(0, FACET), at(x + stepX, 0))
}

function trianglesOf(samples: Samples): number[] {
  const split = new Set<number>()
  for (let z = -FACET; z <= TILE; z += FACET)
    for (let x = -FACET; x <= TILE; x += FACET) if (needsSplitting(samples, x, z)) split.add(x + z * READ)
  const stepIn = (x: number, z: number): number => (split.has(x + z * READ) ? 1 : FACET)
  const triangles: number[] = []
  for (let z = 0; z < TILE; z += FACET) {
    for (let x = 0; x < TILE; x += FACET) {
      const corner = x + z * SIDE
      if (stepIn(x, z) === FACET) {
        putHalf(triangles, corner, 1, stepIn(x, z - FACET), stepIn(x - FACET, z))
        putHalf(triangles, corner + FACET * (SIDE + 1), -1, stepIn(x, z + FACET), stepIn(x + FACET, z))
        continue
      }
      for (let square = 0; square < FACET * FACET; square++) {
        const at = corner + (square % FACET) + Math.floor(square / FACET) * SIDE
        triangles.push(at, at + SIDE, at + 1, at + 1, at + SIDE, at + SIDE + 1)
      }
    }
  }
  return triangles
}

/** The share of the points around that are painted, kept to its own side of a half. The line where it is a half is smooth. */
function coverAt({ paint }: Samples, x: number, z: number): number {
  let painted = 0
  for (let j = -1; j <= 1; j++) for (let i = -1; i <= 1; i++) if (paint(x + i, z + j)) painted++
  return (paint(x, z) ? Math.max(5, painted) : Math.min(4, painted)) / 9
}

/**
 * Its origin is its corner at the least x and z. Its attribute `paint` is in sRGB, and all zero where there is none; and
 * `cover` is over a half within the paint's outline.
 */
export function tileAt(surface: Surface, left: number, top: number): BufferGeometry {
  const samples = sample(surface, left, top)
  const { height, paint } = samples
  const [corners, normals] = [0, 1].map(() => new BufferAttribute(new Float32Array(3 * SIDE * SIDE), 3))
  const [colours, normal] = [new DataView(new ArrayBuffer(4 * SIDE * SIDE)), new Vector3()]
  const covers = new BufferAttribute(new Float32Array(SIDE * SIDE), 1)
  for (let at = 0; at < SIDE * SIDE; at++) {
    const [x, z] = [at % SIDE, Math.floor(at / SIDE)]
    corners.setXYZ(at, x, height(x, z), z)
    normal.set(height(x - 1, z) - height(x + 1, z), 2, height(x, z - 1) - height(x, z + 1))
    normal.normalize().toArray(normals.array, 3 * at)
    covers.setX(at, coverAt(samples, x, z))
    const colour = paint(x, z)
    if (colour) colours.setUint32(4 * at, parseInt(`${colour.slice(1)}ff`, 16))
  }
  return new BufferGeometry()
    .setAttribute('position', corners)
    .setAttribute('normal', normals)
    .setAttribute('paint', new BufferAttribute(new Uint8Array(colours.buffer), 4, true))
    .setAttribute('cover', covers)
    .setIndex(trianglesOf(samples))
}
