// Objects' shapes in the page's own shading. The GPU turns, sizes and lights each one.
import {
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  ShaderMaterial,
  type BufferGeometry
} from 'three'
import type { Vector3 } from '../../src/browser.js'
import { FACETS, SHAPES } from '../../kit/three/shapes.js'
import { MAX_SOLIDS, type Piece } from '../../kit/three/survey.js'
import { opacityOf, type Style } from '../../kit/three/style.js'
import { HAZE_COLOUR, HAZE_START, PRESENCE_START } from './haze.js'
import { LAMP_UNIFORMS, LAMPLIGHT } from './lamps.js'
import { SUN_DIRECTION } from './sky.js'
import { assemble } from './vertex-colours.js'

/** Floats for each copy, in this order. */
const LAYOUT = { centre: 3, turn: 4, size: 3, paint: 4, finish: 3 }
const STRIDE = Object.values(LAYOUT).reduce((sum, floats) => sum + floats)
/** How much darker the edges of a loose box are. Without that, a stack of one colour is a single blot. */
const RIM = 0.2

const vertexShader = `
  uniform vec3 sun;
  uniform float sight;
  attribute vec3 centre;
  attribute vec4 turn;
  attribute vec3 size;
  attribute vec4 paint;
  attribute vec3 finish;
  varying vec4 colour;
  varying vec2 ground;
  varying vec3 face, seenAt, seenFacing;
  vec3 turned(vec3 v) {
    return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v);
  }
  void main() {
    float glow = finish.x, highlight = finish.y, rim = finish.z;
    vec3 middle = centre + modelMatrix[3].xyz;
    float presence = 1.0 - smoothstep(${PRESENCE_START} * sight, sight, length(middle.xz) - 0.5 * length(size));
    vec3 place = middle + turned(position * size * presence);
    vec3 facing = normalize(turned(normal / size));
    vec3 light = mix(vec3(0.74, 0.74, 0.8), vec3(0.94, 0.93, 0.9), 0.5 + 0.5 * facing.y)
      + vec3(0.16, 0.14, 0.1) * max(0.0, dot(facing, sun)) + 0.07 * facing.z - vec3(0.1, 0.09, 0.06) * facing.x;
    colour = vec4(mix(paint.rgb * mix(light, vec3(1.15), glow) + 0.08 * glow, vec3(1.0), 0.22 * highlight), paint.a);
    ground = place.xz;
    face = vec3(abs(normal.x) > 0.5 ? position.yz : abs(normal.y) > 0.5 ? position.xz : position.xy, rim);
    seenAt = (viewMatrix * vec4(place, 1.0)).xyz;
    seenFacing = mat3(viewMatrix) * facing;
    gl_Position = projectionMatrix * vec4(seenAt, 1.0);
  }`

const fragmentShader = `
  uniform vec3 haze;
  uniform float sight;
  varying vec4 colour;
  varying vec2 ground;
  varying vec3 face, seenAt, seenFacing;
  ${LAMPLIGHT}
  void main() {
    vec3 shade = 1.0 - face.z * step(0.41, max(abs(face.x), abs(face.y))) + lamplight(seenAt, seenFacing);
    gl_FragColor = vec4(mix(shade * colour.rgb, haze, smoothstep(${HAZE_START} * sight, sight, length(ground))), colour.a);
  }`

class ShapeBatch extends Mesh<InstancedBufferGeometry, ShaderMaterial> {
  readonly #copies = new InstancedInterleavedBuffer(new Float32Array(MAX_SOLIDS * STRIDE), STRIDE)

  constructor(shape: BufferGeometry, material: ShaderMaterial) {
    super(new InstancedBufferGeometry(), material)
    const facets = assemble([shape, '#fff'])
    for (const name of ['position', 'normal']) this.geometry.setAttribute(name, facets.getAttribute(name))
    let offset = 0
    for (const [name, floats] of Object.entries(LAYOUT)) {
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(this.#copies, floats, offset))
      offset += floats
    }
    this.#copies.setUsage(DynamicDrawUsage)
    this.frustumCulled = false
    this.restart()
    // After shadows and trails, which lie behind glass more often than before it.
    this.renderOrder = material.transparent ? 2 : 0
  }

  restart(): void {
    this.geometry.instanceCount = 0
  }

  put(piece: Piece, origin: Readonly<Vector3>, isLit: boolean): void {
    const { position, rotation, size, appearance } = piece
    const floats = this.#copies.array
    let at = STRIDE * this.geometry.instanceCount++
    floats[at++] = position[0] - origin[0]
    floats[at++] = position[1]
    floats[at++] = position[2] - origin[2]
    for (let i = 0; i < 4; i++) floats[at++] = rotation[i]
    for (let i = 0; i < 3; i++) floats[at++] = size[i]
    for (let i = 0; i < 3; i++) floats[at++] = appearance.colour[i]
    floats[at++] = opacityOf(appearance)
    floats[at++] = Number(appearance.glows)
    floats[at++] = Number(isLit)
    floats[at] = piece.isLoose && piece.shape === 'box' ? RIM : 0
  }

  upload(): void {
    this.visible = this.geometry.instanceCount > 0
    this.#copies.clearUpdateRanges()
    this.#copies.addUpdateRange(0, STRIDE * this.geometry.instanceCount)
    this.#copies.needsUpdate = true
  }
}

export function shapeBatches(sight: number): Style['batchOf'] {
  const sun = SUN_DIRECTION.clone().setY(0.8).normalize()
  const uniforms = { sun: { value: sun }, haze: { value: HAZE_COLOUR }, sight: { value: sight }, ...LAMP_UNIFORMS }
  const program = { vertexShader, fragmentShader, uniforms }
  const [opaque, glass] = [
    new ShaderMaterial(program),
    new ShaderMaterial({ ...program, transparent: true, depthWrite: false })
  ]
  return (shape, pass) =>
    new ShapeBatch(SHAPES[shape](pass === 'far' ? FACETS.far : FACETS.near), pass === 'glass' ? glass : opaque)
}
