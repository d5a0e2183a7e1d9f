// Checks the `--parameter`s of any protocol, Vorld's own included.
import { InputError } from './errors.js'

export type Parameters = Readonly<Record<string, number>>

export interface Limit {
  readonly least?: number
  readonly most?: number
  readonly isWhole?: boolean
}

export function checkParameters(given: Parameters, names: string[], limits: Readonly<Record<string, Limit>>): void {
  for (const [name, value] of Object.entries(given)) {
    if (!names.includes(name)) throw new InputError(`the protocol has no parameter ${name}; it has ${names.join(', ')}`)
    if (!Object.hasOwn(limits, name)) continue
    const { least = 0, most = Infinity, isWhole } = limits[name]
    if (value >= least && value <= most && (!isWhole || Number.isInteger(value))) continue
    const range = most === Infinity ? `at least ${least}` : `from ${least} to ${most}`
    const wanted = !isWhole ? range : most === least + 1 ? `${least} or ${most}` : `a whole number, ${range}`
    throw new InputError(`the parameter ${name} must be ${wanted}`)
  }
}
