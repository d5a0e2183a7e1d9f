// Voice between nearby pages. It has a timer of its own, since a talk goes on while its tab is hidden.
import { iceServerOf, VorldError, type Peer } from '../../src/browser.js'
import { wakeOnGesture } from './audio.js'
import { headingOf, panOf } from './bearing.js'
import { Calls, REVIEW_MS } from './calls.js'
import { Devices, type Medium } from './devices.js'
import { Playback } from './playback.js'
import { DEFAULT_RANGE } from './range.js'
import { Transmission } from './transmission.js'
import type { Voice, VoiceOptions } from './types.js'

const withVoice = new WeakSet<Peer>()
const everyone = (): boolean => true

function demand(holds: boolean, otherwise: string): void {
  if (!holds) throw new VorldError('bad-option', otherwise)
}

function warnUnreachable(id: string): void {
  console.warn(`A voice call to ${id} does not connect. Across networks it needs STUN or TURN, in iceServers.`)
}

/** From now on this page hears those who are near. It sends nothing until its microphone or camera is switched on. */
export function startVoice(peer: Peer, options: VoiceOptions = {}): Voice {
  const { range = DEFAULT_RANGE, iceServers = [], listensTo = everyone, speaksTo = everyone, ...rest } = options
  const {
    heading = () => headingOf(peer.avatar.orientation ?? [0, 0, 0, 1]),
    onDevice,
    onUnreachable = warnUnreachable,
    ...unknown
  } = rest
  demand(typeof peer?.look === 'function', 'startVoice needs the peer that enterWorld resolves to.')
  demand(!withVoice.has(peer), 'This peer has a voice already: stop that one first.')
  demand(Object.keys(unknown).length === 0, `startVoice has no option "${Object.keys(unknown)[0]}".`)
  demand(Number.isFinite(range) && range > 0, 'The range must be a finite number of metres above 0.')
  for (const url of iceServers) iceServerOf(url)

  let [volume, isStopped] = [1, false]
  const servers = (): string[] => [...iceServers, ...peer.network.iceServers]
  const devices = new Devices((medium, isOn) => onDevice?.(medium === 'audio' ? 'microphone' : 'camera', isOn))
  const calls = new Calls(peer, {
    range,
    listensTo,
    speaksTo,
    onUnreachable,
    openOutgoing: () => new Transmission(servers()),
    openIncoming: () => new Playback(servers())
  })
  const { outgoing, incoming } = calls
  withVoice.add(peer)
  wakeOnGesture()

  const reviews = setInterval(() => {
    const heard = calls.review(Object.keys(devices.tracks).length > 0)
    for (const line of outgoing.lines) line.carry(devices.tracks)
    for (const { line, position, loudness } of heard)
      line.follow(volume * loudness, panOf(position, { position: peer.avatar.position, heading: heading() }))
    devices.speech?.listen()
  }, REVIEW_MS)

  const switchTo = async (medium: Medium, isOn: boolean): Promise<void> => {
    demand(typeof isOn === 'boolean', 'A device is switched with true or false.')
    if (isOn && isStopped) throw new VorldError('left', 'This voice has been stopped.')
    return isOn ? devices.switchOn(medium) : devices.switchOff(medium)
  }

  return {
    get microphone() {
      return devices.tracks.audio !== undefined
    },
    get camera() {
      return devices.tracks.video !== undefined
    },
    get muted() {
      return devices.isMuted
    },
    set muted(isMuted) {
      devices.isMuted = isMuted
    },
    get volume() {
      return volume
    },
    set volume(share) {
      demand(share >= 0 && share <= 1, 'The volume must be from 0 to 1.')
      volume = share
    },
    get listeners() {
      return outgoing.ids
    },
    get speakers() {
      return incoming.ids
    },
    setMicrophone: isOn => switchTo('audio', isOn),
    setCamera: isOn => switchTo('video', isOn),
    isSpeaking: id => (id === peer.id ? devices.speech : incoming.lineOf(id))?.isSpeaking ?? false,
    videoOf: id =>
      id !== peer.id ? incoming.lineOf(id)?.video : devices.video?.videoWidth ? devices.video : undefined,
    stop() {
      if (isStopped) return
      isStopped = true
      withVoice.delete(peer)
      clearInterval(reviews)
      calls.close()
      for (const medium of ['audio', 'video'] as const) devices.switchOff(medium)
    }
  }
}
