// Plays `sound` events from where their objects are.
import { Vector3 } from 'three'
import type { Peer } from '../../src/browser.js'
import { onKey } from '../controls.js'
import { keep, kept } from '../kept.js'
import type { Surroundings } from '../objects/pointing.js'
import { chestOf, forwardOf } from '../objects/uses.js'
import { element, onPress } from '../panels/element.js'
import { toneOf, type Tone } from './tone.js'

const MAX_VOICES = 6
/** All voices at their loudest stay under full scale. */
const VOICE_GAIN = 0.16
/** A tone that starts or stops at once clicks. */
const ATTACK_SECONDS = 0.008
/** Even what is hard to one side reaches both ears. */
const MAX_PAN = 0.8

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

export function startSpeaker(peer: Peer, around: Surroundings): void {
  const voices = new Set<OscillatorNode>()
  const button = element('mute', HTMLButtonElement)
  let isMuted = kept('muted') === 'true'
  let audio: AudioContext | undefined

  const showState = (): void => {
    button.textContent = isMuted ? 'Unmute' : 'Mute'
  }
  const toggle = (): void => {
    isMuted = !isMuted
    keep('muted', String(isMuted))
    for (const voice of voices) voice.stop()
    showState()
  }
  showState()
  onKey('KeyM', toggle)
  onPress(button, toggle)

  // A browser lets a page sound only once the visitor has done something in it.
  const wake = (): void => {
    audio ??= new AudioContext()
    if (audio.state !== 'running') audio.resume().catch(() => {})
  }
  for (const gesture of ['pointerup', 'keydown']) addEventListener(gesture, wake)

  peer.on('event', ({ object, name, data }) => {
    if (name !== 'sound' || isMuted || document.hidden || !audio || voices.size >= MAX_VOICES) return
    const way = new Vector3(...object.worldPosition).sub(chestOf(around.board))
    const tone = toneOf(data, way.length())
    if (tone.loudness === 0) return
    const right = forwardOf({ heading: around.board.heading - Math.PI / 2 })
    const voice = play(audio, tone, MAX_PAN * way.clampLength(0, 1).dot(right))
    voices.add(voice)
    voice.addEventListener('ended', () => voices.delete(voice))
  })
}
