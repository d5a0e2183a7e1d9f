// Checks of what callers pass in. JavaScript callers have no types, so nothing is taken on trust.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { MAX_ANIMATION, MAX_COORDINATE, MAX_NAME_BYTES, MAX_OUTFIT_BYTES } from '../../overlay/index.js'
import type { Motion, Quaternion, Vector3 } from './types.js'
import { VorldError } from './errors.js'

/** A value as a message shows it: short, and on one line. */
export function shown(value: unknown, isNested = false): string {
  if (Array.isArray(value) && !isNested) {
    const items: unknown[] = value.length > 5 ? [...value.slice(0, 5), '…'] : value
    return `[${items.map(item => shown(item, true)).join(', ')}]`
  }
  if (typeof value === 'string') return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value)
  if (typeof value === 'function') return 'a function'
  return typeof value === 'object' && value !== null ? 'an object' : String(value)
}

export function refuse(what: string, expected: string, value: unknown): never {
  throw new VorldError('bad-option', `${what} must be ${expected}, not ${shown(value)}.`)
}

/** An object with no other keys than `known`: a misspelt option would otherwise do nothing, silently. */
export function checkKeys(what: string, value: unknown, known: readonly string[]): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) refuse(what, 'an object', value)
  const unknown = Object.keys(value).find(key => !known.includes(key))
  if (unknown === undefined) return
  throw new VorldError('bad-option', `${what} has no ${shown(unknown)}; it takes ${known.join(', ')}.`)
}

/** As a literal or a parser makes it: no array, and no instance of a class. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value)
}

export function checkNumber(what: string, value: unknown, min: number, max: number): void {
  if (typeof value === 'number' && value >= min && value <= max) return
  refuse(what, max === Infinity ? `a number of at least ${min}` : `a number from ${min} to ${max}`, value)
}

export function checkInteger(what: string, value: unknown, min: number, max: number): void {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return
  refuse(what, `a whole number from ${min} to ${max}`, value)
}

export function checkText(what: string, value: unknown): asserts value is string {
  if (typeof value !== 'string' || value.trim() === '') refuse(what, 'some text', value)
}

export function checkFunction(what: string, value: unknown): void {
  if (typeof value !== 'function') refuse(what, 'a function', value)
}

export function checkSize(what: string, bytes: Uint8Array, max: number): void {
  if (bytes.length > max) throw new VorldError('too-large', `${what} has ${bytes.length} bytes; the limit is ${max}.`)
}

export function checkName(name: unknown): asserts name is string {
  checkText('The name', name)
  checkSize('The name', utf8ToBytes(name), MAX_NAME_BYTES)
  if (/\p{Cc}/u.test(name)) refuse('The name', 'free of control characters', name)
}

export function checkOutfit(outfit: unknown): asserts outfit is string {
  if (typeof outfit !== 'string') refuse('The outfit', 'text', outfit)
  checkSize('The outfit', utf8ToBytes(outfit), MAX_OUTFIT_BYTES)
}

function checkNumbers(what: string, value: unknown, length: number): asserts value is number[] {
  const isSound = (item: unknown): boolean => typeof item === 'number' && Math.abs(item) <= MAX_COORDINATE
  if (Array.isArray(value) && value.length === length && Array.from(value).every(isSound)) return
  const expected = `${length} finite numbers within ±${MAX_COORDINATE}`
  throw new VorldError('bad-coordinates', `${what} must be ${expected}, not ${shown(value)}.`)
}

/** A copy, so that the caller may reuse its array. */
export function checkedVector(what: string, value: unknown): Vector3 {
  checkNumbers(what, value, 3)
  return [value[0], value[1], value[2]]
}

function checkedRotation(value: unknown): Quaternion {
  checkNumbers('The orientation', value, 4)
  const length = Math.hypot(...value)
  if (length < 1e-6) throw new VorldError('bad-coordinates', 'The orientation must be a rotation, not all zeros.')
  return [value[0] / length, value[1] / length, value[2] / length, value[3] / length]
}

/** Other keys pass, so that an `Avatar` can be spread into a motion. */
export function checkedMotion(motion: Motion): Motion {
  if (typeof motion !== 'object' || motion === null || Array.isArray(motion)) {
    refuse('The motion', 'an object with a position', motion)
  }
  const { position, velocity, acceleration, orientation, angularVelocity, animation } = motion
  const optional = (what: string, value: unknown): Vector3 | undefined =>
    value === undefined ? undefined : checkedVector(what, value)
  if (animation !== undefined) checkInteger('The animation', animation, 0, MAX_ANIMATION)
  return {
    position: checkedVector('The position', position),
    velocity: optional('The velocity', velocity),
    acceleration: optional('The acceleration', acceleration),
    orientation: orientation === undefined || orientation === null ? undefined : checkedRotation(orientation),
    angularVelocity: optional('The angular velocity', angularVelocity),
    animation
  }
}

export function checkSwitches(switches: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(switches)) {
    if (value !== undefined && typeof value !== 'boolean') refuse(name, 'true or false', value)
  }
}
