// The `WorldObject` that users hold: an id, and the latest view of it.
import { refuse } from '../../api/checks.js'
import type { Json, ObjectChanges, ObjectMotion, Transaction, WorldObject } from '../../api/types.js'
import type { Done, ObjectView } from '../../model/world.js'
import type { SharedWorld } from '../../world/types.js'

const INSPECT = Symbol.for('nodejs.util.inspect.custom')

/** What handles need of their peer. */
export interface Source {
  /** Changes whenever a view may have. */
  moment(): number
  find(id: string): ObjectView | undefined
  authorityOf(id: string): string | null
  /** Throws a refusal. */
  call(input: (world: SharedWorld, now: number) => void): void
  /** Rejects with a refusal, and need not be awaited. */
  ask(input: (world: SharedWorld, now: number, done: Done) => void): Promise<void>
  transact(run: (transaction: Transaction) => void): Promise<void>
}

/** Hands over a view that has just been read, so that the handle need not look it up. Not a method: users see those. */
export let refresh: (handle: Handle, view: ObjectView, moment: number) => void
/** The same for as long as the object does not change. */
export let viewOf: (object: WorldObject) => ObjectView

export class Handle implements WorldObject {
  readonly id: string
  readonly #source: Source
  #last: ObjectView
  #readAt = -1
  #props: Record<string, Json> | undefined

  static {
    refresh = (handle, view, moment) => {
      handle.#last = view
      handle.#readAt = moment
    }
    viewOf = object => (object as Handle).#view
  }

  constructor(source: Source, view: ObjectView) {
    this.id = view.id
    this.#source = source
    this.#last = view
  }

  get #view(): ObjectView {
    const moment = this.#source.moment()
    if (moment !== this.#readAt) refresh(this, this.#source.find(this.id) ?? this.#last, moment)
    return this.#last
  }

  get name(): ObjectView['name'] {
    return this.#view.name
  }
  get owner(): ObjectView['owner'] {
    return this.#view.owner
  }
  get parent(): ObjectView['parent'] {
    return this.#view.parent
  }
  get worldPosition(): ObjectView['worldPosition'] {
    return this.#view.worldPosition
  }
  get worldRotation(): ObjectView['worldRotation'] {
    return this.#view.worldRotation
  }
  get worldSize(): ObjectView['worldSize'] {
    return this.#view.worldSize
  }
  get shared(): ObjectView['shared'] {
    return this.#view.shared
  }
  get lasting(): ObjectView['lasting'] {
    return this.#view.lasting
  }
  get container(): ObjectView['container'] {
    return this.#view.container
  }
  get body(): ObjectView['body'] {
    return this.#view.body
  }
  get behaviours(): ObjectView['behaviours'] {
    return this.#view.behaviours
  }
  get holder(): ObjectView['holder'] {
    return this.#view.holder
  }
  /** Not part of the view, since a handover is no `change`. */
  get authority(): string | null {
    return this.#source.authorityOf(this.id)
  }

  get position(): ObjectView['position'] {
    return this.#view.position
  }
  set position(position) {
    this.#assign({ position })
  }
  get rotation(): ObjectView['rotation'] {
    return this.#view.rotation
  }
  set rotation(rotation) {
    this.#assign({ rotation })
  }
  get scale(): ObjectView['scale'] {
    return this.#view.scale
  }
  set scale(scale) {
    this.#assign({ scale })
  }
  get shape(): ObjectView['shape'] {
    return this.#view.shape
  }
  set shape(shape) {
    this.#assign({ shape })
  }
  get size(): ObjectView['size'] {
    return this.#view.size
  }
  set size(size) {
    this.#assign({ size })
  }

  get props(): Record<string, Json> {
    return (this.#props ??= liveProps(
      () => this.#view.props,
      props => this.#assign({ props })
    ))
  }

  set(changes: ObjectChanges): Promise<void> {
    return this.#source.ask((world, now, done) => world.set(now, this.id, changes, done))
  }
  remove(): Promise<void> {
    return this.#source.ask((world, now, done) => world.remove(now, this.id, done))
  }
  give(to: string): Promise<void> {
    return this.#source.transact(transaction => transaction.give(this.id, to))
  }
  take(): Promise<void> {
    return this.#source.transact(transaction => transaction.take(this.id))
  }
  tell(message: string, data?: Json): Promise<void> {
    return this.#source.ask((world, now, done) => world.tell(now, this.id, message, data, done))
  }
  emit(event: string, data?: Json): void {
    this.#source.call((world, now) => world.emit(now, this.id, event, data))
  }
  grab(): Promise<void> {
    return this.#source.ask((world, now, done) => world.grab(now, this.id, done))
  }
  pin(): void {
    this.#source.call((world, now) => world.pin(now, this.id))
  }
  move(motion: ObjectMotion): void {
    this.#source.call((world, now) => world.move(now, this.id, motion))
  }
  release(motion?: ObjectMotion): void {
    this.#source.call((world, now) => world.release(now, this.id, motion))
  }

  toJSON(): ObjectView & Pick<WorldObject, 'authority'> {
    return { ...this.#view, authority: this.authority }
  }
  [INSPECT](): ObjectView {
    return this.toJSON()
  }

  /** The world checks the values, and copies them. */
  #assign(changes: Partial<Record<keyof ObjectChanges, unknown>>): void {
    for (const [name, value] of Object.entries(changes)) if (value === undefined) refuse(`The ${name}`, 'given', value)
    this.#source.call((world, now) => world.set(now, this.id, changes as ObjectChanges))
  }
}

function liveProps(
  read: () => ObjectView['props'],
  write: (props: Record<string, Json | undefined>) => void
): Record<string, Json> {
  const put = (name: string | symbol, value?: Json): boolean => {
    if (typeof name === 'symbol') refuse("A property's name", 'text', name)
    write({ [name]: value })
    return true
  }
  // Node inspects a proxy's target, without the traps.
  const target: Record<string, Json> = Object.create({ [INSPECT]: read })
  return new Proxy(target, {
    get: (_, name) => Reflect.get(read(), name),
    has: (_, name) => name in read(),
    ownKeys: () => Object.keys(read()),
    getPrototypeOf: () => Object.prototype,
    getOwnPropertyDescriptor(_, name) {
      if (typeof name === 'symbol' || !Object.hasOwn(read(), name)) return undefined
      return { value: read()[name], writable: true, enumerable: true, configurable: true }
    },
    set: (_, name, value: Json) => put(name, value),
    deleteProperty: (_, name) => !Object.hasOwn(read(), name) || put(name),
    // Either would fix what the proxy may report.
    defineProperty: () => false,
    preventExtensions: () => false
  })
}
