// Several objects as the parts of one. An object's parent is fixed, so a group is made of copies, by way of a scene file.
import { Vector3 } from 'three'
import { parse, stringify } from 'yaml'
import type { Files, Peer, WorldObject } from '../../src/browser.js'
import { boundsOf, familyOf } from '../objects/family.js'
import { titleOf } from '../objects/hand.js'

const SCENE_FILE = 'scene.yaml'

/** Of what `exportScene` writes, the fields that name something. */
interface Written {
  name: string
  position: number[]
  model?: string
  on?: Record<string, Array<{ tell: string }>>
  children?: Written[]
}

const withParts = (object: Written): Written[] => [object, ...(object.children ?? []).flatMap(withParts)]

/** Names are unique within a file, and wires go by them. */
function renameApart(family: Written[], taken: Set<string>): void {
  const names = new Map<string, string>()
  for (const object of family) {
    let name = object.name
    for (let number = taken.size; taken.has(name); number++) name = `${titleOf(object)}#${number}`
    taken.add(name)
    names.set(object.name, name)
    object.name = name
  }
  for (const wire of family.flatMap(({ on = {} }) => Object.values(on).flat())) wire.tell = names.get(wire.tell)!
}

/** Spawns copies of the members where they stand, as the parts of a new object with no shape. */
export async function spawnGroup(peer: Peer, members: readonly WorldObject[]): Promise<WorldObject[]> {
  const loose = members.find(({ body }) => body === 'dynamic')
  if (loose) throw new Error(`${titleOf(loose)} falls and rolls, so it cannot be part of a group.`)
  const bounds = boundsOf(familyOf(peer, members))
  const centre = bounds.getCenter(new Vector3())
  const [files, taken, children]: [Files, Set<string>, Written[]] = [{}, new Set(['group']), []]
  let format: unknown
  for (const [index, member] of members.entries()) {
    const { [SCENE_FILE]: text, ...models } = await peer.exportScene(member.id)
    const { vorld, objects } = parse(new TextDecoder().decode(text)) as { vorld: unknown; objects: Written[] }
    const family = withParts(objects[0])
    renameApart(family, taken)
    for (const [name, bytes] of Object.entries(models)) files[`${index}-${name}`] = bytes
    for (const object of family) object.model &&= `${index}-${object.model}`
    children.push({ ...objects[0], position: new Vector3(...member.worldPosition).sub(centre).toArray() })
    format = vorld
  }
  const group = { name: 'group', shape: 'none', size: bounds.getSize(new Vector3()).toArray(), children }
  files[SCENE_FILE] = new TextEncoder().encode(stringify({ vorld: format, objects: [group] }))
  return peer.spawnScene(files, centre.toArray())
}
