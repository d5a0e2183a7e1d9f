// Where rays meet shapes, in the world's coordinates and in doubles.
import { Quaternion, Ray, Vector3 } from 'three'
import type { Volume } from '../../kit/three/survey.js'

/** Distances along a ray. The first is negative if the ray starts inside. */
type Span = [enters: number, leaves: number]

/** The library lets an avatar pass over a fixed body up to this height. */
const STEP_HEIGHT = 0.5
const EVERYWHERE: Span = [-Infinity, Infinity]
/** The sloping faces of a cone with three sides, which has a corner toward +z. */
const FACES = [1, 3, 5].map(
  sixth => new Vector3(Math.sin((sixth * Math.PI) / 3), 0.25, Math.cos((sixth * Math.PI) / 3))
)
const [turn, extent, from, along] = [new Quaternion(), new Vector3(), new Vector3(), new Vector3()]

function overlap(a: Span | undefined, b: Span | undefined): Span | undefined {
  if (!a || !b) return undefined
  const [enters, leaves] = [Math.max(a[0], b[0]), Math.min(a[1], b[1])]
  return enters <= leaves ? [enters, leaves] : undefined
}

function slab(start: number, step: number): Span | undefined {
  if (step === 0) return Math.abs(start) <= 0.5 ? EVERYWHERE : undefined
  const [middle, half] = [-start / step, 0.5 / Math.abs(step)]
  return [middle - half, middle + half]
}

/** Where `start + step·t` is not above zero. */
function halfSpace(start: number, step: number): Span | undefined {
  if (step === 0) return start <= 0 ? EVERYWHERE : undefined
  return step > 0 ? [-Infinity, -start / step] : [-start / step, Infinity]
}

/** The part of `within` where `a·t² + 2b·t + c` is not above zero. */
function quadric(a: number, b: number, c: number, within: Span | undefined): Span | undefined {
  if (Math.abs(a) < 1e-18) return overlap(within, halfSpace(c, 2 * b))
  const root = Math.sqrt(b * b - a * c)
  if (Number.isNaN(root)) return a < 0 ? within : undefined
  const [first, second] = [(-b - root) / a, (-b + root) / a]
  if (a > 0) return overlap(within, [first, second])
  // A steep ray meets both halves of a double cone, of which `within` holds one.
  return overlap(within, [-Infinity, second]) ?? overlap(within, [first, Infinity])
}

/** Leaves `from` at the point's place in a space where the volume fills the unit cube. */
function enterUnitSpace(point: Vector3, { position, rotation, size }: Volume, margin: number): void {
  turn.fromArray(rotation).conjugate()
  extent.fromArray(size).addScalar(2 * margin)
  from.fromArray(position).subVectors(point, from).applyQuaternion(turn).divide(extent)
}

/** Whether the point is in the volume's box, grown by `margin` metres on each side. */
export function isInBox(point: Vector3, volume: Volume, margin = 0): boolean {
  enterUnitSpace(point, volume, margin)
  return Math.max(Math.abs(from.x), Math.abs(from.y), Math.abs(from.z)) <= 0.5
}

/** Where the ray's line runs inside the volume, grown by `margin` metres on each side. */
export function spanOf(ray: Ray, volume: Volume, margin = 0): Span | undefined {
  enterUnitSpace(ray.origin, volume, margin)
  along.copy(ray.direction).applyQuaternion(turn).divide(extent)
  const height = slab(from.y, along.y)
  if (volume.shape === 'box') return overlap(height, overlap(slab(from.x, along.x), slab(from.z, along.z)))
  if (volume.shape === 'sphere') return quadric(along.lengthSq(), from.dot(along), from.lengthSq() - 0.25, EVERYWHERE)
  if (volume.shape === 'tetrahedron')
    return FACES.reduce((span, face) => overlap(span, halfSpace(from.dot(face) - 0.125, along.dot(face))), height)
  // The radius where the ray starts, and its growth along the ray.
  const [radius, growth] = volume.shape === 'cone' ? [0.25 - from.y / 2, -along.y / 2] : [0.5, 0]
  return quadric(
    along.x ** 2 + along.z ** 2 - growth ** 2,
    from.x * along.x + from.z * along.z - radius * growth,
    from.x ** 2 + from.z ** 2 - radius ** 2,
    height
  )
}

function passesNear({ origin, direction }: Ray, { position, radius }: Volume, margin: number): boolean {
  const x = position[0] - origin.x
  const y = position[1] - origin.y
  const z = position[2] - origin.z
  const ahead = Math.max(0, x * direction.x + y * direction.y + z * direction.z)
  return x * x + y * y + z * z - ahead * ahead <= (radius + 2 * margin) ** 2
}

/** The first volume that the ray enters within `limit` metres. One that it starts in does not count. */
export function firstHit<Kind extends Volume>(
  ray: Ray,
  volumes: readonly Kind[],
  limit = Infinity,
  margin = 0
): { volume: Kind; distance: number } | undefined {
  let hit: { volume: Kind; distance: number } | undefined
  for (const volume of volumes) {
    if (!passesNear(ray, volume, margin)) continue
    let enters = spanOf(ray, volume, margin)?.[0] ?? -1
    // From within the margin, the surface itself still stops the ray.
    if (enters < 0 && margin > 0) enters = spanOf(ray, volume)?.[0] ?? -1
    if (enters >= 0 && enters < (hit?.distance ?? limit)) hit = { volume, distance: enters }
  }
  return hit
}

export function rayBetween(start: Vector3, end: Vector3): Ray {
  return new Ray(start.clone(), end.clone().sub(start).normalize())
}

/** `end`, or the point short of it where a volume comes within `margin` of the way from `start`. */
export function stopShort(start: Vector3, end: Vector3, volumes: readonly Volume[], margin: number): Vector3 {
  const ray = rayBetween(start, end)
  const hit = firstHit(ray, volumes, start.distanceTo(end), margin)
  return hit ? ray.at(hit.distance, new Vector3()) : end
}

/** The height of what lies under the feet, or is low enough to step onto; else that of the ground. */
export function floorUnder([x, y, z]: Volume['position'], volumes: readonly Volume[], ground = 0): number {
  const ray = new Ray(new Vector3(x, y + STEP_HEIGHT, z), new Vector3(0, -1, 0))
  const hit = firstHit(ray, volumes, ray.origin.y - ground)
  return hit ? ray.origin.y - hit.distance : ground
}
