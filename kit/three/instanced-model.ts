// One model, ready to be drawn many times: still copies share draw calls, and animated ones have a skeleton each.
import {
  AnimationMixer,
  Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  Group,
  MathUtils,
  Matrix4,
  type Mesh,
  SkinnedMesh,
  SRGBColorSpace,
  Vector3,
  type AnimationAction,
  type AnimationClip,
  type Material,
  type Object3D
} from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import { clone } from 'three/addons/utils/SkeletonUtils.js'
import { hashOf } from './hash.js'
import type { Rgb } from './appearance.js'
import type { CheckedGlb } from './glb-check.js'
import { openGlb } from './glb.js'
import { Instances } from './instances.js'
import { label } from './picking.js'
import { disposeOf, meshesOf, texturesOf } from './resources.js'

const MAX_COPIES = 2048
const FADE_SECONDS = 0.25
/** How quickly a model catches up with its phase, which comes ten times a second. */
const PHASE_RATE = 14
const TINT = new Color()
/** Metres a second from which an avatar's model walks, and runs. */
const GAITS = { walk: 0.3, run: 5 }

export interface Copy {
  /** The same from frame to frame. */
  key: string
  /** The box that it fits in. */
  size: Readonly<[number, number, number]>
  /** Unless it names a clip, an avatar's follows from its speed. */
  clip?: string
  speed?: number
  /** The share of the clip to stand at, in place of playing it. */
  phase?: number
  /** For a copy that is not animated. */
  tint?: Rgb
}

interface AnimatedCopy {
  root: Object3D
  mixer: AnimationMixer
  action?: AnimationAction
  phase?: number
}

/** Bakes a mesh's transform and pose into a geometry with just the material's attributes, so that it can be merged. */
function baked(mesh: Mesh, material: Material): BufferGeometry {
  const { attributes, index } = mesh.geometry
  const { count } = attributes.position
  const shape = new BufferGeometry().setIndex(index ? Array.from(index.array) : [...Array(count).keys()])
  const point = new Vector3()
  const sizes: Record<string, number> = { position: 3, normal: 3, color: 3 }
  for (const texture of texturesOf(material)) sizes[`uv${texture.channel || ''}`] = 2
  for (const [name, floats] of Object.entries(sizes)) {
    const [given, made] = [attributes[name] as BufferAttribute | undefined, new Float32Array(floats * count)]
    for (let i = 0; given && i < count; i++) {
      if (name === 'position') mesh.getVertexPosition(i, point).toArray(made, 3 * i)
      else for (let part = 0; part < floats; part++) made[floats * i + part] = given.getComponent(i, part)
    }
    shape.setAttribute(name, new BufferAttribute(made, floats))
  }
  // A mirrored part would be drawn inside out.
  if (mesh.matrixWorld.determinant() < 0) shape.index?.array.reverse()
  return shape.applyMatrix4(mesh.matrixWorld)
}

export class InstancedModel {
  readonly group = new Group()
  readonly triangles: number
  readonly #meshes: number
  readonly #stills: Instances[]
  readonly #centre: Vector3
  readonly #sides: Vector3
  readonly #animated = new Map<string, AnimatedCopy>()
  readonly #fit = new Matrix4()
  #seconds = 0
  #clock = 0

  constructor(
    private readonly root: Object3D,
    readonly clips: AnimationClip[]
  ) {
    const meshes = meshesOf(root)
    root.updateMatrixWorld(true)
    // Clips find a node that has no name by its uuid, which a copy does not share.
    root.traverse(part => (part.name ||= part.uuid))
    const bounds = new Box3()
    this.#stills = [...new Set(meshes.map(({ material }) => material))].map(material => {
      const alike = meshes.filter(mesh => mesh.material === material)
      const shape = mergeGeometries(alike.map(mesh => baked(mesh, material)))
      for (const mesh of alike) Object.assign(mesh, { frustumCulled: false, castShadow: true, receiveShadow: true })
      bounds.union(new Box3().setFromBufferAttribute(shape.getAttribute('position') as BufferAttribute))
      return new Instances(shape, material, MAX_COPIES)
    })
    this.#meshes = meshes.length
    this.#centre = bounds.getCenter(new Vector3())
    this.#sides = bounds.getSize(new Vector3())
    this.triangles = this.#stills.reduce((sum, { geometry }) => sum + geometry.index!.count / 3, 0)
    this.group.add(...this.#stills)
    this.restart(0)
  }

  drawCallsOfNext(isAnimated: boolean): number {
    return isAnimated ? this.#meshes : this.#stills[0].count > 0 ? 0 : this.#stills.length
  }

  restart(seconds: number, clock = seconds): void {
    this.#clock = clock
    this.#seconds = seconds
    for (const copies of this.#stills) copies.restart()
    for (const [key, { root }] of this.#animated) {
      if (!root.visible) this.#removeAnimated(key)
      root.visible = false
    }
  }

  /** The model keeps its proportions. `matrix` places the middle of its box, or of that box's floor. */
  put(copy: Copy, matrix: Matrix4, { isAnimated = false, standsOnOrigin = false }): void {
    const [{ x, y, z }, sides, { size }] = [this.#centre, this.#sides, copy]
    const factor = Math.min(size[0] / sides.x, size[1] / sides.y, size[2] / sides.z)
    const lift = standsOnOrigin ? sides.y / 2 : 0
    const fit = this.#fit.makeScale(factor, factor, factor).setPosition(-x * factor, (lift - y) * factor, -z * factor)
    fit.premultiply(matrix)
    const tint = copy.tint && TINT.setRGB(...copy.tint, SRGBColorSpace)
    if (!isAnimated) return this.#stills.forEach(copies => copies.put(fit, tint, copy.key))
    const animated = this.#animated.get(copy.key) ?? this.#addAnimated(copy.key)
    const action = animated.mixer.clipAction(this.#clipFor(copy))
    if (action !== animated.action) {
      action.reset().play()
      animated.action?.crossFadeTo(action, FADE_SECONDS)
      animated.action = action
    }
    const { duration } = action.getClip()
    // Its time is set here, and the mixer's own only fades one clip into the next.
    action.paused = true
    // Each copy starts at its own time, or a herd would move in step.
    if (copy.phase === undefined) action.time = (this.#clock + (hashOf(copy.key) / 2 ** 32) * duration) % duration || 0
    else {
      const { phase: before = copy.phase } = animated
      // When the phase wraps around, it jumps rather than easing backwards.
      animated.phase =
        Math.abs(copy.phase - before) > 0.5 ? copy.phase : MathUtils.damp(before, copy.phase, PHASE_RATE, this.#seconds)
      action.time = animated.phase * duration
    }
    animated.mixer.update(this.#seconds)
    animated.root.visible = true
    animated.root.matrix.copy(fit)
  }

  dispose(): void {
    for (const key of this.#animated.keys()) this.#removeAnimated(key)
    for (const { material } of meshesOf(this.root))
      for (const { image } of texturesOf(material)) (image as ImageBitmap | undefined)?.close?.()
    disposeOf(this.root)
    disposeOf(this.group)
  }

  #clipFor({ clip, speed }: Copy): AnimationClip {
    const like = (pattern: RegExp): AnimationClip | undefined => this.clips.find(({ name }) => pattern.test(name))
    const named = clip ? this.clips.find(({ name }) => name === clip) : undefined
    if (named || speed === undefined) return named ?? this.clips[0]
    const moving =
      (speed > GAITS.run ? like(/run/i) : undefined) ?? (speed > GAITS.walk ? like(/walk|run/i) : undefined)
    return moving ?? like(/idle|stand|rest/i) ?? this.clips[0]
  }

  #addAnimated(key: string): AnimatedCopy {
    const figure = clone(this.root)
    const animated = {
      root: Object.assign(new Group().add(figure), { matrixAutoUpdate: false }),
      mixer: new AnimationMixer(figure)
    }
    label(animated.root, key)
    this.#animated.set(key, animated)
    this.group.add(animated.root)
    return animated
  }

  #removeAnimated(key: string): void {
    const { root } = this.#animated.get(key)!
    for (const mesh of meshesOf(root)) if (mesh instanceof SkinnedMesh) mesh.skeleton.dispose()
    root.removeFromParent()
    this.#animated.delete(key)
  }
}

/** Rejects with the reason why it is not shown. */
export async function loadModel(glb: CheckedGlb, repaint?: (model: Object3D) => void): Promise<InstancedModel> {
  const { scene, animations } = await openGlb(glb)
  if (meshesOf(scene).length === 0) throw new Error('it has no surfaces.')
  repaint?.(scene)
  return new InstancedModel(scene, animations)
}
