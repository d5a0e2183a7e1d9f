// One run for a program, from settings as a scenario writes them.
import { z } from 'zod'
import { InputError, runOnThreads, threadsFor, type Protocol, type RunOptions } from '../../sim/index.js'
import { MAX_THREADS } from '../../sim/kernel/settings.js'
import { config } from '../scenario/config.js'
import { configOf } from '../scenario/read.js'
import { setUp } from './setup.js'

const isFunction = (value: unknown): boolean => typeof value === 'function'
const ownProtocol = z.custom<Protocol>(value => isFunction((value as Partial<Protocol> | null)?.createPeer))

const settingsSchema = config.extend({
  run: z.literal('movement').optional(),
  protocol: z.union([z.string(), ownProtocol], 'a name, a path, or an object with the function createPeer').optional(),
  seed: z
    .int()
    .min(-(2 ** 48))
    .max(2 ** 48)
    .default(1)
})

const optionsSchema = z.strictObject({
  threads: z.int().min(1).max(MAX_THREADS).optional(),
  onSample: z.custom<RunOptions['onSample']>(isFunction, 'must be a function').optional(),
  onView: z.custom<RunOptions['onView']>(isFunction, 'must be a function').optional()
})

function parsed<T>(schema: z.ZodType<T>, value: unknown, name: string): T {
  const { data, error } = schema.safeParse(value)
  if (error) throw new InputError(`${[name, ...error.issues[0].path].join('.')}: ${error.issues[0].message}`)
  return data
}

export async function runOnce(settings: unknown, given: unknown): ReturnType<typeof runOnThreads> {
  const { protocol, seed, ...rest } = parsed(settingsSchema, settings, 'settings')
  const { threads, ...listeners } = parsed(optionsSchema, given, 'options')
  const [name, own] = typeof protocol === 'object' ? [undefined, protocol] : [protocol, undefined]
  const { movement, options } = await setUp(configOf('settings', { ...rest, protocol: name }), seed, own)
  return runOnThreads(movement, { ...options, ...listeners }, threads ?? threadsFor(movement))
}
