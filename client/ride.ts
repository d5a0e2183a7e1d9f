import type { Peer, Vector3 } from '../src/browser.js'
import { glide, heldTo, restingBoard, toMotion, type Board } from './board.js'
import type { Controls } from './controls.js'
import { noteRefusal } from './panels/chat.js'

/** The ride has a timer of its own, since frames may be slow or absent. */
const STEP_MS = 50
/** A page that was frozen for longer does not replay the time it lost. */
const STALL_SECONDS = 2
/** An avatar that is this much farther on than it could have glided was moved by something else. */
const TELEPORT_METRES = 0.5

function headingToCompany(peer: Peer): number {
  const [x, , z] = peer.avatar.position
  const offsets = peer.look().peers.map(({ position }) => [x - position[0], z - position[2]])
  const [nearest] = offsets.sort((a, b) => Math.hypot(...a) - Math.hypot(...b))
  // A little aside, or one's own avatar would hide them.
  return nearest ? Math.atan2(nearest[0], nearest[1]) + 0.5 : 0
}

/** Moves the peer's avatar as the controls say. Returns a function that brings the board up to now. */
export function startRide(
  peer: Peer,
  controls: Controls,
  floorUnder: (feet: Vector3) => number,
  signal: AbortSignal
): () => Board {
  let board = restingBoard(peer.avatar.position, headingToCompany(peer))
  let steppedMs = performance.now()

  const advance = (): Board => {
    const nowMs = performance.now()
    const seconds = (nowMs - steppedMs) / 1000
    steppedMs = nowMs
    const { steered, stirred, ...wishes } = controls.take()
    const heading = board.heading + steered
    const { avatar, riding } = peer
    if (riding) {
      if (stirred) riding.tell('stand').catch((error: unknown) => noteRefusal('You cannot stand up', error))
      board = restingBoard(avatar.position, heading)
      peer.move(toMotion(board))
      return board
    }
    const gap = Math.hypot(...avatar.position.map((part, axis) => part - board.position[axis]))
    const wasTeleported = gap > Math.hypot(...board.velocity) * seconds + TELEPORT_METRES
    // A hidden page's timers may stop at any moment, which would leave the avatar gliding for ever.
    if (document.hidden || seconds > STALL_SECONDS || wasTeleported) board = restingBoard(avatar.position, heading)
    else board = glide({ ...board, heading }, wishes, peer.world.maxSpeed, seconds, floorUnder(board.position))
    peer.move(toMotion(board))
    board = heldTo(board, peer.avatar)
    return board
  }

  const timer = setInterval(advance, STEP_MS)
  document.addEventListener('visibilitychange', advance, { signal })
  signal.addEventListener('abort', () => clearInterval(timer))
  return advance
}
