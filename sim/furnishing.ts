// Objects in a run of movement: peers spawn them before the measured time, and edit them during it.
import type { Vector3 } from '../overlay/index.js'
import { between, oneOf, someOf, streamFor, type Random } from './chance.js'
import type { Engine } from './engine.js'
import { ratio } from './metrics/histogram.js'
import type { Peer } from './peer.js'

const WATCHERS = 20
/** For a change to spread, and for a newcomer to get what is around it. */
const GRACE_MS = 1000
const ARRIVAL_GRACE_MS = 5000
const STEP_MS = 100

export interface Furniture {
  count: number
  editsPerSecond: number
}

interface Thing {
  id: string
  position: Vector3
  /** The spawn and the edits that were acknowledged, oldest first. */
  changes: Array<{ value: number; atMs: number }>
}

export class Furnishing {
  private readonly things = new Map<string, Thing>()
  private readonly random: Random
  private spawned = 0
  private edits = 0
  private due = 0
  private shown = 0

  /** The spawns fill the middle half of the time before `measureFromMs`. */
  constructor(
    private readonly engine: Engine,
    { count, editsPerSecond }: Furniture,
    measureFromMs: number
  ) {
    this.random = streamFor(engine.settings.seed, 'furniture')
    const step = (): void => {
      const peers = engine.peers.filter(peer => !peer.isFrozen && peer.overlay.isPlaced)
      const share = Math.min(1, (2 * (engine.now + 1)) / (measureFromMs + 1) - 0.5)
      while (peers.length > 0 && this.spawned < count * share) this.spawn(oneOf(this.random, peers))
      const owed = (editsPerSecond * (engine.now - measureFromMs)) / 1000
      while (peers.length > 0 && this.edits < owed) this.edit(oneOf(this.random, peers))
      engine.wheel.after(STEP_MS, step)
    }
    engine.wheel.after(STEP_MS, step)
  }

  /** Of the objects within a watcher's radius, the share that it shows with an edit no older than is due. */
  get recall(): number | null {
    return ratio(this.shown, this.due)
  }

  sample(): void {
    const { now, peers, settings } = this.engine
    const settled = peers.filter(peer => !peer.isFrozen && now - peer.awakeSinceMs >= ARRIVAL_GRACE_MS)
    for (const watcher of someOf(this.random, settled, WATCHERS)) {
      const [x, , z] = watcher.position
      const values = new Map(watcher.world.look(watcher.now).map(({ id, props }) => [id, Number(props.value)]))
      watcher.arm()
      for (const { id, position, changes } of this.things.values()) {
        if (Math.hypot(position[0] - x, position[2] - z) > settings.aoi) continue
        const latest = changes.findLast(({ atMs }) => now - atMs >= GRACE_MS)
        if (!latest) continue
        this.due++
        // Of two edits that did not know of each other, either may stand.
        const oldest = changes.find(({ atMs }) => latest.atMs - atMs < GRACE_MS)!
        if ((values.get(id) ?? -1) >= oldest.value) this.shown++
      }
    }
  }

  private spawn(peer: Peer): void {
    const { engine, random } = this
    const reach = engine.settings.aoi / 2
    const [x, , z] = peer.position
    const position: Vector3 = [x + between(random, -reach, reach), 0.5, z + between(random, -reach, reach)]
    this.spawned++
    const changes: Thing['changes'] = []
    const id = peer.world.spawn(peer.now, { position, shared: true, props: { value: 0 } }, refusal => {
      if (!refusal) changes.push({ value: 0, atMs: engine.now })
    })
    this.things.set(id, { id, position, changes })
    peer.arm()
  }

  private edit(peer: Peer): void {
    const value = ++this.edits
    const object = oneOf(this.random, peer.world.look(peer.now)) as { id: string } | undefined
    if (!object) return
    peer.world.set(peer.now, object.id, { props: { value } }, refusal => {
      if (!refusal) this.things.get(object.id)!.changes.push({ value, atMs: this.engine.now })
    })
    peer.arm()
  }
}
