// The live objects as the keepers see them.
import type { LiveWorld } from '../../keepers/archive/needs.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

type Parts = Needs<'handed' | 'store' | 'listener' | 'restorer' | 'publisher' | 'disputes'>

export function liveWorld(parts: Parts): LiveWorld {
  const sceneObject = (id: string): LiveObject | undefined => {
    const object = parts.store.objects.get(id)
    return object?.isOfScene ? object : undefined
  }
  return {
    get handed() {
      return parts.handed
    },
    sceneObject,
    sceneZone: id => sceneObject(id)?.home.zone,
    learn: (id, proof) => void parts.store.absorb(id, [proof], () => parts.now),
    refresh: item => parts.restorer.refresh(item),
    dispute: (title, key) => parts.disputes.raise(title, key),
    publish: (certificate, done) => parts.publisher.publish(certificate, done),
    decreed: () => parts.store.objects.forEach(object => parts.listener.touched(object))
  }
}
