// Trees, stones and flowers. They are decoration that follows from the place, so everyone has the same landmarks.
import {
  Color,
  ConeGeometry,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  Matrix4,
  OctahedronGeometry,
  Vector3,
  type BufferGeometry
} from 'three'
import { scramble } from '../looks.js'
import { isInBox } from '../objects/rays.js'
import { nearestFirst, type Piece } from '../objects/survey.js'
import { hazyMaterial, presence } from './haze.js'
import type { Shadows } from './shadows.js'
import { assemble, Copies } from './shapes.js'

/** People first appear about the origin, which stays free of anything that could hide them. */
const CLEARING = 32
/** Each is checked against every plant. */
const MAX_BUILDINGS = 64

interface Kind {
  shape: BufferGeometry
  /** One grows at most in each square of this many metres. */
  spacing: number
  chance: number
  /** Metres within which it is drawn. */
  range: number
  /** The radius of its shadow; only tall things have one. */
  shadow: number
}

function kinds(): Kind[] {
  const trunk = (height: number): [BufferGeometry, string] => [
    new CylinderGeometry(0.16, 0.26, height, 5, 1, true).translate(0, height / 2, 0),
    '#8a6552'
  ]
  const pine = assemble(
    trunk(2.4),
    [new ConeGeometry(1.9, 3.4, 6).translate(0, 3.9, 0), '#2c7f70'],
    [new ConeGeometry(1.3, 2.9, 6).translate(0, 5.8, 0), '#3c967a']
  )
  const blossom = assemble(
    trunk(3.2),
    [new IcosahedronGeometry(1.9).translate(0, 4.3, 0), '#f7a8a0'],
    [new IcosahedronGeometry(1.2).translate(1.4, 3.5, 0.4), '#fbc0a6']
  )
  const stone = assemble([new OctahedronGeometry(0.4).scale(1.3, 0.6, 1).translate(0, 0.06, 0), '#cfd2d6'])
  const stalk = (x: number, z: number, colour: string): Array<[BufferGeometry, string]> => [
    [new ConeGeometry(0.035, 0.34, 3, 1, true).translate(x, 0.17, z), '#3a8a62'],
    [new OctahedronGeometry(0.065).translate(x, 0.34, z), colour]
  ]
  const flowers = assemble(...stalk(0, 0, '#fff8e8'), ...stalk(0.25, 0.15, '#ffd978'))
  return [
    { shape: pine, spacing: 21, chance: 0.55, range: 180, shadow: 2 },
    { shape: blossom, spacing: 29, chance: 0.5, range: 180, shadow: 2.2 },
    { shape: stone, spacing: 13, chance: 0.4, range: 60, shadow: 0 },
    { shape: flowers, spacing: 4.5, chance: 0.55, range: 30, shadow: 0 }
  ]
}

export interface Scenery {
  group: Group
  /** Nothing grows in or through `buildings`. */
  centreOn(x: number, z: number, buildings: Piece[]): void
}

function isBuiltOn(x: number, z: number, margin: number, buildings: Piece[]): boolean {
  return buildings.some(building => {
    const { position, radius } = building
    if (Math.abs(position[0] - x) > radius + margin || Math.abs(position[2] - z) > radius + margin) return false
    return isInBox(new Vector3(x, 0, z), building, margin)
  })
}

export function createScenery(sight: number, shadows: Shadows): Scenery {
  const material = hazyMaterial()
  const layers = kinds().map(kind => {
    const range = Math.min(kind.range, sight)
    const reach = Math.ceil(range / kind.spacing)
    return { ...kind, range, reach, copies: new Copies(kind.shape, material, (2 * reach + 1) ** 2) }
  })
  const [matrix, scale, tint] = [new Matrix4(), new Vector3(), new Color()]

  const centreOn = (centreX: number, centreZ: number, buildings: Piece[]): void => {
    const nearest = buildings.toSorted(nearestFirst).slice(0, MAX_BUILDINGS)
    for (const [index, { spacing, chance, range, reach, shadow, copies }] of layers.entries()) {
      copies.restart()
      const [column, row] = [Math.floor(centreX / spacing), Math.floor(centreZ / spacing)]
      for (let i = column - reach; i <= column + reach; i++) {
        for (let j = row - reach; j <= row + reach; j++) {
          let seed = scramble(scramble(i * 4 + index) + j)
          const roll = (): number => (seed = scramble(seed + 1)) / 2 ** 32
          if (roll() > chance) continue
          const [worldX, worldZ] = [(i + roll()) * spacing, (j + roll()) * spacing]
          const [x, z] = [worldX - centreX, worldZ - centreZ]
          const size = (0.75 + 0.6 * roll()) * presence(Math.hypot(x, z), range)
          if (size === 0 || (shadow > 0 && Math.hypot(worldX, worldZ) < CLEARING)) continue
          if (isBuiltOn(worldX, worldZ, 0.4 + 1.5 * shadow, nearest)) continue
          matrix.makeRotationY(7 * roll()).scale(scale.setScalar(size))
          copies.put(matrix.setPosition(x, 0, z), tint.setScalar(0.9 + 0.15 * roll()))
          if (shadow > 0) shadows.put(x, z, shadow * size)
        }
      }
    }
  }
  return { group: new Group().add(...layers.map(layer => layer.copies)), centreOn }
}
