// One entity as pinned objects, for as long as someone is near it.
import { MAX_OBJECT_SPEED, Refusal, type Json, type Pose, type SharedWorld, type Vector3 } from '../../world/index.js'
import { clamped } from '../../model/maths.js'
import { colourOf, formOf, hasTurret, propsOf, turretAt } from './looks.js'
import type { EntityState } from './pdu/types.js'
import { nameOf, type Source } from './props.js'

/** Each change of properties is signed, while a turret's angle may change in every PDU. */
const EDIT_EVERY_MS = 500

const bounded = (rate: Readonly<Vector3>): Vector3 => rate.map(part => clamped(part, MAX_OBJECT_SPEED)) as Vector3

/** What the shapes follow from. */
function buildOf(state: EntityState): string {
  return `${state.entityType[0]} ${state.entityType[1]} ${hasTurret(state)}`
}

/** Its methods throw the world's refusals. */
export class Figure {
  readonly id: string
  private readonly parts: string[] = []
  private readonly build: string
  private edited: { state: EntityState; props: Record<string, Json>; at: number }

  constructor(
    private readonly world: SharedWorld,
    private readonly source: Source,
    now: number,
    state: EntityState,
    { position, rotation }: Pose
  ) {
    const { isStanding = false, parts = [], ...form } = formOf(state)
    const props = propsOf(state, source)
    this.build = buildOf(state)
    this.edited = { state, props, at: now }
    this.id = world.spawn(now, {
      ...form,
      name: nameOf(state.entity),
      position: [...position],
      rotation: [...rotation],
      lasting: false,
      props: { ...props, standing: isStanding }
    })
    try {
      world.pin(now, this.id)
      for (const part of parts) {
        this.parts.push(world.spawn(now, { ...part, parent: this.id, lasting: false, props: { color: props.color } }))
        if (hasTurret(state)) world.pin(now, this.parts.at(-1)!)
      }
    } catch (error) {
      this.remove(now)
      throw error
    }
  }

  fits(state: EntityState): boolean {
    return buildOf(state) === this.build
  }

  /** `seconds` have passed since the state was heard. */
  move(now: number, state: EntityState, seconds: number, { position, rotation, velocity, spin }: Pose): void {
    const { world, parts } = this
    const rates = { velocity: bounded(velocity), angularVelocity: bounded(spin) }
    world.move(now, this.id, { position: [...position], rotation: [...rotation], ...rates })
    if (hasTurret(state)) turretAt(state, seconds).forEach((motion, index) => world.move(now, parts[index], motion))
    if (state !== this.edited.state && now - this.edited.at >= EDIT_EVERY_MS) this.edit(now, state)
  }

  remove(now: number): void {
    try {
      this.world.remove(now, this.id)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
  }

  private edit(now: number, state: EntityState): void {
    const [props, before] = [propsOf(state, this.source), this.edited]
    const isSame = JSON.stringify(props) === JSON.stringify(before.props)
    this.edited = { state, props, at: isSame ? before.at : now }
    if (!isSame) this.world.set(now, this.id, { props })
    if (props.color !== before.props.color)
      for (const part of this.parts) this.world.set(now, part, { props: { color: colourOf(state) } })
  }
}
