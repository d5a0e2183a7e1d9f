// Goes through a scene's nodes, and drafts an object for each that needs one.
import { quoted } from '../scene/mistakes.js'
import { hexOf } from '../../world/behaviours/built-in/curve.js'
import { MAX_SIZE, MIN_SIZE } from '../../model/limits.js'
import { directionOf, length, swing } from '../../model/maths.js'
import type { Quaternion, Vector3 } from '../../model/objects.js'
import { mirrors, placed, rigid, rotationIn, stretched, stretchIn, turned } from './affine.js'
import { playsOf, within, type Drafts, type Frame } from './drafts.js'
import { enter } from './groups.js'
import { MAX_NESTING, MAX_VISITS } from './graph/limits.js'
import { BACKSTAGE, GROUPS, INTERPOLATORS, LIGHTS, membersOf, type Child, type Node } from './graph/nodes.js'
import { Shapes } from './shapes.js'

const AHEAD: Vector3 = [0, 0, -1]

/** What a group may hold. The first act only through routes. */
const UNPLACED = [...INTERPOLATORS, 'TimeSensor', 'TouchSensor']
const PLACED = [...GROUPS, ...LIGHTS, 'Shape', 'Viewpoint', 'ProximitySensor']

export function walk(root: Node, start: Frame, drafts: Drafts): void {
  const { fields, animations } = drafts
  const { report, understood } = fields
  const [shapes, clocks, open] = [new Shapes(drafts), new Set<Node>(), new Set<Node>()]
  let visits = 0

  /** A clock whose events go somewhere needs an object to send them. */
  function addClock(node: Node, { parent, matrix }: Frame): void {
    if (node.type !== 'TimeSensor' || clocks.has(node) || animations.signalsFrom(node).length === 0) return
    Object.assign(drafts.add(node, node.def, parent, { position: [...matrix[3]] }), {
      sensors: [node],
      plays: [{ field: undefined, animation: { clock: node, keys: [], values: [] } }]
    })
    clocks.add(node)
  }

  function visit(node: Node, outer: Frame, metres: number): void {
    const { type, header, place } = node
    if ((visits += node.children.length) > MAX_VISITS)
      report.stop(place, `With each USE spelt out, a scene has at most ${MAX_VISITS} nodes.`)
    if (open.size > MAX_NESTING) report.stop(place, `Nodes nest at most ${MAX_NESTING} deep.`)
    for (const child of node.children) if (child.role === BACKSTAGE) addClock(child.node, outer)
    if (UNPLACED.includes(type)) return addClock(node, outer)
    // X3DOM calls it `render`.
    if (['visible', 'render'].some(name => /^false$/i.test(fields.text(node, name)))) return understood.dismiss(node)
    const factor = header.length / metres
    const frame = factor === 1 ? outer : within(outer, stretched([factor, factor, factor]))
    if (node.file) return addModel(node, frame, drafts)
    if (type === 'Shape') return shapes.add(node, frame)
    if (LIGHTS.includes(type)) return addLight(node, frame, drafts)
    if (type === 'Viewpoint') return addViewpoint(node, frame, drafts)
    if (type === 'ProximitySensor') return addProximity(node, frame, drafts)
    const members = membersOf(node)
    const hasText = ({ node }: Child): boolean => node.children.some(child => child.node.type === 'Text')
    if (type === 'Billboard' && !members.every(hasText))
      report.warn(place, 'A Billboard turns only its Text toward the viewer.')
    if (type === 'LOD' && members.length > 1) report.warn(place, "Only a LOD's first level is shown.")
    const [inner, isShown] = [enter(node, frame, drafts), choiceOf(node, drafts)]
    open.add(node)
    for (const [index, child] of members.entries()) {
      const { type, def, file } = child.node
      if (isShown(index) && !file && !PLACED.includes(type) && !UNPLACED.includes(type)) continue
      understood.children.add(child)
      if (!isShown(index)) continue
      if (open.has(child.node)) report.add(child.place, `${quoted(def ?? type)} is used inside itself.`)
      else visit(child.node, inner, header.length)
    }
    open.delete(node)
  }
  visit(root, start, 1)
  // Time also passes in what is not shown.
  for (const { from } of animations.signals) addClock(from, start)
}

/** Whether the group shows its child of an index. */
function choiceOf(node: Node, { fields }: Drafts): (index: number) => boolean {
  if (node.type === 'CADLayer') {
    const words = fields.text(node, 'visible').split(/[\s,]+/)
    return index => !/^false$/i.test(words[index] ?? '')
  }
  if (node.type !== 'Switch' && node.type !== 'LOD') return () => true
  const choice = node.type === 'LOD' ? 0 : fields.number(node, 'whichChoice', -1)
  return index => index === choice
}

function addModel(node: Node, { parent, matrix, stretch }: Frame, drafts: Drafts): void {
  const { report } = drafts.fields
  if (stretch) report.warn(node.place, 'An animation does not scale an inlined model.')
  if (!stretchIn(matrix)) report.warn(node.place, 'An inlined model is shown without its shear.')
  const factors: Vector3 = [length(matrix[0]), length(matrix[1]), length(matrix[2]) * (mirrors(matrix) ? -1 : 1)]
  if (factors.filter(Boolean).length < 2) return
  drafts.add(node, undefined, parent, { position: [...matrix[3]], rotation: rotationIn(matrix) }).factors = factors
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
        (180 / Math.PI) * fields.number(node, 'cutOffAngle', Math.PI / 4 / node.header.angle) * node.header.angle
      )
    })
  }
  drafts.add(node, node.def, parent, {
    position: placed(matrix, fields.vector(node, 'location')),
    rotation: facing(turned(matrix, fields.vector(node, 'direction', AHEAD))),
    props,
    behaviours: isSwitched ? [{ type: 'switch', on }] : undefined
  }).plays = (['color', 'intensity'] as const).flatMap(field => playsOf(field, animations.of(node, field)))
}

function addViewpoint(node: Node, frame: Frame, drafts: Drafts): void {
  const { fields } = drafts
  const own = rigid(fields.vector(node, 'position', [0, 0, 10]), fields.rotation(node, 'orientation'))
  const { matrix } = within(frame, own)
  const label = fields.text(node, 'description') || node.def || 'Viewpoint'
  const viewpoint = drafts.viewpoints.unique(label.slice(0, 52).toWellFormed())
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
    return fields.understood.dismiss(node)
  drafts.add(node, node.def, parent, {
    position: placed(matrix, fields.vector(node, 'center')),
    rotation: rotationIn(matrix),
    size: size.map(side => Math.max(MIN_SIZE, Math.min(MAX_SIZE, side))) as Vector3,
    behaviours: [{ type: 'trigger', box: true }]
  }).sensors = [node]
}
