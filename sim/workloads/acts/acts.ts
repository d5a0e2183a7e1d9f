// All that a run has its peers do beside moving, and how that went.
import type { Watched } from '../../metrics/consistency.js'
import { EditLoad, type EditPlan } from './edits.js'
import { LookUpLoad, type LookUpScores } from './look-ups.js'
import type { Actors } from './actors.js'

export interface ActsPlan {
  objects?: EditPlan
  /** Of the whole world, beside the overlays' own. */
  lookUpsPerSecond?: number
}

/** Each only in a run that has that act. */
export interface Scores {
  objectRecall?: number | null
  lookUps?: LookUpScores
}

export class Acts<P extends Watched> {
  private readonly edits: EditLoad<P> | undefined
  private readonly lookUps: LookUpLoad<P> | undefined

  constructor(actors: Actors<P>, { objects, lookUpsPerSecond }: ActsPlan, measureFromMs: number) {
    this.edits = objects?.count ? new EditLoad(actors, objects, measureFromMs) : undefined
    this.lookUps = lookUpsPerSecond ? new LookUpLoad(actors, lookUpsPerSecond, measureFromMs) : undefined
  }

  get scores(): Scores {
    const { edits, lookUps } = this
    return { ...(edits && { objectRecall: edits.recall }), ...(lookUps && { lookUps: lookUps.scores }) }
  }

  /** Call every `STEP_MS`. */
  step(): void {
    this.edits?.step()
    this.lookUps?.step()
  }

  /** Call at each measured second. */
  sample(): void {
    this.edits?.sample()
  }
}
