// Steers a peer's avatar, so that a program can say where to go and not how.
import type { Avatar, Bot, Peer, Vector3 } from '../api.js'
import { checkedVector, checkFunction, checkKeys, checkNumber } from '../checks.js'
import { VorldError } from '../errors.js'

const STEP_MS = 100
/** After a stall a bot rides on from where it was, rather than leap. */
const MAX_STEP_SECONDS = 1
/** Seconds in which about two thirds of a change of velocity is made. */
const LAG_SECONDS = 0.4
const REST_SPEED = 0.1
/** A way is given up when it has not got a metre shorter in this time. */
const STUCK_SECONDS = 8
/** Against a wall, it tries this far to the side. */
const DETOUR = { afterSeconds: 1.5, radians: 1.2 }

type Steering = Parameters<Bot['steer']>[0]

export function createBot(peer: Peer): Bot {
  let task: { steering: Steering; end?: (hasArrived: boolean) => void } | undefined
  let timer: ReturnType<typeof setInterval> | undefined
  let steppedMs = 0

  function begin(next?: typeof task): void {
    task?.end?.(false)
    task = next
    if (timer !== undefined) return
    steppedMs = performance.now()
    timer = setInterval(guardedStep, STEP_MS)
  }

  function rest(): void {
    clearInterval(timer)
    timer = undefined
  }

  function guardedStep(): void {
    try {
      step()
    } catch (error) {
      begin()
      rest()
      if (!(error instanceof VorldError && error.code === 'left')) console.error("A bot's steering threw:", error)
    }
  }

  function step(): void {
    const seconds = Math.min((performance.now() - steppedMs) / 1000, MAX_STEP_SECONDS)
    steppedMs = performance.now()
    const { avatar } = peer
    const wanted = task?.steering(avatar, seconds) ?? [0, 0, 0]
    const [vx, vz] = [0, 2].map(
      axis => wanted[axis] + (avatar.velocity[axis] - wanted[axis]) * Math.exp(-seconds / LAG_SECONDS)
    )
    const [x, , z] = avatar.position
    const position: Vector3 = [x, peer.groundAt(x, z), z]
    if (Math.hypot(vx, vz) < REST_SPEED && Math.hypot(...wanted) < REST_SPEED) {
      peer.move({ position, velocity: [0, 0, 0] })
      return task ? undefined : rest()
    }
    const heading = Math.atan2(-vx, -vz)
    const climb = peer.groundAt(x + vx / 4, z + vz / 4) - position[1]
    peer.move({
      position,
      velocity: [vx, 4 * climb, vz],
      orientation: [0, Math.sin(heading / 2), 0, Math.cos(heading / 2)]
    })
  }

  return {
    steer(steering) {
      checkFunction('The steering', steering)
      begin({ steering })
    },
    stop: () => begin(),

    async goTo(target, options = {}) {
      checkKeys('The options object', options, ['speed', 'within'])
      const { speed = Math.min(6, 0.6 * peer.world.maxSpeed), within = 1 } = options
      checkNumber('The speed', speed, 0.01, Infinity)
      checkNumber('within', within, 0.1, Infinity)
      const fixed = typeof target === 'string' ? undefined : checkedVector('The target', target)
      const { promise, resolve } = Promise.withResolvers<boolean>()
      let [shortest, stuckSeconds] = [Infinity, 0]
      const steering = ({ position }: Avatar, seconds: number): Vector3 => {
        const goal = fixed ?? peer.look({ objects: false }).peers.find(({ id }) => id === target)?.position
        const [dx, dz] = [0, 2].map(axis => (goal ?? position)[axis] - position[axis])
        const metres = Math.hypot(dx, dz)
        if (metres < shortest - Math.min(1, speed)) [shortest, stuckSeconds] = [metres, 0]
        if (metres <= within || (stuckSeconds += seconds) > STUCK_SECONDS) {
          resolve(goal !== undefined && metres <= within)
          task = undefined
          return [0, 0, 0]
        }
        const isDetour = Math.floor(stuckSeconds / DETOUR.afterSeconds) % 2 === 1
        const [angle, pace] = [
          Math.atan2(dx, dz) + (isDetour ? DETOUR.radians : 0),
          Math.min(speed, metres + REST_SPEED)
        ]
        return [pace * Math.sin(angle), 0, pace * Math.cos(angle)]
      }
      begin({ steering, end: resolve })
      return promise
    }
  }
}
