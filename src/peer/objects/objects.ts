// The shared world as users meet it: handles, promises and events.
import { Bucket } from '../../../overlay/index.js'
import type { ObjectOptions, WorldObject } from '../../api/types.js'
import { checkText } from '../../api/checks.js'
import type { Driver, News } from '../driver/driver.js'
import { ignore } from '../../async/signals.js'
import type { Done, ObjectView, SharedWorld } from '../../world/index.js'
import { translated, type Calls } from '../driver/calls.js'
import { ObjectWatcher } from '../events/objects.js'
import type { Events } from '../events/listeners.js'
import { Faults } from '../explain/faults.js'
import { Handle, refresh, type Source } from './handle.js'
import { rejection } from '../../async/rejection.js'

/** A loop may make the same mistake in every frame. */
const FAILURE_RATE = { burst: 5, perSecond: 0.1 }

type Input<T> = (world: SharedWorld, now: number, done: Done) => T

export interface Objects {
  faults: Faults
  /** For an edit. Resolves when it is acknowledged, and may be left unawaited. */
  ask: <T>(input: Input<T>) => Promise<T>
  look(): WorldObject[]
  find(idOrName: string): WorldObject | undefined
  spawn(options: ObjectOptions): Promise<WorldObject>
  follow: (idOrName: string) => Promise<WorldObject>
  unfollow: (idOrName: string) => void
  /** For an object that others are built on before it is acknowledged. Throws a refusal. */
  begin(options: ObjectOptions): { object: WorldObject; acknowledged: Promise<void> }
  riding(): WorldObject | null
  /** Emits `add`, `change` and `remove` for what has happened since the last call. */
  tell(): void
  /** Emits an object's `change` now, if it may. */
  tellOf(id: string): void
  hear(news: News): void
}

export function createObjects(driver: Driver, events: Events, left: AbortSignal, calls: Calls): Objects {
  const { call, transact } = calls
  const { world, runtime } = driver
  const handles = new Map<string, WeakRef<Handle>>()
  /** A view lasts until its object changes, and this is several times as fast as `deref`. */
  const byView = new WeakMap<ObjectView, Handle>()
  const collected = new FinalizationRegistry<string>(id => handles.get(id)?.deref() ?? handles.delete(id))
  const changes = new ObjectWatcher(events, view => handleOf(view, -1))
  const logLines = new Bucket(FAILURE_RATE)
  const faults = new Faults(driver, events, view => handleOf(view))
  let turns = 0
  let isTurnCounted = false

  /** Changes only between microtasks and with each input, so that a frame reads each object from the world once. */
  function moment(): number {
    if (!isTurnCounted) {
      isTurnCounted = true
      queueMicrotask(() => {
        isTurnCounted = false
        turns++
      })
    }
    return turns + driver.inputs
  }

  function byId(id: string): ObjectView | undefined {
    const view = left.aborted ? undefined : world.find(runtime.now(), id)
    return view?.id === id ? view : undefined
  }

  /** Throws what is refused at once. */
  function start<T>(input: Input<T>): { result: T; acknowledged: Promise<void> } {
    const { promise: acknowledged, resolve, reject } = Promise.withResolvers<void>()
    acknowledged.catch(ignore)
    const done: Done = refusal => (refusal ? reject(translated(refusal)) : resolve())
    return { result: calls.ask(input, done), acknowledged }
  }

  function ask<T>(input: Input<T>): Promise<T> {
    try {
      const { result, acknowledged } = start(input)
      const answer = acknowledged.then(() => result)
      // A lost race or a departure must not end a process that did not wait for the answer.
      answer.catch(ignore)
      return answer
    } catch (error) {
      return rejection(error, () => {
        if (!left.aborted && logLines.take(runtime.now()))
          console.error('A call that nobody awaits was refused:', error)
      })
    }
  }

  const authorityOf = (id: string): string | null => world.diagnosis.authorityOf(runtime.now(), id)
  const source: Source = { moment, find: byId, authorityOf, call, ask, transact }

  function handleOf(view: ObjectView, readAt = moment()): Handle {
    let handle = byView.get(view)
    if (!handle) byView.set(view, (handle = handles.get(view.id)?.deref() ?? newHandle(view)))
    refresh(handle, view, readAt)
    return handle
  }

  function newHandle(view: ObjectView): Handle {
    const handle = new Handle(source, view)
    handles.set(view.id, new WeakRef(handle))
    collected.register(handle, view.id)
    return handle
  }

  /** An object's last event may arrive together with its removal. */
  function lastViewOf(id: string): ObjectView | undefined {
    return byId(id) ?? world.holdings(runtime.now()).find(({ view }) => view.id === id)?.view
  }

  function spawnInput(options: ObjectOptions): Input<Handle> {
    return (_, now, done) => handleOf(lastViewOf(world.spawn(now, options, done)) as ObjectView, -1)
  }

  const isWatched = (): boolean => events.isHeard('add', 'change', 'remove')

  /** Parents stay first, since each followed object comes after its ancestors. */
  function withFollowed(inView: ObjectView[]): ObjectView[] {
    const followed = world.followed(runtime.now())
    const ids = new Set(followed.map(({ id }) => id))
    return ids.size === 0 ? inView : [...followed, ...inView.filter(({ id }) => !ids.has(id))]
  }

  function introduce(view: ObjectView | undefined): void {
    if (!view) return
    if (view.parent !== null) introduce(byId(view.parent))
    changes.introduce(view)
  }

  return {
    faults,
    ask,

    look() {
      if (left.aborted) return []
      const readAt = moment()
      return world.look(runtime.now()).map(view => handleOf(view, readAt))
    },

    find(idOrName) {
      checkText("An object's id or name", idOrName)
      const view = left.aborted ? undefined : world.find(runtime.now(), idOrName)
      return view && handleOf(view)
    },

    spawn: options => ask(spawnInput(options)),

    async follow(idOrName) {
      checkText("An object's id or name", idOrName)
      const view = await new Promise<ObjectView>((resolve, reject) =>
        call((_, now) =>
          world.follow(now, idOrName, answer =>
            answer.refusal ? reject(translated(answer.refusal)) : resolve(answer.value)
          )
        )
      )
      // So that whatever differs from what the caller reads is a `change`.
      if (isWatched()) introduce(view)
      return handleOf(view, -1)
    },

    unfollow(idOrName) {
      checkText("An object's id or name", idOrName)
      if (!left.aborted) call((_, now) => world.unfollow(now, idOrName))
    },

    begin(options) {
      const { result: object, acknowledged } = start(spawnInput(options))
      return { object, acknowledged }
    },

    riding() {
      const view = world.riding === null ? undefined : byId(world.riding)
      return view ? handleOf(view) : null
    },

    tell() {
      if (isWatched()) changes.compare(withFollowed(world.look(runtime.now())), runtime.now())
      else changes.forget()
      faults.review()
    },

    tellOf(id) {
      const view = events.isHeard('change') && byId(id)
      // A part waits for its parent's change.
      if (view && view.parent === null) changes.hurry(view, runtime.now())
    },

    hear(news) {
      if (left.aborted) return
      if (news.kind === 'failed') {
        const view = byId(news.id) ?? world.diagnosis.sightOf(runtime.now(), news.id)?.view
        return view && faults.threw(view, news.behaviour, news.error)
      }
      const view = events.isHeard(news.kind) ? lastViewOf(news.id) : undefined
      if (!view) return
      const object = handleOf(view)
      if (news.kind === 'lost') return events.emit('lost', object)
      if (isWatched()) introduce(view)
      const { name, data, by, isOfBehaviour } = news
      events.emit('event', { object, name, data, by, source: isOfBehaviour ? 'behaviour' : 'peer' })
    }
  }
}
