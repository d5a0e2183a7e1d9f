import type { Ordeal } from './ledger/ordeals.js'

export interface StormOptions {
  /** The size of the world is drawn from this range. */
  peers: readonly [min: number, max: number]
  /** How long the faults go on. */
  durationSeconds: number
  /** The wait between healing and checking. */
  settleSeconds: number
  /** How many objects the peers spawn and act on is drawn from this range. Without it, they have no shared world. */
  objects?: readonly [min: number, max: number]
  /** The peers give, trade and pay, and the checks are of the ledger. It excludes `objects`. */
  ledger?: boolean
  /** For a ledger storm, in place of what its seed draws. */
  ordeal?: Ordeal
  keepers?: 1 | 3 | 5 | 'anyone'
}

export const DEFAULT_STORM: StormOptions = { peers: [20, 40], durationSeconds: 60, settleSeconds: 45 }
export const DEFAULT_LEDGER_STORM: StormOptions = {
  peers: [6, 16],
  durationSeconds: 40,
  settleSeconds: 30,
  ledger: true
}
