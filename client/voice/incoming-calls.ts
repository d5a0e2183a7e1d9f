// Answers speakers' calls, and plays each from where its avatar is.
import type { Post } from '../people/messenger.js'
import { audioNow } from '../sound/audio.js'
import { connect, describe, vetted } from './connection.js'
import { playerOf } from './devices.js'
import { isInEarshot, loudnessAt, MAX_HEARD } from './range.js'
import { Level } from './speech-detector.js'

/** Seconds in which a voice follows its avatar. */
const GLIDE_SECONDS = 0.08
/** A picture that has stood for this long is of a camera that was switched off. */
const STILL_MS = 2000
/** A caller that keeps calling anew would have the page make connection after connection. */
const RECALL_MS = 1000

/** How the visitor would hear an avatar. */
export interface Bearing {
  metres: number
  pan: number
}

interface Call {
  call: string
  beganMs: number
  connection: RTCPeerConnection
  players: Partial<Record<string, HTMLVideoElement>>
  sound?: { gain: GainNode; panner: StereoPannerNode; level: Level }
  picture: { frames: number; movedMs: number }
}

export interface Hearing {
  readonly count: number
  review(isMuted: boolean): void
  isSpeaking(id: string): boolean
  videoOf(id: string): HTMLVideoElement | undefined
}

function soundOf(audio: AudioContext, stream: MediaStream): Call['sound'] {
  const [source, gain, panner] = [
    audio.createMediaStreamSource(stream),
    new GainNode(audio, { gain: 0 }),
    new StereoPannerNode(audio)
  ]
  // A pan of one channel keeps its loudness; of two it would not.
  Object.assign(gain, { channelCount: 1, channelCountMode: 'explicit' })
  source.connect(gain).connect(panner).connect(audio.destination)
  return { gain, panner, level: new Level(source) }
}

/** `bearingOf` is undefined for one who is out of view, or not to be heard. */
export function startHearing(
  post: Post,
  iceServers: string[],
  bearingOf: (id: string) => Bearing | undefined
): Hearing {
  const calls = new Map<string, Call>()
  const isWelcome = (id: string): boolean => isInEarshot(bearingOf(id)?.metres ?? Infinity)

  const end = (id: string): void => {
    const call = calls.get(id)
    call?.connection.close()
    call?.sound?.panner.disconnect()
    for (const player of Object.values(call?.players ?? {})) player!.srcObject = null
    calls.delete(id)
  }

  post.on('call', ({ id }, { call, sdp }) => {
    if (performance.now() - (calls.get(id)?.beganMs ?? -Infinity) < RECALL_MS) return
    end(id)
    if (!isWelcome(id) || calls.size === MAX_HEARD || sdp.split('\nm=').length > 3) return post.hangUp(id, call)
    const connection = connect(iceServers)
    const made: Call = {
      call,
      connection,
      beganMs: performance.now(),
      players: {},
      picture: { frames: 0, movedMs: -Infinity }
    }
    calls.set(id, made)
    connection.addEventListener('track', ({ track }) => (made.players[track.kind] ??= playerOf(track)))
    connection
      .setRemoteDescription({ type: 'offer', sdp: vetted(sdp, location.hostname) })
      .then(async () => post.send(id, 'answer', { call, sdp: await describe(connection) }))
      .catch(() => calls.get(id) === made && end(id))
  })
  post.on('hang-up', ({ id }, { call }) => calls.get(id)?.call === call && end(id))

  const follow = (call: Call, { metres, pan }: Bearing, isMuted: boolean): void => {
    const [audio, { players, picture }] = [audioNow(), call]
    const frames = players.video?.getVideoPlaybackQuality().totalVideoFrames ?? 0
    if (frames !== picture.frames) call.picture = { frames, movedMs: performance.now() }
    if (!audio || !players.audio) return
    const { gain, panner, level } = (call.sound ??= soundOf(audio, players.audio.srcObject as MediaStream)!)
    gain.gain.setTargetAtTime(isMuted ? 0 : loudnessAt(metres), audio.currentTime, GLIDE_SECONDS)
    panner.pan.setTargetAtTime(pan, audio.currentTime, GLIDE_SECONDS)
    level.listen()
  }

  return {
    get count() {
      return calls.size
    },
    review(isMuted) {
      for (const [id, call] of calls) {
        if (isWelcome(id) && call.connection.connectionState !== 'failed') follow(call, bearingOf(id)!, isMuted)
        else {
          end(id)
          post.hangUp(id, call.call)
        }
      }
    },
    isSpeaking: id => calls.get(id)?.sound?.level.isSpeaking ?? false,
    videoOf(id) {
      const call = calls.get(id)
      return call && performance.now() - call.picture.movedMs < STILL_MS ? call.players.video : undefined
    }
  }
}
