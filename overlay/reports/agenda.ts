// The reports of one link that may have something to send. Most wait for many ticks, so when to look at each again
// stands in an array of its own: passing over a report then costs no visit to it.
import type { Report } from './report.js'

export class Agenda {
  readonly reports: Report[] = []
  readonly weighAt: number[] = []
  /** As last weighed. */
  readonly urgencies: number[] = []
  /** The earliest of `weighAt`, or earlier. */
  nextAt = 0

  /** Has the report weighed at the next chance. */
  touch(report: Report): void {
    if (report.agendaIndex < 0) report.agendaIndex = this.reports.push(report) - 1
    this.weighAt[report.agendaIndex] = this.urgencies[report.agendaIndex] = this.nextAt = 0
  }

  /** The last report takes its place. */
  remove(report: Report): void {
    const { reports, weighAt, urgencies } = this
    const [index, last] = [report.agendaIndex, reports.length - 1]
    if (index < 0) return
    reports[index] = reports[last]
    weighAt[index] = weighAt[last]
    urgencies[index] = urgencies[last]
    reports[index].agendaIndex = index
    report.agendaIndex = -1
    reports.pop()
    weighAt.pop()
    urgencies.pop()
  }
}
