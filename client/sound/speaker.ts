// Plays `sound` events from where their objects are.
import { Vector3 } from 'three'
import type { Peer } from '../../src/browser.js'
import { chestOf } from '../avatar/body.js'
import type { Surroundings } from '../objects/surroundings.js'
import { element, onPress } from '../ui/element.js'
import { onKey } from '../ui/keys.js'
import { readSetting, storeSetting } from '../ui/settings.js'
import { audioNow, wakeOnGesture } from '../../kit/voice/audio.js'
import { panOf } from '../../kit/voice/bearing.js'
import { toneOf, type Tone } from './tone.js'

const MAX_VOICES = 6
/** All voices at their loudest stay under full scale. */
const VOICE_GAIN = 0.16
/** A tone that starts or stops at once clicks. */
const ATTACK_SECONDS = 0.008

function play(audio: AudioContext, { pitch, seconds, wave, loudness }: Tone, pan: number): OscillatorNode {
  const now = audio.currentTime
  const voice = new OscillatorNode(audio, { type: wave, frequency: pitch })
  const envelope = new GainNode(audio, { gain: 0 })
  envelope.gain
    .setValueAtTime(0, now)
    .linearRampToValueAtTime(VOICE_GAIN * loudness, now + ATTACK_SECONDS)
    .linearRampToValueAtTime(0, now + seconds)
  voice.connect(envelope).connect(new StereoPannerNode(audio, { pan })).connect(audio.destination)
  voice.start(now)
  voice.stop(now + seconds)
  return voice
}

/** `onMute` is told whether the visitor has switched all sound off, at once and at each change. */
export function startSpeaker(
  peer: Pick<Peer, 'on'>,
  around: Pick<Surroundings, 'board'>,
  onMute: (isMuted: boolean) => void
): void {
  const voices = new Set<OscillatorNode>()
  const button = element('mute', HTMLButtonElement)
  let isMuted = readSetting('muted') === 'true'

  const show = (): void => {
    button.ariaPressed = String(isMuted)
    onMute(isMuted)
  }
  const toggle = (): void => {
    isMuted = !isMuted
    storeSetting('muted', String(isMuted))
    for (const voice of voices) voice.stop()
    show()
  }
  show()
  onKey('KeyM', toggle)
  onPress(button, toggle)
  wakeOnGesture()

  peer.on('event', ({ object, name, data }) => {
    const audio = audioNow()
    if (name !== 'sound' || isMuted || document.hidden || !audio || voices.size >= MAX_VOICES) return
    const way = new Vector3(...object.worldPosition).sub(chestOf(around.board))
    const tone = toneOf(data, way.length())
    if (tone.loudness === 0) return
    const voice = play(audio, tone, panOf(object.worldPosition, around.board))
    voices.add(voice)
    voice.addEventListener('ended', () => voices.delete(voice))
  })
}
