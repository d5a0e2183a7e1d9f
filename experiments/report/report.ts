// Writes a sweep's tables and plots, and one page that holds them with all that is needed to repeat it.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { withFile } from '../../sim/index.js'
import { labelOf } from '../scenario/metrics.js'
import type { Scenario } from '../scenario/read.js'
import { groupBy } from '../../src/model/lists.js'
import type { Outcome } from '../jobs/sweep.js'
import { describeVersion } from '../version/version.js'
import { draw } from './drawing/draw.js'
import { figure } from './drawing/text.js'
import { figuresOf, type Figure } from './figures.js'
import { estimateOf } from './statistics.js'
import { metricsOf, tablesOf } from './tables.js'
import { escaped, shown, shownMetric } from './text.js'

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1320px; margin: 2em auto; padding: 0 1em }
p { max-width: 48em }
figure { display: inline-block; max-width: 100%; margin: 0 1em 1.5em 0; vertical-align: top }
figure > svg { max-width: 100%; height: auto }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 3px 10px; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap }
small, figcaption { color: #666; font-size: smaller }
pre { background: #f5f5f5; padding: 1em; overflow-x: auto }`

type Drawn = Figure & { svg: string | undefined }

export function writeReport(folder: string, scenario: Scenario, outcomes: readonly Outcome[], code: string): void {
  const figures = figuresOf(scenario, outcomes).map(one => ({
    ...one,
    svg: one.charts.length > 0 ? draw(one.charts) : undefined
  }))
  const plots = figures.flatMap(({ name, svg }) => (svg === undefined ? [] : [[join('plots', `${name}.svg`), svg]]))
  const files = [
    ...Object.entries(tablesOf(outcomes)),
    ...plots,
    ['report.html', pageOf(scenario, outcomes, figures, code)]
  ]
  withFile('write', folder, () => {
    mkdirSync(join(folder, 'plots'), { recursive: true })
    for (const [name, content] of files) writeFileSync(join(folder, name), content)
  })
}

function pageOf(scenario: Scenario, outcomes: readonly Outcome[], figures: readonly Drawn[], code: string): string {
  const { title, description = '', seeds, isQuick, text } = scenario
  const runs = outcomes.flatMap(outcome => outcome.runs)
  const cpuSeconds = runs.reduce((sum, run) => sum + run.cpuSeconds, 0)
  const method =
    seeds.length > 1
      ? `Each figure is the mean over the seeds ${seeds.join(', ')}. Whiskers, bands and ranges are Student's 95% intervals across them, without what is impossible, such as a share above 100%. Distributions pool the seeds.`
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
${[...groupBy(figures, ({ section }) => section)].map(([section, some]) => `<h2>${escaped(section)}</h2>\n${some.map(figureOf).join('\n')}`).join('\n')}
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

function figureOf({ name, svg }: Drawn): string {
  if (svg === undefined) return `<p>There is nothing to plot for ${escaped(name)}.</p>`
  return `<figure>${svg}<figcaption>plots/${escaped(name)}.svg</figcaption></figure>`
}

function tableOf(outcomes: readonly Outcome[]): string {
  const metrics = metricsOf(outcomes)
  const settings = Object.keys(outcomes[0].swept).map(path => `<th>${escaped(path)}`)
  const rows = outcomes.map(({ swept, runs }) => {
    const cells = metrics.map(name => {
      const { mean, low, high, count = 0 } = estimateOf(runs, name) ?? {}
      if (mean === undefined) return '–'
      const notes = [
        low === high ? '' : `${shownMetric(name, low)} to ${shownMetric(name, high)}`,
        count < runs.length ? `in ${count} of ${runs.length}` : ''
      ]
      return `${shownMetric(name, mean)} <small>${notes.join(' ')}</small>`
    })
    return `<tr><td>${[...Object.values(swept).map(value => escaped(shown(value))), ...cells].join('<td>')}`
  })
  const heads = metrics.map(name => `<th title="${escaped(labelOf(name))}">${escaped(name)}`)
  return `<table><tr>${[...settings, ...heads].join('')}\n${rows.join('\n')}</table>`
}
