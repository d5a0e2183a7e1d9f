// A sleeping body has no authority and costs nothing. Whoever disturbs it takes it, with all that it touches.
import type { Core } from '../core.js'
import { add, length } from '../maths.js'
import type { Vector3 } from '../model.js'
import type { Entry } from '../store/entry.js'
import { frameOf, radiusOf, restingFrame } from '../store/frames.js'
import { Spheres, type Sphere } from './spheres.js'
import { AVATAR_HEIGHT } from './walls.js'

/** Slower things only lean. */
const MIN_SPEED = 0.2
/** Until the next look, and a little. */
const LOOK_AHEAD_SECONDS = 0.15
const MARGIN_METRES = 0.05

export class Waking {
  private sleepers = new Spheres<Entry>([])
  private builtFrom: readonly Entry[] | undefined = undefined

  constructor(private readonly core: Core) {}

  tick(): void {
    const { streaming, authority, surroundings } = this.core
    if (this.index().all.length === 0) return
    const { position, velocity } = surroundings.avatars[0]
    this.ahead(add(position, [0, AVATAR_HEIGHT / 2, 0]), AVATAR_HEIGHT / 2, velocity, 0)
    for (const entry of Array.from(streaming.driven)) {
      const { velocity, spin } = authority.latestPose(entry)
      if (!entry.blueprint.body && entry.children.length === 0) continue
      for (const part of solidParts(entry)) {
        const frame = frameOf(part, one => authority.latestPose(one))
        const radius = radiusOf(part, frame)
        this.ahead(frame.position, radius, velocity, length(spin) * radius)
      }
    }
  }

  /** For a body that has been taken up, or that was at `position` until it was moved or removed. */
  around(entry: Entry, position = restingFrame(entry).position): void {
    this.rouse(this.index().touching(position, radiusOf(entry, restingFrame(entry)) + MARGIN_METRES))
  }

  /** At its authority. */
  wake(entry: Entry): void {
    if (!entry.run?.isAsleep) return
    entry.run.isAsleep = false
    this.core.authority.checkpoint(entry)
  }

  private ahead(centre: Readonly<Vector3>, radius: number, velocity: Readonly<Vector3>, rimSpeed: number): void {
    const speed = length(velocity)
    if (speed + rimSpeed < MIN_SPEED) return
    const middle = add(centre, velocity, LOOK_AHEAD_SECONDS / 2)
    this.rouse(this.index().touching(middle, radius + (speed * LOOK_AHEAD_SECONDS) / 2))
  }

  private rouse(seeds: ReadonlyArray<Sphere<Entry>>): void {
    const { authority, asking, stewarding } = this.core
    const fresh = seeds.filter(({ item }) => isDormant(item) && !asking.isAsking(item))
    for (const { item: entry } of fresh.length > 0 ? this.sleepers.chain(fresh, new Set()) : []) {
      if (!isDormant(entry) || this.core.hands.has(entry)) continue
      if (entry.run) this.wake(entry)
      else if (entry.state && entry.state.mode !== 'free') {
        if (!asking.isAsking(entry)) asking.ask(entry, { verb: 'wake' })
      } else if (stewarding.isAcquainted(entry.shelf)) authority.seize(entry, 'stewarded', 0)
    }
  }

  private index(): Spheres<Entry> {
    const { solids } = this.core.surroundings
    if (solids === this.builtFrom) return this.sleepers
    this.builtFrom = solids
    const spheres = solids.filter(isDormant).map(item => {
      const frame = restingFrame(item)
      return { item, centre: frame.position, radius: radiusOf(item, frame) + MARGIN_METRES }
    })
    return (this.sleepers = new Spheres(spheres))
  }
}

/** Asleep, or not yet taken up by anyone. */
function isDormant(entry: Entry): boolean {
  return entry.isDynamic && !entry.isDead && (entry.isAsleep || (entry.state?.mode ?? 'free') === 'free')
}

function solidParts(entry: Entry): Entry[] {
  return [...(entry.blueprint.body ? [entry] : []), ...entry.children.flatMap(solidParts)]
}
