// Runs an object's behaviours at its authority, and turns what they did into a state, events and requests.
import { restingFrame } from '../../crdt/frames.js'
import { KIN, MAX_CHAIN } from '../../model/limits.js'
import { distance } from '../../model/maths.js'
import type { BehaviourContext, Json } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import type { AnyBehaviour } from '../../model/world.js'
import type { Request } from '../../wire/records.js'
import type { Run } from '../authority/run.js'
import type { Parts } from '../editing/needs.js'
import { familyOf } from '../objects/family.js'
import type { LiveObject } from '../objects/live-object.js'
import { createContext, type Turn } from './context.js'

/** Wires can multiply messages. Past this many unanswered, more are dropped. */
const MAX_WIRED = 2000

interface Actor {
  type: string
  behaviour: AnyBehaviour
  self: BehaviourContext<unknown, unknown>
  /** Makes its first state, and starts it. */
  begin(): unknown
}

export class BehaviourRunner {
  private readonly actors = new WeakMap<Run, Actor[]>()
  private turn: Turn = { by: null, chain: 0, events: [], messages: [] }

  constructor(private readonly parts: Parts) {}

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
    const isFirst = run.states === undefined
    const actors = this.actors.get(run) ?? this.cast(object)
    this.actors.set(run, actors)
    if (isFirst) run.states = (object.blueprint.behaviours ?? []).map(() => null)
    for (const actor of isFirst ? actors : []) this.guarded(object, actor.type, () => actor.begin())
    for (const actor of actors) this.guarded(object, actor.type, () => step(actor))
    if (runs.get(object) === run)
      this.guarded(object, actors.map(({ type }) => type).join(', '), () => this.commit(object))
  }

  /** A behaviour that refuses its settings is left out. */
  private cast(object: LiveObject): Actor[] {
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
        actors.push({ type, behaviour, self, begin })
      })
    )
    return actors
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

  private guarded(object: LiveObject, type: string, call: () => unknown): void {
    const report = (error: unknown): void => this.parts.host.failed(object.id, type, error)
    try {
      const result = call()
      // An unhandled rejection would end the process.
      if (result instanceof Promise) result.catch(report)
    } catch (error) {
      report(error)
    }
  }
}
