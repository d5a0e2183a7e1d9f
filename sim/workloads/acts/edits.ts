// Objects in a run of movement: peers spawn them before the measured time, and edit them during it.
import type { Vector3 } from '../../../overlay/index.js'
import { between, oneOf, someOf, streamFor, type Random } from '../../kernel/random.js'
import type { Watched } from '../../metrics/consistency.js'
import { ratio } from '../../metrics/histogram.js'
import type { Actors } from './actors.js'

const WATCHERS = 20
/** For a change to spread, and for a newcomer to get what is around it. */
const GRACE_MS = 1000
const ARRIVAL_GRACE_MS = 5000

export interface EditPlan {
  count: number
  editsPerSecond: number
}

interface Tracked {
  position: Vector3
  /** The spawn and the edits that were acknowledged, oldest first. */
  changes: Array<{ value: number; atMs: number }>
}

export class EditLoad<P extends Watched> {
  private readonly objects = new Map<string, Tracked>()
  private readonly random: Random
  private spawned = 0
  private edits = 0
  private due = 0
  private shown = 0

  constructor(
    private readonly actors: Actors<P>,
    private readonly plan: EditPlan,
    private readonly measureFromMs: number
  ) {
    this.random = streamFor(actors.settings.seed, 'furniture')
  }

  /** Of the objects within a watcher's radius, the share that it shows with an edit no older than is due. */
  get recall(): number | null {
    return ratio(this.shown, this.due)
  }

  /** The spawns fill the middle half of the time before the measured one. */
  step(): void {
    const { plan, measureFromMs, random } = this
    const { now, ready } = this.actors
    const share = Math.min(1, (2 * (now + 1)) / (measureFromMs + 1) - 0.5)
    while (ready.length > 0 && this.spawned < plan.count * share) this.spawn(oneOf(random, ready))
    const owed = (plan.editsPerSecond * (now - measureFromMs)) / 1000
    while (ready.length > 0 && this.edits < owed) this.edit(oneOf(random, ready))
  }

  sample(): void {
    const { now, peers, settings } = this.actors
    const settled = peers.filter(peer => !peer.isFrozen && now - peer.awakeSinceMs >= ARRIVAL_GRACE_MS)
    for (const watcher of someOf(this.random, settled, WATCHERS)) {
      const [x, , z] = watcher.position
      const values = this.actors.valuesOf(watcher)
      for (const [id, { position, changes }] of this.objects) {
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

  private spawn(peer: P): void {
    const { actors, random } = this
    const reach = actors.settings.aoi / 2
    const [x, , z] = peer.position
    const position: Vector3 = [x + between(random, -reach, reach), 0.5, z + between(random, -reach, reach)]
    this.spawned++
    actors.spawn(peer, position, id => this.objects.set(id, { position, changes: [{ value: 0, atMs: actors.now }] }))
  }

  private edit(peer: P): void {
    const { actors } = this
    const value = ++this.edits
    actors.edit(peer, this.random(), value, id => this.objects.get(id)?.changes.push({ value, atMs: actors.now }))
  }
}
