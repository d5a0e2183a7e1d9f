// What tells a sweep's cases apart: the names and looks that they go by in every plot of a report.
import { groupBy } from '../../src/model/lists.js'
import type { Outcome } from '../jobs/sweep.js'
import { isMetric } from '../scenario/metrics.js'
import type { Look } from './drawing/chart.js'
import { lookOf } from './drawing/looks.js'
import { shown } from './text.js'

const PUBLISHED_NAMES = { vorld: 'Vorld', von: 'VON', psense: 'pSense', quon: 'QuON', donnybrook: 'Donnybrook' }

export interface Group {
  name: string
  look: Look
  outcomes: Outcome[]
}

export class Cases {
  /** The swept settings that have more than one value. */
  readonly varied: string[]
  private readonly labels: Map<string, string>

  constructor(
    readonly all: readonly Outcome[],
    labels: Record<string, string> = {}
  ) {
    this.labels = new Map(Object.entries({ ...PUBLISHED_NAMES, ...labels }))
    this.varied = Object.keys(all[0].swept).filter(path => new Set(all.map(one => keyOf(one, [path]))).size > 1)
  }

  isNumber(path: string): boolean {
    return this.all.every(({ swept }) => typeof swept[path] === 'number')
  }

  private isText(path: string): boolean {
    return this.all.every(({ swept }) => typeof swept[path] === 'string')
  }

  /** The scenario's, if it has one. */
  label(name: string, otherwise = name): string {
    return this.labels.get(name) ?? otherwise
  }

  nameOf({ swept }: Outcome, paths: readonly string[]): string {
    const words = paths.flatMap(path => {
      const [value, text] = [swept[path], shown(swept[path])]
      const setting = this.label(path, path.split('.').at(-1))
      const usual = typeof value === 'string' ? this.label(text) : `${setting} ${text}`
      return value === undefined ? [] : this.label(`${path}=${text}`, usual)
    })
    return words.length > 0 || paths.length === 0 ? words.join(', ') : this.label('default')
  }

  /** The lines of a plot against a setting or a metric. Against a metric, each joins the swept numbers. */
  linesAgainst(axis: string): Group[] {
    return this.groupsOf(
      this.all,
      this.varied.filter(path => (isMetric(axis) ? this.isText(path) : path !== axis))
    )
  }

  /**
   * `some`, told apart by `paths`. The protocol decides the colour, or failing that the first setting that is a word.
   * Groups of one colour differ in dash and marker.
   */
  groupsOf(some: readonly Outcome[], paths: readonly string[]): Group[] {
    const lead = this.varied.includes('protocol') ? 'protocol' : this.varied.find(path => this.isText(path))
    const deciding = lead !== undefined && paths.includes(lead) ? [lead] : paths
    const colours = [...new Set(this.all.map(one => keyOf(one, deciding)))]
    // Colours would otherwise mean protocols in one plot and something else in the next.
    const isGrey = lead === 'protocol' && !paths.includes(lead)
    const used = new Map<number, number>()
    return [...groupBy(some, one => keyOf(one, paths)).values()].map(outcomes => {
      const rank = colours.indexOf(keyOf(outcomes[0], deciding))
      const variant = used.get(rank) ?? 0
      used.set(rank, variant + 1)
      return { name: this.nameOf(outcomes[0], paths), look: lookOf(rank, variant, isGrey), outcomes }
    })
  }
}

function keyOf({ swept }: Outcome, paths: readonly string[]): string {
  return JSON.stringify(paths.map(path => swept[path]))
}
