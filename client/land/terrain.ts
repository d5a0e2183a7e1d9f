import { MathUtils } from 'three'
import type { Land, Peer } from '../../src/browser.js'
import { hashOf } from '../../kit/three/hash.js'
import { MAX_PAGED_METRES } from '../../kit/three/hills.js'
import { planCity, type House } from './streets.js'

/** What a world has without objects. All of it follows from the world's id and land. */
export interface Terrain {
  /** A revision may change it. */
  readonly land: Land
  seed: number
  /** Metres at which the haze closes. */
  sight: number
  /** Hills, waves and houses are paged in up to here, however far one sees. */
  pagedSight: number
  heightAt: (x: number, z: number) => number
  housesAround: (x: number, z: number) => readonly House[]
}

export function terrainOf(peer: Pick<Peer, 'world' | 'groundAt'>): Terrain {
  const { id, aoi } = peer.world
  // One sees as far as the area of interest reaches, within what still makes a picture.
  const [seed, sight] = [hashOf(id), MathUtils.clamp(aoi, 20, 1000)]
  const pagedSight = Math.min(sight, MAX_PAGED_METRES)
  const city = planCity(seed, pagedSight)
  return {
    get land() {
      return peer.world.land
    },
    seed,
    sight,
    pagedSight,
    housesAround: (x, z) => (peer.world.land === 'city' ? city(x, z) : []),
    heightAt: (x, z) => peer.groundAt(x, z)
  }
}
