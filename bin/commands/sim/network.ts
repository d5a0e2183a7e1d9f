// The flags of `vorld sim` that say where peers are, and how they are connected.
import { InvalidArgumentError, Option, type Command } from 'commander'
import { LIMITS, type LinkClass } from '../../../sim/kernel/settings.js'
import { MIXES } from '../../../sim/models/network/mixes.js'
import { MS_IN, type LatencyUnit } from '../../../sim/workloads/places/options.js'
import { choice, notEmpty, numberIn, rangeOf, type Range } from '../../terminal/flags.js'

export interface NetworkFlags {
  /** A range, `cities`, or a file. */
  latency: Range | string
  latencyUnit?: LatencyUnit
  access?: LinkClass[]
}

const CLASS_FORM = 'up=B/s,down=B/s,delay=MS,loss=SHARE,share=WEIGHT'

export function addNetworkFlags(command: Command): void {
  const help = 'one-way ms, drawn once for each pair; or cities; or a file of round trips, or of places on the globe'
  command
    .addOption(new Option('--latency <min:max|file>', help).argParser(latency).default([20, 80], '20:80'))
    .addOption(
      choice('--latency-unit <name>', "of the file's round trips; by default, told by their size", Object.keys(MS_IN))
    )
    .option(
      '--access <mix|class>',
      `access links, on which headers count too: ${Object.keys(MIXES).join(', ')}, or any of ${CLASS_FORM}; may be repeated`,
      withAccess
    )
}

function latency(text: string): Range | string {
  const isRange = /^\s*[+-]?[\d.]+(e[+-]?\d+)?\s*(:|$)|^[\d\s.,:-]+(ms)?$/i.test(text)
  return isRange ? rangeOf(numberIn(0, LIMITS.delayMs))(text) : notEmpty(text)
}

function withAccess(text: string, earlier: LinkClass[] = []): LinkClass[] {
  const name = text.trim().toLowerCase()
  const all = [...earlier, ...(Object.hasOwn(MIXES, name) ? MIXES[name] : [linkClass(name)])]
  if (all.length > LIMITS.linkClasses) throw new InvalidArgumentError(`There may be ${LIMITS.linkClasses} classes.`)
  return all
}

function linkClass(text: string): LinkClass {
  const own: LinkClass = {}
  for (const part of text.split(',')) {
    const [, name = '', value] = /^\s*(\w+)\s*=(.*)$/.exec(part) ?? []
    if (!Object.hasOwn(LIMITS.linkClass, name))
      throw new InvalidArgumentError(`It must be one of ${Object.keys(MIXES).join(', ')}, or any of ${CLASS_FORM}.`)
    const key = name as keyof typeof LIMITS.linkClass
    const [min, max] = LIMITS.linkClass[key]
    if (key in own) throw new InvalidArgumentError(`It gives ${key} twice; repeat the flag for another class.`)
    try {
      own[key] = numberIn(min, max)(value)
    } catch {
      throw new InvalidArgumentError(`Its ${key} must be a number from ${min} to ${max}.`)
    }
  }
  return own
}
