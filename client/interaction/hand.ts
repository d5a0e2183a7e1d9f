// Holds one object: it follows a goal, stays above the ground and on this side of walls, and is let go or thrown.
import { Vector3 } from 'three'
import { VorldError, type ObjectMotion, type Peer, type WorldObject } from '../../src/browser.js'
import { halfHeight } from '../../kit/three/shapes.js'
import { stopShort } from '../objects/rays.js'
import type { Piece } from '../../kit/three/survey.js'
import { inVisitorsWords } from '../ui/refusals.js'
import { REACH } from './targets.js'

/** The lag smooths a jerky pointer, so that others' predictions hold for longer. */
const FOLLOW_SECONDS = 0.06
/** The object is extrapolated between frames, and must not sink into the ground even if a frame takes this long. */
const GLIDE_SECONDS = 0.15
const MAX_THROW_SPEED = 22
/** Radians of tumble for each metre of flight. */
const TUMBLE = 0.5
const UP = new Vector3(0, 1, 0)

/** The height of the object's centre when it lies on the ground as it is turned now. */
export function restingHeight({ shape, worldRotation, worldSize }: WorldObject): number {
  return halfHeight({ shape: shape === 'none' ? 'box' : shape, rotation: worldRotation, size: worldSize })
}

function explain(error: unknown): string {
  if (error instanceof VorldError && error.code === 'taken') return 'Someone else got hold of it first.'
  return `You cannot hold it: ${inVisitorsWords(error)}`
}

export class Hand {
  #grip?: { object: WorldObject; position: Vector3 }

  constructor(
    private readonly peer: Pick<Peer, 'on' | 'object' | 'groundAt'>,
    /** Tells the visitor why the hand is empty. */
    private readonly say: (text: string) => void
  ) {
    peer.on('lost', object => this.#lose(object, 'Someone else has taken it from you.'))
  }

  get held(): WorldObject | undefined {
    return this.#grip?.object
  }

  grab(object: WorldObject): void {
    this.release()
    const taken = (this.#grip = { object, position: new Vector3(...object.worldPosition) })
    object.grab().catch((error: unknown) => {
      // A quick throw may be over before the answer comes, and its failure needs explaining too.
      if (this.#grip === taken) this.#grip = undefined
      this.say(explain(error))
    })
  }

  /** Call it in each frame. `chest` is the avatar's. */
  carry(goal: Vector3, chest: Vector3, obstacles: Piece[], seconds: number): void {
    if (!this.#grip) return
    const { object, position } = this.#grip
    if (!this.peer.object(object.id)) return this.#lose(object, 'What you held is gone.')
    const floor = restingHeight(object) + this.peer.groundAt(position.x, position.z)
    const wanted = goal.clone().sub(chest).clampLength(0, REACH).add(chest)
    wanted.y = Math.max(floor, wanted.y)
    const others = obstacles.filter(({ parent }) => parent !== object.id)
    const allowed = stopShort(chest, wanted, others, Math.min(...object.worldSize) / 2)

    const before = position.clone()
    position.lerp(allowed, 1 - Math.exp(-seconds / FOLLOW_SECONDS))
    position.y = Math.max(floor, position.y)
    const velocity = position.clone().sub(before).divideScalar(seconds).clampLength(0, MAX_THROW_SPEED)
    velocity.y = Math.max(velocity.y, (floor - position.y) / GLIDE_SECONDS)
    this.#move(object, () => object.move({ position: position.toArray(), velocity: velocity.toArray() }))
  }

  release(velocity = new Vector3()): void {
    if (!this.#grip) return
    const { object, position } = this.#grip
    const flight = velocity.clone().clampLength(0, object.body === 'dynamic' ? MAX_THROW_SPEED : 0)
    const motion: ObjectMotion = {
      position: position.toArray(),
      velocity: flight.toArray(),
      angularVelocity: UP.clone().cross(flight).multiplyScalar(TUMBLE).toArray()
    }
    this.#move(object, () => object.release(motion))
    this.#grip = undefined
  }

  #move(object: WorldObject, action: () => void): void {
    try {
      action()
    } catch (error) {
      this.#lose(object, explain(error))
    }
  }

  #lose(object: WorldObject, why: string): void {
    if (this.held?.id !== object.id) return
    this.#grip = undefined
    this.say(why)
  }
}
