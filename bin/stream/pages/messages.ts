// What passes between the thin page, the command, and the two tabs of a viewer's Chromium.

/** In the viewer's CSS pixels. */
export type Size = Record<'width' | 'height', number>
/** As shares of the picture, from its top left corner. */
export type Point = Record<'x' | 'y', number>
type Modifiers = Record<'shift' | 'control', boolean>

/** All that a viewer can do. */
export type Input =
  | ({ type: 'key'; isDown: boolean; code: string; key: string; keyCode: number; repeat: boolean } & Modifiers)
  /** `buttons` are those held now, as in a `MouseEvent`. */
  | ({ type: 'mouse'; buttons: number; clicks: number } & Point & Modifiers)
  | ({ type: 'wheel'; deltaX: number; deltaY: number } & Point)
  /** The fingers that are down now. */
  | { type: 'touch'; fingers: Array<Point & { id: number }> }
  | { type: 'text'; text: string }
  | ({ type: 'size' } & Size)

/** The body of `POST viewers`. */
export interface Application extends Size {
  hasTouch: boolean
  invite: string
}

/** The lines of the response, which lasts as long as the visit. The answer goes to `POST viewers/ID`. */
export type News =
  | { type: 'offer'; id: string; sdp: string; iceServers: RTCIceServer[] }
  | { type: 'typing'; isTyping: boolean }
  | { type: 'alive' }
  | { type: 'end'; reason: string }

/** From the tabs to the command. */
export type Report =
  | { type: 'entered' | 'connected' | 'lost' | 'crashed' }
  | { type: 'refused'; reason: string }
  | { type: 'typing'; isTyping: boolean }
  | ({ type: 'picture' } & Partial<Size>)
  | { type: 'input'; text: string }

export const MAX_TEXT_LENGTH = 256
export const MAX_SIDE = 3840
export const MAX_FINGERS = 5
export const MAX_INPUT_LENGTH = 2048
export const HEARTBEAT_MS = 5000

/** The command puts this function into each tab. */
declare const tellCommand: (json: string) => void

export const report = (what: Report): void => tellCommand(JSON.stringify(what))
