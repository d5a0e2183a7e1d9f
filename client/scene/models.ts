// Shows the models of objects and avatars: read nearest first, kept while they are in sight, and drawn within a budget.
import { Group, Matrix4, Quaternion, Vector3 } from 'three'
import type { Peer, Vector3 as Position } from '../../src/browser.js'
import { nearestFirst, type Piece } from '../objects/survey.js'
import { noteRefusal } from '../panels/chat.js'
import { presence } from './haze.js'
import type { Copy, Mould } from './mould.js'

/** Different models that are held at once. */
const MAX_HELD = 64
/** Of all models in a frame. Those that are farther off keep their placeholders. */
const BUDGET = { drawCalls: 64, triangles: 2_000_000, animated: 16 }
const FORGET_MS = 20_000
const RETRY_MS = 10_000

interface Held {
  mould?: Mould
  wantedMs: number
  readonly reading: AbortController
}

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
  const held = new Map<string, Held>()
  const [matrix, place, turn, scale] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3()]
  // A model faces +z, and a rider -z.
  const aboutFace = new Matrix4().makeRotationY(Math.PI)
  let left = { ...BUDGET }
  let nowMs = 0

  const replace = (one: Held, mould?: Mould): void => {
    one.mould?.dispose()
    one.mould = mould
    if (mould) group.add(mould.group)
  }

  const read = (asset: string, one: Held, at: Position): void => {
    const { signal } = one.reading
    const loading = import('./mould.js')
    let casting = Promise.resolve()
    const cast = async (bytes: Uint8Array): Promise<void> => {
      const mould = await (await loading).mouldOf(bytes)
      if (signal.aborted) mould.dispose()
      else replace(one, mould)
    }
    const onLevel = (bytes: Uint8Array): void => {
      casting = casting.then(() => cast(bytes)).catch((error: unknown) => noteRefusal('A model is not shown', error))
    }
    // Its keepers may not have it yet, or its author may come by.
    peer
      .readAsset(asset, { at, onLevel, signal })
      .catch(() => setTimeout(() => signal.aborted || read(asset, one, at), RETRY_MS))
  }

  const forget = (asset: string, one: Held): void => {
    one.reading.abort()
    replace(one)
    held.delete(asset)
  }

  const mouldFor = ({ asset, position }: Wish): Mould | undefined => {
    let one = held.get(asset)
    if (!one) {
      const spare = held.size < MAX_HELD ? undefined : [...held].find(([, { wantedMs }]) => nowMs - wantedMs > 1000)
      if (spare) forget(...spare)
      if (held.size === MAX_HELD) return undefined
      held.set(asset, (one = { wantedMs: nowMs, reading: new AbortController() }))
      read(asset, one, [...position])
    }
    one.wantedMs = nowMs
    return one.mould
  }

  const put = (mould: Mould, wish: Wish, standsOnOrigin: boolean): boolean => {
    const isAnimated = mould.clips.length > 0 && left.animated > 0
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
      nowMs = performance.now()
      left = { ...BUDGET }
      for (const [asset, one] of held) {
        if (nowMs - one.wantedMs > FORGET_MS) forget(asset, one)
        else one.mould?.restart(seconds)
      }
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
        const wish = { key: object.id, asset: appearance.model, clip: appearance.clip, position, distance, size }
        const mould = mouldFor(wish)
        place.set(position[0] - origin[0], position[1], position[2] - origin[2])
        matrix.compose(place, turn.fromArray(rotation), scale.setScalar(presence(distance, sight)))
        if (mould && put(mould, wish, false)) drawn.add(piece)
      }
      return drawn
    }
  }
}
