import { isIP } from 'node:net'
import { InvalidArgumentError } from 'commander'
import { MIN_QUOTA_BYTES } from '../../src/model/limits.js'
import { MAX_QUOTA_BYTES } from '../../src/storage/limits.js'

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

export type Range = [low: number, high: number]

/** A parser for `LOW:HIGH`, where one number stands for both. */
export function rangeOf(parse: (text: string) => number): (text: string) => Range {
  return text => {
    const ends = text.split(':')
    if (ends.length > 2) throw new InvalidArgumentError('It must be two numbers with a colon between them.')
    const [low, high = low] = ends.map(end => parse(end))
    if (low > high) throw new InvalidArgumentError('The lower number comes first.')
    return [low, high]
  }
}

// An unset shell variable must not turn joining into founding.
export function notEmpty(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.')
  return text
}

/** For a flag that may be repeated. */
export function paths(text: string, earlier: string[] = []): string[] {
  return [...earlier, notEmpty(text)]
}

export function ipAddress(text: string): string {
  if (isIP(text) === 0) throw new InvalidArgumentError('It must be an IP address of this machine, or 0.0.0.0 for all.')
  return text
}

export function publicAddress(text: string): string {
  if (isIP(text) !== 0 && !/^[0.:]+$/.test(text)) return text
  throw new InvalidArgumentError('It must be the IP address at which others reach you; a name will not do.')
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
