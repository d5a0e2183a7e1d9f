// Sends the microphone and the camera to the nearest who can hear, each on a connection of its own.
import type { Post } from '../people/messenger.js'
import { note } from '../ui/log.js'
import { connect, describe, keepToOneCodec, vetted } from './connection.js'
import type { Devices, Medium } from './devices.js'
import { chooseListeners, MAX_LISTENERS } from './range.js'

const BITS_A_SECOND: Record<Medium, number> = { audio: 32_000, video: 100_000 }
const CONNECT_MS = 15_000
/** Before one who hung up, or never answered, is called again. It doubles each time. */
const REST_MS = { first: 2000, most: 60_000 }
const MAX_REMEMBERED = 256

interface Call {
  call: string
  connection: RTCPeerConnection
  senders: Array<[Medium, RTCRtpSender]>
  upMs: number
}

export interface Speaking {
  readonly count: number
  /** `near` are all who may be called. */
  review(near: Array<{ id: string; metres: number }>): void
}

export function startSpeaking(post: Post, { tracks }: Devices, iceServers: string[]): Speaking {
  const calls = new Map<string, Call>()
  const resting = new Map<string, { restMs: number; untilMs: number }>()
  let hasWarned = false

  const end = (id: string, { call, connection }: Call): void => {
    if (calls.get(id)?.call !== call) return
    calls.delete(id)
    connection.close()
    post.hangUp(id, call)
  }
  const giveUp = (id: string, call: Call): void => {
    end(id, call)
    const restMs = Math.min(REST_MS.most, 2 * (resting.get(id)?.restMs ?? REST_MS.first / 2))
    if (resting.size === MAX_REMEMBERED) resting.clear()
    resting.set(id, { restMs, untilMs: performance.now() + restMs })
  }

  const begin = (id: string): void => {
    const connection = connect(iceServers)
    const senders = (['audio', 'video'] as const).map((medium): [Medium, RTCRtpSender] => {
      const sendEncodings = [{ maxBitrate: BITS_A_SECOND[medium] }]
      const transceiver = connection.addTransceiver(medium, { direction: 'sendonly', sendEncodings })
      keepToOneCodec(transceiver, medium)
      return [medium, transceiver.sender]
    })
    const call = { call: Math.random().toString(36).slice(2), connection, senders, upMs: performance.now() }
    calls.set(id, call)
    describe(connection)
      .then(sdp => calls.get(id) === call && post.send(id, 'call', { call: call.call, sdp }))
      .catch(() => giveUp(id, call))
  }

  post.on('answer', ({ id }, answer) => {
    const call = calls.get(id)
    if (call?.call !== answer.call) return
    call.connection
      .setRemoteDescription({ type: 'answer', sdp: vetted(answer.sdp, location.hostname) })
      .catch(() => giveUp(id, call))
  })
  post.on('hang-up', ({ id }, { call }) => calls.get(id)?.call === call && giveUp(id, calls.get(id)!))

  return {
    get count() {
      return calls.size
    },
    review(near) {
      // One who has refused before does not push out one who listens.
      const isDue = (id: string): boolean =>
        !resting.has(id) ||
        calls.has(id) ||
        (performance.now() > resting.get(id)!.untilMs && calls.size < MAX_LISTENERS)
      const candidates = (tracks.audio ?? tracks.video) ? near.filter(({ id }) => isDue(id)) : []
      const chosen = chooseListeners(candidates, id => calls.has(id))
      for (const [id, call] of calls) if (!chosen.includes(id)) end(id, call)
      for (const id of chosen) if (!calls.has(id)) begin(id)
      for (const [id, call] of calls) {
        for (const [medium, sender] of call.senders)
          if (sender.track !== (tracks[medium] ?? null)) sender.replaceTrack(tracks[medium] ?? null).catch(() => {})
        if (call.connection.connectionState === 'connected') {
          call.upMs = performance.now()
          resting.delete(id)
        } else if (performance.now() - call.upMs > CONNECT_MS) {
          if (!hasWarned) note('Your voice cannot reach someone near. Across networks it needs ?ice= in the link.')
          hasWarned = true
          giveUp(id, call)
        }
      }
    }
  }
}
