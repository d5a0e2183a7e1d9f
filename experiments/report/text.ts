// Numbers and users' words, as a report shows them.
import { SHARES, type MetricName } from '../scenario/metrics.js'
import type { Value } from '../scenario/read.js'
import { figure, percent, plain } from './drawing/text.js'

export function escaped(text: string): string {
  return text.replace(/[&<>"']/g, sign => `&#${sign.charCodeAt(0)};`).replace(/[^\n\t]+/g, plain)
}

export function shown(value: Value | undefined): string {
  return Array.isArray(value) ? value.join(':') : String(value ?? '')
}

export function shownMetric(name: MetricName, value: number | null | undefined): string {
  if (typeof value !== 'number') return '–'
  return SHARES.includes(name) ? percent(value) : figure(value, 3)
}
