// The flags of `vorld sim` as its worker gets them, and those that say how to read a trace.
import { InvalidArgumentError, type Command } from 'commander'
import type { RunOptions, TraceOptions, WanderOptions } from '../../../sim/index.js'
import type { Settings } from '../../../sim/kernel/settings.js'
import { METRES_IN, SECONDS_IN, TRACE_FORMATS } from '../../../sim/workloads/traces/options.js'
import { choice, numberIn, type Range } from '../../terminal/flags.js'
import { UsageError } from '../../terminal/usage-error.js'
import type { NetworkFlags } from './network.js'
import type { PeopleFlags } from './people.js'

/** The flags that have the name and the meaning of one of the simulator's settings or options. */
type Direct = Pick<
  Settings,
  'seed' | 'aoi' | 'dht' | 'dialRtts' | 'blocked' | 'browsers' | 'transport' | 'loss' | 'clockSkew'
> &
  Partial<Pick<Settings, 'maxSpeed' | 'rendezvous' | 'uploadCap' | 'uploadBudget'>> &
  Pick<RunOptions, 'exit' | 'crashes' | 'measureFrom'>

export interface SimFlags extends TraceOptions, Direct, NetworkFlags, PeopleFlags {
  trace?: string
  peers: number
  duration: number
  speed: number
  size?: number
  model: WanderOptions['model']
  protocol: string
  parameter?: Record<string, number>
  jitter: number
  partition?: Range
  oneWay?: boolean
  freeze?: Range
  freezeShare: number
  crash?: number
  crashShare: number
  views?: string
  watch?: string
  replay?: string
  threads?: number
  json?: boolean
}

const ROLES = ['t', 'frame', 'id', 'x', 'y', 'z', '-']

export function addTraceFlags(command: Command): void {
  command
    .option('--trace <file>', 'a table with the columns t,id,x,z, or a movement file of ns-2, BonnMotion or SUMO')
    .addOption(choice('--format <name>', 'default: told by its name and content', TRACE_FORMATS))
    .option('--columns <roles>', `what each column holds, from the left: ${ROLES.join(' ')}`, columns)
    .option('--frame-rate <n>', 'times are frame numbers, at this many a second', numberIn(1e-3, 1e6))
    .addOption(choice('--time-unit <name>', 'default: s', Object.keys(SECONDS_IN)).conflicts('frameRate'))
    .option('--unit <name|m>', `of places: ${Object.keys(METRES_IN).join(', ')}, or metres (default: m)`, unit)
}

export function checkTraceFlags(flags: SimFlags): void {
  const given = (['format', 'columns', 'frameRate', 'timeUnit', 'unit'] as const).find(key => flags[key] !== undefined)
  if (given && flags.trace === undefined)
    throw new UsageError(`--${given.replace(/[A-Z]/, letter => `-${letter.toLowerCase()}`)} needs --trace`)
}

function columns(text: string): string[] {
  const roles = text.split(',').map(role => role.trim().toLowerCase() || '-')
  if (roles.every(role => ROLES.includes(role))) return roles
  throw new InvalidArgumentError(`Each must be one of ${ROLES.join(' ')}, with commas between them.`)
}

function unit(text: string): TraceOptions['unit'] {
  if (Object.hasOwn(METRES_IN, text)) return text as keyof typeof METRES_IN
  if (/^[\d.]/.test(text)) return numberIn(1e-9, 1e9)(text)
  throw new InvalidArgumentError(`It must be one of ${Object.keys(METRES_IN).join(', ')}, or a number of metres.`)
}
