// The changes that building makes, each with its undoing.
import type { ObjectChanges, ObjectOptions, Peer, WorldObject } from '../../src/browser.js'
import { History } from './history.js'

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

/** A plain object needs no more than its handle tells, which spares the wait for its model. */
async function remakerOf(peer: Peer, object: WorldObject): Promise<() => Promise<WorldObject>> {
  const { id, name, position, rotation, scale, shape, size, shared, lasting, container, body, behaviours } = object
  if (behaviours.length === 0 && body !== 'dynamic' && !peer.look().objects.some(({ parent }) => parent === id)) {
    const options = { position, rotation, scale, shape, size, shared, lasting, container, props: { ...object.props } }
    return () => peer.spawn({ ...options, name: name || undefined, body: body ?? undefined } as ObjectOptions)
  }
  const [files, [x, , z]] = [await peer.exportScene(id), position]
  return async () => (await peer.spawnScene(files, [x, peer.groundAt(x, z), z]))[0]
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
