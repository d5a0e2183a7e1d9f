// What an authority holds of an object beyond its records.
import { BoundedMap } from '../../model/bounded-map.js'
import { checkedJson } from '../../model/json.js'
import type { Json } from '../../model/objects.js'
import { checkStateSize, MAX_DECLINED, MAX_SECONDS, MAX_SERVED } from '../../wire/record-codec.js'
import type { Memory, Mode, State } from '../../wire/records.js'
import type { Call } from './request-server.js'

/** Longer than any request is tried. */
const SERVED_MS = 25_000

export class Run {
  mode: Mode
  epoch: number
  isAsleep: boolean
  states: Json[] | undefined
  roles: Memory['roles']
  props: NonNullable<Memory['props']>
  declined: readonly number[]
  /** The behaviours' last state that was fit to be written, as JSON. */
  written: string

  /** A peer that took it unasked lets a rival's claim arrive before it answers anyone. */
  servesFrom = 0
  readonly waiting: Call[] = []
  /** The peer that has been the better steward, and since when. */
  rival: { incarnation: number; since: number } | undefined = undefined

  readonly since: number
  /** When its own clock read 0, by this peer's. */
  private readonly startedAt: number
  private readonly served = new BoundedMap<number, { serial: number; at: number }>(Infinity)

  /** Its clock has gone on for `elapsedMs` since the state was written. */
  constructor(state: State, now: number, elapsedMs: number) {
    const { time = 0, states, roles, props, served = [], declined = [] } = state.memory
    this.since = now
    this.mode = state.mode
    this.epoch = state.epoch
    this.isAsleep = state.isAsleep
    this.states = structuredClone(states)
    this.roles = roles
    this.props = { ...props }
    this.declined = declined
    this.written = this.json
    this.startedAt = now - elapsedMs - 1000 * time
    for (const [incarnation, serial] of served) this.served.set(incarnation, { serial, at: now })
  }

  get json(): string {
    return JSON.stringify([this.states ?? null, this.props, this.roles])
  }

  isSettling(now: number): boolean {
    return now < this.servesFrom || this.waiting.length > 0
  }

  timeAt(now: number): number {
    return Math.round(now - this.startedAt) / 1000
  }

  /** Takes the behaviours' present state as the one to be written, or throws why it cannot be. */
  accept(): void {
    const memory = { states: this.states, roles: this.roles, props: this.props }
    checkStateSize(checkedJson('The state', memory) as Memory)
    this.written = this.json
  }

  rollBack(): void {
    ;({ states: this.states, roles: this.roles, props: this.props = {} } = this.accepted())
  }

  decline(incarnation: number): void {
    this.declined = [...this.declined.filter(other => other !== incarnation), incarnation].slice(-MAX_DECLINED)
  }

  /** True the first time: a sender's requests come in order, and are repeated until they are answered. */
  isNew(now: number, incarnation: number, serial: number): boolean {
    if (serial <= (this.served.get(incarnation)?.serial ?? 0)) return false
    this.served.set(incarnation, { serial, at: now })
    this.served.evictWhile(({ at }) => now - at >= SERVED_MS)
    return true
  }

  memoryAt(now: number, isHandover: boolean): Memory {
    const served = [...this.served].filter(([, { at }]) => isHandover && now - at < SERVED_MS).slice(-MAX_SERVED)
    const { states, roles, props } = this.accepted()
    return {
      time: states && Math.min(MAX_SECONDS, this.timeAt(now)),
      states,
      roles,
      props,
      served: served.length > 0 ? served.map(([incarnation, { serial }]) => [incarnation, serial]) : undefined,
      declined: this.declined.length > 0 ? [...this.declined] : undefined
    }
  }

  private accepted(): Memory {
    const [states, props, roles] = JSON.parse(this.written) as [Json[] | null, Run['props'], Run['roles'] | null]
    return {
      states: states ?? undefined,
      roles: roles ?? undefined,
      props: Object.keys(props).length > 0 ? props : undefined
    }
  }
}
