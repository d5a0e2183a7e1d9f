// Writes a sweep's tables and plots, and one page that holds them with all that is needed to repeat it.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { withFile } from '../../sim/index.js'
import { METRICS } from '../scenario/metrics.js'
import type { Scenario } from '../scenario/read.js'
import type { Outcome } from '../jobs/sweep.js'
import { describeVersion } from '../version/version.js'
import { sectionsOf, type Section } from './figures.js'
import { shownMean } from './means.js'
import { drawPlot, escaped, figure } from './plot.js'
import { estimate } from './statistics.js'
import { metricsOf, shown, tablesOf } from './tables.js'

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1320px; margin: 2em auto; padding: 0 1em }
p { max-width: 48em }
svg { max-width: 100%; height: auto; vertical-align: top; margin-bottom: 1em }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 3px 10px; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap }
small { color: #666 }
pre { background: #f5f5f5; padding: 1em; overflow-x: auto }`

export function writeReport(folder: string, scenario: Scenario, outcomes: readonly Outcome[], code: string): void {
  const sections = sectionsOf(scenario, outcomes)
  const plots = sections
    .flatMap(({ plots }) => plots)
    .map(([name, plot]) => [join('plots', `${name}.svg`), drawPlot(plot)])
  const files = [
    ...Object.entries(tablesOf(outcomes)),
    ...plots,
    ['report.html', pageOf(scenario, outcomes, sections, code)]
  ]
  withFile('write', folder, () => {
    mkdirSync(join(folder, 'plots'), { recursive: true })
    for (const [name, content] of files) writeFileSync(join(folder, name), content)
  })
}

function pageOf(scenario: Scenario, outcomes: readonly Outcome[], sections: readonly Section[], code: string): string {
  const { title, description = '', seeds, isQuick, text } = scenario
  const runs = outcomes.flatMap(outcome => outcome.runs)
  const cpuSeconds = runs.reduce((sum, run) => sum + run.cpuSeconds, 0)
  const method =
    seeds.length > 1
      ? `Each figure is the mean over the seeds ${seeds.join(', ')}. Bars, bands and ± are Student's 95% intervals across them.`
      : `Each figure is from the seed ${seeds[0]} alone, so there are no intervals.`
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
<h1>${escaped(title)}</h1>
<p>${escaped(description)}</p>
<p>${isQuick ? '<strong>This is the quick form, which only shows that the experiment runs.</strong> ' : ''}${method}</p>
${sections.map(({ title, plots }) => `<h2>${escaped(title)}</h2>\n${plots.map(([, plot]) => drawPlot(plot)).join('')}`).join('\n')}
<h2>All figures</h2>
<div class="wide">${tableOf(outcomes)}</div>
<h2>Configuration</h2>
<p>Vorld ${escaped(describeVersion())}; code ${code}. ${runs.length} runs took ${figure(cpuSeconds, 3)} s of CPU.</p>
<pre>${escaped(text)}</pre>
<details><summary>Each case, with its defaults</summary>
<pre>${escaped(outcomes.map(({ config }) => JSON.stringify(config)).join('\n'))}</pre></details>
</html>
`
}

function tableOf(outcomes: readonly Outcome[]): string {
  const metrics = metricsOf(outcomes)
  const settings = Object.keys(outcomes[0].swept).map(path => `<th>${escaped(path)}`)
  const rows = outcomes.map(({ swept, runs }) => {
    const cells = metrics.map(name => {
      const { mean, high, count = 0 } = estimate(runs.map(run => run.metrics[name])) ?? {}
      if (mean === undefined) return '–'
      const notes = [
        high === undefined ? '' : `± ${figure(high - mean, 2)}`,
        count < runs.length ? `in ${count} of ${runs.length}` : ''
      ]
      return `${shownMean(mean)} <small>${notes.join(' ')}</small>`
    })
    return `<tr><td>${[...Object.values(swept).map(value => escaped(shown(value))), ...cells].join('<td>')}`
  })
  const heads = metrics.map(name => `<th title="${escaped(METRICS[name])}">${name}`)
  return `<table><tr>${[...settings, ...heads].join('')}\n${rows.join('\n')}</table>`
}
