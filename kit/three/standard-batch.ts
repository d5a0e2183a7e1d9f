// Objects' shapes in a material of three.js, so that a scene's own lights, shadows and fog apply to them.
import {
  Color,
  Group,
  InstancedBufferAttribute,
  Matrix4,
  MeshLambertMaterial,
  Quaternion,
  SRGBColorSpace,
  Vector3
} from 'three'
import type { Vector3 as Position } from '../../src/browser.js'
import { Instances } from './instances.js'
import { FACETS, SHAPES } from './shapes.js'
import { opacityOf, type Batch, type Pass } from './style.js'
import { MAX_SOLIDS, type Piece, type Shape } from './survey.js'

const [matrix, place, turn, scale, tint] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3(), new Color()]

/** Each copy has an opacity and a glow of its own, which three.js has no attribute for. */
function materialOf(shape: Shape, pass: Pass): MeshLambertMaterial {
  const isGlass = pass === 'glass'
  const material = new MeshLambertMaterial({
    transparent: isGlass,
    depthWrite: !isGlass,
    flatShading: shape === 'tetrahedron'
  })
  material.onBeforeCompile = shader => {
    shader.vertexShader = shader.vertexShader.replace(
      'void main() {',
      'attribute vec2 finish; varying vec2 vFinish; $& vFinish = finish;'
    )
    shader.fragmentShader = `varying vec2 vFinish;\n${shader.fragmentShader}`.replace(
      '#include <color_fragment>',
      `$&
      totalEmissiveRadiance += vFinish.y * diffuseColor.rgb;
      diffuseColor *= vec4(vec3(1.0 - 0.8 * vFinish.y), vFinish.x);`
    )
  }
  return material
}

export class StandardBatch extends Group implements Batch {
  readonly #copies: Instances
  readonly #finishes = new InstancedBufferAttribute(new Float32Array(2 * MAX_SOLIDS), 2)

  constructor(shape: Shape, pass: Pass) {
    super()
    const geometry = SHAPES[shape](pass === 'far' ? FACETS.near : FACETS.saved).setAttribute('finish', this.#finishes)
    this.add((this.#copies = new Instances(geometry, materialOf(shape, pass), MAX_SOLIDS)))
  }

  restart(): void {
    this.#copies.restart()
  }

  put({ object, position, rotation, size, appearance }: Piece, origin: Readonly<Position>): void {
    place.set(position[0] - origin[0], position[1], position[2] - origin[2])
    matrix.compose(place, turn.fromArray(rotation), scale.fromArray(size))
    this.#finishes.setXY(this.#copies.count, opacityOf(appearance), Number(appearance.glows))
    this.#copies.put(matrix, tint.setRGB(...appearance.colour, SRGBColorSpace), object.id)
  }

  upload(): void {
    this.#finishes.clearUpdateRanges()
    this.#finishes.addUpdateRange(0, 2 * this.#copies.count)
    this.#finishes.needsUpdate = true
  }
}
