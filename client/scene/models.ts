// Draws the models of objects and avatars, nearest first and within a budget.
import { Group, Matrix4, Quaternion, Vector3 } from 'three'
import type { Peer, Vector3 as Position } from '../../src/browser.js'
import { nearestFirst, type Piece } from '../objects/survey.js'
import { presence } from './haze.js'
import type { Copy, Mould } from './instanced-model.js'
import { ModelShelf } from './model-cache.js'

/** Of all models in a frame. Those that are farther off keep their placeholders. */
const BUDGET = { drawCalls: 64, triangles: 2_000_000, animated: 16 }

type Wish = Copy & { asset: string; position: Readonly<Position>; distance: number }

export interface Models {
  group: Group
  restart(seconds: number): void
  /** On a rider's board. False if it cannot be drawn yet. */
  putWorn(wish: Wish, rider: Matrix4): boolean
  /** Returns the pieces that it has drawn. */
  show(pieces: Piece[], origin: Readonly<Position>, sight: number): Set<Piece>
}

export function createModels(peer: Peer): Models {
  const group = new Group()
  const shelf = new ModelShelf(peer, group)
  const mouldFor = ({ asset, position, distance }: Wish): Mould | undefined => shelf.mouldFor(asset, position, distance)
  const [matrix, place, turn, scale] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3()]
  // A model faces +z, and a rider -z.
  const aboutFace = new Matrix4().makeRotationY(Math.PI)
  let left = { ...BUDGET }

  const put = (mould: Mould, wish: Wish, standsOnOrigin: boolean): boolean => {
    const isAnimated = mould.clips.length > 0 && left.animated > 0 && mould.drawCallsOfNext(true) <= left.drawCalls
    const drawCalls = mould.drawCallsOfNext(isAnimated)
    if (drawCalls > left.drawCalls || mould.triangles > left.triangles) return false
    left.drawCalls -= drawCalls
    left.triangles -= mould.triangles
    left.animated -= Number(isAnimated)
    mould.put(wish, matrix, { isAnimated, standsOnOrigin })
    return true
  }

  return {
    group,
    restart(seconds) {
      left = { ...BUDGET }
      shelf.restart(seconds)
    },
    putWorn(wish, rider) {
      const mould = mouldFor(wish)
      matrix.multiplyMatrices(rider, aboutFace)
      return mould !== undefined && put(mould, wish, true)
    },
    show(pieces, origin, sight) {
      const drawn = new Set<Piece>()
      for (const piece of pieces.sort(nearestFirst)) {
        const { object, appearance, position, rotation, size, distance } = piece
        const { model: asset, clip, phase, isTinted, colour } = appearance
        const wish = {
          key: object.id,
          asset,
          clip,
          phase,
          tint: isTinted ? colour : undefined,
          position,
          distance,
          size
        }
        const mould = mouldFor(wish)
        place.set(position[0] - origin[0], position[1], position[2] - origin[2])
        matrix.compose(place, turn.fromArray(rotation), scale.setScalar(presence(distance, sight)))
        if (mould && put(mould, wish, false)) drawn.add(piece)
      }
      return drawn
    }
  }
}
