// What all of a storm's acts on objects share: the peers who can act, and the history of their calls.
import { Refusal, type Done, type ObjectView, type RefusalCode, type Vector3 } from '../../../src/world/index.js'
import { between, type Random } from '../../kernel/random.js'
import type { Simulation } from '../../engine/simulation.js'
import { nameOf } from './census.js'
import { lineageOf, type Tracked, type History } from './history.js'
import type { Peer } from '../../engine/peer.js'

/** An honest call can meet these, since its peer's view may be stale. Any other is a bug. */
const EXPECTED: readonly RefusalCode[] = ['unknown-object', 'forbidden', 'taken', 'unreachable', 'left']
/** After this long, news of a move or a release has reached all who are near. */
export const QUIET_MS = 3000
const FAR_SHARE = 0.15
const FAR_RADII = 6

/** An object as one peer sees it. */
export interface Target {
  view: ObjectView
  tracked: Tracked
}

export class Harness {
  /** When each object was last spawned, moved or in a hand. */
  private readonly stirredAtMs = new Map<string, number>()

  constructor(
    readonly simulation: Simulation,
    readonly history: History,
    readonly random: Random
  ) {}

  get actors(): Peer[] {
    return this.simulation.peers.filter(peer => peer.isReady)
  }

  targets(peer: Peer): Target[] {
    return peer.world.look(peer.now).map(view => ({ view, tracked: this.history.objects.get(view.id)! }))
  }

  stir(id: string): void {
    this.stirredAtMs.set(id, this.simulation.now)
  }

  /** Whether it has lain still for a while, and nothing is about to take it away. */
  isQuiet(tracked: Tracked): boolean {
    if (!lineageOf(this.history, tracked).every(({ isLasting, removal }) => isLasting && removal === undefined))
      return false
    return this.simulation.now - (this.stirredAtMs.get(tracked.id) ?? -Infinity) >= QUIET_MS
  }

  /** Mostly within the radius, and sometimes where nobody may be. */
  placeAround([x, , z]: Readonly<Vector3>, height: number, mayBeFar = true): Vector3 {
    const { random } = this
    const metres = this.simulation.settings.aoi * random() * (mayBeFar && random() < FAR_SHARE ? FAR_RADII : 0.8)
    const angle = between(random, 0, 2 * Math.PI)
    return [x + metres * Math.cos(angle), height, z + metres * Math.sin(angle)]
  }

  /** Returns the code, if the call was refused at once. */
  attempt(call: () => void): RefusalCode | undefined {
    try {
      call()
      return undefined
    } catch (error) {
      if (error instanceof Refusal && EXPECTED.includes(error.code)) return error.code
      throw error
    }
  }

  /** The same for a call that must be answered once. */
  ask(peer: Peer, what: string, call: (done: Done) => void, answered: Done): RefusalCode | undefined {
    const record = { by: nameOf(peer), what: `${what} at ${this.simulation.now} ms`, answers: 0 }
    const done: Done = refusal => {
      if (++record.answers === 1) answered(refusal)
    }
    const code = this.attempt(() => call(done))
    if (code === undefined) this.history.calls.push(record)
    return code
  }
}

export function isOwner(peer: Peer, { owner }: ObjectView): boolean {
  return owner === peer.peerRecord.id
}

export function mayEdit(peer: Peer, view: ObjectView): boolean {
  return view.shared || isOwner(peer, view)
}

/** Rooms stay where they were put, so that the storm knows who is outside them all. */
export function isPortable({ tracked }: Target): boolean {
  return tracked.parent === null && tracked.kind !== 'room'
}
