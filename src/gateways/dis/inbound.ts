// The entities of the DIS network. All are followed here, and those that someone could see are objects in the world.
import { Refusal, type Pose, type SharedWorld } from '../../world/index.js'
import { length } from '../../model/maths.js'
import type { Mapping } from './earth.js'
import { Figure } from './figure.js'
import { readStamp } from './stamp.js'
import { MAX_ENTITIES, MAX_PARTS, MAX_SHOWN } from './limits.js'
import {
  DEACTIVATED,
  ENTITY_STATE,
  keyOf,
  type EntityState,
  type EntityUpdate,
  type Id,
  type VariableRecord
} from './pdu/types.js'
import { isCurved, reckon } from './dead-reckoning.js'

const REVIEW_MS = 800
/** An entity must be shown before it comes into view. */
const LEAD_SECONDS = 2.5
/** One at the edge of someone's reach often comes back. */
const LINGER_MS = 4000
/** A visitor's arrival among thousands must not stall the peer. */
const MAX_NEW_PER_TICK = 40
/** A PDU was overtaken if a later one came first, and no longer ago than this. A larger step back is a restart. */
const OVERTAKEN_MS = 1000
const TIMESTAMPS_PER_MS = 2 ** 32 / 3_600_000
/** The standard's: 2.4 heartbeats, which are 5 s apart, or in version 7 up to 60 s for an entity at rest. */
const TIMEOUT_SECONDS = { usual: 12, atRest: 144 }

interface Entity {
  state: EntityState
  heardAt: number
  expiresAt: number
  reviewAt: number
  watchedAt: number
  figure: Figure | undefined
}

export type Outcome = 'taken' | 'overtaken' | 'unintroduced' | 'surplus' | 'unplaced' | 'otherExercise'

/** An update need not repeat the parts that have not changed. */
function updated(state: EntityState, update: EntityUpdate): EntityState {
  const partOf = ({ record, type, attachedTo }: VariableRecord): string => [record, type, attachedTo].join()
  const byKey = new Map([...state.records, ...update.records].map(record => [partOf(record), record]))
  const records = [...byKey.values()].slice(0, MAX_PARTS)
  return { ...state, ...update, type: state.type, records }
}

function timeoutOf({ version, velocity, parameters }: EntityState): number {
  // A gateway sends every 5 s, whatever its entities do.
  const mayBeQuiet = version >= 7 && length(velocity) === 0 && !readStamp(parameters)
  return mayBeQuiet ? TIMEOUT_SECONDS.atRest : TIMEOUT_SECONDS.usual
}

export class Inbound {
  private readonly entities = new Map<string, Entity>()
  private readonly figures = new Set<string>()
  /** False while another gateway brings this network into the world. */
  isShowing = true

  constructor(
    private readonly world: SharedWorld,
    private readonly mapping: Mapping,
    private readonly gateway: number,
    private readonly timeoutSeconds: number | undefined
  ) {}

  get counts(): { entities: number; shown: number } {
    return { entities: this.entities.size, shown: this.figures.size }
  }

  owns(object: string): boolean {
    return this.figures.has(object)
  }

  stateOf(entity: Id): EntityState | undefined {
    return this.entities.get(keyOf(entity))?.state
  }

  /** On the Earth. */
  poseOf(now: number, id: Id): Pose | undefined {
    const entity = this.entities.get(keyOf(id))
    return entity && reckon(entity.state, (now - entity.heardAt) / 1000)
  }

  take(now: number, pdu: EntityState | EntityUpdate): Outcome {
    const key = keyOf(pdu.entity)
    const known = this.entities.get(key)
    // Two exercises may use one id.
    if (known && known.state.exercise !== pdu.exercise) return 'otherExercise'
    const behindMs = known ? ((known.state.timestamp - pdu.timestamp) >>> 0) / TIMESTAMPS_PER_MS : 0
    if (behindMs > 0 && behindMs < OVERTAKEN_MS && now - known!.heardAt < OVERTAKEN_MS) return 'overtaken'
    if (pdu.appearance & DEACTIVATED) {
      this.forget(now, key)
      return 'taken'
    }
    const state = pdu.type === ENTITY_STATE ? pdu : known && updated(known.state, pdu)
    if (!state) return 'unintroduced'
    const latest = { state, heardAt: now, expiresAt: now + 1000 * (this.timeoutSeconds ?? timeoutOf(state)) }
    if (known) {
      Object.assign(known, latest)
      if (known.figure) this.show(now, known)
      return 'taken'
    }
    if (this.entities.size >= MAX_ENTITIES) return 'surplus'
    if (!this.mapping.toWorld(reckon(state, 0))) return 'unplaced'
    this.entities.set(key, { ...latest, reviewAt: now, watchedAt: -Infinity, figure: undefined })
    return 'taken'
  }

  tick(now: number): void {
    const most = Math.min(MAX_SHOWN, this.figures.size + MAX_NEW_PER_TICK)
    for (const [key, entity] of this.entities) {
      if (now > entity.expiresAt) this.forget(now, key)
      else if (now >= entity.reviewAt) this.review(now, entity, this.figures.size < most)
      else if (entity.figure && isCurved(entity.state)) this.show(now, entity)
    }
  }

  private review(now: number, entity: Entity, mayAppear: boolean): void {
    const pose = this.worldPoseOf(now, entity)
    const isWatched =
      this.isShowing && !!pose && this.world.isWatched(now, pose.position, LEAD_SECONDS * length(pose.velocity))
    if (isWatched) entity.watchedAt = now
    const isWanted = this.isShowing && (isWatched === undefined ? !!entity.figure : now - entity.watchedAt < LINGER_MS)
    if (!isWanted) this.hide(now, entity)
    else if (entity.figure || mayAppear) this.show(now, entity, pose)
    else return
    // Reviews are staggered by entity number, so that entities first heard together do not share a tick.
    if (isWatched !== undefined)
      entity.reviewAt = now + REVIEW_MS - ((now + 97 * entity.state.entity[2]) % (REVIEW_MS / 2))
  }

  private show(now: number, entity: Entity, pose = this.worldPoseOf(now, entity)): void {
    const { state, heardAt } = entity
    if (!pose || entity.figure?.fits(state) === false) this.hide(now, entity)
    if (!pose) return
    try {
      entity.figure ??= new Figure(this.world, { origin: this.mapping.origin, gateway: this.gateway }, now, state, pose)
      this.figures.add(entity.figure.id)
      entity.figure.move(now, state, (now - heardAt) / 1000, pose)
    } catch (error) {
      // As in someone's home, or after a moderator's removal. The next review tries again.
      if (!(error instanceof Refusal)) throw error
      this.hide(now, entity)
    }
  }

  private worldPoseOf(now: number, { state, heardAt }: Entity): Pose | undefined {
    return this.mapping.toWorld(reckon(state, (now - heardAt) / 1000))
  }

  private hide(now: number, entity: Entity | undefined): void {
    if (!entity?.figure) return
    entity.figure.remove(now)
    this.figures.delete(entity.figure.id)
    entity.figure = undefined
  }

  private forget(now: number, key: string): void {
    this.hide(now, this.entities.get(key))
    this.entities.delete(key)
  }
}
