// The ground around the avatar: the kit's relief, in the page's own shading.
import { BufferGeometry, CustomBlending, Mesh, OneFactor, ShaderMaterial, Vector2 } from 'three'
import { FACET } from '../../kit/three/hills.js'
import { Relief } from '../../kit/three/relief.js'
import type { Land } from '../../src/browser.js'
import type { Terrain } from '../land/terrain.js'
import { PATTERNS, PERIOD, SHAPED, SWELL } from './ground-patterns.js'
import { HAZE_COLOUR, HAZE_START } from './haze.js'

const FORMS = { meadow: 'level', city: 'level', glass: 'level', ocean: 'waves', snow: 'hills' } as const
/** The relief moves by whole facets, and its edge is ragged. */
const MARGIN_METRES = 4 * FACET

const vertexShader = (land: Land): string => `
  uniform vec2 offset;
  uniform float time;
  varying vec3 local;
  #ifdef IS_CHANGED
    attribute vec4 paint;
    attribute float cover;
    varying vec4 painted;
    varying float covered;
    varying float height;
  #endif
  ${SWELL}
  void main() {
    local = (modelMatrix * vec4(position, 1.0)).xyz;
    #ifdef IS_CHANGED
      painted = paint;
      covered = cover;
      height = local.y;
    #endif
    ${land === 'ocean' ? 'local.y += swell(local.xz + offset, time) * (1.0 - smoothstep(0.0, 0.3, local.y));' : ''}
    gl_Position = projectionMatrix * viewMatrix * vec4(local, 1.0);
  }`

const fragmentShader = (land: Land): string => `
  uniform vec3 haze;
  uniform float sight;
  uniform float time;
  uniform vec2 offset;
  varying vec3 local;
  ${PATTERNS[land]}
  #ifdef IS_CHANGED
    ${SHAPED[land]}
  #endif
  void main() {
    float range = length(local.xz);
    if (range > sight) discard;
    vec3 colour = paint(local.xz + offset, range);
    #ifdef IS_CHANGED
      colour = shaped(colour);
    #endif
    colour = mix(colour, haze, smoothstep(${HAZE_START} * sight, sight, range));
    // A hill at the edge of sight stands against the sky, which is not the haze's colour.
    gl_FragColor = vec4(colour, 1.0 - smoothstep(0.75 * sight, sight, range));
  }`

/** Glass hides its own far slopes, but nothing else. This draws nothing, and comes between it and all that is solid. */
function depthWiper(): Mesh {
  const wiper = Object.assign(new Mesh(new BufferGeometry()), { renderOrder: -0.5, frustumCulled: false })
  wiper.onBeforeRender = renderer => renderer.clearDepth()
  return wiper
}

export class Ground extends Mesh<BufferGeometry, ShaderMaterial> {
  readonly #land: Land
  readonly #relief: Relief
  readonly #changed: ShaderMaterial

  constructor({ land, surface, ...terrain }: Terrain) {
    const sight = FORMS[land] === 'level' ? terrain.sight : terrain.pagedSight
    const [offset, time] = [{ value: new Vector2() }, { value: 0 }]
    const shading = {
      vertexShader: vertexShader(land),
      fragmentShader: fragmentShader(land),
      uniforms: { offset, time, haze: { value: HAZE_COLOUR }, sight: { value: sight } },
      // Its depth hides what is sunk in it, and is set back so that floors flush with it do not flicker.
      polygonOffset: true,
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 4,
      // It fades into the sky, though it is drawn before all that is solid.
      blending: CustomBlending,
      blendSrcAlpha: OneFactor
    }
    super(undefined, new ShaderMaterial(shading))
    this.renderOrder = -1
    this.frustumCulled = false
    this.#land = land
    const material = (this.#changed = new ShaderMaterial({ ...shading, defines: { IS_CHANGED: true } }))
    this.#relief = new Relief(this, surface, { radius: sight + MARGIN_METRES, form: FORMS[land], material })
    if (land === 'glass') this.add(depthWiper())
  }

  /** Slides it, to put a place of the world at the origin. */
  centreOn(x: number, z: number, clock: number): void {
    const { offset, time } = this.material.uniforms
    offset.value.set(x % PERIOD[this.#land][0], z % PERIOD[this.#land][1])
    time.value = clock % (200 * Math.PI)
    this.#relief.centreOn(x, z)
    this.position.sub({ x, y: 0, z })
  }

  free(): void {
    this.#relief.free()
    this.#changed.dispose()
  }
}
