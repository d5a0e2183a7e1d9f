import type { ObjectOptions, Peer } from '../../src/browser.js'
import { rotationAlong } from '../avatar/board.js'
import { chestOf, forwardOf } from '../avatar/body.js'
import { stopShort } from '../objects/rays.js'
import type { Surroundings } from '../objects/surroundings.js'
import { attempt } from '../ui/log.js'

/** Everyone near has to hold and simulate what one visitor drops. */
const DROP_EVERY_MS = 500
const SIDE = 0.8
const COLOURS = ['#e0a458', '#e58f65', '#e9c46a', '#7fb7be', '#b79ad6']

/** Returns a function that drops a new crate ahead of the avatar, unless it has only just done so. */
export function createCrateDropper(peer: Pick<Peer, 'spawn' | 'groundAt'>, around: Surroundings): () => void {
  let droppedMs = -Infinity
  let count = 0
  return () => {
    if (performance.now() - droppedMs < DROP_EVERY_MS) return
    droppedMs = performance.now()
    const { board, survey } = around
    const chest = chestOf(board)
    const ahead = chest.clone().addScaledVector(forwardOf(board), 2.5)
    ahead.y = Math.max(ahead.y, peer.groundAt(ahead.x, ahead.z)) + 1.2
    const crate: ObjectOptions = {
      name: 'crate',
      position: stopShort(chest, ahead, survey.obstacles, SIDE).toArray(),
      rotation: rotationAlong(board.heading),
      size: [SIDE, SIDE, SIDE],
      body: 'dynamic',
      shared: true,
      props: { color: COLOURS[count++ % COLOURS.length] }
    }
    attempt('No crate', () => peer.spawn(crate))
  }
}
