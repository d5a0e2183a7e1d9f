// The shapes of a rider, who stands on the origin and faces -z. White and grey parts take the avatar's colour.
import {
  BoxGeometry,
  ConeGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  OctahedronGeometry,
  Quaternion,
  SphereGeometry,
  TorusGeometry,
  Vector3,
  type BufferGeometry
} from 'three'
import type { Land } from '../../src/browser.js'
import { assemble, type Part } from './vertex-colours.js'

type Point = [x: number, y: number, z: number]

const DARK = '#2d3552'
export const HEAD: Point = [0, 1.52, -0.06]
/** The right shoulder. */
export const SHOULDER: Point = [0.16, 1.17, -0.03]
export const HATS = ['Cone', 'Ears', 'Straw hat', 'Aerial', 'Halo', 'Crest']

function limb(from: Point, to: Point, fromRadius: number, toRadius = fromRadius): BufferGeometry {
  const span = new Vector3(...to).sub(new Vector3(...from))
  return new CylinderGeometry(toRadius, fromRadius, span.length(), 6)
    .translate(0, span.length() / 2, 0)
    .applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), span.normalize()))
    .translate(...from)
}

function bicycle(): Part[] {
  const wheel = (z: number): Part => [
    new TorusGeometry(0.36, 0.05, 4, 12).rotateY(Math.PI / 2).translate(0, 0.11, z),
    '#333'
  ]
  const [rear, pedals, saddle, stem, front]: Point[] = [
    [0, 0.11, 0.62],
    [0, 0.05, 0.05],
    [0, 0.62, 0.22],
    [0, 0.66, -0.48],
    [0, 0.11, -0.68]
  ]
  const tubes = [
    [rear, pedals],
    [rear, saddle],
    [pedals, saddle],
    [pedals, stem],
    [saddle, stem],
    [front, [0, 0.9, -0.42]]
  ]
  return [
    wheel(rear[2]),
    wheel(front[2]),
    ...tubes.map(([from, to]): Part => [limb(from as Point, to as Point, 0.04), '#fff']),
    [limb([-0.42, 0.9, -0.42], [0.42, 0.9, -0.42], 0.03), '#555']
  ]
}

const hoverboard = (): Part[] => [
  [new CylinderGeometry(0.42, 0.33, 0.09, 12).scale(1, 1, 2.5), '#fff'],
  [new BoxGeometry(0.04, 0.2, 0.26).rotateX(0.5).translate(0, 0.1, 0.88), '#ccc']
]

const VEHICLES: Record<Land, () => Part[]> = {
  meadow: hoverboard,
  glass: hoverboard,
  ocean: () => [
    [
      new SphereGeometry(1, 6, 8)
        .rotateX(Math.PI / 2)
        .scale(0.46, 0.07, 1.4)
        .translate(0, -0.02, -0.15),
      '#fff'
    ],
    [new BoxGeometry(0.09, 0.02, 1.5).translate(0, 0.045, -0.15), '#bbb'],
    [new ConeGeometry(0.16, 0.3, 3).scale(0.2, 1, 1).rotateX(Math.PI).translate(0, -0.18, 0.85), '#888']
  ],
  snow: () => [
    [new BoxGeometry(0.46, 0.05, 1.4), '#fff'],
    ...[-1, 1].map((end): Part => [
      new CylinderGeometry(0.24, 0.24, 0.05, 8).rotateX(-0.3 * end).translate(0, 0.04, 0.74 * end),
      '#ddd'
    ])
  ],
  city: bicycle
}

/** Metres from the ground to the rider's origin. */
export const HOVER: Record<Land, number> = { meadow: 0.3, ocean: 0.12, snow: 0.12, city: 0.3, glass: 0.3 }

export function vehicleShape(land: Land): BufferGeometry {
  return assemble(...VEHICLES[land]())
}

const torso = (): Part => [limb([0, 0.66, 0.04], [0, 1.26, -0.04], 0.27, 0.21), '#fff']

/** From its shoulder. `side` is 1 for the right, and -1 for the left. */
function arm(side: number, land: Land): Part[] {
  const hand: Point = land === 'city' ? [0.24 * side, -0.25, -0.38] : [0.43 * side, -0.28, 0.19 * side]
  return [
    [limb([0, 0, 0], hand, 0.09, 0.07), '#eee'],
    [new IcosahedronGeometry(0.09).translate(...hand), '#fff']
  ]
}

/** The torso with its arms at rest, which saves two instances for most riders. */
export function jacketShape(land: Land): BufferGeometry {
  const [x, y, z] = SHOULDER
  const arms = [-1, 1].flatMap(side =>
    arm(side, land).map(([shape, colour]): Part => [shape.translate(x * side, y, z), colour])
  )
  return assemble(torso(), ...arms)
}

/** The jacket in pieces that gestures move: the torso, and the left and right arm. */
export function jointedShapes(): BufferGeometry[] {
  return [assemble(torso()), assemble(...arm(-1, 'meadow')), assemble(...arm(1, 'meadow'))]
}

/** The parts that are alike for everyone. */
export function bodyShape(isSeated: boolean): BufferGeometry {
  const leg = (side: number, foot: Point, knee: Point): Part[] => [
    [limb(foot, knee, 0.085, 0.095), DARK],
    [limb(knee, [0.1 * side, 0.72, 0.03], 0.095, 0.12), DARK]
  ]
  const legs = isSeated
    ? [-1, 1].flatMap(side => leg(side, [0.16 * side, 0.12, -0.5], [0.15 * side, 0.66, -0.45]))
    : [...leg(-1, [-0.12, 0.04, -0.32], [-0.13, 0.39, -0.28]), ...leg(1, [0.12, 0.04, 0.38], [0.16, 0.39, 0.12])]
  return assemble(
    ...legs,
    [new BoxGeometry(0.27, 0.32, 0.14).rotateX(-0.14).translate(0, 1.02, 0.25), '#fff3dc'],
    [new SphereGeometry(0.29, 10, 7).translate(...HEAD), '#fffaf2'],
    [new SphereGeometry(0.305, 6, 2, 1.15 * Math.PI, 0.7 * Math.PI, 1.2, 0.7).translate(...HEAD), DARK]
  )
}

/** A whole rider in a few facets, for one that is a few pixels tall. */
export function distantShape(): BufferGeometry {
  return assemble(
    [new BoxGeometry(0.5, 0.08, 1.8), '#ccc'],
    [new CylinderGeometry(0.2, 0.25, 0.7, 4, 1, true).translate(0, 0.35, 0), '#555'],
    [new CylinderGeometry(0.24, 0.32, 0.6, 5, 1, true).translate(0, 0.97, 0), '#fff'],
    [new OctahedronGeometry(0.36).translate(...HEAD), '#fff']
  )
}

/** In the order of `HATS`. */
export function hatShapes(): BufferGeometry[] {
  const ear = (side: number): BufferGeometry =>
    new ConeGeometry(0.11, 0.32, 4).rotateZ(-0.4 * side).translate(0.2 * side, 0.33, 0)
  const hats = [
    [new ConeGeometry(0.24, 0.48, 7).translate(0, 0.42, 0)],
    [ear(-1), ear(1)],
    [new ConeGeometry(0.52, 0.22, 9).translate(0, 0.27, 0)],
    [limb([0, 0.25, 0], [0, 0.5, 0], 0.02), new OctahedronGeometry(0.11).translate(0, 0.55, 0)],
    [new TorusGeometry(0.22, 0.045, 4, 10).rotateX(Math.PI / 2).translate(0, 0.42, 0)],
    [new CylinderGeometry(0.34, 0.34, 0.09, 8).rotateZ(Math.PI / 2).translate(0, 0.12, 0.06)]
  ]
  return hats.map(parts => assemble(...parts.map((part): Part => [part.translate(...HEAD), '#fff'])))
}
