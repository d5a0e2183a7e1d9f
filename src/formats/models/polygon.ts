import earcut from 'earcut'

/** Cuts a face into triangles that face the same way. `points` has three numbers for each corner; the result, corners. */
export function triangulate(points: readonly number[]): number[] {
  const count = points.length / 3
  if (count === 3) return [0, 1, 2]
  const at = (corner: number, axis: number): number => points[3 * (corner % count) + (axis % 3)] - points[axis % 3]
  // Newell's normal. The face is looked at along its largest part.
  const normal = [0, 1, 2].map(axis => {
    let sum = 0
    for (let i = 0; i < count; i++) sum += at(i, axis + 1) * at(i + 1, axis + 2) - at(i, axis + 2) * at(i + 1, axis + 1)
    return sum
  })
  const axis = normal.map(Math.abs).indexOf(Math.max(...normal.map(Math.abs)))
  const [flat, fan]: number[][] = [[], []]
  for (let i = 0; i < count; i++) flat.push(at(i, axis + 1), at(i, axis + 2))
  const turn = (a: number, b: number, c: number): number =>
    normal[axis] *
    ((flat[2 * b] - flat[2 * a]) * (flat[2 * c + 1] - flat[2 * a + 1]) -
      (flat[2 * b + 1] - flat[2 * a + 1]) * (flat[2 * c] - flat[2 * a]))
  for (let i = 1; i < count - 1 && turn(0, i, i + 1) >= 0; i++) fan.push(0, i, i + 1)
  if (fan.length >= 3 * (count - 2)) return fan
  const cut = earcut(flat)
  for (let i = 0; i < cut.length; i += 3)
    if (turn(cut[i], cut[i + 1], cut[i + 2]) < 0) [cut[i], cut[i + 1]] = [cut[i + 1], cut[i]]
  return cut
}
