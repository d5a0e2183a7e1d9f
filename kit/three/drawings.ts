// The avatars or objects that the application draws its own way.
import { Group, type Object3D } from 'three'
import { label } from './picking.js'
import { resourcesOf, type Resource } from './resources.js'

/** A mesh or group that lasts for as long as its avatar or object is in view. */
export interface Drawing<Thing> {
  mesh: Object3D
  /** Called in each frame, with the seconds since the one before. */
  update?(thing: Thing, seconds: number): void
  /** Called in place of disposing of the mesh's geometries, materials and textures. */
  dispose?(): void
}

/**
 * Undefined leaves it to be drawn as usual, and null draws nothing. Unless the answer has `update`, it is asked again
 * when a property or the like changes.
 */
export type Draw<Thing> = (thing: Thing) => Object3D | Drawing<Thing> | null | undefined

interface Entry<Thing> {
  thing: Thing
  version: string
  /** It takes the place and rotation, so that the mesh's own stay the application's. */
  holder: Group
  drawing: Drawing<Thing> | null
  resources: Set<Resource>
}

/** How many drawings use each. One that is shared goes with its last user, or its shader would be compiled anew. */
const users = new WeakMap<Resource, number>()

function countUser(resource: Resource, change: 1 | -1): void {
  users.set(resource, (users.get(resource) ?? 0) + change)
  if (users.get(resource) === 0) resource.dispose()
}

function drawingOf<Thing>(answer: ReturnType<Draw<Thing>>): Drawing<Thing> | null | undefined {
  if (answer === undefined || answer === null) return answer
  const drawing = (answer as Partial<Object3D>).isObject3D ? { mesh: answer as Object3D } : (answer as Drawing<Thing>)
  if (drawing.mesh?.isObject3D) return drawing
  throw new TypeError('To draw an avatar or object, return an Object3D, { mesh }, null or undefined, and no promise.')
}

export class Drawings<Thing extends { id: string }> extends Group {
  readonly #entries = new Map<string, Entry<Thing>>()
  /** The versions of those that are drawn as usual. */
  readonly #declined = new Map<string, string>()

  constructor(
    private readonly draw: Draw<Thing> | undefined,
    /** What a drawing may depend on, as text. */
    private readonly versionOf: (thing: Thing) => string,
    private readonly onError: (error: unknown) => void
  ) {
    super()
  }

  /** Takes note of a thing that has come or may have changed. False if it is to be drawn as usual. */
  note(thing: Thing): boolean {
    if (!this.draw) return false
    const old = this.#entries.get(thing.id)
    if (old?.drawing?.update) return true
    const version = this.versionOf(thing)
    if (version === (old?.version ?? this.#declined.get(thing.id))) return old !== undefined
    const drawing = this.#attempt(() => drawingOf(this.draw!(thing)))
    const resources = drawing && !drawing.dispose ? resourcesOf(drawing.mesh) : new Set<Resource>()
    for (const resource of resources) countUser(resource, 1)
    this.forget(thing.id)
    if (drawing === undefined) {
      this.#declined.set(thing.id, version)
      return false
    }
    const holder = new Group()
    if (drawing) this.add(holder.add(drawing.mesh))
    label(holder, thing.id)
    this.#entries.set(thing.id, { thing, version, holder, drawing, resources })
    return true
  }

  forget(id: string): void {
    const entry = this.#entries.get(id)
    this.#declined.delete(id)
    if (!entry) return
    this.#entries.delete(id)
    entry.holder.removeFromParent()
    for (const resource of entry.resources) countUser(resource, -1)
    this.#attempt(() => entry.drawing?.dispose?.())
  }

  /** `place` returns the thing as it is now. */
  show(place: (holder: Object3D, thing: Thing) => Thing, seconds: number): void {
    for (const { thing, holder, drawing } of this.#entries.values()) {
      const latest = place(holder, thing)
      if (drawing?.update) this.#attempt(() => drawing.update!(latest, seconds))
    }
  }

  meshOf(id: string): Object3D | undefined {
    return this.#entries.get(id)?.drawing?.mesh
  }

  free(): void {
    for (const id of this.#entries.keys()) this.forget(id)
  }

  /** Strangers write properties, and one that trips the application must not stop the frame. */
  #attempt<Result>(call: () => Result): Result | undefined {
    try {
      return call()
    } catch (error) {
      this.onError(error)
      return undefined
    }
  }
}
