// Steers a peer's avatar, so that a program can say where to go and not how.
import type { Avatar, Bot, Peer, Vector3 } from '../../api/types.js'
import { checkedVector, checkFunction, checkKeys, checkNumber } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import { runtimeOf } from '../../async/runtime.js'
import { distance } from '../../model/maths.js'
import { metresBetween, Terrain } from './route.js'

const STEP_MS = 100
/** After a stall a bot goes on from where it was, rather than leap. */
const MAX_STEP_SECONDS = 1
/** Seconds in which about two thirds of a change of velocity is made. */
const LAG_SECONDS = 0.4
const REST_SPEED = 0.1
const FOOTING_METRES = 0.05
/** A route is given up when it has not got a metre shorter in this time. */
const STUCK_SECONDS = 8
const REPLAN_SECONDS = 1
/** It heads for the farthest of so many points of its route that it can reach in a straight line. */
const POINTS_AHEAD = 16

type Steering = Parameters<Bot['steer']>[0]

export function createBot(peer: Peer): Bot {
  const runtime = runtimeOf(peer)
  let task: { steering: Steering; end?: (hasArrived: boolean) => void } | undefined
  let cancelStep: (() => void) | undefined
  let steppedMs = 0
  let footing = groundUnder(peer.avatar)

  // One that stands still goes up and down with the land, unless its program has put it elsewhere.
  peer.on('ground', () => {
    if (!cancelStep && distance(peer.avatar.position, footing) < FOOTING_METRES) begin()
  })

  function groundUnder({ position: [x, , z] }: Avatar): Vector3 {
    return [x, peer.groundAt(x, z), z]
  }

  function begin(next?: typeof task): void {
    task?.end?.(false)
    task = next
    if (cancelStep) return
    steppedMs = runtime.now()
    cancelStep = runtime.after(STEP_MS, guardedStep)
  }

  function rest(): void {
    cancelStep?.()
    cancelStep = undefined
  }

  function guardedStep(): void {
    cancelStep = runtime.after(STEP_MS, guardedStep)
    try {
      step()
    } catch (error) {
      begin()
      rest()
      if (!(error instanceof VorldError && error.code === 'left')) console.error("A bot's steering threw:", error)
    }
  }

  function step(): void {
    const seconds = Math.min((runtime.now() - steppedMs) / 1000, MAX_STEP_SECONDS)
    steppedMs = runtime.now()
    const { avatar } = peer
    const wanted = task?.steering(avatar, seconds) ?? [0, 0, 0]
    const [vx, vz] = [0, 2].map(
      axis => wanted[axis] + (avatar.velocity[axis] - wanted[axis]) * Math.exp(-seconds / LAG_SECONDS)
    )
    const position = (footing = groundUnder(avatar))
    const [x, , z] = position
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
      let [shortest, stuckSeconds, plannedSeconds] = [Infinity, 0, Infinity]
      let terrain: Terrain
      let route: Vector3[] = []
      const end = (hasArrived: boolean): Vector3 => {
        resolve(hasArrived)
        task = undefined
        return [0, 0, 0]
      }
      const steering = ({ position }: Avatar, seconds: number): Vector3 => {
        const goal = fixed ?? peer.look({ objects: false }).peers.find(({ id }) => id === target)?.position
        if (!goal || metresBetween(position, goal) <= within) return end(goal !== undefined)
        if ((plannedSeconds += seconds) > REPLAN_SECONDS) {
          terrain = new Terrain(peer)
          ;[route, plannedSeconds] = [terrain.route(position, goal, within), 0]
        }
        const reachable = route.slice(0, POINTS_AHEAD).findLastIndex(point => terrain.isClear(position, point))
        route = route.slice(Math.max(0, reachable))
        const way = [position, ...route, goal]
        const metres = way.slice(1).reduce((sum, point, index) => sum + metresBetween(way[index], point), 0)
        if (metres < shortest - Math.min(1, speed)) [shortest, stuckSeconds] = [metres, 0]
        if ((stuckSeconds += seconds) > STUCK_SECONDS) return end(false)
        const aim = route.length === 1 && metresBetween(position, route[0]) < 1 ? goal : way[1]
        const angle = Math.atan2(aim[0] - position[0], aim[2] - position[2])
        // Slower toward a corner, which it would overshoot.
        const pace = Math.min(speed, metres + REST_SPEED, 1 + metresBetween(position, aim) / LAG_SECONDS)
        return [pace * Math.sin(angle), 0, pace * Math.cos(angle)]
      }
      begin({ steering, end: resolve })
      return promise.finally(runtime.keepRunning())
    }
  }
}
