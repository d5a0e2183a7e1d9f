// The microphone and the camera. Both are off until they are asked for.
import { wake } from './audio.js'
import { SpeechDetector } from './speech-detector.js'

export type Medium = 'audio' | 'video'

const CONSTRAINTS: Record<Medium, MediaTrackConstraints> = {
  audio: { echoCancellation: true, noiseSuppression: true, autoGainControl: true, channelCount: 1 },
  video: { width: 160, height: 120, frameRate: 12, facingMode: 'user' }
}

/** Chromium plays no remote track, even through Web Audio, unless an element has it. */
export function playerOf(track: MediaStreamTrack): HTMLVideoElement {
  const player = Object.assign(document.createElement('video'), {
    muted: true,
    playsInline: true,
    srcObject: new MediaStream([track])
  })
  player.play().catch(() => {})
  return player
}

export class Devices {
  readonly tracks: Partial<Record<Medium, MediaStreamTrack>> = {}
  /** One's own level and picture. */
  speech?: SpeechDetector
  video?: HTMLVideoElement
  readonly #isWanted = { audio: false, video: false }
  #isMuted = false

  constructor(private readonly onChange: (medium: Medium, isOn: boolean) => void) {}

  get isMuted(): boolean {
    return this.#isMuted
  }

  set isMuted(isMuted: boolean) {
    this.#isMuted = isMuted
    if (this.tracks.audio) this.tracks.audio.enabled = !isMuted
  }

  async switchOn(medium: Medium): Promise<void> {
    if (this.tracks[medium]) return
    if (!isSecureContext) throw new Error('A browser allows a microphone or camera only on HTTPS or localhost.')
    this.#isWanted[medium] = true
    const stream = await navigator.mediaDevices.getUserMedia({ [medium]: CONSTRAINTS[medium] })
    const [track] = stream.getTracks()
    // It may have been switched off, or on again, while the browser asked.
    if (!this.#isWanted[medium] || this.tracks[medium]) return track.stop()
    this.tracks[medium] = track
    track.enabled = medium === 'video' || !this.#isMuted
    track.addEventListener('ended', () => this.switchOff(medium))
    if (medium === 'video') this.video = playerOf(track)
    else this.speech = new SpeechDetector(wake().createMediaStreamSource(stream))
    this.onChange(medium, true)
  }

  switchOff(medium: Medium): void {
    const track = this.tracks[medium]
    this.#isWanted[medium] = false
    if (!track) return
    track.stop()
    delete this.tracks[medium]
    this[medium === 'audio' ? 'speech' : 'video'] = undefined
    this.onChange(medium, false)
  }
}
