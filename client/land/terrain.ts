import { MathUtils } from 'three'
import type { Land, Peer } from '../../src/browser.js'
import { hashOf } from '../avatar/hash.js'
import { planCity, type House } from './streets.js'

/** What a world has without objects. All of it follows from the world's id. */
export interface Terrain {
  land: Land
  seed: number
  /** Metres at which the haze closes. */
  sight: number
  heightAt: (x: number, z: number) => number
  housesAround: (x: number, z: number) => readonly House[]
}

/** Hills, waves and houses are paged in up to here, however far one sees. */
export const MAX_PAGED_METRES = 256

export function terrainOf(peer: Peer): Terrain {
  const { land, id, aoi } = peer.world
  // One sees as far as the area of interest reaches, within what still makes a picture.
  const [seed, sight] = [hashOf(id), MathUtils.clamp(aoi, 20, 1000)]
  const housesAround = land === 'city' ? planCity(seed, Math.min(sight, MAX_PAGED_METRES)) : () => []
  return { land, seed, sight, housesAround, heightAt: (x, z) => peer.groundAt(x, z) }
}
