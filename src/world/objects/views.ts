// What the application gets to see of the objects.
import { LOOK_REACH } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { length, scaled } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { isId, sceneObjectId } from '../../wire/ids.js'
import type { Pose } from '../../wire/records.js'
import type { Entry } from './live-object.js'
import { compose, type Frame } from '../../crdt/frames.js'
import type { Holding, ObjectView } from '../types.js'

/** A view, with all that it was made from. */
export interface Shown {
  view: ObjectView
  frame: Frame
  hash: number
  pose: Pose
  parent: Shown | undefined
  at: number
}

export class Views {
  constructor(private readonly core: Core) {}

  look(): ObjectView[] {
    const { entries } = this.core.surroundings
    const here = this.here()
    const views: ObjectView[] = []
    const parents = new Set<Entry | undefined>()
    // Backward, so that a part which is in sight brings in the object that carries it.
    for (let i = entries.length - 1; i >= 0; i--) {
      const entry = entries[i]
      if (!parents.has(entry) && !this.isInSight(entry, here)) continue
      if (!entry.leads) parents.add(entry.parent)
      views.push(this.of(entry))
    }
    return views.reverse()
  }

  sees(entry: Entry): boolean {
    return this.core.plans.follows(entry.shelf) && this.isInSight(entry, this.here())
  }

  /** By id, else the scene's object of that name, else the nearest. */
  resolve(idOrName: string): Entry | undefined {
    const { store, surroundings, plans } = this.core
    const known = store.entries.get(isId(idOrName) ? idOrName : sceneObjectId(idOrName))
    // What was handed on, and is not there when this peer comes back, has since gone elsewhere.
    const hasGone = known?.parkedAt !== undefined && !known.isOfScene && plans.follows(known.shelf)
    if (known) return known.isDead || hasGone ? undefined : known
    const here = this.here()
    const namesakes = surroundings.entries.filter(({ blueprint }) => blueprint.name === idOrName)
    return namesakes.sort((a, b) => this.metresTo(a, here) - this.metresTo(b, here)).at(0)
  }

  holdings(withHandedOn: boolean): Holding[] {
    const { store, stewarding } = this.core
    return [...store.entries.values()]
      .filter(entry => entry.parkedAt === undefined || (withHandedOn && entry.isInDoubt && !entry.hasVanished))
      .map(entry => ({
        view: this.of(entry),
        isRemoved: entry.isDead,
        authority: stewarding.authorityOf(entry),
        isRunning: entry.run !== undefined,
        epoch: entry.state?.epoch ?? 0,
        hash: entry.hash,
        lagMs: entry.track?.lagMs ?? 0
      }))
  }

  /** As it is shown. */
  poseOf({ drive, track, anchor }: Entry, at: number): Pose {
    return drive?.poseAt(at, this.core.gravity) ?? track?.shownPose(at, this.core.gravity) ?? anchor
  }

  of(entry: Entry): ObjectView {
    return this.show(entry).view
  }

  private show(entry: Entry): Shown {
    const { now } = this.core
    const { shown, hash, id, owner, blueprint, size, scale } = entry
    const parent = entry.parent && this.show(entry.parent)
    const holder = this.holderOf(entry)
    const isSame = shown?.hash === hash && shown.parent === parent && shown.view.holder === holder
    if (isSame && shown.at === now && !entry.drive) return shown
    const pose = this.poseOf(entry, now)
    if (isSame && isEqual(shown.pose.position, pose.position) && isEqual(shown.pose.rotation, pose.rotation))
      return shown
    const frame = compose(parent?.frame, pose, scale)
    const [position, rotation] = [sealed(pose.position), sealed(pose.rotation)]
    const view: ObjectView = Object.freeze({
      id,
      name: blueprint.name ?? '',
      owner,
      parent: entry.parent?.id ?? null,
      position,
      rotation,
      scale,
      worldPosition: parent ? sealed(frame.position) : position,
      worldRotation: parent ? sealed(frame.rotation) : rotation,
      worldSize: isSame ? shown.view.worldSize : Object.freeze(scaled(size, frame.scale)),
      shape: entry.shape,
      size: isSame ? shown.view.size : sealed(size),
      props: entry.props,
      shared: blueprint.shared ?? false,
      lasting: !entry.isTied,
      container: blueprint.container ?? false,
      body: blueprint.body ?? null,
      behaviours: shown?.view.behaviours ?? Object.freeze(blueprint.behaviours?.map(({ type }) => type) ?? []),
      holder
    })
    // A change of authority alone is nothing that the application can see.
    const isUnchanged = shown && shown.hash !== hash && JSON.stringify(shown.view) === JSON.stringify(view)
    return (entry.shown = { view: isUnchanged ? shown.view : view, frame, hash, pose, parent, at: now })
  }

  private holderOf(entry: Entry): string | null {
    const { hands, peerId, plans, tag } = this.core
    const { state } = entry
    if (hands.isHolding(entry)) return peerId
    if (!state || !entry.isInHand || state.authority === tag) return null
    return plans.peer(state.authority)?.card?.id ?? (state.tag === state.authority ? state.person : null)
  }

  private here(): Readonly<Vector3> {
    return this.core.overlay.self(this.core.now).position
  }

  /** Scenery counts from its edge, so that a long wall does not vanish while one walks along it. */
  private isInSight(entry: Entry, here: Readonly<Vector3>): boolean {
    const radius = entry.isFixture ? length(this.of(entry).worldSize) / 2 : 0
    const { aoi } = this.core.rules
    return this.metresTo(entry, here) <= Math.max(LOOK_REACH * aoi, aoi + radius)
  }

  private metresTo(entry: Entry, [x, , z]: Readonly<Vector3>): number {
    const { worldPosition } = this.of(entry)
    return Math.hypot(worldPosition[0] - x, worldPosition[2] - z)
  }
}

function isEqual(a: readonly number[], b: readonly number[]): boolean {
  return a === b || a.every((part, index) => part === b[index])
}

/** A copy, since the engine's own arithmetic slows down on frozen arrays. */
function sealed<T extends readonly number[]>(parts: T): T {
  return Object.freeze(parts.slice()) as T
}
