import {
  CircleGeometry,
  Color,
  CylinderGeometry,
  DoubleSide,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  SphereGeometry,
  Vector3,
  type BufferGeometry
} from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import type { Land } from '../../src/browser.js'
import { scramble } from '../../kit/three/hash.js'
import { HAZE_COLOUR } from './haze.js'
import { paint } from './vertex-colours.js'

export const SKY_RADIUS = 3000
export const SUN_DIRECTION = new Vector3(-0.4, 0.17, -0.9).normalize()

const LOW_SKY = new Color('#a9d3ea')
const HIGH_SKY = new Color('#3f7fcb')
const SUNLIGHT = new Color('#fff6e0')

function chance(seed: number): number {
  return scramble(seed) / 2 ** 32
}

function skyColour(point: Vector3): Color {
  const direction = point.clone().normalize()
  const glow = Math.max(0, direction.dot(SUN_DIRECTION)) ** 24 * MathUtils.smoothstep(direction.y, 0, 0.1)
  return HAZE_COLOUR.clone()
    .lerp(LOW_SKY, MathUtils.smoothstep(direction.y, 0, 0.2))
    .lerp(HIGH_SKY, MathUtils.smoothstep(direction.y, 0.08, 0.65))
    .lerp(SUNLIGHT, 0.7 * glow)
}

/** A ring of peaks whose feet are lost in the haze. */
function mountains(radius: number, height: number, peaks: number, colour: string): BufferGeometry {
  const ring = new CylinderGeometry(radius, radius, 1, peaks, 1, true).translate(0, 0.5, 0)
  const points = ring.getAttribute('position')
  for (let i = 0; i <= peaks; i++) {
    const swell = 0.55 + 0.3 * Math.sin((10 * Math.PI * i) / peaks + radius)
    points.setY(i, height * swell * (0.55 + 0.6 * chance(radius + (i % peaks))))
  }
  return paint(ring, ({ y }) => HAZE_COLOUR.clone().lerp(new Color(colour), y / height))
}

/** Far towers, each a flat shape. */
function skyline(radius: number, height: number, colour: string): BufferGeometry[] {
  return Array.from({ length: 110 }, (_, i) => {
    const tall = height * (0.3 + 0.7 * chance(radius + i) ** 2)
    const tower = new PlaneGeometry(70 + 70 * chance(radius - i), tall).translate(0, tall / 2, -radius)
    return paint(tower.rotateY((2 * Math.PI * i) / 110), ({ y }) =>
      HAZE_COLOUR.clone().lerp(new Color(colour), y / height)
    )
  })
}

const HORIZONS: Record<Land, () => BufferGeometry[]> = {
  meadow: () => [mountains(2500, 340, 70, '#9a9fd2'), mountains(2300, 190, 96, '#7f9fc0')],
  ocean: () => [],
  glass: () => [],
  snow: () => [mountains(2500, 720, 60, '#ffffff'), mountains(2300, 400, 84, '#9fb0e0')],
  city: () => [...skyline(2500, 520, '#a9aedb'), ...skyline(2300, 300, '#8f9fc8')]
}

function cloud(seed: number): BufferGeometry[] {
  const [bearing, altitude] = [seed * 2.4, 300 + 620 * chance(seed * 7)]
  return [-1.5, -0.5, 0.6, 1.6].map((along, i) => {
    const size = (70 + 50 * chance(seed * 11 + i)) * (1.3 - 0.4 * Math.abs(along))
    const puff = new CircleGeometry(size, 10, 0, Math.PI).scale(1.3, 0.6, 1)
    puff.translate(along * 85, altitude, -0.88 * SKY_RADIUS).rotateY(bearing)
    return paint(puff, point => skyColour(point).lerp(new Color('#fff'), 0.45 + (point.y - altitude) / 160))
  })
}

/** Sky, sun, clouds and horizon as one shape, painted far to near. Keep it centred on the camera. */
export function createSky(land: Land): Mesh {
  const dome = paint(new SphereGeometry(SKY_RADIUS, 48, 24, 0, 2 * Math.PI, 0, Math.PI / 2), skyColour)
  const sun = new CircleGeometry(95, 32).translate(0, 0, 0.95 * SKY_RADIUS).lookAt(SUN_DIRECTION)
  const shape = mergeGeometries([
    dome,
    paint(sun, () => new Color('#fffdf4')),
    ...Array.from({ length: 16 }, (_, i) => cloud(i + 1)).flat(),
    ...HORIZONS[land]()
  ])
  const material = new MeshBasicMaterial({ vertexColors: true, side: DoubleSide, fog: false, depthWrite: false })
  const sky = new Mesh(shape, material)
  sky.renderOrder = -2
  return sky
}
