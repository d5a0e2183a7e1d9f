// The other gateways of this world on the same DIS network. Where two would do the same work, the lower hash does it.
import { BoundedMap } from '../../model/bounded-map.js'
import type { Stamp } from './stamp.js'
import type { Id } from './pdu/types.js'

/** Two heartbeats have been missed by then. */
const SILENT_MS = 12_000
const MAX_REMEMBERED = 50_000

export class OtherGateways {
  /** When each was last heard. */
  private readonly gateways = new BoundedMap<number, number>(MAX_REMEMBERED)
  private readonly senders = new BoundedMap<string, number>(MAX_REMEMBERED)
  /** Those that a gateway with a lower hash sends. */
  private readonly things = new BoundedMap<number, number>(MAX_REMEMBERED)

  constructor(private readonly own: number) {}

  /** Whether this one brings the network into the world. */
  get isFirst(): boolean {
    return [...this.gateways.keys()].every(gateway => gateway >= this.own)
  }

  heard(now: number, { gateway, thing }: Stamp, [site, application]: Id, isActive: boolean): void {
    const note = <Key>(heard: Map<Key, number>, key: Key): unknown =>
      isActive ? heard.set(key, now) : heard.delete(key)
    if (gateway === this.own) return
    if (thing === gateway) {
      note(this.gateways, gateway)
      note(this.senders, `${site}:${application}`)
    } else if (gateway < this.own) note(this.things, thing)
  }

  /** Whether the entity is numbered by one of them. */
  numbers([site, application]: Id): boolean {
    return this.senders.has(`${site}:${application}`)
  }

  has(gateway: number): boolean {
    return this.gateways.has(gateway)
  }

  sends(thing: number): boolean {
    return this.has(thing) || this.things.has(thing)
  }

  sweep(now: number): void {
    for (const heard of [this.gateways, this.senders, this.things]) heard.evictWhile(at => now - at > SILENT_MS)
  }
}
