import type { Survey } from '../../kit/three/survey.js'
import type { Board } from '../avatar/board.js'

/** What the visitor has around them, as of the latest frame. */
export interface Surroundings {
  readonly board: Board
  readonly survey: Survey
}
