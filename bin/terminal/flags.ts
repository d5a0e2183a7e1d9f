import { isIP, isIPv4 } from 'node:net'
import { InvalidArgumentError, Option } from 'commander'
import { MAX_AOI, MAX_COORDINATE, MAX_SPEED_LIMIT, MIN_AOI, MIN_SPEED_LIMIT } from '../../overlay/limits.js'
import { MIN_QUOTA_BYTES } from '../../src/model/limits.js'
import { MAX_QUOTA_BYTES } from '../../src/storage/limits.js'

// Number() alone would also take '', '0x10' and 'Infinity'.
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i

function decimal(text: string): number {
  return DECIMAL.test(text.trim()) ? Number(text) : NaN
}

/** Parses a flag's value, or throws `InvalidArgumentError`. */
type Parser<Value> = (text: string) => Value

function bounded(min: number, max: number, noun: string, isOfKind: (value: number) => boolean): Parser<number> {
  return text => {
    const value = decimal(text)
    if (isOfKind(value) && value >= min && value <= max) return value
    throw new InvalidArgumentError(`It must be a ${noun} from ${min} to ${max}.`)
  }
}

export const numberIn = (min: number, max: number): Parser<number> => bounded(min, max, 'number', Number.isFinite)
export const integerIn = (min: number, max: number): Parser<number> =>
  bounded(min, max, 'whole number', Number.isInteger)

export type Range = [low: number, high: number]

/** A parser for `LOW:HIGH`, where one number stands for both. */
export function rangeOf(parse: Parser<number>): Parser<Range> {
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

export function ipv4(text: string): string {
  if (!isIPv4(text)) throw new InvalidArgumentError('It must be an IPv4 address.')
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
export function pointWithin(reach: number): Parser<[number, number, number]> {
  return text => {
    const axes = text.split(',').map(decimal)
    if (axes.length === 3 && axes.every(axis => Math.abs(axis) <= reach)) return [axes[0], axes[1], axes[2]]
    throw new InvalidArgumentError(`It must be X,Y,Z: three numbers from ${-reach} to ${reach}.`)
  }
}

export const worldPoint = pointWithin(MAX_COORDINATE)
export const aoiMetres = numberIn(MIN_AOI, MAX_AOI)
export const metresPerSecond = numberIn(MIN_SPEED_LIMIT, MAX_SPEED_LIMIT)
export const seedNumber = integerIn(-(2 ** 48), 2 ** 48)

export function choice(flags: string, help: string, choices: readonly string[]): Option {
  return new Option(flags, help).choices(choices)
}
