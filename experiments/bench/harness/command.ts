// What the benchmarks' command lines share.
import { fail } from '../../../scripts/run.js'

/** JSON has no infinity, so that is printed as text. Whole numbers are exact, unless `roundsAll` is set. */
export function print(label: string, result: object, digits = 4, roundsAll = false): void {
  const rounded = (_: string, value: unknown): unknown => {
    if (typeof value !== 'number' || (Number.isInteger(value) && !roundsAll)) return value
    return Number.isFinite(value) ? Number(value.toPrecision(digits)) : String(value)
  }
  console.log(`${label}: ${JSON.stringify(result, rounded)}`)
}

/** Runs the benchmarks that are named, or all of them. */
export async function runNamed(benchmarks: Record<string, () => Promise<void> | void>, names: string[]): Promise<void> {
  const all = Object.keys(benchmarks)
  const unknown = names.find(name => !all.includes(name))
  if (unknown !== undefined) fail(`there is no benchmark ${unknown}; there are ${all.join(', ')}`)
  for (const name of names.length > 0 ? names : all) await benchmarks[name]()
}
