// All that a run has its peers do beside moving, and how that went.
import type { Watched } from '../../metrics/consistency.js'
import { Furnishing, type Furniture } from './edits.js'
import { Seeking, type Findings } from './look-ups.js'
import type { Troupe } from './actors.js'

export const STEP_MS = 100

export interface Programme {
  objects?: Furniture
  /** Of the whole world, beside the overlays' own. */
  lookUpsPerSecond?: number
}

/** Each only in a run that has that act. */
export interface Scores {
  objectRecall?: number | null
  lookUps?: Findings
}

export class Acts<P extends Watched> {
  private readonly furnishing: Furnishing<P> | undefined
  private readonly seeking: Seeking<P> | undefined

  constructor(troupe: Troupe<P>, { objects, lookUpsPerSecond }: Programme, measureFromMs: number) {
    this.furnishing = objects?.count ? new Furnishing(troupe, objects, measureFromMs) : undefined
    this.seeking = lookUpsPerSecond ? new Seeking(troupe, lookUpsPerSecond, measureFromMs) : undefined
  }

  get scores(): Scores {
    const { furnishing, seeking } = this
    return { ...(furnishing && { objectRecall: furnishing.recall }), ...(seeking && { lookUps: seeking.findings }) }
  }

  /** Call every `STEP_MS`. */
  step(): void {
    this.furnishing?.step()
    this.seeking?.step()
  }

  /** Call at each measured second. */
  sample(): void {
    this.furnishing?.sample()
  }
}
