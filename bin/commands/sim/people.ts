// The flags of `vorld sim` that say who comes and goes.
import { InvalidArgumentError, Option, type Command } from 'commander'
import { LIMITS } from '../../../sim/kernel/settings.js'
import { DEFAULT_SHAPES, SESSION_MODELS } from '../../../sim/workloads/movement/sessions.js'
import { DEFAULT_AWAY_SECONDS, type People, type Period } from '../../../sim/workloads/movement/visits.js'
import { choice, numberIn } from '../../terminal/flags.js'

export interface PeopleFlags extends Pick<People, 'sessions' | 'shape' | 'arrivals' | 'returns'> {
  stay?: number
  away?: number
}

const seconds = numberIn(1, LIMITS.seconds)
const rate = numberIn(0, LIMITS.arrivalsPerSecond)

export function addPeopleFlags(command: Command): void {
  const flag = (flags: string, help: string, parse: (text: string) => unknown): Option =>
    new Option(flags, help).argParser(parse)
  const shapes = `${DEFAULT_SHAPES.weibull} for weibull, ${DEFAULT_SHAPES.pareto} for pareto`
  const builtIn = [
    flag('--stay <s>', 'the mean session; without --arrivals, a newcomer replaces each who goes for good', seconds),
    choice('--sessions <law>', 'how their lengths spread; exponential by default', SESSION_MODELS),
    flag('--shape <k>', `of that law: less is a heavier tail (default: ${shapes})`, numberIn(...LIMITS.sessionShape)),
    flag('--arrivals <rate|t:rate,...>', 'newcomers a second beside --peers, or from each second t on', arrivals),
    flag('--returns <share>', 'of those who go, these come back under the same identity', numberIn(0, 1)),
    flag('--away <s>', `the mean time until then (default: ${DEFAULT_AWAY_SECONDS})`, seconds)
  ]
  for (const option of builtIn) command.addOption(option.conflicts('trace'))
  command
    .addOption(choice('--exit <how>', 'how an agent goes at its last row', ['leave', 'crash']).default('leave'))
    .addOption(
      flag('--crashes <share>', 'in place of --exit: the exits that are crashes', numberIn(0, 1)).conflicts('exit')
    )
}

function arrivals(text: string): number | Period[] {
  if (!/[:,]/.test(text)) return rate(text)
  const periods = text.split(',').map(period => period.split(':'))
  if (periods.length > LIMITS.arrivalPeriods || periods.some(({ length }) => length !== 2))
    throw new InvalidArgumentError(
      `It must be a rate, or up to ${LIMITS.arrivalPeriods} seconds and rates as in 0:1,60:20,70:1.`
    )
  return periods.map(([at, perSecond]) => ({ at: numberIn(0, LIMITS.seconds)(at), rate: rate(perSecond) }))
}
