// The flags that say how to read a trace.
import { InvalidArgumentError, Option, type Command } from 'commander'
import { METRES_IN, SECONDS_IN, TRACE_FORMATS, type TraceOptions } from '../../../sim/workloads/traces/options.js'
import { numberIn } from '../../terminal/flags.js'
import { UsageError } from '../../terminal/usage-error.js'

const ROLES = ['t', 'frame', 'id', 'x', 'y', 'z', '-']

export function addTraceFlags(command: Command): void {
  command
    .option('--trace <file>', 'a table with the columns t,id,x,z, or a movement file of ns-2, BonnMotion or SUMO')
    .addOption(new Option('--format <name>', 'default: told by its name and content').choices(TRACE_FORMATS))
    .option('--columns <roles>', `what each column holds, from the left: ${ROLES.join(' ')}`, columns)
    .option('--frame-rate <n>', 'times are frame numbers, at this many a second', numberIn(1e-3, 1e6))
    .addOption(new Option('--time-unit <name>', 'default: s').choices(Object.keys(SECONDS_IN)).conflicts('frameRate'))
    .option('--unit <name|m>', `of places: ${Object.keys(METRES_IN).join(', ')}, or metres (default: m)`, unit)
}

export function checkTraceFlags(flags: TraceOptions & { trace?: string }): void {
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
