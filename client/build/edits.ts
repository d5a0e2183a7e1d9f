// The changes that building makes, each with its undoing.
import type { Described, ObjectChanges, ObjectOptions, Peer, WorldObject } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'
import { titleOf } from '../objects/title.js'
import { spawnCopies } from './copies.js'
import { History, type Step } from './history.js'

/** An object as the history knows it. One that is deleted and brought back is a new object in the same slot. */
interface Slot {
  object: WorldObject
  /** While it is deleted: what makes it again. */
  family?: Described[]
}

/** What the changes would overwrite. */
export function before(object: WorldObject, changes: ObjectChanges): ObjectChanges {
  const valueOf = (field: string): unknown =>
    field === 'props'
      ? Object.fromEntries(Object.keys(changes.props ?? {}).map(name => [name, object.props[name]]))
      : object[field as keyof ObjectChanges]
  return Object.fromEntries(Object.keys(changes).map(field => [field, valueOf(field)]))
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
  /** By the id of an object that was deleted: the id of its latest copy. */
  readonly #successors = new Map<string, string>()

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
    return this.replace(objects, () => [])
  }

  /** One step that removes the objects, once those that `describe` gives have been made to take their place. */
  replace(objects: WorldObject[], describe: () => Described[]): Promise<void> {
    return this.history.inTurn(async () => {
      const others = objects.find(({ owner }) => owner !== personOf(this.peer.id))
      if (others) throw new Error(`${titleOf(others)} is not yours.`)
      const made = await this.#copy(describe())
      if (made.length > 0) this.touched(made[0])
      await Promise.all(objects.map(object => this.#bury(this.#slotOf(object))))
      this.history.add(this.#exchange(objects, made))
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
      await this.#revive(coming)
      await Promise.all(going.map(slot => this.#bury(slot)))
    }
    return { undo: swap(fresh, old), redo: swap(old, fresh) }
  }

  #slotOf(object: WorldObject): Slot {
    if (!this.#slots.has(object)) this.#slots.set(object, { object })
    return this.#slots.get(object)!
  }

  async #bury(slot: Slot): Promise<void> {
    slot.family = this.peer.describe(slot.object.id)
    await slot.object.remove()
  }

  /** Together, so that the wires among them stay. */
  async #revive(slots: Slot[]): Promise<void> {
    const roots = await this.#copy(slots.flatMap(({ family }) => family!))
    for (const [index, slot] of slots.entries()) {
      slot.object = roots[index]
      this.#slots.set(slot.object, slot)
      this.touched(slot.object)
    }
  }

  /** Resolves to the copies that have no parent, in order. */
  async #copy(described: Described[]): Promise<WorldObject[]> {
    const latest = (id: string): WorldObject | undefined =>
      this.#successors.has(id) ? latest(this.#successors.get(id)!) : this.peer.object(id)
    const copies = await spawnCopies(this.peer, described, latest)
    for (const [id, copy] of copies) this.#successors.set(id, copy.id)
    return described.map(({ id }) => copies.get(id)!).filter(({ parent }) => parent === null)
  }
}
