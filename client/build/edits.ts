// The changes that building makes, each with its undoing.
import type { Files, ObjectChanges, Peer, Vector3, WorldObject } from '../../src/browser.js'
import { History } from './history.js'

/** An object as the history knows it. One that is deleted and brought back is a new object in the same slot. */
interface Slot {
  object: WorldObject
  /** While it is deleted: what makes it again. */
  remains?: { files: Files; position: Vector3 }
}

/** What the changes would overwrite. */
export function before(object: WorldObject, changes: ObjectChanges): ObjectChanges {
  const valueOf = (field: string): unknown =>
    field === 'props'
      ? Object.fromEntries(Object.keys(changes.props ?? {}).map(name => [name, object.props[name]]))
      : object[field as keyof ObjectChanges]
  return Object.fromEntries(Object.keys(changes).map(field => [field, valueOf(field)]))
}

export class Edits {
  readonly history = new History()
  readonly #slots = new WeakMap<WorldObject, Slot>()

  constructor(
    private readonly peer: Peer,
    /** Hears of each object that an undo or a redo has touched. */
    private readonly touched: (object: WorldObject) => void
  ) {}

  noteMade(objects: WorldObject[]): void {
    const slots = objects.map(object => this.#slotOf(object))
    const each = (work: (slot: Slot) => Promise<void>) => async (): Promise<void> => {
      await Promise.all(slots.map(work))
    }
    this.history.add({ undo: each(slot => this.#bury(slot)), redo: each(slot => this.#revive(slot)) })
  }

  /** `earlier` is for a drag, which has changed the object on its way. */
  async change(object: WorldObject, changes: ObjectChanges, earlier = before(object, changes)): Promise<void> {
    const slot = this.#slotOf(object)
    const apply = (values: ObjectChanges) => (): Promise<void> => (this.touched(slot.object), slot.object.set(values))
    this.history.add({ undo: apply(earlier), redo: apply(changes) })
    await object.set(changes)
  }

  remove(object: WorldObject): Promise<void> {
    const slot = this.#slotOf(object)
    return this.history.inTurn(async () => {
      await this.#bury(slot)
      this.history.add({ undo: () => this.#revive(slot), redo: () => this.#bury(slot) })
    })
  }

  #slotOf(object: WorldObject): Slot {
    if (!this.#slots.has(object)) this.#slots.set(object, { object })
    return this.#slots.get(object)!
  }

  async #bury(slot: Slot): Promise<void> {
    const { object } = slot
    const [x, , z] = object.position
    // What cannot be written down, such as a model that nobody has, must still be deletable.
    const files = await this.peer.exportScene(object.id).catch(() => undefined)
    slot.remains = files && { files, position: [x, 0, z] }
    await object.remove()
  }

  async #revive(slot: Slot): Promise<void> {
    if (!slot.remains) throw new Error('no copy of it could be kept.')
    ;[slot.object] = await this.peer.spawnScene(slot.remains.files, slot.remains.position)
    this.#slots.set(slot.object, slot)
    this.touched(slot.object)
  }
}
