// What is drawn for an object's properties. Strangers write them, so any JSON may stand anywhere.
import { Color, MathUtils } from 'three'
import type { Json } from '../../src/browser.js'
import { isAssetId } from './outfit.js'
import { shortened } from './shortened.js'

export const MAX_TEXT_LENGTH = 160
const MAX_COLOURS_KEPT = 4096
const LONGEST_COLOUR_NAME = 'lightgoldenrodyellow'.length

export type Rgb = readonly [red: number, green: number, blue: number]

export interface Appearance {
  colour: Rgb
  /** 0 for what is not to be drawn. */
  opacity: number
  glows: boolean
  text: string
  /** An asset's id, and the name of its clip to play; or empty. */
  model: string
  clip: string
  /** The share of its clip at which the model stands; undefined if the clip plays by itself. */
  phase?: number
  /** The model takes on the colour. */
  isTinted?: boolean
  /** `range` is 0 for one that is as far off as the sun, and `angle` is in degrees from its axis. */
  light?: { intensity: number; range: number; angle: number }
}

export const DEFAULT_COLOUR: Rgb = [0.85, 0.8, 0.72]
const NAMED = new Map<string, number>(Object.entries(Color.NAMES))
const parsed = new Map<string, Rgb>()

function parseColour(text: string): Rgb {
  // An alpha digit or pair is allowed and left out: that is the job of `opacity`.
  const [, long, short] = /^#(?:([\da-f]{6})(?:[\da-f]{2})?|([\da-f]{3})[\da-f]?)$/.exec(text) ?? []
  const digits = long ?? short?.replace(/./g, '$&$&')
  const value = digits ? parseInt(digits, 16) : NAMED.get(text)
  return value === undefined ? DEFAULT_COLOUR : [(value >> 16) / 255, ((value >> 8) & 255) / 255, (value & 255) / 255]
}

function colourOf(value: Json | undefined): Rgb {
  if (typeof value !== 'string' || value.length > LONGEST_COLOUR_NAME) return DEFAULT_COLOUR
  let colour = parsed.get(value)
  if (!colour) {
    if (parsed.size === MAX_COLOURS_KEPT) parsed.clear()
    parsed.set(value, (colour = parseColour(value.toLowerCase())))
  }
  return colour
}

export function bounded(value: Json | undefined, fallback: number, min: number, max: number): number {
  return typeof value === 'number' ? MathUtils.clamp(value, min, max) : fallback
}

function lightOf({ light, on, intensity, range, angle }: Readonly<Record<string, Json>>): Appearance['light'] {
  if ((light !== 'point' && light !== 'spot' && light !== 'directional') || on === false) return undefined
  return {
    intensity: bounded(intensity, 1, 0, 2),
    range: light === 'directional' ? 0 : bounded(range, 20, 0.1, 1000),
    angle: light === 'spot' ? bounded(angle, 45, 1, 90) : 180
  }
}

export function appearanceOf(props: Readonly<Record<string, Json>>): Appearance {
  const { color, opacity, visible, glow, text, model, clip, phase, tinted } = props
  const isText = typeof text === 'string' || typeof text === 'number'
  return {
    colour: colourOf(color),
    opacity: visible === false ? 0 : bounded(opacity, 1, 0, 1),
    glows: glow === true,
    text: isText && visible !== false ? shortened(String(text).trim(), MAX_TEXT_LENGTH) : '',
    model: isAssetId(model) ? model : '',
    clip: typeof clip === 'string' ? clip : '',
    phase: typeof phase === 'number' ? bounded(phase, 0, 0, 1) : undefined,
    isTinted: tinted === true || undefined,
    light: lightOf(props)
  }
}
