// The avatars and objects around a gateway, as the entities that they would be.
import type { Avatar } from '../../api/types.js'
import type { ObjectView, Pose, SharedWorld } from '../../world/index.js'
import { distance, UPRIGHT, ZERO } from '../../model/maths.js'
import { MAX_EXPORTS } from './limits.js'
import { ARTICULATED, DEACTIVATED, type EntityState, type Id } from './pdu/types.js'
import { entityProps, nameOf, type Source } from './props.js'

const NEUTRAL = 3
const PERSON = [3, 1, 0, 0, 0, 0, 0]
const FEATURE = [5, 1, 0, 0, 0, 0, 0]

type Description = Pick<EntityState, 'force' | 'entityType' | 'marking' | 'appearance' | 'records'>

export interface Thing {
  /** An avatar's or an object's id; or for an entity of another network, its object's name. */
  key: string
  pose: Pose
  description: Description
  /** Of an entity of another network. */
  from?: { entity: Id } & Source
}

export type Person = Pick<Avatar, 'id' | 'name' | 'position' | 'velocity' | 'orientation'> & { isUnseen?: boolean }

const described = new WeakMap<ObjectView['props'], Omit<Thing, 'pose'> | undefined>()

function plain(entityType: number[], marking: string): Description {
  return { force: NEUTRAL, entityType, marking, appearance: 0, records: [] }
}

function foreign({ props }: ObjectView): Omit<Thing, 'pose'> | undefined {
  if (props.dis === undefined || described.has(props)) return described.get(props)
  const { data } = entityProps.safeParse(props)
  if (!data) return void described.set(props, undefined)
  const { entity, origin, gateway, appearance, ...looks } = data.dis
  const partOf = ([type, attachedTo, value]: number[]) => ({ record: ARTICULATED, change: 0, type, attachedTo, value })
  const records = (data.parts ?? []).map(partOf)
  const description = { ...looks, appearance: (appearance & ~DEACTIVATED) >>> 0, records }
  described.set(props, { key: nameOf(entity), description, from: { entity, origin, gateway } })
  return described.get(props)
}

/** `avatars` begins with the gateway's own. Of objects only whole ones count, and none that stands for something of DIS. */
export function thingsAround(
  world: SharedWorld,
  now: number,
  avatars: readonly Person[],
  views: readonly ObjectView[]
): Thing[] {
  const seen = avatars.filter(({ isUnseen }) => !isUnseen)
  const things = seen.map(({ id, name, position, velocity, orientation }): Thing => ({
    key: id,
    description: plain(PERSON, name),
    pose: { position, velocity, rotation: orientation ?? UPRIGHT, spin: ZERO }
  }))
  const parents = new Set(views.map(({ parent }) => parent))
  for (const view of views) {
    const { id, name, parent, shape, container, props } = view
    if (parent !== null || props.incident === true || props.follows !== undefined) continue
    const isShown = !container && props.visible !== false && (shape !== 'none' || parents.has(id))
    const thing = foreign(view) ?? (isShown ? { key: id, description: plain(FEATURE, name) } : undefined)
    if (thing) things.push({ ...thing, pose: world.latestPose(now, id) })
  }
  const away = ({ pose }: Thing): number => distance(pose.position, avatars[0].position)
  return things.length > MAX_EXPORTS ? things.sort((a, b) => away(a) - away(b)).slice(0, MAX_EXPORTS) : things
}
