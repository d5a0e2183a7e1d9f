// What the parts of this folder may ask for, beside what those below may. Each names its own few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Parts as Below } from '../replication/needs.js'
import type { Drive } from './drive.js'
import type { Poses } from './poses.js'
import type { MotionReceiver } from './receiver.js'
import type { MotionSender } from './sender.js'
import type { Stripes } from './stripes.js'
import type { Track } from './track.js'

export interface Parts extends Below {
  readonly gravity: number
  /** The motion of each object that this peer is the source of, and of each that it hears to move. */
  readonly drives: Map<LiveObject, Drive>
  readonly tracks: Map<LiveObject, Track>
  readonly poses: Poses
  readonly motionSender: MotionSender
  readonly motionReceiver: MotionReceiver
  readonly stripes: Stripes

  // Of the folders above:
  readonly hands: Below['hands'] & { has(object: LiveObject): boolean }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
