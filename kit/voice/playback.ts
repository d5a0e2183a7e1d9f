// Plays one speaker's voice from where its avatar is, and holds its picture.
import { audioNow } from './audio.js'
import { vetted } from './candidates.js'
import { connect, describe } from './connection.js'
import { playerOf } from './devices.js'
import type { IncomingLine } from './lines.js'
import { SpeechDetector } from './speech-detector.js'

/** Seconds in which a voice follows its avatar. */
const GLIDE_SECONDS = 0.08
/** Video with no new frame for this long comes from a camera that was switched off. */
const STILL_MS = 2000

interface Sound {
  gain: GainNode
  panner: StereoPannerNode
  speech: SpeechDetector
}

function soundOf(audio: AudioContext, stream: MediaStream): Sound {
  const source = audio.createMediaStreamSource(stream)
  const [gain, panner] = [new GainNode(audio, { gain: 0 }), new StereoPannerNode(audio)]
  // Mixed down to mono, since panning keeps the loudness of a mono source but not of a stereo one.
  Object.assign(gain, { channelCount: 1, channelCountMode: 'explicit' })
  source.connect(gain).connect(panner).connect(audio.destination)
  return { gain, panner, speech: new SpeechDetector(source) }
}

export class Playback implements IncomingLine {
  readonly #connection: RTCPeerConnection
  readonly #players: Partial<Record<string, HTMLVideoElement>> = {}
  #sound?: Sound
  #picture = { frames: 0, movedMs: -Infinity }

  constructor(iceServers: string[]) {
    this.#connection = connect(iceServers)
    this.#connection.addEventListener('track', ({ track }) => (this.#players[track.kind] ??= playerOf(track)))
  }

  get state(): string {
    return this.#connection.connectionState
  }

  get isSpeaking(): boolean {
    return this.#sound?.speech.isSpeaking ?? false
  }

  get video(): HTMLVideoElement | undefined {
    return performance.now() - this.#picture.movedMs < STILL_MS ? this.#players.video : undefined
  }

  async answer(offer: string): Promise<string> {
    await this.#connection.setRemoteDescription({ type: 'offer', sdp: vetted(offer, location.hostname) })
    return describe(this.#connection)
  }

  follow(loudness: number, pan: number): void {
    const [audio, players] = [audioNow(), this.#players]
    const frames = players.video?.getVideoPlaybackQuality().totalVideoFrames ?? 0
    if (frames !== this.#picture.frames) this.#picture = { frames, movedMs: performance.now() }
    if (!audio || !players.audio) return
    const { gain, panner, speech } = (this.#sound ??= soundOf(audio, players.audio.srcObject as MediaStream))
    gain.gain.setTargetAtTime(loudness, audio.currentTime, GLIDE_SECONDS)
    panner.pan.setTargetAtTime(pan, audio.currentTime, GLIDE_SECONDS)
    speech.listen()
  }

  close(): void {
    this.#connection.close()
    this.#sound?.panner.disconnect()
    for (const player of Object.values(this.#players)) player!.srcObject = null
  }
}
