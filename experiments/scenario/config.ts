// The settings of one run, as a scenario writes them.
import { z } from 'zod'
import {
  isBuiltIn,
  LIMITS,
  METRES_IN,
  MIXES,
  MOVEMENT_MODELS,
  MS_IN,
  SECONDS_IN,
  SESSION_MODELS,
  TRACE_FORMATS
} from '../../sim/index.js'

const range = (min: number, max: number): z.ZodNumber => z.number().min(min).max(max)
const whole = (min: number, max: number): z.ZodNumber => z.int().min(min).max(max)
const share = range(0, 1)
const time = range(-1e12, 1e12)
const text = z.string().min(1).max(4096)
const namesOf = <T extends string>(table: Record<T, unknown>): z.ZodEnum<Record<T, T>> =>
  z.enum(Object.keys(table) as T[])

const arrivalRate = range(0, LIMITS.arrivalsPerSecond)
const linkClass = z.strictObject({
  name: z.string().min(1).max(100).optional(),
  share: range(...LIMITS.linkClass.share)
    .optional()
    .describe('Its weight among the classes. Default 1.'),
  up: range(...LIMITS.linkClass.up)
    .optional()
    .describe('Bytes a second, with headers.'),
  down: range(...LIMITS.linkClass.down).optional(),
  delay: range(...LIMITS.linkClass.delay)
    .optional()
    .describe('Milliseconds of the last mile, each way.'),
  loss: range(...LIMITS.linkClass.loss).optional()
})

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
    .strictObject({
      stay: range(1, LIMITS.seconds).optional().describe('The mean session, in seconds.'),
      sessions: z.enum(SESSION_MODELS).optional(),
      shape: range(...LIMITS.sessionShape)
        .optional()
        .describe('Of Weibull or Pareto sessions.'),
      arrivals: z
        .union([
          arrivalRate,
          z
            .array(z.strictObject({ at: range(0, LIMITS.seconds), rate: arrivalRate }))
            .min(1)
            .max(LIMITS.arrivalPeriods)
        ])
        .optional()
        .describe('Newcomers a second, or a schedule. With it, those who go are not replaced.'),
      returns: share.optional().describe('The share of those who go that come back.'),
      away: range(1, LIMITS.seconds).optional().describe('The mean seconds until then.'),
      exit: z.enum(['leave', 'crash']).default('leave'),
      crashes: share.optional().describe('In place of exit: the share of exits that are crashes.')
    })
    .prefault({}),
  network: z
    .strictObject({
      latency: z
        .union([z.array(range(0, LIMITS.delayMs)).min(1).max(2), text])
        .default([20, 80])
        .describe('The least and most one-way milliseconds, or cities, or a file.'),
      latencyUnit: namesOf(MS_IN).optional(),
      access: z.union([namesOf(MIXES), z.array(linkClass).min(1).max(LIMITS.linkClasses)]).optional(),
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

/** The files of data that a run reads. */
export function dataFilesOf({ movement, network: { latency } }: Config): string[] {
  return [movement.file ?? [], typeof latency === 'string' && !isBuiltIn(latency) ? latency : []].flat()
}
