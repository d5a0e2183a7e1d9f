import { InvalidArgumentError } from 'commander'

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

/** A parser for a flag whose value is `X,Y,Z`, each at most `reach` from zero. */
export function pointWithin(reach: number): (text: string) => [number, number, number] {
  return text => {
    const axes = text.split(',').map(decimal)
    if (axes.length === 3 && axes.every(axis => Math.abs(axis) <= reach)) return [axes[0], axes[1], axes[2]]
    throw new InvalidArgumentError(`It must be X,Y,Z: three numbers from ${-reach} to ${reach}.`)
  }
}
