// The settings of one run, as a scenario writes them.
import { z } from 'zod'
import { LIMITS, METRES_IN, MOVEMENT_MODELS, SECONDS_IN, TRACE_FORMATS } from '../../sim/index.js'

const range = (min: number, max: number): z.ZodNumber => z.number().min(min).max(max)
const whole = (min: number, max: number): z.ZodNumber => z.int().min(min).max(max)
const share = range(0, 1)
const time = range(-1e12, 1e12)
const text = z.string().min(1).max(4096)
const namesOf = <T extends string>(table: Record<T, unknown>): z.ZodEnum<Record<T, T>> =>
  z.enum(Object.keys(table) as T[])

/** All that decides one run, but its seed. */
export const config = z.strictObject({
  run: z.enum(['movement', 'physics', 'persistence']).default('movement'),
  protocol: text.default('vorld').describe('vorld, a baseline, or the path of a module.'),
  parameters: z.record(z.string().regex(/^\w+$/), range(0, 1e12)).default({}),
  peers: whole(1, LIMITS.peers).default(200),
  duration: range(1, LIMITS.seconds).default(30),
  measureFrom: time.optional().describe("Default: half way, or a trace's start."),
  world: z
    .strictObject({
      aoi: range(...LIMITS.aoi).default(50),
      maxSpeed: range(...LIMITS.speed).optional(),
      size: range(0, LIMITS.metres).optional().describe('The side of the square. Default: by neighbours.'),
      neighbours: range(0.01, LIMITS.peers).default(15)
    })
    .prefault({}),
  movement: z
    .strictObject({
      model: z.enum([...MOVEMENT_MODELS, 'trace']).default('wander'),
      speed: range(0, LIMITS.speed[1]).default(3),
      spots: whole(1, 10_000).optional(),
      radius: range(0.1, LIMITS.metres).optional(),
      at: range(0, LIMITS.seconds).optional(),
      file: text.optional(),
      format: z.enum(TRACE_FORMATS).optional(),
      columns: z
        .array(z.enum(['t', 'frame', 'id', 'x', 'y', 'z', '-']))
        .min(4)
        .max(1000)
        .optional(),
      frameRate: range(1e-3, 1e6).optional(),
      timeUnit: namesOf(SECONDS_IN).optional(),
      unit: namesOf(METRES_IN).optional(),
      scale: range(1e-9, 1e9).optional().describe("Metres in one of the trace's units.")
    })
    .prefault({}),
  churn: z
    .strictObject({ stay: range(1, LIMITS.seconds).optional(), exit: z.enum(['leave', 'crash']).default('leave') })
    .prefault({}),
  network: z
    .strictObject({
      latency: z.array(range(0, 60_000)).min(1).max(2).default([20, 80]),
      dialRtts: whole(0, 100).optional(),
      blocked: share.optional(),
      browsers: share.optional(),
      rendezvous: z.boolean().optional(),
      transport: z.enum(['tcp', 'webrtc']).optional(),
      jitter: range(0, 60_000).optional(),
      loss: range(0, 0.9).optional(),
      uploadCap: range(100, 1e12).optional(),
      uploadBudget: range(LIMITS.leastBudget, 1e12).optional(),
      clockSkew: range(0, 0.5).optional(),
      dht: z.boolean().optional()
    })
    .prefault({}),
  partition: z.strictObject({ from: time, to: time, oneWay: z.boolean().optional() }).optional(),
  freeze: z.strictObject({ from: time, to: time, share: share.default(0.1) }).optional(),
  crash: z.strictObject({ at: time, share: share.default(0.5) }).optional(),
  objects: z.strictObject({ count: whole(0, 100_000), editsPerSecond: range(0, 10_000).default(0) }).optional(),
  lookUpsPerSecond: range(0, 1000).optional().describe('Look-ups in the DHT, of the whole world, to test it.')
})

export type Config = z.output<typeof config>
