// The page's one audio context, and the side that a place is heard from.
import { Vector3 } from 'three'
import type { Vector3 as Position } from '../../src/browser.js'
import type { Board } from '../avatar/board.js'
import { forwardOf } from '../avatar/body.js'

/** Even what is hard to one side reaches both ears. */
const MAX_PAN = 0.8

let audio: AudioContext | undefined

/** Undefined until the visitor has done something in the page, since a browser allows no sound before that. */
export function audioNow(): AudioContext | undefined {
  return audio
}

export function wakeOnGesture(): void {
  const wake = (): void => {
    audio ??= new AudioContext()
    if (audio.state !== 'running') audio.resume().catch(() => {})
  }
  for (const gesture of ['pointerup', 'keydown']) addEventListener(gesture, wake, { capture: true })
}

/** From -1, left, to 1. */
export function panOf(place: Readonly<Position>, { position, heading }: Board): number {
  const way = new Vector3(...place).sub(new Vector3(...position)).setY(0)
  return MAX_PAN * way.clampLength(0, 1).dot(forwardOf({ heading: heading - Math.PI / 2 }))
}
