// The 3D picture. Everything is placed relative to the visitor's avatar, in doubles, before the graphics card's
// single precision sees it; so the picture is as steady 1,000 km out as at the origin.
import { DirectionalLight, Fog, HemisphereLight, Scene, Vector3, type PerspectiveCamera } from 'three'
import type { Avatar, Peer, Vector3 as Position, WorldObject } from '../../src/browser.js'
import { nameOf } from '../avatar/looks.js'
import type { Terrain } from '../land/terrain.js'
import { groundAlong } from '../objects/ground-rays.js'
import { firstHit, rayBetween } from '../objects/rays.js'
import type { Eye } from '../../kit/three/signs.js'
import { seatOf, type Survey } from '../../kit/three/survey.js'
import { noteRefusal } from '../ui/log.js'
import { ChaseCamera, type Chase } from './chase.js'
import type { Faces } from './faces.js'
import { Gates } from './gates.js'
import { HAZE_COLOUR, HAZE_START, presence } from './haze.js'
import { Houses } from './houses.js'
import { MAX_LABELS, type Anchor } from './labels.js'
import { showLamps } from './lamps.js'
import { Landscape } from './landscape.js'
import { ObjectLayer } from '../../kit/three/object-layer.js'
import type { Sighting } from './riders.js'
import type { Screen } from './screen.js'
import { Shadows } from './shadows.js'
import { repaint } from './repaint.js'
import { shapeBatches } from './shape-batch.js'
import { SUN_DIRECTION } from './sky.js'

const HEAD_HEIGHT = 1.9
export const LABEL_HEIGHT = 2.55
/** A camera that is pushed nearer than this would see little but the rider's hat. */
const MIN_BOOM = 1.8
const RINGS = 64

interface Frame {
  self: Avatar
  others: Avatar[]
  survey: Survey
  /** The object that the visitor holds, or is about to act on. */
  lit: readonly WorldObject[]
  /** Pixels that a panel takes from the right, and from the bottom. */
  covered: readonly number[]
  chase: Chase
  /** The mission's gates that are still to pass, the next first. */
  gates: readonly Position[]
}

/** All that is drawn, but for the land. Two stages that are given the same moments and view draw the same picture. */
export interface Moment extends Pick<Frame, 'survey' | 'lit' | 'gates'> {
  /** The feet of the avatar whose view it is. */
  origin: Position
  avatars: readonly Avatar[]
  /** Seconds, by which waves roll and clips play. */
  clock: number
}

type View = PerspectiveCamera & Eye

export interface Stage {
  /** Its origin is at y = 0, under the visitor's avatar. */
  scene: Scene
  camera: ChaseCamera
  /** Draws one frame, and returns where on the page the nearest heads are, nearest first. */
  draw(frame: Frame, seconds: number): Anchor[]
  /** Draws a moment that was made elsewhere, through a camera that the caller has placed. */
  show(moment: Moment, view: View, seconds: number): void
  /** Gets each moment that `draw` makes, once the camera is in its place. */
  onMoment?: (moment: Moment) => void
}

export function createStage(screen: Screen, terrain: Terrain, peer: Pick<Peer, 'readAsset'>, faces: Faces): Stage {
  const { sight } = terrain
  const shadows = new Shadows(terrain)
  const scene = new Scene()
  const [houses, gates] = [new Houses(terrain), new Gates(terrain.heightAt)]
  const objects = new ObjectLayer(peer, {
    sight,
    batchOf: shapeBatches(sight),
    repaint,
    presence: distance => presence(distance, sight),
    onError: error => noteRefusal('A model is not shown', error)
  })
  const { models } = objects
  const sun = new DirectionalLight('#ffe9c8', 1)
  sun.position.copy(SUN_DIRECTION).setY(0.8)
  const skylight = new HemisphereLight('#fffaf0', '#c2c4d8', 3.1)
  scene.add(houses, gates, sun, skylight)
  scene.background = HAZE_COLOUR
  scene.fog = new Fog(HAZE_COLOUR, HAZE_START * sight, sight)
  let landscape: Landscape | undefined
  scene.add(faces, shadows, objects)
  const camera = new ChaseCamera(terrain.heightAt)
  const [eye, head] = [new Vector3(), new Vector3()]

  const anchorsOf = (sightings: Sighting[], { self, survey }: Frame, [x, , z]: Position): Anchor[] => {
    const anchors: Anchor[] = []
    eye.set(x, 0, z).add(camera.position)
    for (const { avatar, at, size } of sightings) {
      if (anchors.length === MAX_LABELS) break
      head.set(at.x, at.y + LABEL_HEIGHT * size, at.z)
      const distance = head.distanceTo(camera.position)
      head.project(camera)
      if (Math.abs(head.z) > 1 || Math.abs(head.x) > 1.1 || Math.abs(head.y) > 1.1) continue
      const page = { x: ((1 + head.x) * screen.width) / 2, y: ((1 - head.y) * screen.height) / 2 }
      // Labels are page elements, which no wall would hide by itself.
      const isHidden = (): boolean => {
        const [ray, way] = [rayBetween(eye, head.set(x + at.x, at.y + HEAD_HEIGHT, z + at.z)), eye.distanceTo(head)]
        const hidesBehindHills = !terrain.isLevel && terrain.land !== 'glass'
        if (hidesBehindHills && groundAlong(ray, terrain.surface, way) !== undefined) return true
        return firstHit(ray, survey.walls, way) !== undefined
      }
      const name = avatar === self ? '' : nameOf(avatar)
      anchors.push({ id: avatar.id, name, ...page, distance, opacity: size, isHidden })
    }
    return anchors
  }

  const show = (
    { origin, avatars, survey, lit, gates: ahead, clock }: Moment,
    view: View,
    seconds: number
  ): Sighting[] => {
    const [x, , z] = origin
    // A bucket sort by distance, which is much quicker than a full sort.
    const rings = Array.from({ length: RINGS }, (): Sighting[] => [])
    for (const avatar of avatars) {
      const seat = seatOf(avatar, survey)
      const { position, isSeated } = seat ?? { position: avatar.position, isSeated: false }
      const at = new Vector3(position[0] - x, position[1], position[2] - z)
      const distance = Math.sqrt(at.x * at.x + at.z * at.z)
      const ring = Math.floor((RINGS * distance) / sight)
      if (distance < sight) rings[ring].push({ avatar, at, distance, size: presence(distance, sight), isSeated })
    }
    const sightings = ([] as Sighting[]).concat(...rings)
    shadows.restart(origin)
    models.restart(seconds, clock)
    if (landscape?.land !== terrain.land) {
      landscape?.dispose()
      scene.add((landscape = new Landscape(terrain, { shadows, models, faces })))
    }
    landscape.show({ origin, eye: view.position, sightings, survey, seconds, clock })
    houses.centreOn(x, z)
    objects.show(survey, origin, view, lit)
    for (const piece of survey.moving) shadows.putUnder(piece)
    showLamps(survey.lamps, origin, view)
    gates.show(ahead, origin)
    screen.render(scene, view)
    return sightings
  }

  const stage: Stage = {
    scene,
    camera,
    show,
    draw(frame, seconds) {
      const { self, others, survey, lit, chase } = frame
      const origin = seatOf(self, survey)?.position ?? self.position
      camera.follow(origin, chase, survey, seconds)
      camera.avoid(frame.covered, seconds)
      const avatars = camera.boom < MIN_BOOM ? others : [self, ...others]
      const moment = { origin, avatars, survey, lit, gates: frame.gates, clock: performance.now() / 1000 }
      stage.onMoment?.(moment)
      return document.hidden ? [] : anchorsOf(show(moment, camera, seconds), frame, origin)
    }
  }
  return stage
}
