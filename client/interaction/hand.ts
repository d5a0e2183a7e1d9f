// Holding one object: it follows a goal, stays above the ground and on this side of walls, and is let go or thrown.
import { Vector3 } from 'three'
import { VorldError, type ObjectMotion, type Peer, type WorldObject } from '../../src/browser.js'
import { halfHeight, stopShort } from '../objects/rays.js'
import type { Piece } from '../objects/survey.js'
import { inVisitorsWords } from '../ui/refusals.js'
import { REACH } from './targets.js'

/** The lag smooths a jerky pointer, so that others' predictions hold for longer. */
const FOLLOW_SECONDS = 0.06
/** The object glides on between frames, and must not sink meanwhile even if one is this slow. */
const GLIDE_SECONDS = 0.15
const MAX_THROW_SPEED = 22
/** Radians of tumble for each metre of flight. */
const TUMBLE = 0.5
const UP = new Vector3(0, 1, 0)

export interface Hand {
  readonly held: WorldObject | undefined
  grab(object: WorldObject): void
  /** Call it in each frame. `chest` is the avatar's. */
  carry(goal: Vector3, chest: Vector3, obstacles: Piece[], seconds: number): void
  release(velocity?: Vector3): void
}

/** The height of the object's centre when it lies on the ground as it is turned now. */
export function restingHeight({ shape, worldRotation, worldSize }: WorldObject): number {
  return halfHeight({ shape: shape === 'none' ? 'box' : shape, rotation: worldRotation, size: worldSize })
}

/** `say` tells the visitor why the hand is empty. */
export function createHand(peer: Peer, say: (text: string) => void): Hand {
  let grip: { object: WorldObject; position: Vector3 } | undefined

  const lose = (object: WorldObject, why: string): void => {
    if (grip?.object.id !== object.id) return
    grip = undefined
    say(why)
  }
  const explain = (error: unknown): string => {
    if (error instanceof VorldError && error.code === 'taken') return 'Someone else got hold of it first.'
    return `You cannot hold it: ${inVisitorsWords(error)}`
  }
  const attempt = (object: WorldObject, action: () => void): void => {
    try {
      action()
    } catch (error) {
      lose(object, explain(error))
    }
  }
  peer.on('lost', object => lose(object, 'Someone else has taken it from you.'))

  const release = (velocity = new Vector3()): void => {
    if (!grip) return
    const { object, position } = grip
    const flight = velocity.clone().clampLength(0, object.body === 'dynamic' ? MAX_THROW_SPEED : 0)
    const motion: ObjectMotion = {
      position: position.toArray(),
      velocity: flight.toArray(),
      angularVelocity: UP.clone().cross(flight).multiplyScalar(TUMBLE).toArray()
    }
    attempt(object, () => object.release(motion))
    grip = undefined
  }

  return {
    get held() {
      return grip?.object
    },
    release,

    grab(object) {
      release()
      const taken = (grip = { object, position: new Vector3(...object.worldPosition) })
      object.grab().catch((error: unknown) => {
        // A quick throw may be over before the answer comes, and its failure needs explaining too.
        if (grip === taken) grip = undefined
        say(explain(error))
      })
    },

    carry(goal, chest, obstacles, seconds) {
      if (!grip) return
      const { object, position } = grip
      if (!peer.object(object.id)) return lose(object, 'What you held is gone.')
      const floor = restingHeight(object) + peer.groundAt(position.x, position.z)
      const wanted = goal.clone().sub(chest).clampLength(0, REACH).add(chest)
      wanted.y = Math.max(floor, wanted.y)
      const others = obstacles.filter(({ parent }) => parent !== object.id)
      const allowed = stopShort(chest, wanted, others, Math.min(...object.worldSize) / 2)

      const before = position.clone()
      position.lerp(allowed, 1 - Math.exp(-seconds / FOLLOW_SECONDS))
      position.y = Math.max(floor, position.y)
      const velocity = position.clone().sub(before).divideScalar(seconds).clampLength(0, MAX_THROW_SPEED)
      velocity.y = Math.max(velocity.y, (floor - position.y) / GLIDE_SECONDS)
      attempt(object, () => object.move({ position: position.toArray(), velocity: velocity.toArray() }))
    }
  }
}
