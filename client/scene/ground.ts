// The ground around the avatar. Flat lands are a disc with a pattern; waves and hills are a grid that pages along.
import { CircleGeometry, CustomBlending, Mesh, OneFactor, ShaderMaterial, Vector2, type Object3D } from 'three'
import { FACET, gridOf, pageHills } from '../../kit/three/hills.js'
import type { Terrain } from '../land/terrain.js'
import { PATTERNS, PERIOD, SWELL } from './ground-patterns.js'
import { HAZE_COLOUR, HAZE_START } from './haze.js'

const vertexShader = (hasWaves: boolean): string => `
  uniform vec2 offset;
  uniform float time;
  varying vec3 local;
  ${SWELL}
  void main() {
    local = (modelMatrix * vec4(position, 1.0)).xyz;
    ${hasWaves ? 'local.y = swell(local.xz + offset, time);' : ''}
    gl_Position = projectionMatrix * viewMatrix * vec4(local, 1.0);
  }`

const fragmentShader = (pattern: string): string => `
  uniform vec3 haze;
  uniform float sight;
  uniform float time;
  uniform vec2 offset;
  varying vec3 local;
  ${pattern}
  void main() {
    float range = length(local.xz);
    if (range > sight) discard;
    vec3 colour = mix(paint(local.xz + offset, range), haze, smoothstep(${HAZE_START} * sight, sight, range));
    // A hill at the edge of sight stands against the sky, which is not the haze's colour.
    gl_FragColor = vec4(colour, 1.0 - smoothstep(0.75 * sight, sight, range));
  }`

/** Adds the ground to `scene`. Returns a function that slides it, to put a place of the world at the origin. */
export function addGround(scene: Object3D, terrain: Terrain): (x: number, z: number, clock: number) => void {
  const { land } = terrain
  const isFlat = land !== 'ocean' && land !== 'snow'
  const sight = isFlat ? terrain.sight : terrain.pagedSight
  const reach = Math.ceil(sight / FACET) + 2
  const [offset, time] = [{ value: new Vector2() }, { value: 0 }]
  const uniforms = { offset, time, haze: { value: HAZE_COLOUR }, sight: { value: sight } }
  // Its depth hides what is sunk in it, and is set back so that floors flush with it do not flicker.
  const setBack = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 4 }
  const shaders = { vertexShader: vertexShader(land === 'ocean'), fragmentShader: fragmentShader(PATTERNS[land]) }
  // It fades into the sky, though it is drawn before all that is solid.
  const fading = { blending: CustomBlending, blendSrcAlpha: OneFactor }
  const material = new ShaderMaterial({ ...shaders, ...setBack, ...fading, uniforms, depthWrite: land !== 'glass' })
  const mesh = new Mesh(isFlat ? new CircleGeometry(sight, 32).rotateX(-Math.PI / 2) : gridOf(reach), material)
  mesh.renderOrder = -1
  mesh.frustumCulled = false
  const page = land === 'snow' ? pageHills(mesh.geometry, reach, terrain.heightAt) : undefined
  scene.add(mesh)
  return (x, z, clock) => {
    offset.value.set(x % PERIOD[land][0], z % PERIOD[land][1])
    time.value = clock % (200 * Math.PI)
    if (isFlat) return
    const [column, row] = [Math.round(x / FACET), Math.round(z / FACET)]
    mesh.position.set(column * FACET - x, 0, row * FACET - z)
    page?.(column, row)
  }
}
