// CPU time as Linux counts it, in hundredths of a second.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { sum } from '../../../sim/metrics/statistics.js'

function statusOf(pid: number | string): Record<'pid' | 'parent' | 'own' | 'ofEndedChildren', number> {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ').map(Number)
  const secondsAt = (index: number): number => (fields[index] + fields[index + 1]) / 100
  return { pid: Number(pid), parent: fields[1], own: secondsAt(11), ofEndedChildren: secondsAt(13) }
}

export const cpuSecondsOf = (pid: number): number => statusOf(pid).own

/** Of this process and all below it, ended ones included. NaN on other systems. */
export function familyCpuSeconds(): number {
  if (!existsSync('/proc/self/stat')) return NaN
  const all = readdirSync('/proc').flatMap(name => {
    try {
      return /^\d+$/.test(name) ? statusOf(name) : []
    } catch {
      // It has just ended.
      return []
    }
  })
  const family = all.filter(({ pid }) => pid === process.pid)
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid))
  return sum(family.map(({ own, ofEndedChildren }) => own + ofEndedChildren))
}
