// A detonation on the ground digs a hollow in the world's land, which lasts.
import { Bucket } from '../../../overlay/index.js'
import type { Peer, Vector3 } from '../../api/types.js'
import { CRATERS } from './limits.js'

const RADIUS_METRES = 5
const DEPTH_METRES = 1.5
/** The standard's results of a detonation. These say that it was on the ground, whose height the exercise may know otherwise. */
const ON_THE_GROUND = [3, 4, 11, 12, 13]
/** A dud, and blasts in water. */
const TRACELESS = [6, 14, 15, 16, 24]

export type CraterLand = Pick<Peer, 'groundAt' | 'sculpt'>

export class Craters {
  private readonly allowance = new Bucket(CRATERS)

  constructor(
    private readonly land: CraterLand,
    private readonly warn: (warning: string) => void
  ) {}

  /** False if there are too many. */
  dig(now: number, [x, y, z]: Readonly<Vector3>, result: number): boolean {
    const isLow = y - this.land.groundAt(x, z) < RADIUS_METRES
    if (!ON_THE_GROUND.includes(result) && (!isLow || TRACELESS.includes(result))) return true
    if (!this.allowance.take(now)) return false
    this.land
      .sculpt({ position: [x, y, z], radius: RADIUS_METRES, by: -DEPTH_METRES })
      .catch(({ message }: Error) => this.warn(`a detonation left no crater. ${message}`))
    return true
  }
}
