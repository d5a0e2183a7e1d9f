// The scene that a revision holds: the file's, with what carries over from the scenes before it.
import { jsonBytes } from '../../model/json.js'
import { MAX_DEPTH, MAX_RETIRED_BYTES } from '../../model/limits.js'
import { isBuiltIn } from '../../model/wires.js'
import type { Behaviours, Scene, Scenery } from '../../model/world.js'
import type { Compiled } from './compiled.js'
import { isNumbered, matchNames } from './matching.js'

/** `first` is the scene that the world was founded with. */
export function revisedScene({ scene, unnamed = [] }: Compiled, current: Scene, first: Scene): Scene {
  const former = [...current.objects, ...(current.retired ?? [])]
  const objects = matchNames(scene.objects, unnamed, first === current ? [former] : [former, first.objects])
  return { ...scene, objects, retired: retiredFrom(former, objects), drives: current.drives }
}

/** With all that the founder's code drives and moves. It takes nothing back, so no stored state becomes void. */
export function withBehaviours(scene: Scene, behaviours: Behaviours): Scene {
  const own = new Map(Object.entries(behaviours).filter(([, behaviour]) => !isBuiltIn(behaviour)))
  const drives = new Map(Object.entries(scene.drives ?? {}))
  for (const [type, { drives: names = [] }] of own)
    if (names.length > 0) drives.set(type, [...new Set([...(drives.get(type) ?? []), ...names])])
  const objects = scene.objects.map(one =>
    one.body !== 'dynamic' && one.behaviours?.some(({ type }) => own.get(type)?.moves) ? { ...one, moves: true } : one
  )
  return { ...scene, objects, drives: drives.size > 0 ? Object.fromEntries(drives) : undefined }
}

/** As many as fit: first what someone may own, and named before unnamed. Nothing can have happened to plain walls. */
function retiredFrom(former: readonly Scenery[], objects: readonly Scenery[]): Scenery[] {
  const depths = new Map<string | undefined, number>([[undefined, -1]])
  for (const { name, parent } of objects) depths.set(name, depths.get(parent)! + 1)
  const loose = new Set<string | undefined>()
  for (const { name, parent, shared, moves, body } of former)
    if (shared || moves || body === 'dynamic' || loose.has(parent)) loose.add(name)
  const gone = new Map<string | undefined, Scenery>(former.map(one => [one.name, one]))
  const retired: Scenery[] = []
  let bytes = 2
  const keep = (name: string | undefined): boolean => {
    if (depths.has(name)) return true
    const one = gone.get(name)!
    if (!keep(one.parent)) return false
    const [depth, size] = [depths.get(one.parent)! + 1, jsonBytes(one).length + 1]
    if (depth > MAX_DEPTH || bytes + size > MAX_RETIRED_BYTES) return false
    depths.set(name, depth)
    bytes += size
    return retired.push(one) > 0
  }
  const rank = ({ name }: Scenery): number => 2 * Number(!loose.has(name)) + Number(isNumbered(name))
  const matters = (one: Scenery): boolean => rank(one) < 3 || !!one.container || !!one.behaviours
  for (const { name } of former.filter(matters).sort((a, b) => rank(a) - rank(b))) keep(name)
  return retired
}
