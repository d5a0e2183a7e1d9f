// The 3D picture. Everything is placed relative to the visitor's avatar, in doubles, before the graphics card's
// single precision sees it; so the picture is as steady 1,000 km out as at the origin.
import { DirectionalLight, Fog, HemisphereLight, Scene, Vector3, type Ray } from 'three'
import type { Avatar, World, WorldObject } from '../../src/browser.js'
import { nameOf } from '../looks.js'
import { firstHit, rayBetween } from '../objects/rays.js'
import type { Survey } from '../objects/survey.js'
import type { Anchor } from '../panels/labels.js'
import { ChaseCamera, type Chase } from './chase.js'
import { createGround } from './ground.js'
import { HAZE_COLOUR, HAZE_START, presence, sightOf } from './haze.js'
import { createRiders, type Sighting } from './riders.js'
import { createScenery } from './scenery.js'
import type { Screen } from './screen.js'
import { createShadows } from './shadows.js'
import { createSigns } from './signs.js'
import { createSky, SUN_DIRECTION } from './sky.js'
import { createSolids } from './solids.js'

const HEAD_HEIGHT = 1.9
const LABEL_HEIGHT = 2.55
/** A camera that is pushed nearer than this would see little but the rider's hat. */
const MIN_BOOM = 1.8

export interface Frame {
  self: Avatar
  others: Avatar[]
  survey: Survey
  /** The object that the visitor holds, or is about to act on. */
  lit: WorldObject | undefined
  chase: Chase
}

export interface Stage {
  /** Draws one frame, and returns where on the page the heads are, nearest first. */
  draw(frame: Frame, seconds: number): Anchor[]
  /** The ray through a point of the page, in the world's coordinates. */
  rayThrough: (clientX: number, clientY: number) => Ray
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
  const [solids, signs] = [createSolids(sight), createSigns(sight)]
  const sun = new DirectionalLight('#ffe9c8', 1)
  sun.position.copy(SUN_DIRECTION).setY(0.8)
  const skylight = new HemisphereLight('#fffaf0', '#c2c4d8', 3.1)
  const scene = new Scene().add(sky, ground.mesh, scenery.group, riders.group, shadows.group, sun, skylight)
  scene.add(solids.group, signs.group)
  scene.background = HAZE_COLOUR
  scene.fog = new Fog(HAZE_COLOUR, HAZE_START * sight, sight)
  const camera = new ChaseCamera()

  /** Labels are page elements, which no wall would hide by itself. */
  const isBehindWall = ({ avatar, at }: Sighting, { self, survey }: Frame): boolean => {
    const eye = camera.position.clone().add({ x: self.position[0], y: 0, z: self.position[2] })
    const head = new Vector3(...avatar.position).setY(at.y + HEAD_HEIGHT)
    return firstHit(rayBetween(eye, head), survey.walls, eye.distanceTo(head))?.volume.appearance.opacity === 1
  }

  const anchorOf = (sighting: Sighting, frame: Frame): Anchor[] => {
    const { avatar, at, size } = sighting
    const head = at.clone().setY(at.y + LABEL_HEIGHT * size)
    const distance = head.distanceTo(camera.position)
    const { x, y, z } = head.project(camera)
    if (Math.abs(z) > 1 || Math.abs(x) > 1.1 || Math.abs(y) > 1.1 || isBehindWall(sighting, frame)) return []
    const page = { x: ((1 + x) * innerWidth) / 2, y: ((1 - y) * innerHeight) / 2 }
    return [{ id: avatar.id, name: avatar === frame.self ? '' : nameOf(avatar), ...page, distance, opacity: size }]
  }

  return {
    rayThrough: (clientX, clientY) => camera.rayThrough(clientX, clientY),
    draw(frame, seconds) {
      const { self, others, survey, lit, chase } = frame
      const [x, , z] = self.position
      camera.follow(self.position, chase, survey, seconds)
      sky.position.copy(camera.position)
      const sightings = (camera.boom < MIN_BOOM ? others : [self, ...others])
        .map(avatar => {
          const at = new Vector3(avatar.position[0] - x, avatar.position[1], avatar.position[2] - z)
          return { avatar, at, size: presence(Math.hypot(at.x, at.z), sight) }
        })
        .filter(({ size }) => size > 0)
        .sort((a, b) => a.at.lengthSq() - b.at.lengthSq())
      shadows.restart()
      riders.show(sightings, seconds)
      ground.centreOn(x, z)
      scenery.centreOn(x, z, [...survey.rooms, ...survey.walls])
      solids.show(survey.solids, self.position, lit)
      for (const piece of survey.solids) shadows.putUnder(piece, self.position)
      signs.show(survey.signs, self.position, camera)
      screen.render(scene, camera)
      return sightings.flatMap(sighting => anchorOf(sighting, frame))
    }
  }
}
