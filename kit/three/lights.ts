// The nearest objects that give light, as lights of three.js.
import { DirectionalLight, Group, MathUtils, PointLight, SpotLight, SRGBColorSpace } from 'three'
import type { Vector3 } from '../../src/browser.js'
import { nearestFirst, type Piece } from './survey.js'

export const MAX_LAMPS = 6
/** A lamp of intensity 1 adds about half of daylight, which is π in three.js. */
const STRENGTH = 1.5

const KINDS = { point: PointLight, spot: SpotLight, directional: DirectionalLight }
type Lamp = PointLight | SpotLight | DirectionalLight

/** Lights that are not needed stay in the scene, dark, since a change of their number compiles every shader anew. */
export class Lights extends Group {
  declare children: Lamp[]

  show(lamps: Piece[], origin: Readonly<Vector3>): void {
    const spare = new Set(this.children)
    for (const { position, rotation, appearance } of lamps.sort(nearestFirst).slice(0, MAX_LAMPS)) {
      const { intensity, range, angle } = appearance.light!
      const Kind = KINDS[range === 0 ? 'directional' : angle < 180 ? 'spot' : 'point']
      const lamp = [...spare].find(one => one instanceof Kind) ?? this.#addLamp(new Kind())
      spare.delete(lamp)
      lamp.position.set(position[0] - origin[0], position[1], position[2] - origin[2])
      lamp.quaternion.fromArray(rotation)
      lamp.color.setRGB(...appearance.colour, SRGBColorSpace)
      lamp.intensity = STRENGTH * intensity
      if ('distance' in lamp) Object.assign(lamp, { distance: range, decay: 0 })
      if ('angle' in lamp) Object.assign(lamp, { angle: MathUtils.degToRad(angle), penumbra: 0.2 })
    }
    for (const lamp of spare) lamp.intensity = 0
  }

  #addLamp(lamp: Lamp): Lamp {
    if ('target' in lamp) lamp.add(lamp.target.translateZ(-1))
    this.add(lamp)
    return lamp
  }
}
