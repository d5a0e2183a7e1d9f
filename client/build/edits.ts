// The Build panel's edits, each recorded with its undo.
import type { Described, ObjectChanges, ObjectOptions, Peer, WorldObject } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'
import { titleOf } from '../objects/title.js'
import { spawnCopies } from './copies.js'
import { History, type Step } from './history.js'

/** The history's stable reference to an object. Undoing a deletion makes a new object, which takes it over. */
interface Reference {
  object: WorldObject
  /** While it is deleted: the descriptions to spawn it from. */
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
  readonly #references = new WeakMap<WorldObject, Reference>()
  /** By the id of an object that was deleted: the id of its latest copy. */
  readonly #successors = new Map<string, string>()

  constructor(
    private readonly peer: Peer,
    /** Called with each object that is placed, or that an undo or a redo has touched. */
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

  /** A drag passes `earlier`, the values from before it began, since it has changed the object already. */
  async change(object: WorldObject, changes: ObjectChanges, earlier = before(object, changes)): Promise<void> {
    const reference = this.#referenceTo(object)
    const apply = (values: ObjectChanges) => (): Promise<void> => (
      this.touched(reference.object),
      reference.object.set(values)
    )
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
      await Promise.all(objects.map(object => this.#delete(this.#referenceTo(object))))
      this.history.add(this.#exchange(objects, made))
    })
  }

  /** `putBack` is called when an undo has brought it out of the inventory. */
  take(object: WorldObject, putBack: () => void): Promise<void> {
    const [reference, [x, y, z]] = [this.#referenceTo(object), object.position]
    const redo = (): Promise<void> => reference.object.take()
    const undo = async (): Promise<void> => {
      await this.peer.drop(reference.object.id, [x, y, z])
      this.touched(reference.object)
      putBack()
    }
    return this.history.inTurn(async () => {
      await redo()
      this.history.add({ undo, redo })
    })
  }

  #exchange(former: WorldObject[], made: WorldObject[]): Step {
    const [old, fresh] = [former, made].map(objects => objects.map(object => this.#referenceTo(object)))
    const swap = (going: Reference[], coming: Reference[]) => async (): Promise<void> => {
      await this.#restore(coming)
      await Promise.all(going.map(reference => this.#delete(reference)))
    }
    return { undo: swap(fresh, old), redo: swap(old, fresh) }
  }

  #referenceTo(object: WorldObject): Reference {
    if (!this.#references.has(object)) this.#references.set(object, { object })
    return this.#references.get(object)!
  }

  async #delete(reference: Reference): Promise<void> {
    reference.family = this.peer.describe(reference.object.id)
    await reference.object.remove()
  }

  /** Restores them together, so that the wires among them are kept. */
  async #restore(references: Reference[]): Promise<void> {
    const roots = await this.#copy(references.flatMap(({ family }) => family!))
    for (const [index, reference] of references.entries()) {
      reference.object = roots[index]
      this.#references.set(reference.object, reference)
      this.touched(reference.object)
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
