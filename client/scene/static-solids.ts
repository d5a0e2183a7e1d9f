// What does not move is laid out once, with its shadows, and then only slides as a whole.
import { Group } from 'three'
import type { Vector3, WorldObject } from '../../src/browser.js'
import type { Terrain } from '../land/terrain.js'
import type { Piece } from '../objects/survey.js'
import { createShadows } from './shadows.js'
import { createSolids } from './solids.js'

export interface Stills {
  group: Group
  show(pieces: readonly Piece[], origin: Readonly<Vector3>, lit: readonly WorldObject[]): void
}

export function createStills(terrain: Terrain): Stills {
  const [solids, shadows] = [createSolids(terrain.sight), createShadows(terrain)]
  const group = new Group().add(solids.group, shadows.group)
  let laid: { pieces: readonly Piece[]; origin: Readonly<Vector3>; lit: readonly WorldObject[] } | undefined
  return {
    group,
    show(pieces, origin, lit) {
      if (laid?.pieces !== pieces || laid.lit.length !== lit.length || laid.lit.some((one, at) => one !== lit[at])) {
        laid = { pieces, origin, lit }
        solids.show(pieces, origin, lit)
        shadows.restart(origin)
        for (const piece of pieces) shadows.putUnder(piece)
      }
      group.position.set(laid.origin[0] - origin[0], 0, laid.origin[2] - origin[2])
    }
  }
}
