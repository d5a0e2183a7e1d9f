import type { LedgerStormOptions } from './ledger/storm.js'

export interface StormOptions extends LedgerStormOptions {
  /** How long the faults go on. */
  durationSeconds: number
  /** The wait between healing and checking. */
  settleSeconds: number
  /** How many objects the peers spawn and act on is drawn from this range. Without it, they have no shared world. */
  objects?: readonly [min: number, max: number]
  /** The peers give, trade and pay, and the checks are of the ledger. It excludes `objects`. */
  ledger?: boolean
}

export const DEFAULT_STORM: StormOptions = { peers: [20, 40], durationSeconds: 60, settleSeconds: 45 }
export const DEFAULT_LEDGER_STORM: StormOptions = {
  peers: [6, 16],
  durationSeconds: 40,
  settleSeconds: 30,
  ledger: true
}
