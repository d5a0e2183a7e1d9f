// What a behaviour sees of the world, and all that it can do to it.
import { within, type Frame } from '../../crdt/frames.js'
import { checkedChanges, checkedObjectMotion, checkKey, checkTypes } from '../../model/blueprint.js'
import { checkedData, frozen } from '../../model/json.js'
import { distance, inverse, multiply, rotate, scaled, UPRIGHT, ZERO } from '../../model/maths.js'
import type { BehaviourContext, Json, Quaternion, Vector3 } from '../../model/objects.js'
import { forbidden, Refusal } from '../../model/refusal.js'
import type { AnyBehaviour } from '../../model/world.js'
import type { Needs } from '../editing/needs.js'
import type { LiveObject } from '../objects/live-object.js'

const MAX_SENT = 256
const WORLD: Frame = { position: ZERO, rotation: UPRIGHT, scale: 1 }

/** One call of an object's behaviours. What they say is sent after their state, and only if that can be. */
export interface Turn {
  by: string | null
  chain: number
  events: Array<{ name: string; data: Json; by: string | null }>
  messages: Array<{ id: string; message: string; data: Json; by: string | null }>
}

type Parts = Needs<'runs' | 'hands' | 'editor' | 'drives' | 'poses' | 'surroundings' | 'views'>

export function createContext(
  parts: Parts,
  object: LiveObject,
  index: number,
  behaviour: AnyBehaviour,
  settings: unknown,
  turn: () => Turn
): BehaviourContext<unknown, unknown> {
  const { runs, drives, poses, views, editor } = parts
  const run = runs.get(object)!
  const frame = (): Frame => poses.latestFrame(object)
  const say = <T>(list: T[], item: T): void => {
    if (list.length >= MAX_SENT) throw new Refusal('too-fast', `A behaviour says at most ${MAX_SENT} things at once.`)
    list.push(item)
  }
  return {
    id: object.id,
    settings,
    get state() {
      return run.states![index]
    },
    get time() {
      return run.timeAt(parts.now)
    },
    get props() {
      const own = Object.entries(run.props).filter(([name, [basis]]) => basis === object.stampOf(`.${name}`))
      if (own.length === 0) return object.props
      return { ...object.props, ...Object.fromEntries(own.map(([name, [, value]]) => [name, value])) }
    },
    get position(): Vector3 {
      return [...poses.latest(object).position]
    },
    get rotation(): Quaternion {
      return [...poses.latest(object).rotation]
    },
    get origin(): BehaviourContext['origin'] {
      return { position: [...object.origin.position], rotation: [...object.origin.rotation] }
    },
    get worldPosition(): Vector3 {
      return [...frame().position]
    },
    get worldRotation(): Quaternion {
      return [...frame().rotation]
    },
    get worldSize() {
      return scaled(object.size, frame().scale)
    },

    set(given) {
      const { props = {} } = frozen(checkedChanges({ props: given }))
      checkTypes(object.blueprint, props)
      for (const name of Object.keys(props)) {
        if (!behaviour.drives?.includes(name)) {
          throw forbidden(`The behaviour does not list ${JSON.stringify(name)} under drives.`)
        }
        if (!object.isDriven(name)) {
          throw forbidden(`${JSON.stringify(name)} is new under drives, and counts once the founder has run this code.`)
        }
      }
      for (const [name, value] of Object.entries(props)) run.props[name] = [object.stampOf(`.${name}`), value]
    },
    move(motion) {
      if (!behaviour.moves) throw forbidden('The behaviour does not have moves: true.')
      if (!object.blueprint.moves) throw forbidden('The object was made before its behaviour had moves: true.')
      if (!parts.hands.has(object)) drives.get(object)?.move(parts.now, checkedObjectMotion(motion))
    },
    emit(name, data, by = turn().by) {
      checkKey('An event', name)
      if (by !== null) checkKey('An avatar', by)
      say(turn().events, { name, data: checkedData(data), by })
    },
    tell(id, message, data) {
      checkKey('A message', message)
      say(turn().messages, { id: views.resolve(id)?.id ?? id, message, data: checkedData(data), by: turn().by })
    },
    avatars(radius) {
      const { position } = frame()
      return parts.surroundings.avatars
        .filter(avatar => distance(avatar.position, position) <= radius)
        .map(({ id, name, position, props }) => ({ id, name, position: [...position], props }))
    },
    locate(idOrName) {
      const other = views.resolve(idOrName)
      if (!other || other === object) return undefined
      const [own, theirs] = [object.parent, other.parent].map(parent => (parent ? poses.latestFrame(parent) : WORLD))
      const [{ position, rotation }, { velocity, spin }] = [poses.latestFrame(other), poses.latest(other)]
      const turn = multiply(inverse(own.rotation), theirs.rotation)
      return {
        position: scaled(within(own, position), 1 / own.scale),
        rotation: multiply(inverse(own.rotation), rotation),
        velocity: scaled(rotate(turn, velocity), theirs.scale / own.scale),
        angularVelocity: rotate(turn, spin)
      }
    },
    spawn: options => editor.spawn(options).id,
    edit(id, changes) {
      const target = views.resolve(id)
      if (!target?.mayEdit(parts.person)) return false
      editor.set(target, changes)
      return true
    }
  }
}
