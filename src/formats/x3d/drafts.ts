// The objects that a scene's nodes become, while they are still being put together.
import { valueAt } from '../../world/behaviours/built-in/curve.js'
import { MAX_TRACKS, type Channel } from '../../world/behaviours/built-in/keyframes.js'
import { MAX_OBJECT_NAME_LENGTH, MAX_SCENE_OBJECTS } from '../../model/limits.js'
import type { Json, ObjectOptions, Vector3 } from '../../model/objects.js'
import { chain, IDENTITY, rigid, type Affine } from './affine.js'
import { evenKeys, type Animation, type Animations } from './animations.js'
import type { Fields } from './graph/fields.js'
import { MAX_PLAIN_OBJECTS } from './graph/limits.js'
import type { Surface } from './models.js'
import type { Node } from './graph/nodes.js'

/** Of an object's 6,000 bytes, the rest is for its name, properties and wires. */
const MAX_TRACK_BYTES = 4400

export interface Draft {
  node: Node
  name: string
  parent: Draft | undefined
  options: ObjectOptions
  /** From its own space to the world's, at rest. */
  inWorld: Affine
  depth: number
  plays: Array<{ field: Channel['field']; animation: Animation }>
  /** The sensors that it stands for. */
  sensors: Node[]
  /** It shows the model of this, and takes its position and size from that. */
  surface?: Surface
  /** It shows its node's glTF file, stretched by these along its axes. */
  factors?: Vector3
}

export function playsOf(field: Channel['field'], animations: readonly Animation[]): Draft['plays'] {
  return animations.map(animation => ({ field, animation }))
}

/** Where a node stands: under which object, and how within that. */
export interface Frame {
  /** The nearest that moves or can be touched. Whatever is between is worked into `matrix`. */
  parent: Draft | undefined
  matrix: Affine
  /** If a scale above it is animated: the matrix at each key. */
  stretch?: { animation: Animation; matrices: Affine[] }
}

export function within({ parent, matrix, stretch }: Frame, inner: Affine): Frame {
  return {
    parent,
    matrix: chain(matrix, inner),
    stretch: stretch && { ...stretch, matrices: stretch.matrices.map(outer => chain(outer, inner)) }
  }
}

/** Every joiner downloads the scene, so needless digits are dropped. */
export function rounded<Numbers extends readonly number[]>(
  numbers: Numbers,
  digits = 5
): { -readonly [At in keyof Numbers]: number } {
  return numbers.map(part => Number(part.toFixed(digits)) + 0) as never
}

class Names {
  private readonly uses = new Map<string, number>()

  unique(name: string): string {
    const count = (this.uses.get(name) ?? 0) + 1
    this.uses.set(name, count)
    return count === 1 ? name : this.unique(`${name} (${count})`)
  }
}

export class Drafts {
  readonly all: Draft[] = []
  readonly unnamed: string[] = []
  /** Those that wait to be joined into models, by the object that they move with. */
  readonly surfaces = new Map<Draft | undefined, Surface[]>()
  readonly viewpoints = new Names()
  private readonly names = new Names()

  constructor(
    readonly fields: Fields,
    readonly animations: Animations
  ) {}

  get isCrowded(): boolean {
    return this.all.length >= MAX_PLAIN_OBJECTS
  }

  /** Without a name it gets a number. */
  add(node: Node, name: string | undefined, parent: Draft | undefined, options: ObjectOptions): Draft {
    if (this.all.length >= MAX_SCENE_OBJECTS)
      this.fields.report.stop(node.place, `A scene has at most ${MAX_SCENE_OBJECTS} objects.`)
    const { position = [0, 0, 0], rotation } = options
    const draft: Draft = {
      node,
      name: this.names.unique(name?.slice(0, MAX_OBJECT_NAME_LENGTH - 16).toWellFormed() ?? `#${this.all.length + 1}`),
      parent,
      options: { shape: 'none', ...options },
      inWorld: chain(parent?.inWorld ?? IDENTITY, rigid(position, rotation)),
      depth: parent ? parent.depth + 1 : 0,
      plays: [],
      sensors: []
    }
    this.all.push(draft)
    if (name === undefined) this.unnamed.push(draft.name)
    return draft
  }

  /** For a node that has a name and needs no object of its own, so that it can be found all the same. */
  mark(node: Node, { parent, matrix }: Frame): void {
    if (node.def && !this.isCrowded) this.add(node, node.def, parent, { position: [...matrix[3]] })
  }

  /** As the settings of `keyframes`. */
  tracksOf({ plays, node }: Draft): Json[] {
    const { report } = this.fields
    if (plays.length > MAX_TRACKS) report.warn(node.place, `Only ${MAX_TRACKS} animations of one node are played.`)
    const tracksWith = (most: number): Channel[] =>
      plays.slice(0, MAX_TRACKS).map(({ field, animation }) => {
        const keys = animation.keys.length > most ? evenKeys(most) : animation.keys
        const values =
          keys === animation.keys
            ? animation.values
            : keys.flatMap(key => valueAt(animation, key, field === 'rotation'))
        return {
          ...this.animations.timingOf(animation.clock),
          ...(field && { field, keys: rounded(keys), values: rounded(values, 4) })
        }
      })
    const longest = Math.max(...plays.slice(0, MAX_TRACKS).map(({ animation }) => animation.keys.length))
    let most = Math.min(longest, MAX_TRACK_BYTES / 4)
    while (most > 2 && JSON.stringify(tracksWith(most)).length > MAX_TRACK_BYTES) most = Math.floor(0.9 * most)
    if (most < longest)
      report.warn(node.place, `The ${longest} keys that animate this ${node.type} are reduced to ${most}.`)
    return tracksWith(most) as Json[]
  }
}
