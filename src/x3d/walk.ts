// Goes through a scene's nodes, and drafts an object for each that needs one.
import { hexOf } from '../world/behaviours/curve.js'
import { MAX_SIZE, MIN_SIZE } from '../world/limits.js'
import { directionOf, length, swing } from '../world/maths.js'
import type { Quaternion, Vector3 } from '../world/model.js'
import { placed, rigid, rotationIn, stretched, turned } from './affine.js'
import { within, type Drafts, type Frame } from './drafts.js'
import { enter } from './groups.js'
import { MAX_NESTING, MAX_NODES } from './limits.js'
import { childOf, GROUPS, LIGHTS, type Node } from './nodes.js'
import { Shapes } from './shapes.js'

const AHEAD: Vector3 = [0, 0, -1]

export function walk(root: Node, start: Frame, drafts: Drafts): void {
  const { fields, animations } = drafts
  const [shapes, clocks] = [new Shapes(drafts), new Set<Node>()]
  let visits = 0

  function visit(node: Node, frame: Frame, depth: number, metres: number): void {
    if (++visits > MAX_NODES)
      fields.report.stop(node.place, `With each USE spelt out, a scene has at most ${MAX_NODES} nodes.`)
    if (depth > MAX_NESTING) fields.report.stop(node.place, `Nodes nest at most ${MAX_NESTING} deep.`)
    const { type, units } = node
    // X3DOM calls it `render`.
    if (['visible', 'render'].some(name => /^false$/i.test(fields.text(node, name)))) return
    if (type === 'Shape') return shapes.add(node, frame)
    if (LIGHTS.includes(type)) return addLight(node, frame, drafts)
    if (type === 'Viewpoint') return addViewpoint(node, frame, drafts)
    if (type === 'ProximitySensor') return addProximity(node, frame, drafts)
    if (type === 'TimeSensor' && animations.signalsFrom(node).length > 0 && !clocks.has(node)) {
      const draft = drafts.add(node, node.def, frame.parent, { position: [...frame.matrix[3]] })
      Object.assign(draft, {
        sensors: [node],
        plays: [{ field: undefined, animation: { clock: node, keys: [], values: [] } }]
      })
      clocks.add(node)
    }
    if (!GROUPS.includes(type)) return
    if (type === 'Billboard' && node.children.some(child => !childOf(child, 'Text')))
      fields.report.warn(node.place, 'A Billboard turns only its Text toward the viewer.')
    const factor = units.length / metres
    const inner = enter(node, factor === 1 ? frame : within(frame, stretched([factor, factor, factor])), drafts)
    for (const child of shownIn(node, drafts)) visit(child, inner, depth + 1, units.length)
  }
  visit(root, start, 0, 1)
}

function shownIn(node: Node, { fields }: Drafts): Node[] {
  const { type, children } = node
  // A layer has a word for each of its children.
  const layers =
    type === 'CADLayer'
      ? fields
          .text(node, 'visible')
          .toLowerCase()
          .split(/[\s,]+/)
      : []
  if (layers.length > 1) return children.filter((_, index) => layers[index] !== 'false')
  if (type !== 'Switch' && type !== 'LOD') return children
  const choice = type === 'LOD' ? 0 : fields.number(node, 'whichChoice', -1)
  return children.filter((_, index) => index === choice)
}

function facing(direction: Readonly<Vector3>): Quaternion {
  const way = directionOf(direction) ?? AHEAD
  return way[2] > 1 - 1e-9 ? [0, 1, 0, 0] : swing(AHEAD, way)
}

function addLight(node: Node, { parent, matrix }: Frame, drafts: Drafts): void {
  const { fields, animations } = drafts
  const light = node.type.replace('Light', '').toLowerCase()
  const [on, isSwitched] = [fields.flag(node, 'on', true), animations.signals.some(({ to }) => to === node)]
  const props = {
    light,
    color: hexOf(fields.vector(node, 'color', [1, 1, 1])),
    intensity: fields.number(node, 'intensity', 1),
    on,
    ...(light !== 'directional' && { range: fields.number(node, 'radius', 100) * length(matrix[0]) }),
    ...(light === 'spot' && {
      angle: Math.round(
        (180 / Math.PI) * fields.number(node, 'cutOffAngle', Math.PI / 4 / node.units.angle) * node.units.angle
      )
    })
  }
  drafts.add(node, node.def, parent, {
    position: placed(matrix, fields.vector(node, 'location')),
    rotation: facing(turned(matrix, fields.vector(node, 'direction', AHEAD))),
    props,
    behaviours: isSwitched ? [{ type: 'switch', on }] : undefined
  }).plays = (['color', 'intensity'] as const).flatMap(field =>
    animations.of(node, field).map(animation => ({ field, animation }))
  )
}

function addViewpoint(node: Node, frame: Frame, drafts: Drafts): void {
  const { fields } = drafts
  const { matrix } = within(
    frame,
    rigid(fields.vector(node, 'position', [0, 0, 10]), fields.rotation(node, 'orientation'))
  )
  const viewpoint = drafts.viewpoints.unique(
    (fields.text(node, 'description') || node.def || 'Viewpoint').slice(0, 52).toWellFormed()
  )
  drafts.add(node, node.def, frame.parent, {
    position: [...matrix[3]],
    rotation: facing(turned(matrix, AHEAD)),
    props: { viewpoint }
  })
}

function addProximity(node: Node, { parent, matrix }: Frame, drafts: Drafts): void {
  const { fields, animations } = drafts
  const size = fields.vector(node, 'size').map((side, axis) => side * length(matrix[axis]))
  if (animations.signalsFrom(node).length === 0 || !fields.flag(node, 'enabled', true) || size.some(side => side <= 0))
    return
  drafts.add(node, node.def, parent, {
    position: placed(matrix, fields.vector(node, 'center')),
    rotation: rotationIn(matrix),
    size: size.map(side => Math.max(MIN_SIZE, Math.min(MAX_SIZE, side))) as Vector3,
    behaviours: [{ type: 'trigger', box: true }]
  }).sensors = [node]
}
