// What a workload asks of peers besides moving. Simulated and real peers implement it, and so are scored alike.
import type { Vector3 } from '../../../overlay/index.js'
import type { Simulation } from '../../engine/simulation.js'
import type { Crowd, Watched } from '../../metrics/consistency.js'
import type { Peer } from '../../engine/peer.js'

export interface Actors<P extends Watched> extends Omit<Crowd<P>, 'viewOf'> {
  /** Those that are awake and have their place. */
  readonly ready: readonly P[]
  /** A shared object whose `value` is 0. */
  spawn(peer: P, position: Vector3, acknowledged: (id: string) => void): void
  /** Sets the `value` of the object in view that `pick`, from 0 to 1, selects. */
  edit(peer: P, pick: number, value: number, acknowledged: (id: string) => void): void
  /** Of the objects in view, by id. */
  valuesOf(peer: P): ReadonlyMap<string, number>
  list(peer: P, key: string): void
  lookUp(peer: P, key: string, answer: (contacts: number, requests: number) => void): void
}

export function actorsOf(simulation: Simulation): Actors<Peer> {
  return {
    settings: simulation.settings,
    get now() {
      return simulation.now
    },
    get peers() {
      return simulation.peers
    },
    get ready() {
      return simulation.peers.filter(peer => peer.isReady)
    },
    spawn(peer, position, acknowledged) {
      const options = { position, shared: true, props: { value: 0 } }
      const id: string = peer.world.spawn(peer.now, options, refusal => refusal ?? acknowledged(id))
      peer.arm()
    },
    edit(peer, pick, value, acknowledged) {
      const objects = peer.world.look(peer.now)
      const id = objects.at(Math.floor(pick * objects.length))?.id
      if (id !== undefined) peer.world.set(peer.now, id, { props: { value } }, refusal => refusal ?? acknowledged(id))
      peer.arm()
    },
    valuesOf(peer) {
      const values = new Map(peer.world.look(peer.now).map(({ id, props }) => [id, Number(props.value)]))
      peer.arm()
      return values
    },
    list: (peer, key) => peer.register(key),
    lookUp: (peer, key, answer) =>
      simulation.dht?.lookUp(peer, key, ({ contacts, requests }) => answer(contacts.length, requests))
  }
}
