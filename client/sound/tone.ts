// What the data of a `sound` event asks for, held to what is bearable. Anyone may send any JSON.
import type { Json } from '../../src/browser.js'
import { bounded } from '../../kit/three/appearance.js'

const WAVES = ['sine', 'triangle', 'square', 'sawtooth'] as const

export interface Tone {
  /** Hertz. */
  pitch: number
  seconds: number
  wave: (typeof WAVES)[number]
  /** From 0 to 1, as heard here. */
  loudness: number
}

/** `distance` is from the listener to the object, in metres. */
export function toneOf(data: Json, distance: number): Tone {
  const asked = typeof data === 'object' && data !== null && !Array.isArray(data) ? data : {}
  const nearness = Math.max(0, 1 - distance / bounded(asked.range, 30, 0.1, 200))
  return {
    pitch: bounded(asked.pitch, 440, 20, 8000),
    seconds: bounded(asked.seconds, 0.3, 0.02, 5),
    wave: WAVES.find(wave => wave === asked.wave) ?? 'sine',
    loudness: bounded(asked.volume, 0.5, 0, 1) * nearness ** 2
  }
}
