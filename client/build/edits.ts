// The changes that building makes, each with its undoing.
import type { ObjectChanges, ObjectOptions, Peer, WorldObject } from '../../src/browser.js'
import { personOf } from '../looks.js'
import { titleOf } from '../objects/hand.js'
import { History, type Step } from './history.js'

/** An object as the history knows it. One that is deleted and brought back is a new object in the same slot. */
interface Slot {
  object: WorldObject
  /** While it is deleted: what makes it again. */
  remake?: () => Promise<WorldObject>
}

/** What the changes would overwrite. */
export function before(object: WorldObject, changes: ObjectChanges): ObjectChanges {
  const valueOf = (field: string): unknown =>
    field === 'props'
      ? Object.fromEntries(Object.keys(changes.props ?? {}).map(name => [name, object.props[name]]))
      : object[field as keyof ObjectChanges]
  return Object.fromEntries(Object.keys(changes).map(field => [field, valueOf(field)]))
}

/** A plain object needs no more than its handle tells, which spares the wait for its model. A part comes back on its own. */
async function remakerOf(peer: Peer, object: WorldObject): Promise<() => Promise<WorldObject>> {
  const { id, name, shape, size, shared, lasting, container, body, behaviours } = object
  const { worldPosition: position, worldRotation: rotation } = object
  const scale = object.parent === null ? object.scale : object.worldSize[0] / size[0]
  if (behaviours.length === 0 && body !== 'dynamic' && !peer.look().objects.some(({ parent }) => parent === id)) {
    const options = { position, rotation, scale, shape, size, shared, lasting, container, props: { ...object.props } }
    return () => peer.spawn({ ...options, name: name || undefined, body: body ?? undefined } as ObjectOptions)
  }
  const [files, [x, , z]] = [await peer.exportScene(id), position]
  return async () => (await peer.spawnScene(files, [x, peer.groundAt(x, z), z]))[0]
}

/** A new object is here at once, but `spawn` gives its handle only when others have acknowledged it. */
function beginSpawn(peer: Peer, options: ObjectOptions): { object?: WorldObject; acknowledged: Promise<WorldObject> } {
  const known = new Set(peer.look().objects.map(({ id }) => id))
  const acknowledged = peer.spawn(options)
  return { object: peer.look().objects.find(({ id }) => !known.has(id)), acknowledged }
}

export class Edits {
  readonly history = new History()
  readonly #slots = new WeakMap<WorldObject, Slot>()

  constructor(
    private readonly peer: Peer,
    /** Hears of each object that is placed, or that an undo or a redo has touched. */
    private readonly touched: (object: WorldObject) => void
  ) {}

  async place(options: ObjectOptions): Promise<void> {
    const { object, acknowledged } = beginSpawn(this.peer, options)
    this.noteMade([object ?? (await acknowledged)])
    await acknowledged
  }

  noteMade(objects: WorldObject[]): void {
    this.history.add(this.#exchange([], objects))
    if (objects.length > 0) this.touched(objects[0])
  }

  /** `earlier` is for a drag, which has changed the object on its way. */
  async change(object: WorldObject, changes: ObjectChanges, earlier = before(object, changes)): Promise<void> {
    const slot = this.#slotOf(object)
    const apply = (values: ObjectChanges) => (): Promise<void> => (this.touched(slot.object), slot.object.set(values))
    const step = { undo: apply(earlier), redo: apply(changes) }
    this.history.add(step)
    try {
      await object.set(changes)
    } catch (error) {
      if (JSON.stringify(before(object, earlier)) === JSON.stringify(earlier)) this.history.forget(step)
      throw error
    }
  }

  remove(objects: WorldObject[]): Promise<void> {
    return this.replace(objects, async () => [])
  }

  /** One step that removes the objects, once `make` has made those that take their place. */
  replace(objects: WorldObject[], make: () => Promise<WorldObject[]>): Promise<void> {
    return this.history.inTurn(async () => {
      const others = objects.find(({ owner }) => owner !== personOf(this.peer.id))
      if (others) throw new Error(`${titleOf(others)} is not yours.`)
      const made = await make()
      if (made.length > 0) this.touched(made[0])
      await Promise.all(objects.map(object => this.#bury(this.#slotOf(object))))
      this.history.add(this.#exchange(objects, made))
    })
  }

  /** Copies of a group's parts take its place. */
  ungroup(group: WorldObject): Promise<void> {
    return this.replace([group], async () => {
      const parts = this.peer.look().objects.filter(({ parent }) => parent === group.id)
      const makers = await Promise.all(parts.map(part => remakerOf(this.peer, part)))
      return Promise.all(makers.map(make => make()))
    })
  }

  /** `putBack` hears when an undo has brought it out of the inventory. */
  take(object: WorldObject, putBack: () => void): Promise<void> {
    const [slot, [x, y, z]] = [this.#slotOf(object), object.position]
    const redo = (): Promise<void> => slot.object.take()
    const undo = async (): Promise<void> => {
      await this.peer.drop(slot.object.id, [x, y, z])
      this.touched(slot.object)
      putBack()
    }
    return this.history.inTurn(async () => {
      await redo()
      this.history.add({ undo, redo })
    })
  }

  #exchange(former: WorldObject[], made: WorldObject[]): Step {
    const [old, fresh] = [former, made].map(objects => objects.map(object => this.#slotOf(object)))
    const swap = (going: Slot[], coming: Slot[]) => async (): Promise<void> => {
      await Promise.all(coming.map(slot => this.#revive(slot)))
      await Promise.all(going.map(slot => this.#bury(slot)))
    }
    return { undo: swap(fresh, old), redo: swap(old, fresh) }
  }

  #slotOf(object: WorldObject): Slot {
    if (!this.#slots.has(object)) this.#slots.set(object, { object })
    return this.#slots.get(object)!
  }

  async #bury(slot: Slot): Promise<void> {
    // What cannot be written down must still be deletable.
    slot.remake = await remakerOf(this.peer, slot.object).catch(() => undefined)
    await slot.object.remove()
  }

  async #revive(slot: Slot): Promise<void> {
    if (!slot.remake) throw new Error('no copy of it could be kept.')
    slot.object = await slot.remake()
    this.#slots.set(slot.object, slot)
    this.touched(slot.object)
  }
}
