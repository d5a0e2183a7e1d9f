// A gesture travels as an avatar's `animation`, which names the clip, and `animationSeconds`, which is its phase.
import type { Avatar } from '../../src/browser.js'

/** Radians: each arm's lift to its side and its swing to the front, and the whole body's bow and spin. */
export interface Pose {
  left: [lift: number, swing: number]
  right: [lift: number, swing: number]
  bow: number
  spin: number
}

interface Gesture {
  name: string
  seconds: number
  pose: (seconds: number) => Partial<Pose>
}

/** The time to ease into a gesture, and out of it. */
const EASE_SECONDS = 0.25
/** The clip's number is `animation` modulo this. The rest counts up, so that a clip can begin again. */
const CLIPS = 16

/** Numbered from 1. */
export const GESTURES: Gesture[] = [
  { name: 'Wave', seconds: 2.4, pose: t => ({ right: [1.6 + 0.4 * Math.sin(11 * t), 0.3] }) },
  {
    name: 'Cheer',
    seconds: 2.4,
    pose: t => ({ left: [1.6 + 0.2 * Math.sin(9 * t), -0.3], right: [1.6 + 0.2 * Math.sin(9 * t), 0.3] })
  },
  {
    name: 'Clap',
    seconds: 2.4,
    pose: t => ({ left: [0.5, 1.2 + 0.3 * Math.sin(18 * t)], right: [0.5, 1.9 + 0.3 * Math.sin(18 * t)] })
  },
  { name: 'Point', seconds: 3, pose: () => ({ right: [0.7, 1.9] }) },
  { name: 'Bow', seconds: 1.8, pose: () => ({ bow: 0.55 }) },
  { name: 'Spin', seconds: 1.4, pose: t => ({ spin: 2 * Math.PI * (1 - Math.cos((Math.PI * t) / 1.4)) }) }
]

export function animationAfter(animation: number, gesture: number): number {
  return (animation - (animation % CLIPS) + CLIPS + gesture) % 0x10000
}

/** Undefined while the avatar makes no gesture. */
export function poseOf({ animation, animationSeconds: seconds }: Avatar): Pose | undefined {
  const gesture = GESTURES[(animation % CLIPS) - 1] as Gesture | undefined
  if (!gesture || seconds >= gesture.seconds) return undefined
  const share = Math.min(1, seconds / EASE_SECONDS, (gesture.seconds - seconds) / EASE_SECONDS)
  const { left = [0, 0], right = [0, 0], bow = 0, spin = 0 } = gesture.pose(seconds)
  const eased = ([lift, swing]: Pose['left']): Pose['left'] => [share * lift, share * swing]
  return { left: eased(left), right: eased(right), bow: share * bow, spin }
}
