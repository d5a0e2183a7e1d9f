import { Group, Matrix4, Quaternion, Vector3, type Camera, type Mesh, type Object3D } from 'three'
import type { Avatar, Peer, WorldObject } from '../../src/browser.js'
import { AvatarLayer } from './avatar-layer.js'
import { Drawings, type Draw } from './drawings.js'
import { Ground } from './ground.js'
import { Lights } from './lights.js'
import { ObjectLayer } from './object-layer.js'
import { keyOf, type Hit } from './picking.js'
import { StandardBatch } from './standard-batch.js'
import { createSurveyor, type Surveyor } from './surveyor.js'

/** After a pause, such as a hidden tab's, animations go on where they were. */
const MAX_FRAME_SECONDS = 0.25
/** A little more than what a peer has in view. An object that it follows from farther off is not drawn. */
const SIGHT = { radii: 1.25, leastMetres: 20 }

export interface WorldViewOptions {
  /** Draws an avatar your own way, this peer's too. Its feet are at the origin, and it faces -z. */
  avatar?: Draw<Avatar>
  /** Draws an object your own way. It is placed, turned and scaled for you; its `size` is yours to apply. */
  object?: Draw<WorldObject>
  /** Gets what the two above throw, and why a model is not shown. Default: `console.error`. */
  onError?: (error: unknown) => void
}

const [matrix, eye, scale] = [new Matrix4(), { position: new Vector3(), quaternion: new Quaternion() }, new Vector3()]

/** All that a peer has in view, in the world's coordinates. Add it to a scene, and call `update` before each render. */
export class WorldView extends Group {
  /** The land around the avatar. Hide it, or give it a material of your own. */
  readonly ground: Mesh
  readonly #peer: Peer
  readonly #sight: number
  readonly #life = new AbortController()
  readonly #survey: Surveyor
  /** It follows the avatar, so that the graphics card meets only small numbers. */
  readonly #near = new Group()
  readonly #land: Ground
  readonly #objects: ObjectLayer
  readonly #drawings: Drawings<WorldObject>
  readonly #avatars: AvatarLayer
  readonly #lights = new Lights()
  #updatedMs?: number

  constructor(peer: Peer, { avatar, object, onError = console.error }: WorldViewOptions = {}) {
    super()
    if (typeof peer?.look !== 'function') throw new TypeError('A WorldView needs the peer that enterWorld resolves to.')
    this.#peer = peer
    const sight = (this.#sight = Math.max(SIGHT.leastMetres, SIGHT.radii * peer.world.aoi))
    this.#land = new Ground(peer, sight)
    this.ground = this.#land.mesh
    this.#objects = new ObjectLayer(peer, {
      sight,
      batchOf: (shape, pass) => new StandardBatch(shape, pass),
      presence: () => 1,
      onError: cause => onError(new Error(`A model is not shown: ${(cause as Error).message}`, { cause }))
    })
    this.#avatars = new AvatarLayer(this.#objects.models, avatar, onError)
    const drawings = new Drawings(object, ({ shape, size, props }) => JSON.stringify([shape, size, props]), onError)
    this.#drawings = drawings
    this.#survey = createSurveyor(peer, { sight, drawings, signal: this.#life.signal })
    this.add(this.ground, drawings, this.#near.add(this.#objects, this.#avatars, this.#lights))
  }

  /** Brings everything to where it is now. Texts turn toward the camera. */
  update(camera: Camera): void {
    if (!camera?.isCamera) throw new TypeError('update needs the camera.')
    if (this.#life.signal.aborted) return
    const nowMs = performance.now()
    const seconds = Math.min(MAX_FRAME_SECONDS, (nowMs - (this.#updatedMs ?? nowMs)) / 1000)
    this.#updatedMs = nowMs
    const [self, { peers }] = [this.#peer.avatar, this.#peer.look({ smooth: true, objects: false })]
    const [origin, survey] = [self.position, this.#survey(self.position)]
    this.#near.position.set(origin[0], 0, origin[2])
    for (const part of [camera, this.#near]) part.updateWorldMatrix(true, false)
    matrix
      .copy(this.#near.matrixWorld)
      .invert()
      .multiply(camera.matrixWorld)
      .decompose(eye.position, eye.quaternion, scale)
    this.#land.centreOn(origin)
    this.#objects.models.restart(seconds)
    this.#avatars.show({ self, avatars: [self, ...peers], survey, eye, seconds }, origin)
    this.#objects.show(survey, origin, eye)
    this.#lights.show(survey.lamps, origin)
    this.#drawings.show((holder, object) => this.#place(holder, object), seconds)
    // A ray that is cast before the next render must meet things where they now are.
    this.updateMatrixWorld()
  }

  /** The object that a raycaster's intersection belongs to. */
  objectOf(hit: Hit | undefined): WorldObject | undefined {
    const key = hit && keyOf(hit)
    const object = key ? this.#peer.object(key) : undefined
    // A stranger may name an object as an avatar's id.
    return object?.id === key ? object : undefined
  }

  /** The avatar that a raycaster's intersection belongs to. */
  avatarOf(hit: Hit | undefined): Avatar | undefined {
    return this.#avatars.avatarOf((hit && keyOf(hit)) ?? '')
  }

  /** What your `avatar` or `object` has returned for that id. */
  meshOf(id: string): Object3D | undefined {
    return this.#drawings.meshOf(id) ?? this.#avatars.drawings.meshOf(id)
  }

  /** Leaves the scene, stops listening to the peer, and frees what it holds on the graphics card. */
  override dispose(): void {
    this.#life.abort()
    for (const part of [this.#land, this.#drawings, this.#avatars, this.#objects]) part.free()
    this.removeFromParent().clear()
  }

  #place(holder: Object3D, object: WorldObject): WorldObject {
    const [{ worldPosition, worldRotation, worldSize, size }, { x, z }] = [object, this.#near.position]
    const across = Math.hypot(...worldSize)
    holder.position.fromArray(worldPosition)
    holder.quaternion.fromArray(worldRotation)
    holder.scale.setScalar(across / Math.hypot(...size))
    holder.visible = Math.hypot(worldPosition[0] - x, worldPosition[2] - z) - across / 2 < this.#sight
    return object
  }
}
