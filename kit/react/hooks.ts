// Each takes undefined for a peer that has not entered yet.
import { useEffect } from 'react'
import type { Avatar, Json, Peer, PeerEvents, WorldObject } from '../../src/browser.js'
import { useLatest } from './latest.js'
import { samplerOf, useSampled } from './sampler.js'

type Props = Readonly<Record<string, Json>>
type Named = Pick<Avatar, 'id' | 'name' | 'outfit'>

const named = ({ id, name, outfit }: Avatar): Named => ({ id, name, outfit })

/** The other avatars in view, in the order in which they came. `select` takes from each what the component shows. */
export function useAvatars<Selected = Named>(
  peer: Peer | undefined,
  select?: (avatar: Avatar) => Selected
): Selected[] {
  return useSampled(
    peer,
    ({ avatars }) => Array.from(avatars.things.values(), one => (select ?? named)(one) as Selected),
    []
  )
}

/** The handles of the objects in view, in the order in which they came. It renders again when the list changes. */
export function useObjects(
  peer: Peer | undefined,
  filter: (object: WorldObject) => boolean = () => true
): WorldObject[] {
  return useSampled(peer, ({ objects }) => [...objects.things.values()].filter(object => filter(object)), [])
}

/** Undefined while that avatar is out of view. It takes this peer's own id too. */
export function useAvatarProps(peer: Peer | undefined, id: string | undefined): Props | undefined {
  return useSampled(
    peer,
    ({ avatars }) => (id === peer!.id ? peer!.avatar : avatars.things.get(id ?? ''))?.props,
    undefined
  )
}

/** Undefined while that object is out of view; or with `follow`, which works at any distance, while it is not in the world. */
export function useObjectProps(
  peer: Peer | undefined,
  idOrName: string | undefined,
  { follow = false }: { follow?: boolean } = {}
): Props | undefined {
  useEffect(
    () => (peer && idOrName && follow ? samplerOf(peer).followings.add(idOrName) : undefined),
    [peer, idOrName, follow]
  )
  return useSampled(
    peer,
    ({ objects, followings }) => {
      if (!idOrName) return undefined
      const followed = follow ? followings.objectOf(idOrName) : undefined
      const object = followed ?? peer!.object(idOrName)
      return object && (followed || objects.things.has(object.id)) ? object.props : undefined
    },
    undefined
  )
}

/** Listens while the component is mounted. The listener may be a new function in each render. */
export function useEvent<Name extends keyof PeerEvents>(
  peer: Peer | undefined,
  name: Name,
  listener: (event: PeerEvents[Name]) => void
): void {
  const latest = useLatest(listener)
  useEffect(() => peer?.on(name, event => latest.current(event)), [peer, name, latest])
}
