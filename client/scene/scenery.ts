// Decoration that follows from the place and the world's seed, so everyone has the same landmarks.
import { Color, Group, Matrix4, Vector3 } from 'three'
import { scramble } from '../../kit/three/hash.js'
import type { Terrain } from '../land/terrain.js'
import { isInBox } from '../objects/rays.js'
import type { Survey, Volume } from '../../kit/three/survey.js'
import { hazyMaterial, presence } from './haze.js'
import { Instances } from '../../kit/three/instances.js'
import { CLEARING, PLANTS, type Kind } from './plants.js'
import type { Shadows } from './shadows.js'

/** Each is checked against every plant. */
const MAX_BUILDINGS = 64
const MAX_OF_A_KIND = 1024
/** Plants are sown anew after the avatar has gone this far, or after this long, since something may have been built. */
const SOWN = { metres: 8, ms: 1000 }

interface Plant {
  x: number
  y: number
  z: number
  size: number
  turn: number
  shade: number
}

function isBuiltOn(place: Vector3, margin: number, buildings: Volume[]): boolean {
  return buildings.some(building => {
    const { position, radius } = building
    if (Math.abs(position[0] - place.x) > radius + margin || Math.abs(position[2] - place.z) > radius + margin)
      return false
    return isInBox(place, building, margin)
  })
}

function sow(kind: Kind, salt: number, [centreX, centreZ]: number[], terrain: Terrain, buildings: Volume[]): Plant[] {
  const { spacing, chance, range, shadow, isPlanted } = kind
  const grows = kind.grows ?? ((x, z) => shadow === 0 || Math.hypot(x, z) >= CLEARING)
  const reach = Math.ceil((range + SOWN.metres) / spacing)
  const [column, row] = [Math.floor(centreX / spacing), Math.floor(centreZ / spacing)]
  const plants: Plant[] = []
  let seed = 0
  const roll = (): number => (seed = scramble(seed + 1)) / 2 ** 32
  for (let i = column - reach; i <= column + reach; i++) {
    for (let j = row - reach; j <= row + reach; j++) {
      seed = scramble(scramble(terrain.seed + i * 4 + salt) + j)
      if (roll() > chance) continue
      const x = (i + (isPlanted ? 0.5 : roll())) * spacing
      const z = (j + (isPlanted ? 0.5 : roll())) * spacing
      if (!grows(x, z, terrain.seed)) continue
      const y = terrain.heightAt(x, z)
      // What belongs in the sea does not climb an island, and nothing wild grows on paint.
      if ((terrain.land === 'ocean' && y !== 0) || (!isPlanted && terrain.surface.paintAt(x, z))) continue
      if (isBuiltOn(new Vector3(x, y, z), 0.4 + (isPlanted ? 0 : 1.5 * shadow), buildings)) continue
      plants.push({ x, y, z, size: isPlanted ? 1 : 0.75 + 0.6 * roll(), turn: 7 * roll(), shade: 0.9 + 0.15 * roll() })
    }
  }
  return plants
}

const [matrix, scale, tint] = [new Matrix4(), new Vector3(), new Color()]

export class Scenery extends Group {
  readonly #layers: Array<{ kind: Kind; copies: Instances; plants: Plant[] }>
  #sown = { x: Infinity, z: Infinity, ms: 0, version: 0 }

  constructor(
    private readonly terrain: Terrain,
    private readonly shadows: Shadows
  ) {
    super()
    const material = hazyMaterial()
    this.#layers = PLANTS[terrain.land]().map(kind => ({
      kind: { ...kind, range: Math.min(kind.range, terrain.sight) },
      copies: new Instances(kind.shape, material, MAX_OF_A_KIND),
      plants: []
    }))
    for (const { copies } of this.#layers) this.add(copies)
  }

  /** Nothing grows in or through the rooms and walls. */
  centreOn(centreX: number, centreZ: number, { rooms, walls }: Survey): void {
    const [{ x, z, ms }, { version }] = [this.#sown, this.terrain]
    const isOld = performance.now() - ms > SOWN.ms || this.#sown.version !== version
    if (isOld || Math.hypot(centreX - x, centreZ - z) > SOWN.metres) {
      this.#sown = { x: centreX, z: centreZ, ms: performance.now(), version }
      const broadest = [...rooms, ...walls].sort((a, b) => b.radius - a.radius).slice(0, MAX_BUILDINGS)
      for (const [salt, layer] of this.#layers.entries())
        layer.plants = sow(layer.kind, salt, [centreX, centreZ], this.terrain, broadest)
    }
    for (const { kind, copies, plants } of this.#layers) {
      copies.restart()
      for (const plant of plants) {
        const [x, z] = [plant.x - centreX, plant.z - centreZ]
        const size = plant.size * presence(Math.sqrt(x * x + z * z), kind.range)
        if (size === 0) continue
        matrix.makeRotationY(plant.turn).scale(scale.setScalar(size))
        copies.put(matrix.setPosition(x, plant.y, z), tint.setScalar(plant.shade))
        if (kind.shadow > 0) this.shadows.put(x, z, kind.shadow * size)
      }
    }
  }
}
