// Answers speakers' calls, and plays each from where its avatar is.
import { audioNow } from './audio.js'
import { connect, describe, vetted } from './connection.js'
import { playerOf } from './devices.js'
import { isInEarshot, loudnessAt, MAX_HEARD } from './range.js'
import type { Signalling } from './signalling.js'
import { SpeechDetector } from './speech-detector.js'

/** Seconds in which a voice follows its avatar. */
const GLIDE_SECONDS = 0.08
/** Video with no new frame for this long comes from a camera that was switched off. */
const STILL_MS = 2000
/** The least time between two calls from one peer, which could otherwise flood the page with connections. */
const RECALL_MS = 1000

/** How the visitor would hear an avatar. */
interface Bearing {
  metres: number
  pan: number
}

interface Call {
  call: string
  beganMs: number
  connection: RTCPeerConnection
  players: Partial<Record<string, HTMLVideoElement>>
  sound?: { gain: GainNode; panner: StereoPannerNode; speech: SpeechDetector }
  picture: { frames: number; movedMs: number }
}

function soundOf(audio: AudioContext, stream: MediaStream): Call['sound'] {
  const source = audio.createMediaStreamSource(stream)
  const [gain, panner] = [new GainNode(audio, { gain: 0 }), new StereoPannerNode(audio)]
  // Mixed down to mono, since panning keeps the loudness of a mono source but not of a stereo one.
  Object.assign(gain, { channelCount: 1, channelCountMode: 'explicit' })
  source.connect(gain).connect(panner).connect(audio.destination)
  return { gain, panner, speech: new SpeechDetector(source) }
}

function follow(call: Call, loudness: number, pan: number): void {
  const [audio, { players, picture }] = [audioNow(), call]
  const frames = players.video?.getVideoPlaybackQuality().totalVideoFrames ?? 0
  if (frames !== picture.frames) call.picture = { frames, movedMs: performance.now() }
  if (!audio || !players.audio) return
  const { gain, panner, speech } = (call.sound ??= soundOf(audio, players.audio.srcObject as MediaStream)!)
  gain.gain.setTargetAtTime(loudness, audio.currentTime, GLIDE_SECONDS)
  panner.pan.setTargetAtTime(pan, audio.currentTime, GLIDE_SECONDS)
  speech.listen()
}

export class IncomingCalls {
  readonly #calls = new Map<string, Call>()

  constructor(
    private readonly messenger: Signalling,
    private readonly iceServers: () => string[],
    private readonly range: number,
    /** Undefined for a speaker who is out of view, or unwanted. */
    private readonly bearingOf: (id: string) => Bearing | undefined
  ) {
    messenger.on('call', ({ id }, { call, sdp }) => this.#answer(id, call, sdp))
    messenger.on('hang-up', ({ id }, { call }) => this.#calls.get(id)?.call === call && this.#end(id))
  }

  get ids(): string[] {
    return [...this.#calls.keys()]
  }

  review(volume: number): void {
    for (const [id, call] of this.#calls) {
      const bearing = this.#isWelcome(id) && call.connection.connectionState !== 'failed' && this.bearingOf(id)
      if (bearing) follow(call, volume * loudnessAt(bearing.metres, this.range), bearing.pan)
      else this.#hangUp(id, call)
    }
  }

  close(): void {
    for (const [id, call] of this.#calls) this.#hangUp(id, call)
  }

  isSpeaking(id: string): boolean {
    return this.#calls.get(id)?.sound?.speech.isSpeaking ?? false
  }

  videoOf(id: string): HTMLVideoElement | undefined {
    const call = this.#calls.get(id)
    return call && performance.now() - call.picture.movedMs < STILL_MS ? call.players.video : undefined
  }

  #isWelcome(id: string): boolean {
    return isInEarshot(this.bearingOf(id)?.metres ?? Infinity, this.range)
  }

  #answer(id: string, call: string, sdp: string): void {
    const [calls, beganMs] = [this.#calls, performance.now()]
    if (beganMs - (calls.get(id)?.beganMs ?? -Infinity) < RECALL_MS) return
    this.#end(id)
    if (!this.#isWelcome(id) || calls.size === MAX_HEARD || sdp.split('\nm=').length > 3)
      return this.messenger.hangUp(id, call)
    const connection = connect(this.iceServers())
    const made: Call = { call, connection, beganMs, players: {}, picture: { frames: 0, movedMs: -Infinity } }
    calls.set(id, made)
    connection.addEventListener('track', ({ track }) => (made.players[track.kind] ??= playerOf(track)))
    connection
      .setRemoteDescription({ type: 'offer', sdp: vetted(sdp, location.hostname) })
      .then(() => describe(connection))
      .then(answer => calls.get(id) === made && this.messenger.send(id, 'answer', { call, sdp: answer }))
      .catch(() => calls.get(id) === made && this.#end(id))
  }

  #hangUp(id: string, { call }: Call): void {
    this.#end(id)
    this.messenger.hangUp(id, call)
  }

  #end(id: string): void {
    const call = this.#calls.get(id)
    call?.connection.close()
    call?.sound?.panner.disconnect()
    for (const player of Object.values(call?.players ?? {})) player!.srcObject = null
    this.#calls.delete(id)
  }
}
