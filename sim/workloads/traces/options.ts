// What a user can say about a trace that the file does not.
export const TRACE_FORMATS = ['table', 'ns2', 'bonnmotion', 'sumo'] as const
export const SECONDS_IN = { ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, min: 60 }
export const METRES_IN = { mm: 1e-3, cm: 1e-2, m: 1, km: 1e3, in: 0.0254, ft: 0.3048 }

export interface TraceOptions {
  format?: (typeof TRACE_FORMATS)[number]
  /** What each column holds, from the left: `t` or `frame`, `id`, `x`, `y` or `z`, and `-` for one to ignore. */
  columns?: readonly string[]
  /** With this, times are frame numbers. */
  frameRate?: number
  timeUnit?: keyof typeof SECONDS_IN
  /** A name, or metres. */
  unit?: keyof typeof METRES_IN | number
}

export function metresIn({ unit }: TraceOptions): number | undefined {
  return typeof unit === 'string' ? METRES_IN[unit] : unit
}

export function secondsIn({ frameRate, timeUnit }: TraceOptions): number | undefined {
  return frameRate === undefined ? timeUnit && SECONDS_IN[timeUnit] : 1 / frameRate
}
