import type { Avatar } from '../../src/browser.js'

export interface VoiceOptions {
  /** Metres at which a voice has faded away; give every page the same. Default 25. Nobody out of view is heard. */
  range?: number
  /** STUN and TURN URLs, beside the world's. */
  iceServers?: string[]
  /** Which way one listens, in radians about y, with 0 toward -z. Default: by the avatar's orientation. */
  heading?: () => number
  /** Whose voice and camera this page takes. It is asked ten times a second. Default: everyone's. */
  listensTo?: (avatar: Avatar) => boolean
  /** Who may get this page's. Default: everyone. */
  speaksTo?: (avatar: Avatar) => boolean
  /** A device went on or off, also by being unplugged. */
  onDevice?: (device: 'microphone' | 'camera', isOn: boolean) => void
  /** A call to that peer did not connect within 15 s. It is tried again later. Default: a warning in the console. */
  onUnreachable?: (id: string) => void
}

export interface Voice {
  /** Whether each is on. */
  readonly microphone: boolean
  readonly camera: boolean
  /** The microphone stays on and sends silence, as for push-to-talk. */
  muted: boolean
  /** Of all that this page hears, from 0 to 1. */
  volume: number
  /** The ids of the peers that this page calls, and of those that call it. */
  readonly listeners: string[]
  readonly speakers: string[]

  /** These two reject with the browser's error if it refuses. */
  setMicrophone(isOn: boolean): Promise<void>
  setCamera(isOn: boolean): Promise<void>
  /** These two take this peer's own id too. */
  isSpeaking: (id: string) => boolean
  /** A silent, playing element while that peer's camera arrives, for the document or a texture. */
  videoOf: (id: string) => HTMLVideoElement | undefined
  /** Ends all calls, and switches the devices off. Leaving the world does not. */
  stop(): void
}
