// Grouping and ungrouping. An object's parent cannot change, so both describe copies to replace the originals.
import { Vector3 } from 'three'
import type { Described, Peer, WorldObject } from '../../src/browser.js'
import { boundsOf, familyOf } from '../objects/family.js'
import { titleOf } from '../objects/title.js'
import { BY_NAME, wiresOf } from './copies.js'

const GROUP = 'group'

/** A wire to an id cannot be changed, and would miss the copy. */
function checkNoWireLeadsIn(peer: Peer, family: readonly WorldObject[]): void {
  const ids = new Set(family.map(({ id }) => id))
  const leadsIn = ({ id, behaviours }: WorldObject): boolean =>
    behaviours.length > 0 && !ids.has(id) && wiresOf(peer.describe(id)[0]).some(({ tell }) => ids.has(tell))
  const sender = peer.look().objects.find(leadsIn)
  if (sender) throw new Error(`${titleOf(sender)} is wired to it, and the wire would be cut.`)
}

/** Numbers the targets that share a name, since within a group a wire by name takes the first match. */
function nameTargetsApart(peer: Peer, families: readonly Described[][]): void {
  const all = families.flat()
  const namesakes = new Map(all.map(({ options }) => [BY_NAME + options.name, [] as Described[]]))
  for (const one of all) namesakes.get(BY_NAME + one.options.name)!.push(one)
  const taken = new Set(all.map(({ options }) => options.name))
  const placeOf = ({ id }: Described): Vector3 => new Vector3(...peer.object(id)!.worldPosition)
  for (const family of families)
    for (const sender of family)
      for (const wire of wiresOf(sender)) {
        const named = namesakes.get(wire.tell) ?? []
        if (named.length < 2) continue
        const away = (one: Described): number => placeOf(one).distanceTo(placeOf(sender))
        const { options } = named.find(one => family.includes(one)) ?? named.toSorted((a, b) => away(a) - away(b))[0]
        if (BY_NAME + options.name === wire.tell) {
          const title = titleOf({ name: options.name! })
          for (let number = taken.size; taken.has(options.name); number++) options.name = `${title}#${number}`
          taken.add(options.name)
        }
        wire.tell = BY_NAME + options.name
      }
}

/** The members where they stand, as the parts of a new object with no shape. */
export function grouped(peer: Peer, members: readonly WorldObject[]): Described[] {
  const loose = members.find(({ body }) => body === 'dynamic')
  if (loose) throw new Error(`${titleOf(loose)} falls and rolls, so it cannot be part of a group.`)
  const family = familyOf(peer, members)
  checkNoWireLeadsIn(peer, family)
  const bounds = boundsOf(family)
  const [centre, size] = [bounds.getCenter(new Vector3()), bounds.getSize(new Vector3()).toArray()]
  const families = members.map(({ id }) => peer.describe(id))
  nameTargetsApart(peer, families)
  for (const [{ options }] of families)
    Object.assign(options, { parent: GROUP, position: new Vector3(...options.position!).sub(centre).toArray() })
  return [{ id: GROUP, options: { name: GROUP, shape: 'none', position: centre.toArray(), size } }, ...families.flat()]
}

/** The group's parts where they stand, each on its own. */
export function ungrouped(peer: Peer, group: WorldObject): Described[] {
  const family = familyOf(peer, [group])
  checkNoWireLeadsIn(peer, family)
  return family.filter(({ parent }) => parent === group.id).flatMap(({ id }) => peer.describe(id))
}
