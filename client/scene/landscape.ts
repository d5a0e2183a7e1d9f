// All that looks different on another land. A revision that changes the land has it made anew.
import { Group, InstancedMesh, Mesh, type Material, type Vector3 } from 'three'
import type { Survey } from '../../kit/three/survey.js'
import type { Land, Vector3 as Position } from '../../src/browser.js'
import type { Terrain } from '../land/terrain.js'
import { Ground } from './ground.js'
import { addRiders, type Layers, type Sighting } from './riders.js'
import { Scenery } from './scenery.js'
import { createSky } from './sky.js'
import { StillShadows } from './still-shadows.js'

interface Moment {
  origin: Readonly<Position>
  eye: Vector3
  sightings: Sighting[]
  survey: Survey
  seconds: number
  clock: number
}

export class Landscape extends Group {
  readonly land: Land
  readonly #ground: Ground
  readonly show: (moment: Moment) => void

  constructor(terrain: Terrain, layers: Layers) {
    super()
    this.land = terrain.land
    const [sky, scenery, stillShadows] = [
      createSky(this.land),
      new Scenery(terrain, layers.shadows),
      new StillShadows(terrain)
    ]
    const [ground, drawRiders] = [(this.#ground = new Ground(terrain)), addRiders(this, terrain, layers)]
    this.add(sky, ground, scenery, stillShadows)
    this.show = ({ origin, eye, sightings, survey, seconds, clock }) => {
      sky.position.copy(eye)
      drawRiders(sightings, seconds, clock)
      ground.centreOn(origin[0], origin[2], clock)
      scenery.centreOn(origin[0], origin[2], survey)
      stillShadows.show(survey.still, origin)
    }
  }

  override dispose(): void {
    super.dispose()
    this.removeFromParent()
    this.#ground.free()
    this.traverse(part => {
      if (part instanceof InstancedMesh) part.dispose()
      if (part instanceof Mesh) for (const held of [part.geometry, part.material as Material]) held.dispose()
    })
  }
}
