// The medians of the rounds, beside those of the other build.
import { quantile } from '../../../sim/metrics/statistics.js'
import type { Interface, Timing } from './trial.js'

const FIGURES = ['ms', 'cpuMs'] as const

function printLine([feature, through, input, ...figures]: string[], remark = ''): void {
  const cells = [feature.padEnd(9), through.padEnd(8), input.padEnd(36), ...figures.map(cell => cell.padStart(9))]
  console.log(`${cells.join('')}  ${remark}`.trimEnd())
}

export function printHead(isCompared: boolean): void {
  if (isCompared) console.log('A ratio above 1 says how many times as fast this build is as the other.')
  const compared = isCompared ? ['other', 'ratio'] : []
  printLine(['feature', 'through', 'input', 'ms', ...compared, 'CPU ms', ...compared])
}

const shown = (value: number): string =>
  Number.isFinite(value) ? value.toLocaleString('en', { maximumSignificantDigits: 3 }) : '-'

/** `builds` holds each build's timings, this one's first. */
export function printRows(through: Interface, builds: Timing[][]): void {
  const keyOf = ({ feature, input }: Timing): string => `${feature} ${input}`
  for (const key of new Set(builds.flat().map(keyOf))) {
    const rounds = builds.map(timings => timings.filter(timing => keyOf(timing) === key))
    const cells = FIGURES.flatMap(figure => {
      const [own, other] = rounds.map(timings =>
        quantile(
          timings.map(timing => timing[figure] ?? NaN),
          0.5
        )
      )
      return (other === undefined ? [own] : [own, other, other / own]).map(shown)
    })
    const [{ feature, input, remark }] = rounds.flat()
    printLine([feature, through, input, ...cells], remark)
  }
}
