// Finds the points near a point without trying them all. Cells are hashed, so the world may have any extent.
import { mix } from '../../overlay/index.js'

export class Grid {
  private readonly first: Int32Array
  private readonly next: Int32Array

  constructor(
    private readonly xs: Float64Array,
    private readonly zs: Float64Array,
    private readonly radius: number
  ) {
    this.first = new Int32Array(2 ** Math.ceil(Math.log2(2 * xs.length + 1))).fill(-1)
    this.next = new Int32Array(xs.length)
    for (let point = 0; point < xs.length; point++) {
      const bucket = this.bucket(Math.floor(xs[point] / radius), Math.floor(zs[point] / radius))
      this.next[point] = this.first[bucket]
      this.first[bucket] = point
    }
  }

  /** The indices of the points within the radius. */
  near(x: number, z: number): number[] {
    const [column, row] = [Math.floor(x / this.radius), Math.floor(z / this.radius)]
    const buckets = new Set<number>()
    for (let i = -1; i <= 1; i++) for (let j = -1; j <= 1; j++) buckets.add(this.bucket(column + i, row + j))
    const found: number[] = []
    for (const bucket of buckets) {
      for (let point = this.first[bucket]; point >= 0; point = this.next[point]) {
        if ((this.xs[point] - x) ** 2 + (this.zs[point] - z) ** 2 <= this.radius ** 2) found.push(point)
      }
    }
    return found
  }

  private bucket(column: number, row: number): number {
    return mix(mix(column) + row) & (this.first.length - 1)
  }
}
