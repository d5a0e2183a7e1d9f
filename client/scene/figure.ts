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
import { assemble } from './shapes.js'

type Point = [x: number, y: number, z: number]

const DARK = '#2d3552'
const HEAD_Y = 1.52

function limb(from: Point, to: Point, fromRadius: number, toRadius: number): BufferGeometry {
  const span = new Vector3(...to).sub(new Vector3(...from))
  return new CylinderGeometry(toRadius, fromRadius, span.length(), 6)
    .translate(0, span.length() / 2, 0)
    .applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), span.normalize()))
    .translate(...from)
}

export function boardShape(): BufferGeometry {
  return assemble(
    [new CylinderGeometry(0.42, 0.33, 0.09, 12).scale(1, 1, 2.5), '#fff'],
    [new BoxGeometry(0.04, 0.2, 0.26).rotateX(0.5).translate(0, 0.1, 0.88), '#ccc']
  )
}

export function jacketShape(): BufferGeometry {
  return assemble(
    [limb([0, 0.66, 0.04], [0, 1.26, -0.04], 0.27, 0.21), '#fff'],
    [limb([-0.16, 1.17, -0.04], [-0.56, 0.92, -0.22], 0.09, 0.07), '#eee'],
    [limb([0.16, 1.17, -0.02], [0.56, 0.9, 0.16], 0.09, 0.07), '#eee']
  )
}

/** The parts that are alike for everyone. */
export function bodyShape(): BufferGeometry {
  return assemble(
    [limb([-0.12, 0.04, -0.32], [-0.13, 0.4, -0.28], 0.085, 0.095), DARK],
    [limb([-0.13, 0.38, -0.29], [-0.1, 0.72, 0], 0.095, 0.12), DARK],
    [limb([0.12, 0.04, 0.38], [0.16, 0.4, 0.12], 0.085, 0.095), DARK],
    [limb([0.16, 0.38, 0.13], [0.1, 0.72, 0.06], 0.095, 0.12), DARK],
    [new IcosahedronGeometry(0.085).translate(-0.61, 0.89, -0.24), '#fff'],
    [new IcosahedronGeometry(0.085).translate(0.61, 0.87, 0.18), '#fff'],
    [new BoxGeometry(0.27, 0.32, 0.14).rotateX(-0.14).translate(0, 1.02, 0.25), '#fff3dc'],
    [new SphereGeometry(0.29, 10, 7).translate(0, HEAD_Y, -0.06), '#fffaf2'],
    [new SphereGeometry(0.305, 6, 2, 1.15 * Math.PI, 0.7 * Math.PI, 1.2, 0.7).translate(0, HEAD_Y, -0.06), DARK]
  )
}

export function hatShapes(): BufferGeometry[] {
  const ear = (side: number): BufferGeometry =>
    new ConeGeometry(0.11, 0.32, 4).rotateZ(-0.4 * side).translate(0.2 * side, 0.33, 0)
  const hats = [
    [new ConeGeometry(0.24, 0.48, 7).translate(0, 0.42, 0)],
    [ear(-1), ear(1)],
    [new ConeGeometry(0.52, 0.22, 9).translate(0, 0.27, 0)],
    [limb([0, 0.25, 0], [0, 0.5, 0], 0.02, 0.02), new OctahedronGeometry(0.11).translate(0, 0.55, 0)],
    [new TorusGeometry(0.22, 0.045, 4, 10).rotateX(Math.PI / 2).translate(0, 0.42, 0)],
    [new CylinderGeometry(0.34, 0.34, 0.09, 8).rotateZ(Math.PI / 2).translate(0, 0.12, 0.06)]
  ]
  return hats.map(parts =>
    assemble(...parts.map((part): [BufferGeometry, string] => [part.translate(0, HEAD_Y, -0.06), '#fff']))
  )
}
