import type { Peer } from '../src/browser.js'
import { glide, restingBoard, toMotion, type Board } from './board.js'
import type { Controls } from './controls.js'

/** The ride has a timer of its own, since frames may be slow or absent. */
const STEP_MS = 50
/** A page that was frozen for longer does not replay the time it lost. */
const STALL_SECONDS = 2

function headingToCompany(peer: Peer): number {
  const [x, , z] = peer.avatar.position
  const offsets = peer.look().peers.map(({ position }) => [x - position[0], z - position[2]])
  const [nearest] = offsets.sort((a, b) => Math.hypot(...a) - Math.hypot(...b))
  // A little aside, or one's own avatar would hide them.
  return nearest ? Math.atan2(nearest[0], nearest[1]) + 0.5 : 0
}

/** Moves the peer's avatar as the controls say. Returns a function that brings the board up to now. */
export function startRide(peer: Peer, controls: Controls, signal: AbortSignal): () => Board {
  let board = restingBoard(peer.avatar.position, headingToCompany(peer))
  let steppedMs = performance.now()

  const advance = (): Board => {
    const nowMs = performance.now()
    const seconds = (nowMs - steppedMs) / 1000
    steppedMs = nowMs
    const { steered, ...wishes } = controls.take()
    const { position } = peer.avatar
    const gap = Math.hypot(position[0] - board.position[0], position[2] - board.position[2])
    const wasTeleported = gap > peer.world.maxSpeed * (seconds + 0.1)
    // A hidden page's timers may stop at any moment, which would leave the avatar gliding for ever.
    if (document.hidden || seconds > STALL_SECONDS || wasTeleported) board = restingBoard(position, board.heading)
    else board = glide({ ...board, heading: board.heading + steered }, wishes, peer.world.maxSpeed, seconds)
    peer.move(toMotion(board))
    return board
  }

  const timer = setInterval(advance, STEP_MS)
  document.addEventListener('visibilitychange', advance, { signal })
  signal.addEventListener('abort', () => clearInterval(timer))
  return advance
}
