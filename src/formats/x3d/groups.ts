// A grouping node's frame. It gets an object of its own only if it moves or can be touched.
import { valueAt } from '../../world/behaviours/built-in/curve.js'
import { MAX_DEPTH } from '../../model/limits.js'
import { add, inverse, length, multiply, scaled, UPRIGHT, ZERO } from '../../model/maths.js'
import type { Quaternion, Vector3 } from '../../model/objects.js'
import {
  chain,
  IDENTITY,
  mirrors,
  placed,
  rigid,
  rotationIn,
  stretched,
  stretchIn,
  turned,
  unrigid,
  type Affine
} from './affine.js'
import { mapped } from './animations.js'
import { playsOf, within, type Draft, type Drafts, type Frame } from './drafts.js'
import { membersOf, TRANSFORMS, type Node } from './graph/nodes.js'
import { shapeKeysOf } from './shapes.js'

/** An entity faces -z, and X3D's models of them +x. */
const NOSE_DEGREES = 90

interface Transform {
  translation: Readonly<Vector3>
  rotation: Readonly<Quaternion>
  centre: Readonly<Vector3>
  /** The whole of it, with this scale. */
  with(scale?: Readonly<Vector3>): Affine
}

function transformOf(node: Node, { fields }: Drafts): Transform {
  if (!TRANSFORMS.includes(node.type))
    return { translation: ZERO, rotation: UPRIGHT, centre: ZERO, with: () => IDENTITY }
  const [translation, centre] = [fields.vector(node, 'translation'), fields.vector(node, 'center')]
  const [rotation, axes] = [fields.rotation(node, 'rotation'), fields.rotation(node, 'scaleOrientation')]
  return {
    translation,
    rotation,
    centre,
    with: (scale = fields.vector(node, 'scale', [1, 1, 1])) =>
      chain(rigid(add(translation, centre), multiply(rotation, axes)), stretched(scale), unrigid(centre, axes))
  }
}

/** The frame of its children. */
export function enter(node: Node, outer: Frame, drafts: Drafts): Frame {
  const { fields, animations } = drafts
  const transform = transformOf(node, drafts)
  const scalings = animations.of(node, 'scale')
  // Exporters key a scale that never changes.
  const [animation, ...others] = scalings.filter(({ values }) =>
    values.some((part, at) => Math.abs(part - values[at % 3]) > 1e-5)
  )
  const steadyScale = animation ? undefined : (scalings.at(0)?.values.slice(0, 3) as Vector3 | undefined)
  let inner = within(outer, transform.with(steadyScale))
  if (others.length > 0 || (animation && outer.stretch))
    fields.report.warn(node.place, 'Only one animation scales a shape; the others are left out.')
  if (animation && !outer.stretch) {
    const matrices = shapeKeysOf(animation).map(key =>
      chain(outer.matrix, transform.with(valueAt(animation, key) as Vector3))
    )
    inner = { ...inner, stretch: { animation, matrices } }
  }
  const sensors = membersOf(node)
    .map(child => child.node)
    .filter(
      child =>
        child.type === 'TouchSensor' && animations.signalsFrom(child).length > 0 && fields.flag(child, 'enabled', true)
    )
  const follows = node.type === 'EspduTransform' ? entityOf(node, drafts) : undefined
  const isLive =
    follows || sensors.length + animations.of(node, 'translation').length + animations.of(node, 'rotation').length > 0
  const isTooDeep = (outer.parent?.depth ?? 0) >= MAX_DEPTH - 1
  if (isLive && isTooDeep)
    fields.report.warn(node.place, `Only ${MAX_DEPTH - 1} nodes within each other move; this one stands still.`)
  if (!isLive || isTooDeep) {
    drafts.mark(node, inner)
    return inner
  }

  const [wide, ...rest] = stretchIn(outer.matrix) ?? [0, 1]
  if (animations.of(node, 'rotation').length > 0 && rest.some(factor => Math.abs(factor - wide) > 1e-3 * wide))
    fields.report.warn(node.place, 'It turns as a rigid body, without the uneven scale above it.')
  const pivot = add(transform.translation, transform.centre)
  const rotationOf = (own: Readonly<Quaternion>): Quaternion =>
    multiply(rotationIn(outer.matrix), mirrors(outer.matrix) ? [-own[0], -own[1], own[2], own[3]] : own)
  const [position, rotation] = [placed(outer.matrix, pivot), rotationOf(transform.rotation)]
  const isCentred = length(transform.centre) === 0
  const name = isCentred ? node.def : undefined
  const draft = follows
    ? addFollower(node, name, follows, chain(outer.parent?.inWorld ?? IDENTITY, rigid(position, rotation)), drafts)
    : drafts.add(node, name, outer.parent, { position, rotation })
  draft.sensors = sensors
  const pivots = outer.stretch?.matrices.map(matrix => placed(matrix, pivot))
  if (!follows) {
    const moves = animations
      .of(node, 'translation')
      .map(one => mapped(one, 3, value => turned(outer.matrix, add(value as Vector3, transform.translation, -1))))
    const turns = animations
      .of(node, 'rotation')
      .map(one => mapped(one, 4, value => multiply(rotationOf(value as Quaternion), inverse(rotation))))
    draft.plays = [...playsOf('position', moves), ...playsOf('rotation', turns)]
    if (pivots && moves.length === 0) {
      const { animation } = outer.stretch!
      const values = pivots.flatMap(at => add(at, scaled(position, -1)))
      draft.plays.push(...playsOf('position', [{ clock: animation.clock, keys: shapeKeysOf(animation), values }]))
    }
  }
  const frame: Frame = {
    parent: draft,
    matrix: chain(unrigid(position, rotation), inner.matrix),
    stretch: inner.stretch && {
      ...inner.stretch,
      matrices: inner.stretch.matrices.map((matrix, key) => chain(unrigid(pivots?.[key] ?? position, rotation), matrix))
    }
  }
  if (!isCentred) drafts.mark(node, frame)
  return frame
}

/** The name of the object that a gateway makes for its entity. Its address and port are never used. */
function entityOf(node: Node, { fields }: Drafts): string | undefined {
  const mode = fields.texts(node, 'networkMode').at(0)?.toLowerCase()
  if (mode === 'networkwriter')
    fields.report.warn(node.place, 'An EspduTransform does not write; a gateway sends the objects around it by itself.')
  const numbers = [
    fields.number(node, 'siteID', 0),
    fields.number(node, 'applicationID', 1),
    fields.number(node, 'entityID', 0)
  ]
  return fields.flag(node, 'enabled', true) && mode === 'networkreader' ? `dis:${numbers.join(':')}` : undefined
}

/** It has no parent, since it goes wherever in the world its entity does. */
function addFollower(node: Node, name: string | undefined, follows: string, inWorld: Affine, drafts: Drafts): Draft {
  const options = { position: [...inWorld[3]] as Vector3, rotation: rotationIn(inWorld), props: { follows } }
  return drafts.add(node, name, undefined, { ...options, behaviours: [{ type: 'follower', turn: NOSE_DEGREES }] })
}
