// What a leader and a screen say. Two peers never show quite the same moment, since each reckons and smooths for itself.
// So a screen draws nothing of what its own peer sees but the land: the leader sends what it has drawn itself.
import type { Piece } from '../../kit/three/survey.js'
import { Messenger } from '../../kit/voice/messenger.js'
import type { Avatar, Peer, Vector3, WorldObject } from '../../src/browser.js'
import type { Changes, Pose } from './table.js'

/** Raise it with any change here: a screen of another version is then refused. */
export const VERSION = '1'

/** These set up the data channel. They go by `send` to a peer's id, so they are signed, and encrypted end to end. */
const SIGNALS = {
  'wall-call': ['call', 'key', 'version', 'sdp'],
  'wall-answer': ['call', 'sdp'],
  'wall-refusal': ['call', 'reason']
} as const

export type Signalling = Messenger<typeof SIGNALS>

export const signallingOf = (peer: Pick<Peer, 'send' | 'on'>): Signalling => new Messenger(peer, SIGNALS)

/** Its pose is a position and a rotation. */
export type PieceTraits = Omit<Piece, 'object' | 'riders' | 'position' | 'rotation' | 'distance'> & {
  id: string
  object: Pick<WorldObject, 'id' | 'shape' | 'container'>
}

/** Its pose is a position, a rotation, a velocity and `animationSeconds`. */
export type AvatarTraits = Pick<Avatar, 'id' | 'outfit' | 'animation'> & { label: string; isSeated: boolean }

export interface Frame {
  /** On the leader's clock. */
  ms: number
  /** A key frame stands by itself. Any other holds what has changed since the one before. */
  isKey: boolean
  origin: Pose
  /** The camera's position from the ground under `origin`, and its rotation. */
  camera: Pose
  gates: readonly Vector3[]
  /** The origin from which still pieces were last sorted into near and far. */
  sortedAt: Pose
  still: Changes<PieceTraits>
  moving: Changes<PieceTraits>
  avatars: Changes<AvatarTraits>
  lit: Changes<{ id: string }>
}

/** A screen sends these for as long as it draws. */
export interface Ping {
  screenMs: number
  /** Of the last frame that it has received. */
  ackedMs: number | null
}

export interface Pong {
  screenMs: number
  leaderMs: number
}
