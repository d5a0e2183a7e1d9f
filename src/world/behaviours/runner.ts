// Runs an object's behaviours at its authority, and turns what they did into a state, events and requests.
import { restingFrame } from '../../crdt/frames.js'
import { KIN, MAX_CHAIN } from '../../model/limits.js'
import { distance } from '../../model/maths.js'
import type { BehaviourContext, Json } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import type { AnyBehaviour } from '../../model/world.js'
import type { Request, Role } from '../../wire/records.js'
import { firstRolesOf, rolesUnder } from '../authority/roles.js'
import type { Run } from '../authority/run.js'
import type { Parts } from '../editing/needs.js'
import { familyOf } from '../objects/family.js'
import type { LiveObject } from '../objects/live-object.js'
import { createContext, type Turn } from './context.js'
import { migrated, pairRoles, startsAgain } from './migration.js'

/** Wires can multiply messages. Past this many unanswered, more are dropped. */
const MAX_WIRED = 2000

interface Actor {
  index: number
  type: string
  behaviour: AnyBehaviour
  self: BehaviourContext<unknown, unknown>
  /** Makes its first state, and starts it. */
  begin(): unknown
}

interface Cast {
  actors: Actor[]
  /** What their states must be made for, and that as a running state says it. */
  roles: Role[]
  written: Role[] | undefined
}

export class BehaviourRunner {
  private casts = new WeakMap<Run, Cast>()
  private turn: Turn = { by: null, chain: 0, events: [], messages: [] }

  constructor(private readonly parts: Parts) {}

  /** After a change of code or of the scene. */
  recast(): void {
    this.casts = new WeakMap()
  }

  tick(object: LiveObject): void {
    const { authority, now, runs } = this.parts
    if (!object.hasBehaviours || now < runs.get(object)!.servesFrom || !authority.canRun(object)) return
    this.act(object, null, 0, ({ behaviour, self }) => behaviour.tick?.(self))
  }

  takes({ blueprint }: LiveObject, message: string): boolean {
    return (blueprint.behaviours ?? []).some(({ type }) =>
      Object.hasOwn(this.parts.behaviours[type].messages ?? {}, message)
    )
  }

  tell(object: LiveObject, { message, data, by, chain }: Request): void {
    this.act(object, by, chain, ({ behaviour: { messages = {} }, self }) =>
      Object.hasOwn(messages, message) ? messages[message](self, { data, by }) : undefined
    )
  }

  private act(object: LiveObject, by: string | null, chain: number, step: (actor: Actor) => unknown): void {
    const { runs } = this.parts
    const run = runs.get(object)!
    this.turn = { by, chain, events: [], messages: [] }
    const cast = this.casts.get(run) ?? this.cast(object)
    const { actors } = cast
    this.casts.set(run, cast)
    const beginners = run.states && run.roles === cast.written ? [] : this.fitStates(object, cast)
    if (!beginners) return
    for (const actor of beginners) this.guarded(object, actor.type, () => actor.begin())
    for (const actor of actors) this.guarded(object, actor.type, () => step(actor))
    if (runs.get(object) === run)
      this.guarded(object, actors.map(({ type }) => type).join(', '), () => this.commit(object))
  }

  /** Returns those that have no state yet. If a migration fails, all states stay as they are, and nothing runs. */
  private fitStates(object: LiveObject, { actors, roles, written }: Cast): Actor[] | undefined {
    const run = this.parts.runs.get(object)!
    const former = run.states ? (run.roles ?? firstRolesOf(object)).slice(0, run.states.length) : []
    const pairs = pairRoles(former, roles)
    const states = pairs.map(at => (at < 0 ? null : run.states![at]))
    const beginners: Actor[] = []
    for (const actor of actors) {
      const { index, type, behaviour, self } = actor
      const role = pairs[index] < 0 ? undefined : former[pairs[index]]
      const migrate = (): unknown => (states[index] = migrated(behaviour, states[index], role![1], self.settings))
      if (!role || states[index] === null || startsAgain(behaviour, role, roles[index])) beginners.push(actor)
      else if (!this.guarded(object, type, migrate)) return undefined
    }
    if (run.states && JSON.stringify(former) !== JSON.stringify(roles)) {
      const isKept = (name: string): boolean =>
        actors.some(actor => actor.behaviour.drives?.includes(name) && !beginners.includes(actor))
      for (const name of Object.keys(run.props)) if (!isKept(name)) delete run.props[name]
      // What a behaviour that is gone has set moving would glide on for ever.
      const hasLostOne = former.some((_, at) => !pairs.includes(at))
      if (hasLostOne && object.blueprint.moves && !this.parts.hands.has(object))
        this.parts.drives.get(object)?.move(this.parts.now, {})
    }
    // One that was left out has not migrated its state.
    const fitted = (role: Role, at: number): Role =>
      actors.some(({ index }) => index === at) ? role : (former[pairs[at]] ?? role)
    const isWhole = roles.every((role, at) => String(fitted(role, at)) === String(role))
    Object.assign(run, { states, roles: isWhole ? written : roles.map(fitted) })
    return beginners
  }

  /** A behaviour that refuses its settings is left out. */
  private cast(object: LiveObject): Cast {
    const actors: Actor[] = []
    object.blueprint.behaviours?.forEach(({ type, ...given }, index) =>
      this.guarded(object, type, () => {
        const behaviour = this.parts.behaviours[type]
        const settings = behaviour.settings ? behaviour.settings(structuredClone(given)) : given
        const self = createContext(this.parts, object, index, behaviour, settings, () => this.turn)
        const begin = (): unknown => {
          this.parts.runs.get(object)!.states![index] = (behaviour.state?.(settings) ?? {}) as Json
          return behaviour.start?.(self)
        }
        actors.push({ index, type, behaviour, self, begin })
      })
    )
    const roles = rolesUnder(this.parts.behaviours, object)
    return {
      actors,
      roles,
      written: JSON.stringify(roles) === JSON.stringify(firstRolesOf(object)) ? undefined : roles
    }
  }

  private commit(object: LiveObject): void {
    const { authority, eventOrder, runs } = this.parts
    const run = runs.get(object)!
    const { events, messages } = this.turn
    try {
      if (run.json !== run.written) {
        run.accept()
        authority.checkpoint(object)
      }
    } catch (error) {
      run.rollBack()
      throw error
    }
    for (const { name, data, by } of events) {
      eventOrder.emit(object, name, data, by, true)
      const { on = {} } = object.blueprint
      for (const wire of Object.hasOwn(on, name) ? on[name] : []) {
        const id = wire.tell.startsWith(KIN) ? this.kinOf(object, wire.tell.slice(KIN.length)) : wire.tell
        messages.push({ id, message: wire.message, data: wire.data === undefined ? data : wire.data, by })
      }
    }
    for (const { id, ...message } of messages) this.send(id, message)
  }

  /** The id that a wire's `./NAME` leads to, or an empty string. */
  private kinOf(object: LiveObject, name: string): string {
    let root = object
    while (root.parent) root = root.parent
    const fits = ({ blueprint, definition }: LiveObject): boolean =>
      blueprint.name === name && definition.person === object.definition.person
    const away = (other: LiveObject): number => distance(restingFrame(other).position, restingFrame(object).position)
    const around = (): LiveObject[] => this.parts.surroundings.objects.filter(fits).sort((a, b) => away(a) - away(b))
    return (familyOf(root).find(fits) ?? around().at(0))?.id ?? ''
  }

  private send(id: string, message: Pick<Request, 'message' | 'data' | 'by'>): void {
    const { store, requestQueue } = this.parts
    const chain = this.turn.chain + 1
    if (chain > MAX_CHAIN)
      throw new Refusal('too-fast', `Over ${MAX_CHAIN} messages followed from each other: the wires form a loop.`)
    if (requestQueue.count >= MAX_WIRED)
      throw new Refusal('too-fast', `Over ${MAX_WIRED} messages await their answers.`)
    const target = store.objects.get(id)
    if (target && !target.isDead && target.hasBehaviours) requestQueue.ask(target, { verb: 'tell', ...message, chain })
  }

  /** False if it threw. */
  private guarded(object: LiveObject, type: string, call: () => unknown): boolean {
    const report = (error: unknown): void => this.parts.host.failed(object.id, type, error)
    try {
      const result = call()
      // An unhandled rejection would end the process.
      if (result instanceof Promise) result.catch(report)
      return true
    } catch (error) {
      report(error)
      return false
    }
  }
}
