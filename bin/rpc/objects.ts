// The JSON-RPC methods for objects. The library checks options, changes and motions, and names a mistake.
import { z } from 'zod'
import { VorldError, type Json, type Peer, type WorldObject } from '../../src/index.js'
import type { ObjectView } from '../../src/model/world.js'
import { viewOf } from '../../src/peer/objects/handle.js'
import { mapOf, method } from './method.js'
import type { Methods } from './server.js'

const Named = z.strictObject({ id: z.string() })
const NamedWithMore = z.looseObject({ id: z.string() })
const Data = z.custom<Json>().optional()
const Tell = Named.extend({ message: z.string(), data: Data })
const Emit = Named.extend({ event: z.string(), data: Data })
export const PROP_CHANGES = {
  props: mapOf<Record<string, Json>>().optional(),
  /** JSON has no `undefined`, and null is a value like any other. */
  unset: z.array(z.string()).optional()
}
const Changes = NamedWithMore.extend(PROP_CHANGES)

export function propChanges(props: Record<string, Json> = {}, unset: string[] = []): Record<string, Json | undefined> {
  return { ...Object.fromEntries(unset.map(name => [name, undefined])), ...props }
}

/** `position` and `rotation` are in the world, so that a client need not follow parents. */
function viewToJson(view: ObjectView): object {
  const { id, name, owner, parent, position, rotation, scale, shape, size, worldSize, props } = view
  const { shared, lasting, container, body, behaviours, holder } = view
  const place = { position: view.worldPosition, rotation: view.worldRotation, local: { position, rotation } }
  const traits = { shared, lasting, container, body, behaviours, holder }
  return { id, name, owner, parent, ...place, scale, shape, size, worldSize, props, ...traits }
}

export const objectToJson = (object: WorldObject): object => ({
  ...viewToJson(viewOf(object)),
  authority: object.authority
})

/** Each lacks the authority and the closing brace. Most objects are as they were at the last `look`. */
const texts = new WeakMap<ObjectView, string>()

/** The JSON of `objectToJson`. */
export function objectToText(object: WorldObject): string {
  const view = viewOf(object)
  let text = texts.get(view)
  if (!text) texts.set(view, (text = JSON.stringify(viewToJson(view)).slice(0, -1)))
  return `${text},"authority":${JSON.stringify(object.authority)}}`
}

export function objectMethods(peer: Peer): Methods {
  function find(id: string): WorldObject {
    const object = peer.object(id)
    if (object) return object
    const message = `No object ${JSON.stringify(id.slice(0, 80))} is known here: it is far away, or was removed.`
    throw new VorldError('unknown-object', message)
  }

  function set({ id, props, unset, ...changes }: z.infer<typeof Changes>): Promise<void> {
    if (!props && !unset) return find(id).set(changes)
    return find(id).set({ ...changes, props: propChanges(props, unset) })
  }

  function release({ id, ...motion }: z.infer<typeof NamedWithMore>): void {
    return find(id).release(Object.keys(motion).length > 0 ? motion : undefined)
  }

  return new Map([
    ['spawn', method(z.looseObject({}), async options => ({ id: (await peer.spawn(options)).id }))],
    ['set', method(Changes, set)],
    ['remove', method(Named, ({ id }) => find(id).remove())],
    ['object', method(Named, ({ id }) => objectToJson(find(id)))],
    ['follow', method(Named, async ({ id }) => objectToJson(await peer.follow(id)))],
    ['unfollow', method(Named, ({ id }) => peer.unfollow(id))],
    ['tell', method(Tell, ({ id, message, data }) => find(id).tell(message, data))],
    ['emit', method(Emit, ({ id, event, data }) => find(id).emit(event, data))],
    ['grab', method(Named, ({ id }) => find(id).grab())],
    ['pin', method(Named, ({ id }) => find(id).pin())],
    ['moveObject', method(NamedWithMore, ({ id, ...motion }) => find(id).move(motion))],
    ['release', method(NamedWithMore, release)]
  ])
}
