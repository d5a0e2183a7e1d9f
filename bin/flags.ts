import { isIP } from 'node:net'
import { InvalidArgumentError } from 'commander'
import { MAX_QUOTA_BYTES } from '../src/store/limits.js'
import { MIN_QUOTA_BYTES } from '../src/world/limits.js'

/** A wrong call: the command exits 2 with this message. */
export class UsageError extends Error {
  override readonly name = 'UsageError'
}

// Number() alone would also take '', '0x10' and 'Infinity'.
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i

function decimal(text: string): number {
  return DECIMAL.test(text.trim()) ? Number(text) : NaN
}

/** A parser for a flag whose value is a number from `min` to `max`. */
export function numberIn(min: number, max: number): (text: string) => number {
  return text => {
    const value = decimal(text)
    if (Number.isFinite(value) && value >= min && value <= max) return value
    throw new InvalidArgumentError(`It must be a number from ${min} to ${max}.`)
  }
}

/** A parser for a flag whose value is a whole number from `min` to `max`. */
export function integerIn(min: number, max: number): (text: string) => number {
  return text => {
    const value = decimal(text)
    if (Number.isInteger(value) && value >= min && value <= max) return value
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`)
  }
}

// An unset shell variable must not turn joining into founding.
export function notEmpty(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.')
  return text
}

export function ipAddress(text: string): string {
  if (isIP(text) === 0) throw new InvalidArgumentError('It must be an IP address of this machine, or 0.0.0.0 for all.')
  return text
}

export const MEBIBYTE = 2 ** 20

/** A parser for `--quota`, from whole mebibytes to bytes. */
export function quotaBytes(text: string): number {
  return MEBIBYTE * integerIn(MIN_QUOTA_BYTES / MEBIBYTE, MAX_QUOTA_BYTES / MEBIBYTE)(text)
}

/** A parser for a flag whose value is `X,Y,Z`, each at most `reach` from zero. */
export function pointWithin(reach: number): (text: string) => [number, number, number] {
  return text => {
    const axes = text.split(',').map(decimal)
    if (axes.length === 3 && axes.every(axis => Math.abs(axis) <= reach)) return [axes[0], axes[1], axes[2]]
    throw new InvalidArgumentError(`It must be X,Y,Z: three numbers from ${-reach} to ${reach}.`)
  }
}
