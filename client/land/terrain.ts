import { MathUtils } from 'three'
import type { Land, Peer } from '../../src/browser.js'
import { hashOf } from '../../kit/three/hash.js'
import { MAX_PAGED_METRES } from '../../kit/three/hills.js'
import type { ChangingSurface } from '../../kit/three/relief.js'
import { planCity, type House } from './streets.js'

/** What a world has without objects. It follows from the world's id and land, and from what people have done to that. */
export interface Terrain {
  /** A revision may change it. */
  readonly land: Land
  /** It grows whenever the ground in view changes. */
  readonly version: number
  /** All the ground in view is at 0. */
  readonly isLevel: boolean
  seed: number
  /** Metres at which the haze closes. */
  sight: number
  /** Hills, waves and houses are paged in up to here, however far one sees. */
  pagedSight: number
  surface: ChangingSurface
  heightAt: (x: number, z: number) => number
  housesAround: (x: number, z: number) => readonly House[]
}

export function terrainOf(peer: Pick<Peer, 'world'> & ChangingSurface): Terrain {
  const { id, aoi } = peer.world
  // One sees as far as the area of interest reaches, within what still makes a picture.
  const [seed, sight] = [hashOf(id), MathUtils.clamp(aoi, 20, 1000)]
  const pagedSight = Math.min(sight, MAX_PAGED_METRES)
  const heightAt: Terrain['heightAt'] = (x, z) => peer.groundAt(x, z)
  let version = 0
  let city = planCity(seed, pagedSight, heightAt)
  let isUntouched: boolean | undefined
  const renew = (): void => {
    version++
    city = planCity(seed, pagedSight, heightAt)
    isUntouched = undefined
  }
  peer.on('ground', renew)
  peer.on('revise', renew)
  return {
    get land() {
      return peer.world.land
    },
    get version() {
      return version
    },
    get isLevel() {
      return (isUntouched ??= peer.changedGround().length === 0) && peer.world.land !== 'snow'
    },
    seed,
    sight,
    pagedSight,
    surface: peer,
    housesAround: (x, z) => (peer.world.land === 'city' ? city(x, z) : []),
    heightAt
  }
}
