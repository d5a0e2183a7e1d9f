// The microphone and the camera. Both are off at every visit until they are asked for.
import { audioNow } from '../sound/audio.js'
import { element, make, onPress, setText } from '../ui/element.js'
import { isTyping } from '../ui/keys.js'
import { attempt } from '../ui/log.js'
import { SpeechDetector } from './speech-detector.js'

export type Medium = 'audio' | 'video'

const CONSTRAINTS: Record<Medium, MediaTrackConstraints> = {
  audio: { echoCancellation: true, noiseSuppression: true, autoGainControl: true, channelCount: 1 },
  video: { width: 160, height: 120, frameRate: 12, facingMode: 'user' }
}

export interface Devices {
  readonly tracks: Partial<Record<Medium, MediaStreamTrack>>
  /** The visitor's own level and picture. */
  speech?: SpeechDetector
  video?: HTMLVideoElement
}

/** Chromium plays no remote track, even through Web Audio, unless an element has it. */
export function playerOf(track: MediaStreamTrack): HTMLVideoElement {
  const player = make('video', { muted: true, playsInline: true, srcObject: new MediaStream([track]) })
  player.play().catch(() => {})
  return player
}

export function setUpDevices(): Devices {
  const [mode, camera] = [element('microphone', HTMLSelectElement), element('camera', HTMLInputElement)]
  const [talk, filming] = [element('talk'), element('filming')]
  const devices: Devices = { tracks: {} }
  const { tracks } = devices
  const isWanted = (medium: Medium): boolean => (medium === 'audio' ? mode.value !== 'off' : camera.checked)
  let isPushed = false

  const show = (): void => {
    const isLive = mode.value === 'open' || isPushed
    if (tracks.audio) tracks.audio.enabled = isLive
    talk.hidden = !tracks.audio
    filming.hidden = !tracks.video
    talk.ariaPressed = String(isLive)
    const hold = matchMedia('(pointer: coarse)').matches ? 'Hold to talk' : 'Hold to talk (V)'
    setText(talk, mode.value === 'open' ? 'Microphone on: press to stop' : hold)
  }
  const switchOff = (medium: Medium): void => {
    tracks[medium]?.stop()
    delete tracks[medium]
    if (medium === 'audio') [mode.value, devices.speech] = ['off', undefined]
    else [camera.checked, devices.video] = [false, undefined]
    show()
  }
  const switchOn = async (medium: Medium): Promise<void> => {
    if (!isSecureContext)
      throw new Error('a browser allows it only on HTTPS. Start the peer that serves this page with --https.')
    const stream = await navigator.mediaDevices.getUserMedia({ [medium]: CONSTRAINTS[medium] })
    const [track] = stream.getTracks()
    if (!isWanted(medium) || tracks[medium]) return track.stop()
    tracks[medium] = track
    track.addEventListener('ended', () => switchOff(medium))
    const audio = audioNow()
    if (medium === 'video') devices.video = playerOf(track)
    else if (audio) devices.speech = new SpeechDetector(audio.createMediaStreamSource(stream))
    show()
  }
  const follow = (medium: Medium): void => {
    if (!isWanted(medium)) return switchOff(medium)
    if (tracks[medium]) return show()
    attempt(medium === 'audio' ? 'No microphone' : 'No camera', () =>
      switchOn(medium).catch((error: unknown) => {
        switchOff(medium)
        throw error
      })
    )
  }
  const push = (isDown: boolean): void => {
    isPushed = isDown
    show()
  }

  // A browser may have put back what these said before a reload.
  switchOff('audio')
  switchOff('video')
  mode.addEventListener('change', () => (mode.blur(), follow('audio')))
  camera.addEventListener('change', () => follow('video'))
  const isTalkKey = (event: KeyboardEvent): boolean => event.code === 'KeyV' && !event.ctrlKey && !event.metaKey
  addEventListener('keydown', event => isTalkKey(event) && !isTyping(event) && push(true))
  addEventListener('keyup', ({ code }) => code === 'KeyV' && push(false))
  addEventListener('blur', () => push(false))
  talk.addEventListener('pointerdown', ({ pointerId }) => (talk.setPointerCapture(pointerId), push(true)))
  talk.addEventListener('lostpointercapture', () => push(false))
  onPress(filming, () => switchOff('video'))
  onPress(talk, () => mode.value === 'open' && switchOff('audio'))
  talk.addEventListener('contextmenu', event => event.preventDefault())
  return devices
}
