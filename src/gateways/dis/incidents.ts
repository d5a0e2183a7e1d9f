// An incident may come from the network and from the world. It must cross once, and never go back to where it came from.
import { Bucket } from '../../../overlay/index.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { INCIDENTS } from './limits.js'
import type { Incident } from './pdu/types.js'

/** A duplicate comes well within this. Later, the same ids are those of a replay. */
const REMEMBERED_MS = 10_000
const MAX_REMEMBERED = 50_000

type Ids = Pick<Incident, 'type' | 'event' | 'entity' | 'target'>

export class Incidents {
  private readonly met = new BoundedMap<string, { from: 'network' | 'world'; at: number }>(MAX_REMEMBERED)
  private readonly outgoing = new Bucket(INCIDENTS)

  /** One that this gateway has heard before may come again, since some senders never count their events. */
  mayComeIn(now: number, ids: Ids): boolean {
    return (this.meet(now, ids, 'network') ?? 'network') === 'network'
  }

  mayGoOut(now: number, ids: Ids): boolean {
    return this.meet(now, ids, 'world') === undefined && this.outgoing.take(now)
  }

  /** Where it came from before, if it has. */
  private meet(now: number, { type, event, entity, target }: Ids, from: 'network' | 'world'): string | undefined {
    this.met.evictWhile(({ at }) => now - at >= REMEMBERED_MS)
    const key = `${type} ${[event, entity, target].join()}`
    const before = this.met.get(key)?.from
    if (before === undefined || (before === 'network' && from === 'network')) this.met.set(key, { from, at: now })
    return before
  }
}
