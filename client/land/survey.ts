import { createSurveyor, type Surveyor } from '../../kit/three/surveyor.js'
import type { Peer } from '../../src/browser.js'
import type { Terrain } from './terrain.js'

/** Surveys the objects, and counts a city's houses among the walls. */
export function surveyLand(peer: Pick<Peer, 'look' | 'on'>, terrain: Terrain): Surveyor {
  const surveyObjects = createSurveyor(peer, terrain)
  return from => {
    const survey = surveyObjects(from)
    survey.walls.push(...terrain.housesAround(from[0], from[2]))
    return survey
  }
}
