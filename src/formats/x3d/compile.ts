// From an X3D file to a scene of our own objects and behaviours, and the models that they show.
import { VorldError } from '../../api/errors.js'
import type { Folder } from '../files/folder.js'
import type { LoadTools } from '../models/import.js'
import { baseName } from '../models/sources.js'
import type { Compiled } from '../scene/compiled.js'
import { EARTH_GRAVITY } from '../scene/files.js'
import { MAX_MODEL_BYTES, MAX_MODELS } from '../scene/limits.js'
import { SceneError } from '../scene/mistakes.js'
import { cut } from '../../wire/blocks.js'
import { jsonBytes } from '../../model/json.js'
import { MAX_SCENE_BYTES, MIN_SIZE } from '../../model/limits.js'
import { chunks, groupBy } from '../../model/lists.js'
import { add, rotate, UPRIGHT, ZERO } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { chain, IDENTITY, placed, rigid, rotationIn } from './affine.js'
import { Animations } from './animations.js'
import { Drafts, rounded, type Draft } from './drafts.js'
import { Fields } from './graph/fields.js'
import { boundsOf, pointAt } from './geometry/faces.js'
import { readGraph } from './graph/graph.js'
import { createInlinedModels } from './inlined-models.js'
import { buildModel, byMaterial, type Built, type Pictured, type Surface } from './models.js'
import type { Node } from './graph/nodes.js'
import { warnOfFields, warnOfNodes } from './graph/omissions.js'
import { Report } from './graph/report.js'
import { createTextures } from './textures.js'
import { walk } from './walk.js'
import { blueprintsOf } from './wiring.js'

const MATERIALS_PER_MODEL = 32
/** Shapes that are further apart get models of their own, since an object's size is bounded. */
const REGION_METRES = 2000
const MAX_PLACES = 48

/** Throws a `SceneError`. A fragment is one group, which stands on the ground. */
export async function compileX3d(
  folder: Folder,
  file: string,
  loadTools: LoadTools,
  isFragment: boolean
): Promise<Compiled> {
  const report = new Report()
  const fields = new Fields(report)
  const { root, routes, linked } = await readGraph(folder, file, report)
  const drafts = new Drafts(fields, new Animations(routes, fields))
  const group = isFragment
    ? drafts.add(root, baseName(file).replace(/\.\w*$/, '') || undefined, undefined, {})
    : undefined
  walk(root, { parent: group, matrix: IDENTITY }, drafts)
  warnOfNodes(fields.understood, linked, report)
  report.throwIfAny()
  const assets = await addModels(drafts, folder, loadTools)
  if (group) standOnGround(drafts.all, group)
  else addPlaces(drafts, root)
  const scene = { gravity: EARTH_GRAVITY, land: 'glass' as const, objects: blueprintsOf(drafts) }
  if (jsonBytes(scene).length > MAX_SCENE_BYTES)
    report.add(root.place, `As objects, the scene takes over ${MAX_SCENE_BYTES} bytes.`)
  // Clocks are read last of all.
  warnOfNodes(fields.understood, [], report)
  warnOfFields(fields.understood, report)
  report.throwIfAny()
  return { scene, unnamed: drafts.unnamed, assets, warnings: report.warnings }
}

async function addModels(drafts: Drafts, folder: Folder, loadTools: LoadTools): Promise<Uint8Array[][]> {
  const { report } = drafts.fields
  const [pictureOf, assets] = [createTextures(folder, drafts.fields), new Map<string, Uint8Array[]>()]
  const ids = new WeakMap<Uint8Array[], string>()
  let bytes = 0

  const guarded = <Result>({ place }: Node, work: Promise<Result>): Promise<Result> =>
    work.catch((error: unknown) => {
      if (error instanceof VorldError && !(error instanceof SceneError)) report.stop(place, error.message)
      throw error
    })

  async function show(surfaces: readonly Surface[], draftFor: (shape: Node) => Draft): Promise<void> {
    const pictured: Pictured[] = []
    for (const one of surfaces)
      pictured.push({ ...one, picture: one.paint.texture && (await guarded(one.shape, pictureOf(one.paint.texture))) })
    for (const groups of chunks(byMaterial(pictured), MATERIALS_PER_MODEL)) {
      const [{ shape }, notes] = [groups[0][0], new Set<string>()]
      const built = await guarded(shape, buildModel(groups, await loadTools(), notes))
      for (const note of notes) report.warn(shape.place, `Of the model that this Shape is in: ${note}`)
      if (built) dress(draftFor(shape), built)
    }
  }

  function dress(draft: Draft, { levels, centre, size }: Built): void {
    if (!ids.has(levels)) ids.set(levels, cut(levels).id)
    const model = ids.get(levels)!
    for (const { length } of assets.has(model) ? [] : levels) bytes += length
    assets.set(model, levels)
    if (assets.size > MAX_MODELS || bytes > MAX_MODEL_BYTES)
      report.stop(
        draft.node.place,
        `A scene has at most ${MAX_MODELS} models, of ${MAX_MODEL_BYTES >> 20} MiB in all. Each part that moves has its own.`
      )
    const { position = ZERO, rotation = UPRIGHT, props } = draft.options
    Object.assign(draft.options, {
      shape: undefined,
      position: add(position, rotate(rotation, centre)),
      // Rounded up, since the model is fitted within it.
      size: size.map(side => Math.max(MIN_SIZE, side + 1e-5)),
      props: { ...props, model }
    })
    draft.inWorld = chain(draft.inWorld, rigid(centre))
  }

  for (const draft of drafts.all.filter(({ surface }) => surface)) await show([draft.surface!], () => draft)
  const inlinedModel = createInlinedModels(folder, loadTools, report)
  for (const draft of drafts.all.filter(({ factors }) => factors)) {
    const built = await guarded(draft.node, inlinedModel(draft.node, draft.factors!))
    if (built) dress(draft, built)
  }
  const regionOf = ({ matrix, points, mesh }: Surface): string =>
    placed(matrix, pointAt(points, mesh.sources[0]))
      .map(part => Math.round(part / REGION_METRES) + 0)
      .join()
  for (const [parent, surfaces] of drafts.surfaces)
    for (const near of groupBy(surfaces, regionOf).values())
      await show(near, shape => drafts.add(shape, undefined, parent, {}))
  return [...assets.values()]
}

/** Over its group's origin, unless that is within it already. */
function standOnGround(drafts: readonly Draft[], group: Draft): void {
  const shown = drafts.filter(({ options }) => options.shape !== 'none' || options.props?.text !== undefined)
  if (shown.length === 0) return
  const { low, high } = boundsOf(
    shown.flatMap(({ inWorld, options: { size = [1, 1, 1] } }) => {
      const half = [0, 1, 2].map(along =>
        size.reduce((sum, side, axis) => sum + (Math.abs(inWorld[axis][along]) * side) / 2, 0)
      )
      return [-1, 1].map(sign => add(inWorld[3], half as Vector3, sign))
    })
  )
  const [x, z] = [0, 2].map(axis => (low[axis] > 0 || high[axis] < 0 ? (low[axis] + high[axis]) / 2 : 0))
  for (const { options } of drafts.filter(draft => draft !== group && (draft.parent ?? group) === group))
    options.position = add(options.position ?? ZERO, [x, low[1], z], -1)
}

/** Visitors can go to each Viewpoint from anywhere, and arrive at the first. */
function addPlaces(drafts: Drafts, root: Node): void {
  const all = drafts.all.filter(({ node }) => node.type === 'Viewpoint')
  const viewpoints = all.slice(0, MAX_PLACES)
  for (const { node } of all.slice(MAX_PLACES))
    drafts.fields.report.warn(node.place, `Only ${MAX_PLACES} Viewpoints are listed as places to go to.`)
  if (viewpoints.length === 0) return
  const { inWorld } = viewpoints.find(({ node }) => node.place.file === root.place.file) ?? viewpoints[0]
  const places = viewpoints.map(({ options, inWorld }) => [options.props!.viewpoint, rounded(inWorld[3], 2)])
  drafts.add(root, 'places', undefined, { props: Object.fromEntries(places) })
  drafts.add(root, 'arrival', undefined, { position: [...inWorld[3]], rotation: rotationIn(inWorld) })
}
