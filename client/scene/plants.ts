// What grows, lies or drifts about in each land.
import {
  BoxGeometry,
  ConeGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  OctahedronGeometry,
  type BufferGeometry
} from 'three'
import type { Land } from '../../src/browser.js'
import { BLOCK, isOpenBlock, PAVEMENT, ROAD } from '../land/streets.js'
import { assemble, type Part } from './vertex-colours.js'

export interface Kind {
  shape: BufferGeometry
  /** At most one grows in each square of this many metres. */
  spacing: number
  chance: number
  /** Metres within which it is drawn. */
  range: number
  /** The radius of its shadow; only tall things have one. */
  shadow: number
  /** It stands in the middle of its square, and all are of one size. */
  isPlanted?: boolean
  /** Default: anywhere, except that nothing tall grows in the clearing. */
  grows?: (x: number, z: number, seed: number) => boolean
}

/** People first appear about the origin, which stays free of anything that could hide them. */
export const CLEARING = 32

const trunk = (height: number): Part => [
  new CylinderGeometry(0.16, 0.26, height, 5, 1, true).translate(0, height / 2, 0),
  '#8a6552'
]
const tier = (radius: number, height: number, y: number, colour: string): Part => [
  new ConeGeometry(radius, height, 6).translate(0, y, 0),
  colour
]
const pine = (): Part[] => [trunk(2.4), tier(1.9, 3.4, 3.9, '#2c7f70'), tier(1.3, 2.9, 5.8, '#3c967a')]
const crown = (colour: string, lighter: string): BufferGeometry =>
  assemble(
    trunk(3.2),
    [new IcosahedronGeometry(1.9).translate(0, 4.3, 0), colour],
    [new IcosahedronGeometry(1.2).translate(1.4, 3.5, 0.4), lighter]
  )
const stone = (size: number, colour: string): BufferGeometry =>
  assemble([new OctahedronGeometry(size).scale(1.3, 0.6, 1).translate(0, 0.06, 0), colour])

function meadow(): Kind[] {
  const stalk = (x: number, z: number, colour: string): Part[] => [
    [new ConeGeometry(0.035, 0.34, 3, 1, true).translate(x, 0.17, z), '#3a8a62'],
    [new OctahedronGeometry(0.065).translate(x, 0.34, z), colour]
  ]
  const flowers = assemble(...stalk(0, 0, '#fff8e8'), ...stalk(0.25, 0.15, '#ffd978'))
  return [
    { shape: assemble(...pine()), spacing: 21, chance: 0.55, range: 180, shadow: 2 },
    { shape: crown('#f7a8a0', '#fbc0a6'), spacing: 29, chance: 0.5, range: 180, shadow: 2.2 },
    { shape: stone(0.4, '#cfd2d6'), spacing: 13, chance: 0.4, range: 60, shadow: 0 },
    { shape: flowers, spacing: 4.5, chance: 0.55, range: 30, shadow: 0 }
  ]
}

function ocean(): Kind[] {
  const frond = (turn: number): Part => [
    new ConeGeometry(0.55, 2.8, 3)
      .scale(1, 1, 0.25)
      .translate(0, 1.4, 0)
      .rotateX(1.9)
      .rotateY(turn)
      .translate(0.8, 5.2, 0),
    turn % 2 < 1 ? '#3c967a' : '#5cb27c'
  ]
  const islet = assemble(
    [new ConeGeometry(5.5, 1.5, 7).translate(0, -0.2, 0), '#f6e2b8'],
    [trunk(5.3)[0].rotateZ(-0.15), '#a9825f'],
    ...[0, 1.1, 2.1, 3.2, 4.2, 5.2].map(frond)
  )
  const stack = assemble(
    [new IcosahedronGeometry(2.2).scale(1, 1.7, 0.9).translate(0, 0.6, 0), '#b7aebd'],
    [new IcosahedronGeometry(1.3).translate(2.2, -0.1, 0.8), '#cfc4c6']
  )
  const buoy = assemble(
    [new CylinderGeometry(0.4, 0.55, 1.1, 6).translate(0, -0.3, 0), '#fff8e8'],
    [new ConeGeometry(0.34, 1.1, 6).translate(0, 0.8, 0), '#ef6f5e']
  )
  const isOffshore = (x: number, z: number): boolean => Math.hypot(x, z) > 2 * CLEARING
  return [
    { shape: islet, spacing: 47, chance: 0.5, range: 220, shadow: 0, grows: isOffshore },
    { shape: stack, spacing: 59, chance: 0.45, range: 220, shadow: 0, grows: isOffshore },
    { shape: buoy, spacing: 27, chance: 0.4, range: 90, shadow: 0.6 }
  ]
}

function snow(): Kind[] {
  const fir = assemble(...pine(), tier(1.25, 1.5, 4.2, '#fff'), tier(0.82, 1.65, 6.5, '#fff'))
  // The way from the summit down to the valley stays clear.
  const isOffPiste = (x: number, z: number): boolean => Math.hypot(x, z - Math.max(-130, Math.min(0, z))) > CLEARING
  return [
    { shape: fir, spacing: 13, chance: 0.6, range: 160, shadow: 1.8, grows: isOffPiste },
    { shape: stone(1.1, '#9aa3bd'), spacing: 23, chance: 0.4, range: 90, shadow: 0, grows: isOffPiste }
  ]
}

function city(): Kind[] {
  const lamp = assemble(
    [new CylinderGeometry(0.06, 0.09, 4.2, 5, 1, true).translate(0, 2.1, 0), '#39424e'],
    [new BoxGeometry(0.4, 0.45, 0.4).translate(0, 4.4, 0), '#ffe9a8'],
    tier(0.42, 0.3, 4.77, '#39424e')
  )
  const fromStreet = (part: number): number => BLOCK / 2 - Math.abs(part - BLOCK * Math.round(part / BLOCK))
  const isOnPavement = (x: number, z: number, along: number[]): boolean => {
    const [near, far] = [Math.min(fromStreet(x), fromStreet(z)), Math.max(fromStreet(x), fromStreet(z))]
    return near > ROAD / 2 && near < ROAD / 2 + PAVEMENT && along.includes(Math.round(far))
  }
  const isInPark = (x: number, z: number, seed: number): boolean =>
    Math.min(fromStreet(x), fromStreet(z)) > ROAD / 2 + PAVEMENT + 1 &&
    Math.hypot(x, z) > 1.5 * BLOCK &&
    isOpenBlock(seed, Math.round(x / BLOCK), Math.round(z / BLOCK))
  const planted = { spacing: 4, chance: 1, isPlanted: true }
  return [
    { ...planted, shape: lamp, range: 70, shadow: 0.3, grows: (x, z) => isOnPavement(x, z, [6]) },
    {
      ...planted,
      shape: crown('#5cb27c', '#86c58a').scale(0.75, 0.9, 0.75),
      range: 90,
      shadow: 1.5,
      grows: (x, z) => isOnPavement(x, z, [18])
    },
    { shape: crown('#f7a8a0', '#fbc0a6'), spacing: 13, chance: 0.6, range: 140, shadow: 2.2, grows: isInPark }
  ]
}

export const PLANTS: Record<Land, () => Kind[]> = { meadow, ocean, snow, city, glass: () => [] }
