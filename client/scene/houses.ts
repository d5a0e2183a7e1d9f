// A city's houses, in one draw call. Their windows are painted by the shader.
import { BoxGeometry, Color, Matrix4, ShaderMaterial } from 'three'
import type { Terrain } from '../land/terrain.js'
import { HAZE_COLOUR, HAZE_START, presence } from './haze.js'
import { Instances } from '../../kit/three/instances.js'

const MAX_HOUSES = 512
const PAINTS = ['#f2b79a', '#f6e2b8', '#a9cfd0', '#e79a94', '#c3b8e0', '#fbf1e2', '#93b7d8'].map(hex => new Color(hex))

const vertexShader = `
  varying vec3 colour;
  varying vec3 wall;
  varying vec2 ground;
  void main() {
    vec3 size = vec3(instanceMatrix[0].x, instanceMatrix[1].y, instanceMatrix[2].z);
    vec4 place = instanceMatrix * vec4(position, 1.0);
    float bays = floor((abs(normal.x) > 0.5 ? size.z : size.x) / 3.0);
    wall = vec3(bays * (0.5 + (abs(normal.x) > 0.5 ? position.z : position.x)), 0.0, size.y * (1.0 - position.y));
    // Storeys count from the roof, since a house over a hollow reaches farther down.
    wall.y = floor(size.y / 3.5 + 0.5) - (wall.z - 1.0) / 3.5;
    colour = instanceColor * (0.9 - 0.1 * normal.x + 0.04 * normal.z + 0.1 * normal.y);
    ground = place.xz;
    gl_Position = projectionMatrix * viewMatrix * place;
  }`

const fragmentShader = `
  uniform vec3 haze;
  uniform float sight;
  varying vec3 colour;
  varying vec3 wall;
  varying vec2 ground;
  void main() {
    vec2 within = abs(fract(wall.xy) - 0.5), bay = floor(wall.xy);
    vec2 pane = bay.y < 1.0 ? vec2(0.4, 0.36) : vec2(0.24, 0.25);
    float isLit = step(0.8, fract((bay.x + 3.1 * colour.r) * (bay.y + 7.3) * 0.437));
    vec3 glass = mix(vec3(0.3, 0.42, 0.58) + 0.12 * fract(wall.y), vec3(1.0, 0.9, 0.62), isLit);
    vec3 paint = wall.z < 0.9 ? 0.5 * colour + 0.48 : all(lessThan(within, pane)) ? glass : colour;
    float range = length(ground);
    gl_FragColor = vec4(mix(paint, haze, smoothstep(${HAZE_START} * sight, 1.1 * sight, range)), 1.0);
  }`

const matrix = new Matrix4()

export class Houses extends Instances {
  constructor(private readonly terrain: Pick<Terrain, 'pagedSight' | 'housesAround'>) {
    const uniforms = { haze: { value: HAZE_COLOUR }, sight: { value: terrain.pagedSight } }
    const material = new ShaderMaterial({ vertexShader, fragmentShader, uniforms })
    super(new BoxGeometry().translate(0, 0.5, 0), material, MAX_HOUSES)
  }

  centreOn(centreX: number, centreZ: number): void {
    this.restart()
    for (const { position, size, paint } of this.terrain.housesAround(centreX, centreZ)) {
      const [x, z] = [position[0] - centreX, position[2] - centreZ]
      const height = size[1] * presence(Math.hypot(x, z), 1.1 * this.terrain.pagedSight)
      if (height > 0)
        this.put(
          matrix.makeScale(size[0], height, size[2]).setPosition(x, position[1] - size[1] / 2, z),
          PAINTS[paint % PAINTS.length]
        )
    }
  }
}
