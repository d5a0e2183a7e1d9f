import { CircleGeometry, Mesh, ShaderMaterial, Vector2 } from 'three'
import { HAZE_COLOUR, HAZE_START } from './haze.js'

/** The side of a ground triangle, in metres. */
const SIDE = 3
/** The pattern repeats after this many triangles, so the shader only ever meets small numbers. */
const PERIOD = 256
const SKEW = 1 / Math.sqrt(3)

const vertexShader = `
  uniform vec2 offset;
  varying vec2 local;
  varying vec2 lattice;
  void main() {
    local = position.xz;
    lattice = offset + vec2(local.x - ${SKEW} * local.y, ${2 * SKEW} * local.y) / ${SIDE}.0;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`

const fragmentShader = `
  uniform vec3 haze;
  uniform float sight;
  varying vec2 local;
  varying vec2 lattice;
  // A smooth wave from 0 to 1, with period 1; cheaper in software than a sine.
  vec2 wave(vec2 phase) {
    return smoothstep(0.0, 0.5, abs(fract(phase) - 0.5));
  }
  void main() {
    vec2 within = fract(lattice);
    vec2 facet = mod(floor(lattice), ${PERIOD}.0) + (within.x + within.y > 1.0 ? 0.667 : 0.333);
    vec2 noise = fract(facet * vec2(0.7549, 0.5698));
    float grain = fract((noise.x + 3.1) * (noise.y + 7.3) * 43.7) - 0.5;
    vec2 meadows = wave(facet / 32.0 + 0.35 * wave(facet.yx * ${11 / PERIOD}));
    float range = length(local);
    // Far facets are smaller than a pixel, and would sparkle.
    grain *= 1.0 - smoothstep(30.0, 120.0, range);
    vec3 colour = mix(vec3(0.27, 0.62, 0.52), vec3(0.62, 0.78, 0.47), 0.5 * (meadows.x + meadows.y) + 0.2 * grain);
    gl_FragColor = vec4(mix(colour + 0.035 * grain, haze, smoothstep(${HAZE_START} * sight, sight, range)), 1.0);
  }`

export interface Ground {
  mesh: Mesh
  /** Slides the pattern, so that the scene's origin is this place in the world. */
  centreOn(x: number, z: number): void
}

export function createGround(sight: number): Ground {
  const offset = new Vector2()
  const uniforms = { offset: { value: offset }, haze: { value: HAZE_COLOUR }, sight: { value: sight } }
  // Its depth hides what is sunk in it, and is set back so that floors flush with it do not flicker.
  const setBack = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 4 }
  const material = new ShaderMaterial({ vertexShader, fragmentShader, uniforms, ...setBack })
  const mesh = new Mesh(new CircleGeometry(sight, 32).rotateX(-Math.PI / 2), material)
  mesh.renderOrder = -1
  return { mesh, centreOn: (x, z) => offset.set(((x - SKEW * z) / SIDE) % PERIOD, ((2 * SKEW * z) / SIDE) % PERIOD) }
}
