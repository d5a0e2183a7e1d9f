// From drafts to the scene that a world is founded with.
import { spun } from '../../../overlay/index.js'
import { blueprintOf } from '../../model/blueprint.js'
import { jsonBytes } from '../../model/json.js'
import { MAX_SCENE_BYTES } from '../../model/limits.js'
import { add, multiply, rotate, UPRIGHT, ZERO } from '../../model/maths.js'
import type { ObjectOptions, Quaternion, Vector3 } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import type { Behaviours, Scene } from '../../model/world.js'
import { optionsOf, type Appearance } from '../../world/behaviours/built-in/appearance.js'
import { behavioursOf, type Attached } from './behaviours.js'
import type { Draft, Drafts } from './drafts.js'
import { parentsFirst } from './family.js'
import type { Contents } from './files.js'
import { checkLoops } from './loops.js'
import type { Mistakes } from './mistakes.js'
import type { Placing } from './schema.js'
import { isBlank, jsonOf, placeAt } from './tree.js'
import { wiresOf, type Wire } from './wires.js'

type Transform = Pick<ObjectOptions, 'position' | 'rotation' | 'scale'>

const BUILT_ELSEWHERE = new Set(['children', 'behaviours', 'on', 'with'])

/** A model, as the object that shows it needs it. */
export interface Shown {
  id: string
  size: Vector3
}

export function buildScene(
  contents: Contents,
  drafts: Drafts,
  models: ReadonlyMap<Draft, Shown | undefined>,
  known: Behaviours,
  mistakes: Mistakes
): Scene {
  const ordered = parentsFirst(drafts, mistakes)
  const attachments = new Map(ordered.map(draft => [draft, behavioursOf(draft, known, mistakes)]))
  const wiring = new Map(ordered.map(draft => [draft, wiresOf(draft, drafts, attachments, mistakes)]))
  checkLoops(wiring, attachments, mistakes)

  const parents = new Set(ordered.map(({ parent }) => parent))
  const inWorld = new Map<Draft | undefined, Transform>()
  const { gravity, land, sculpting } = contents
  const scene: Scene = { gravity, ...(land && { land }), ...(sculpting === false && { sculpting }), objects: [] }
  let bytes = jsonBytes(scene).length
  for (const draft of ordered) {
    const options = {
      ...plainOptions(draft, parents.has(draft), models.get(draft)),
      ...liveOptions(attachments.get(draft) ?? [], wiring.get(draft) ?? [])
    }
    const outer = inWorld.get(draft.parent)
    inWorld.set(draft, outer ? within(outer, options) : options)
    if (draft.isFaulty) continue
    if (options.body === 'dynamic') Object.assign(options, inWorld.get(draft), { parent: undefined })
    try {
      scene.objects.push({ ...blueprintOf(options, known), name: draft.name })
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      mistakes.add(placeAt(draft.tree, error.path), error.message)
    }
    // This estimate counts refused objects too, so that a far larger scene is given up early.
    bytes += jsonBytes(options).length
    if (bytes > 2 * MAX_SCENE_BYTES) mistakes.stop(draft.tree.place, TOO_LARGE)
  }
  if (jsonBytes(scene).length > MAX_SCENE_BYTES) mistakes.add(ordered[ordered.length - 1].tree.place, TOO_LARGE)
  mistakes.throwIfAny()
  return scene
}

const TOO_LARGE = `Spelt out as JSON, the scene takes over ${MAX_SCENE_BYTES} bytes. Use fewer objects.`

function plainOptions({ name, tree, parent }: Draft, hasChildren: boolean, model?: Shown): ObjectOptions {
  const entries = [...tree.entries].filter(([key, { value }]) => !BUILT_ELSEWHERE.has(key) && !isBlank(value))
  const given: Appearance & Placing = Object.fromEntries(entries.map(([key, { value }]) => [key, jsonOf(value)]))
  const { position, rotation, scale, types, container } = given
  const options = optionsOf(model ? { size: model.size, ...given, props: { ...given.props, model: model.id } } : given)
  const isGroup = hasChildren && !options.size && !options.body && options.props?.color === undefined
  return {
    ...options,
    name,
    parent: parent?.name,
    position,
    rotation:
      rotation === undefined ? undefined : fromDegrees(typeof rotation === 'number' ? [0, rotation, 0] : rotation),
    scale,
    shape: options.shape ?? (isGroup || container ? 'none' : undefined),
    shared: given.shared ?? (options.body === 'dynamic' ? true : undefined),
    types,
    container
  }
}

function liveOptions(attached: readonly Attached[], wires: Wire[]): Pick<ObjectOptions, 'behaviours' | 'on'> {
  const on = new Map<string, NonNullable<ObjectOptions['on']>[string]>()
  for (const { event, target, message, data } of wires) {
    if (!on.has(event)) on.set(event, [])
    on.get(event)?.push({ tell: target.name, message, data })
  }
  return {
    behaviours: attached.length > 0 ? attached.map(({ type, settings }) => ({ type, ...settings })) : undefined,
    on: on.size > 0 ? Object.fromEntries(on) : undefined
  }
}

/** About z, then x, then y: so y is always the way that it faces. */
function fromDegrees([x, y, z]: Vector3): Quaternion {
  const radians = Math.PI / 180
  const tilted = spun(spun(UPRIGHT, [0, 0, z], radians), [x, 0, 0], radians)
  return rounded(spun(tilted, [0, y, 0], radians))
}

function within(outer: Transform, inner: Transform): Transform {
  const { position = ZERO, rotation = UPRIGHT, scale = 1 } = outer
  return {
    position: rounded(add(position, rotate(rotation, inner.position ?? ZERO), scale)),
    rotation: outer.rotation ? rounded(multiply(rotation, inner.rotation ?? UPRIGHT)) : inner.rotation,
    scale: outer.scale === undefined ? inner.scale : scale * (inner.scale ?? 1)
  }
}

/** Every joiner downloads the scene, so needless digits are dropped. */
function rounded<T extends number[]>(parts: T): T {
  return parts.map(part => Math.round(part * 1e7) / 1e7) as T
}
