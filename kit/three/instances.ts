import { Color, DynamicDrawUsage, InstancedMesh, type BufferGeometry, type Material, type Matrix4 } from 'three'

const WHITE = new Color(1, 1, 1)

/** Copies of one shape, listed anew for each frame and drawn in one call. */
export class Instances extends InstancedMesh {
  /** For each copy, the id of the object or avatar that it shows. */
  readonly keys: string[] = []
  /** Only this much of the matrices and the colours goes to the graphics card. */
  readonly #used = [0, 1].map(() => ({ start: 0, count: 0 }))

  constructor(shape: BufferGeometry, material: Material, capacity: number) {
    super(shape, material, capacity)
    this.instanceMatrix.setUsage(DynamicDrawUsage)
    this.setColorAt(0, WHITE)
    this.frustumCulled = false
    this.castShadow = this.receiveShadow = !material.transparent
    this.restart()
  }

  restart(): void {
    this.count = 0
    this.visible = false
    // A raycaster computes it anew.
    this.boundingSphere = null
  }

  put(matrix: Matrix4, tint: Color = WHITE, key = ''): void {
    if (this.count === this.instanceMatrix.count) return
    this.keys[this.count] = key
    this.setMatrixAt(this.count, matrix)
    this.setColorAt(this.count++, tint)
    this.#used[0].count = 16 * this.count
    this.#used[1].count = 3 * this.count
    if (this.visible) return
    this.visible = true
    for (const [index, attribute] of [this.instanceMatrix, this.instanceColor!].entries()) {
      attribute.updateRanges[0] = this.#used[index]
      attribute.needsUpdate = true
    }
  }
}
