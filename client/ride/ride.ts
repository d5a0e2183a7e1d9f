import type { Peer, Vector3 } from '../../src/browser.js'
import { headingOf } from '../../kit/voice/bearing.js'
import { glideOver, heldTo, restingBoard, toMotion, type Board } from '../avatar/board.js'
import { nearestPeople } from '../avatar/nearby.js'
import { keptOutOf } from '../land/streets.js'
import type { Terrain } from '../land/terrain.js'
import { attempt } from '../ui/log.js'
import type { Controls } from './controls.js'

/** The ride has a timer of its own, since frames may be slow or absent. */
const STEP_MS = 50
/** A page that was frozen for longer does not replay the time it lost. */
const STALL_SECONDS = 2
/** An avatar that is this much farther than it could have glided has been teleported. */
const TELEPORT_METRES = 0.5
/** A visitor appears beside the inviter. One who is this near the origin was invited to no particular place. */
const UNINVITED_METRES = 6
const ON_GROUND_METRES = 0.01

function headingToNearest(peer: Peer): number {
  const [x, , z] = peer.avatar.position
  const nearest = nearestPeople(peer).at(0)?.position
  // A little aside, or one's own avatar would hide them.
  return nearest ? Math.atan2(x - nearest[0], z - nearest[2]) + 0.5 : 0
}

export interface Ride {
  /** Brings the board up to now. */
  advance: () => Board
  /** Teleports to stand a few metres short of a place, facing it from here or along `heading`. */
  goTo: (place: Readonly<Vector3>, metresShort?: number, heading?: number) => Promise<void>
}

interface Parts {
  controls: Pick<Controls, 'take'>
  terrain: Pick<Terrain, 'heightAt' | 'housesAround'>
  floorUnder: (feet: Vector3) => number
}

/** Moves the peer's avatar as the controls say. */
export function startRide(peer: Peer, { controls, terrain, floorUnder }: Parts, signal: AbortSignal): Ride {
  const standing = ([x, y, z]: Vector3, heading: number): Board =>
    restingBoard([x, Math.max(y, terrain.heightAt(x, z)), z], heading)
  let board = standing(peer.avatar.position, headingToNearest(peer))
  let steppedMs = performance.now()
  const groundUnder = ([x, , z]: Vector3): number => terrain.heightAt(x, z)
  /** Where the last step ended, and how high the ground was there. */
  let ended = { place: board.position, ground: groundUnder(board.position) }

  /** Ground that has risen or sunk since the last step takes along whoever stood on it, and buries nobody. */
  const carried = (feet: Vector3): Vector3 => {
    const ground = groundUnder(ended.place)
    const isTaken = ground !== ended.ground && ended.place[1] < Math.max(ground, ended.ground) + ON_GROUND_METRES
    return isTaken ? [feet[0], floorUnder(feet), feet[2]] : feet
  }

  const step = (): Board => {
    const nowMs = performance.now()
    const seconds = (nowMs - steppedMs) / 1000
    steppedMs = nowMs
    const { steered, stirred, ...input } = controls.take()
    const heading = board.heading + steered
    const { avatar, riding } = peer
    if (riding) {
      if (stirred) attempt('You cannot stand up', () => riding.tell('stand'))
      board = restingBoard(avatar.position, heading)
      peer.move(toMotion(board))
      return board
    }
    const gap = Math.hypot(...avatar.position.map((part, axis) => part - board.position[axis]))
    // The avatar's speed, not the board's: a teleport zeroes it, so even a short one shows after a long frame.
    const wasTeleported = gap > Math.hypot(...avatar.velocity) * seconds + TELEPORT_METRES
    if (wasTeleported) board = standing(avatar.position, heading)
    // A hidden page's timers may stop at any moment, which would leave the avatar gliding for ever.
    else if (document.hidden || seconds > STALL_SECONDS) board = standing(carried(avatar.position), heading)
    else {
      board = { ...board, position: carried(board.position) }
      const floor = floorUnder(board.position)
      const next = glideOver(terrain.heightAt, { ...board, heading }, input, peer.world.maxSpeed, seconds, floor)
      board = keptOutOf(terrain.housesAround(next.position[0], next.position[2]), board, next)
    }
    peer.move(toMotion(board))
    board = heldTo(board, peer.avatar)
    return board
  }

  const advance = (): Board => {
    const { position } = step()
    ended = { place: position, ground: groundUnder(position) }
    return board
  }

  for (const change of ['revise', 'ground'] as const) peer.on(change, () => document.hidden && advance())
  const timer = setInterval(advance, STEP_MS)
  document.addEventListener('visibilitychange', advance, { signal })
  signal.addEventListener('abort', () => clearInterval(timer))
  const headingTo = (x: number, z: number): number => Math.atan2(board.position[0] - x, board.position[2] - z)
  const goTo: Ride['goTo'] = async ([x, , z], metresShort = 3, heading = headingTo(x, z)) => {
    await peer.riding?.tell('stand')
    const [toX, toZ] = [x + metresShort * Math.sin(heading), z + metresShort * Math.cos(heading)]
    const arrival = peer.teleport([toX, terrain.heightAt(toX, toZ), toZ])
    board = restingBoard(peer.avatar.position, heading)
    await arrival
  }
  // A scene's object `arrival` says where such visitors begin.
  const arrival =
    Math.hypot(board.position[0], board.position[2]) < UNINVITED_METRES ? peer.object('arrival') : undefined
  if (arrival?.owner === peer.world.founder && peer.world.teleports)
    attempt('You are not at the first viewpoint', () =>
      goTo(arrival.worldPosition, 0, headingOf(arrival.worldRotation))
    )
  return { advance, goTo }
}
