// How long people stay.
import { InputError } from '../../kernel/errors.js'
import type { Random } from '../../kernel/random.js'

export const SESSION_MODELS = ['exponential', 'weibull', 'pareto'] as const
export type SessionModel = (typeof SESSION_MODELS)[number]

/** Draws with a mean of 1. */
export interface Sessions {
  whole(): number
  /** What is left of the session of someone who is met at a random moment. Under a heavy tail, that is longer. */
  rest(): number
}

export const DEFAULT_SHAPES = { weibull: 0.5, pareto: 2 }

export const exponential = (random: Random): number => -Math.log(1 - random())

export function sessionsOf(random: Random, model: SessionModel = 'exponential', given?: number): Sessions {
  if (model === 'exponential') return { whole: () => exponential(random), rest: () => exponential(random) }
  const shape = given ?? DEFAULT_SHAPES[model]
  if (model === 'weibull') {
    const scale = 1 / gammaFunction(1 + 1 / shape)
    return {
      whole: () => scale * exponential(random) ** (1 / shape),
      rest: () => scale * gammaDraw(random, 1 + 1 / shape) ** (1 / shape) * random()
    }
  }
  if (shape <= 1) throw new InputError('Pareto sessions need a shape above 1, or they have no mean')
  // Pareto's second kind, which begins at 0.
  const lomax = (alpha: number): number => (shape - 1) * Math.expm1(exponential(random) / alpha)
  return { whole: () => lomax(shape), rest: () => lomax(shape - 1) }
}

/** By Stirling's series, which is good to nine digits from 20 on. */
function gammaFunction(x: number): number {
  if (x < 20) return gammaFunction(x + 1) / x
  return Math.sqrt((2 * Math.PI) / x) * Math.exp(x * Math.log(x) - x + 1 / (12 * x) - 1 / (360 * x ** 3))
}

/** Marsaglia and Tsang's method, for a shape of at least 1. */
function gammaDraw(random: Random, shape: number): number {
  const d = shape - 1 / 3
  for (;;) {
    const normal = Math.sqrt(2 * exponential(random)) * Math.cos(2 * Math.PI * random())
    const cube = (1 + normal / Math.sqrt(9 * d)) ** 3
    if (cube > 0 && -exponential(random) < normal ** 2 / 2 + d * (1 - cube + Math.log(cube))) return d * cube
  }
}
