// What the features are timed on. All of it follows from a seed.
import { stringify } from 'yaml'
import { seededRandom } from '../../../overlay/index.js'
import type { ObjectOptions, Vector3 } from '../../../src/index.js'
import type { Size } from './trial.js'

const AMOUNTS = {
  small: { objects: 100, sceneObjects: 50, avatars: 10, triangles: 2000, assetBytes: 100_000 },
  large: { objects: 10_000, sceneObjects: 4000, avatars: 500, triangles: 500_000, assetBytes: 8_000_000 }
}
/** Within the default radius, so that all is in view from the origin. */
const REACH = 80
const SHAPES = ['box', 'sphere', 'cylinder', 'cone'] as const

export type Inputs = ReturnType<typeof inputsOf>

export function inputsOf(size: Size, seed: number) {
  const [amounts, random] = [AMOUNTS[size], seededRandom(seed)]
  const below = (limit: number): number => Math.floor(limit * random())
  const several = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, i) => make(i))
  const color = (): string => `#${(0x100000 + below(0xf00000)).toString(16)}`

  function placed(): { position: Vector3; shape: (typeof SHAPES)[number] } {
    const [metres, angle] = [REACH * Math.sqrt(0.01 + 0.99 * random()), 2 * Math.PI * random()]
    const [x, z] = [Math.sin(angle), Math.cos(angle)].map(share => Math.round(100 * metres * share) / 100)
    return { position: [x, 0.5, z], shape: SHAPES[below(SHAPES.length)] }
  }

  /** Mostly scenery, with a few signs, spinners and walls. */
  function sceneObject(index: number): object {
    const extras = [{ text: `Sign ${index}` }, { behaviours: 'spinner' }, ...several(10, () => ({ body: 'fixed' }))]
    return { ...placed(), color: color(), ...extras[index % 100] }
  }

  function x3dObject(index: number): string {
    const { position, shape } = placed()
    const paint = `<Appearance><Material diffuseColor="${several(3, () => below(100) / 100).join(' ')}"/></Appearance>`
    const geometry = `<${shape[0].toUpperCase()}${shape.slice(1)}/>`
    return `<Transform DEF="T${index}" translation="${position.join(' ')}"><Shape>${paint}${geometry}</Shape></Transform>`
  }

  /** Rough hills. */
  function model(): string {
    const cells = Math.round(Math.sqrt(amounts.triangles / 2))
    const vertices = several((cells + 1) ** 2, index => {
      const [x, z] = [index % (cells + 1), Math.floor(index / (cells + 1))].map(step => (10 * step) / cells)
      return `v ${[x, Math.sin(x) * Math.cos(z) + random() / cells, z].map(metres => metres.toFixed(4)).join(' ')}`
    })
    const faces = several(cells ** 2, cell => {
      const corner = cell + Math.floor(cell / cells) + 1
      return `f ${corner} ${corner + cells + 1} ${corner + 1}\nf ${corner + 1} ${corner + cells + 1} ${corner + cells + 2}`
    })
    return [...vertices, ...faces, ''].join('\n')
  }

  return {
    amounts,
    objects: (): ObjectOptions[] =>
      several(amounts.objects, () => ({ ...placed(), props: { color: color(), score: below(1000) } })),
    scene: (): string => stringify({ land: 'ocean', objects: several(amounts.sceneObjects, sceneObject) }),
    x3d: (): string => `<X3D><Scene>\n${several(amounts.sceneObjects, x3dObject).join('\n')}\n</Scene></X3D>`,
    model,
    asset: (): Uint8Array => new Uint8Array(amounts.assetBytes).map(() => below(256))
  }
}
