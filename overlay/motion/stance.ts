import { NO_ORIENTATION } from './rotation.js'

/** How an avatar is turned and animated. It is never changed, so that all the copies of a pose can share it. */
export interface Stance {
  readonly orientation: number
  readonly spin: number
  readonly animation: number
  readonly animationSince: number
}

export const NO_STANCE: Stance = { orientation: NO_ORIENTATION, spin: 0, animation: 0, animationSince: 0 }

export function stanceOf(orientation: number, spin: number, animation: number, animationSince: number): Stance {
  const isNone = orientation === NO_ORIENTATION && spin === 0 && animation === 0
  return isNone ? NO_STANCE : { orientation, spin, animation, animationSince }
}
