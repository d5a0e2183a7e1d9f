// Joins pointer, keys and hand, and tells the visitor what they can do.
import type { Vector3 } from 'three'
import type { WorldObject } from '../../src/browser.js'
import { chestOf, forwardOf } from '../avatar/body.js'
import { titleOf } from '../objects/title.js'
import { element, onPress } from '../ui/element.js'
import { onKey } from '../ui/keys.js'
import { attempt, note } from '../ui/log.js'
import { isOpen } from '../ui/panels.js'
import { createCrateDropper } from './crates.js'
import { Hand } from './hand.js'
import { showPrompt, showTip } from './hints.js'
import { listenToPointer, type PointerParts } from './pointer.js'
import { REACH, targetsAhead, type Target } from './targets.js'

/** Metres a second, on top of the rider's own. */
const THROW = { forward: 10, up: 4.5 }
/** A seat's default reach. It ignores a click from farther off. */
const SEAT_REACH = 8

/** Call it in each frame, once the surroundings are fresh. Returns the object to light up. */
type Interaction = (seconds: number) => WorldObject | undefined

function use(object: WorldObject): void {
  attempt('Nothing happened', () => object.tell('click'))
}

function usageOf(object: WorldObject): string {
  return `${object.behaviours.includes('seat') ? 'get on' : 'use'} ${titleOf(object)}`
}

function offers({ usable, movable }: Target, distance: number): string {
  const isInReach = distance <= REACH
  const isTooFar = usable?.behaviours.includes('seat') && distance > SEAT_REACH
  const clicking = usable ? [`${isTooFar ? 'Come closer' : 'Click'} to ${usageOf(usable)}`] : []
  const dragging = movable ? [`${isInReach ? 'Drag' : 'Come closer'} to grab ${titleOf(movable)}`] : []
  return [...clicking, ...dragging].join(' · ')
}

type Parts = Pick<PointerParts, 'peer' | 'surface' | 'around' | 'select'> & Partial<Pick<PointerParts, 'rayThrough'>>

/** `rayThrough` is missing where nothing is drawn, and then only the keys work. */
export function startInteraction({ peer, surface, around, select, rayThrough }: Parts): Interaction {
  const hand = new Hand(peer, note)
  const pointer = rayThrough && listenToPointer({ peer, surface, hand, around, rayThrough, use, select })
  const ahead = (): Target[] => targetsAhead(peer, around.survey, around.board, isOpen('build'))

  /** Ahead and a little to the right, where the rider does not hide it. */
  const carryingPlace = ({ worldSize }: WorldObject): Vector3 => {
    const { board } = around
    const clearance = 1.3 + Math.hypot(...worldSize) / 2
    return chestOf(board).addScaledVector(forwardOf({ heading: board.heading - 0.35 }), clearance)
  }

  onKey('KeyE', () => {
    if (hand.held) return hand.release()
    const [target] = ahead()
    if (isOpen('build')) select(target?.piece.object)
    else if (target?.usable) use(target.usable)
    else if (target?.movable) hand.grab(target.movable)
  })
  onKey('KeyF', () => {
    const [vx, , vz] = around.board.velocity
    if (hand.held) {
      const flight = forwardOf(around.board).multiplyScalar(THROW.forward)
      return hand.release(flight.add({ x: vx, y: THROW.up, z: vz }))
    }
    const movable = ahead().find(target => target.movable)?.movable
    if (movable) hand.grab(movable)
  })
  const dropCrate = createCrateDropper(peer, around)
  onKey('KeyC', dropCrate)
  onPress(element('crate'), dropCrate)
  // A hidden page draws no frames, so what it held would glide away.
  document.addEventListener('visibilitychange', () => hand.release())

  const prompt = (isDragging: boolean, next: Target | undefined): Array<[key: string, action: string]> => {
    if (isDragging) return []
    if (hand.held) return Object.entries({ F: 'throw', E: 'put down' })
    if (peer.riding) return [['W', 'stand up']]
    if (next && isOpen('build')) return [['E', `select ${titleOf(next.piece.object)}`]]
    if (next?.usable) return [['E', usageOf(next.usable)]]
    return next?.movable ? [['E', `pick up ${titleOf(next.movable)}`]] : []
  }

  return seconds => {
    const goal = pointer?.goal()
    if (hand.held) hand.carry(goal ?? carryingPlace(hand.held), chestOf(around.board), around.survey.obstacles, seconds)

    const hover = pointer?.hover()
    const { usable, movable } = hover?.target ?? {}
    const next = hand.held ? undefined : ahead().at(0)
    const actions = hover && !isOpen('build') ? offers(hover.target, hover.distance) : ''
    showTip(hover, hover?.target.piece.appearance.text ?? '', actions)
    showPrompt(prompt(goal !== undefined, next))
    const grabbable = hover && hover.distance <= REACH ? movable : undefined
    surface.style.cursor = goal ? 'grabbing' : usable ? 'pointer' : grabbable ? 'grab' : ''
    return hand.held ?? usable ?? grabbable ?? next?.usable ?? next?.movable
  }
}
