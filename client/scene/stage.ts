// The 3D picture. Everything is placed relative to the visitor's avatar, in doubles, before the graphics card's
// single precision sees it; so the picture is as steady 1,000 km out as at the origin.
import { DirectionalLight, Fog, HemisphereLight, MathUtils, PerspectiveCamera, Scene, Vector3 } from 'three'
import type { Avatar, World } from '../../src/browser.js'
import { nameOf } from '../looks.js'
import type { Anchor } from '../panels/labels.js'
import { createGround } from './ground.js'
import { HAZE_COLOUR, HAZE_START, presence, sightOf } from './haze.js'
import { createRiders, type Sighting } from './riders.js'
import { createScenery } from './scenery.js'
import type { Screen } from './screen.js'
import { createShadows } from './shadows.js'
import { createSky, SKY_RADIUS, SUN_DIRECTION } from './sky.js'

const LABEL_HEIGHT = 2.55
const FOCUS_HEIGHT = 2.2

/** Where the camera wants to be: behind this heading, and this high and far. */
export interface Chase {
  heading: number
  pitch: number
  distance: number
}

export interface Stage {
  /** Draws one frame, and returns where on the page the heads are, nearest first. */
  draw(self: Avatar, others: Avatar[], chase: Chase, seconds: number): Anchor[]
}

export function createStage(screen: Screen, world: World): Stage {
  const sight = sightOf(world.aoi)
  const shadows = createShadows(sight)
  const [sky, ground, scenery, riders] = [
    createSky(),
    createGround(sight),
    createScenery(sight, shadows),
    createRiders(shadows)
  ]
  const sun = new DirectionalLight('#ffe9c8', 1)
  sun.position.copy(SUN_DIRECTION).setY(0.8)
  const skylight = new HemisphereLight('#fffaf0', '#c2c4d8', 3.1)
  const scene = new Scene().add(sky, ground.mesh, scenery.group, riders.group, shadows.mesh, sun, skylight)
  scene.background = HAZE_COLOUR
  scene.fog = new Fog(HAZE_COLOUR, HAZE_START * sight, sight)
  const camera = new PerspectiveCamera(55, 1, 0.5, 1.1 * SKY_RADIUS)
  let lagging: Chase | undefined

  const follow = (goal: Chase, height: number, seconds: number): void => {
    lagging ??= { ...goal }
    for (const key of ['heading', 'pitch', 'distance'] as const) {
      lagging[key] = MathUtils.damp(lagging[key], goal[key], 7, seconds)
    }
    // The camera takes only half of a hop, so that the rider is seen to leave the ground.
    const focusY = FOCUS_HEIGHT + height / 2
    camera.position.setFromSphericalCoords(lagging.distance, Math.PI / 2 - lagging.pitch, lagging.heading).y += focusY
    camera.lookAt(0, focusY, 0)
    sky.position.copy(camera.position)
  }

  const anchorOf = ({ avatar, at, size }: Sighting, isSelf: boolean): Anchor[] => {
    const head = at.clone().setY(at.y + LABEL_HEIGHT * size)
    const distance = head.distanceTo(camera.position)
    const { x, y, z } = head.project(camera)
    if (Math.abs(z) > 1 || Math.abs(x) > 1.1 || Math.abs(y) > 1.1) return []
    const page = { x: ((1 + x) * innerWidth) / 2, y: ((1 - y) * innerHeight) / 2 }
    return [{ id: avatar.id, name: isSelf ? '' : nameOf(avatar), ...page, distance, opacity: size }]
  }

  return {
    draw(self, others, chase, seconds) {
      const [x, y, z] = self.position
      const sightings = [self, ...others]
        .map(avatar => {
          const at = new Vector3(avatar.position[0] - x, avatar.position[1], avatar.position[2] - z)
          return { avatar, at, size: presence(Math.hypot(at.x, at.z), sight) }
        })
        .filter(({ size }) => size > 0)
        .sort((a, b) => a.at.lengthSq() - b.at.lengthSq())
      follow(chase, y, seconds)
      shadows.restart()
      riders.show(sightings, seconds)
      ground.centreOn(x, z)
      scenery.centreOn(x, z)
      screen.render(scene, camera)
      return sightings.flatMap(sighting => anchorOf(sighting, sighting.avatar === self))
    }
  }
}
