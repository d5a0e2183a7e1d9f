// The objects that every peer derives from the world's definition.
import { hashOfText } from '../../crdt/edits.js'
import { restingFrame } from '../../crdt/frames.js'
import { checkedBlueprint, type Blueprint } from '../../model/blueprint.js'
import { isMap, jsonBytes } from '../../model/json.js'
import { LANDS } from '../../model/land.js'
import {
  MAX_DEPTH,
  MAX_DRIVES_BYTES,
  MAX_RETIRED_BYTES,
  MAX_SCENE_BYTES,
  MAX_SCENE_OBJECTS
} from '../../model/limits.js'
import type { Json } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import type { Drives, Scene, Scenery } from '../../model/world.js'
import { sceneObjectId, zoneOf } from '../../wire/ids.js'
import type { Definition, Revised } from '../../wire/records.js'
import { innermost } from './containers.js'
import { LiveObject } from './live-object.js'

const MAX_GRAVITY = 1000

/** For a scene that came from elsewhere. */
export function checkedScene(value: unknown): Scene {
  const refuse = (problem: string): never => {
    throw new Refusal('bad-option', `The scene ${problem}.`)
  }
  if (!isMap(value) || !Array.isArray(value.objects)) return refuse('has no list of objects')
  const { gravity } = value
  if (typeof gravity !== 'number' || !(Math.abs(gravity) <= MAX_GRAVITY))
    return refuse(`needs a gravity within ±${MAX_GRAVITY}`)
  const land = LANDS.find(name => name === value.land)
  if (land !== value.land) refuse(`has another land than ${LANDS.join(', ')}`)
  const { sculpting } = value
  if (sculpting !== undefined && sculpting !== false) return refuse('may have `sculpting` only as false')
  if (value.objects.length > MAX_SCENE_OBJECTS) refuse(`has over ${MAX_SCENE_OBJECTS} objects`)
  const depths = new Map<string, number>()
  const checked = (given: unknown): Scenery => {
    const blueprint = checkedBlueprint(given)
    const { name = refuse('has an object without a name'), parent } = blueprint
    if (depths.has(name)) refuse(`has two objects named ${JSON.stringify(name)}`)
    const depth =
      parent === undefined ? 0 : (depths.get(parent) ?? refuse(`has ${JSON.stringify(name)} before its parent`)) + 1
    if (depth > MAX_DEPTH) refuse(`nests objects more than ${MAX_DEPTH} deep`)
    if (blueprint.lasting === false) refuse('has an object that does not last')
    depths.set(name, depth)
    return { ...blueprint, name }
  }
  const objects = value.objects.map(checked)
  const { retired = [], drives } = value
  if (!Array.isArray(retired) || jsonBytes(retired).length > MAX_RETIRED_BYTES) return refuse('has retired too much')
  if (drives !== undefined && !isDrives(drives))
    return refuse(`lists the properties that behaviours drive wrongly, or in over ${MAX_DRIVES_BYTES} bytes`)
  if (jsonBytes({ gravity, objects }).length > MAX_SCENE_BYTES) refuse(`takes over ${MAX_SCENE_BYTES} bytes as JSON`)
  const rest = { ...(retired.length > 0 && { retired: retired.map(checked) }), ...(drives && { drives }) }
  return { gravity, ...(land && { land }), ...(sculpting === false && { sculpting }), objects, ...rest }
}

function isDrives(value: unknown): value is Drives {
  const isNames = (names: unknown): boolean => Array.isArray(names) && names.every(name => typeof name === 'string')
  return isMap(value) && Object.values(value).every(isNames) && jsonBytes(value as Json).length <= MAX_DRIVES_BYTES
}

/** The peers of one process share them. */
const derived = new WeakMap<Scene, { founder: string; first?: Scene; definitions: Definition[] }>()

/** Parents first. `first` is the scene that the world was founded with, if this is a revision. */
export function definitionsOf(scene: Scene, founder: string, first?: Scene): Definition[] {
  const known = derived.get(scene)
  if (known?.founder === founder && known.first === first) return known.definitions
  const common = { kind: 'definition', person: founder, incarnation: 0, serial: 0, zone: 0 } as const
  const objects = new Map<string, LiveObject>()
  const firsts = new Map(first?.objects.map(one => [one.name, one]))
  for (const [index, given] of [...scene.objects, ...(scene.retired ?? [])].entries()) {
    const [id, blueprint] = [sceneObjectId(given.name), withIds(given)]
    const revised = first && revisedFrom(firsts.get(given.name), given, index >= scene.objects.length)
    const definition: Definition = { ...common, id, blueprint, ...(revised && { revised }) }
    const object = new LiveObject(definition, objects.get(blueprint.parent ?? ''), true)
    object.parent?.children.push(object)
    objects.set(id, object)
  }
  const rooms = [...objects.values()]
    .filter(({ blueprint, isDead }) => blueprint.container && !isDead)
    .map(object => ({ object, frame: restingFrame(object) }))
  const definitions = [...objects.values()].map(object => {
    const room = innermost(rooms, object.anchor.position, object)
    return room ? { ...object.definition, zone: zoneOf(room.id) } : object.definition
  })
  derived.set(scene, { founder, first, definitions })
  return definitions
}

function revisedFrom(first: Scenery | undefined, scenery: Scenery, isRetired: boolean): Revised {
  const placeOf = ({ parent, position, rotation }: Scenery): string => JSON.stringify([parent, position, rotation])
  const isAsAtFirst = first !== undefined && placeOf(first) === placeOf(scenery)
  return { first, placement: isAsAtFirst ? 0 : hashOfText(placeOf(scenery)) || 1, isRetired }
}

function withIds(given: Blueprint): Blueprint {
  const blueprint = structuredClone(given)
  if (blueprint.parent !== undefined) blueprint.parent = sceneObjectId(blueprint.parent)
  for (const wire of Object.values(blueprint.on ?? {}).flat()) wire.tell = sceneObjectId(wire.tell)
  return blueprint
}
