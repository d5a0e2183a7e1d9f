// What the application gets to see of the objects.
import { LOOK_REACH } from '../../../overlay/index.js'
import { compose, type Frame } from '../../crdt/frames.js'
import { length, scaled } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import type { ObjectView } from '../../model/world.js'
import { isId, sceneObjectId } from '../../wire/ids.js'
import type { Pose } from '../../wire/records.js'
import type { LiveObject, Shown } from './live-object.js'
import type { Needs } from './needs.js'

type Parts = Needs<'overlay' | 'neighbours' | 'hands' | 'poses' | 'drives' | 'store' | 'interest' | 'surroundings'>

export class Views {
  constructor(private readonly parts: Parts) {}

  look(): ObjectView[] {
    const { objects } = this.parts.surroundings
    const here = this.here()
    const views: ObjectView[] = []
    const parents = new Set<LiveObject | undefined>()
    // Backward, so that a part which is in sight brings in the object that carries it.
    for (let i = objects.length - 1; i >= 0; i--) {
      const object = objects[i]
      const view = this.of(object)
      if (!this.isInSight(object, view, here) && !parents.has(object)) continue
      if (!object.leads) parents.add(object.parent)
      views.push(view)
    }
    return views.reverse()
  }

  sees(object: LiveObject): boolean {
    return this.parts.interest.follows(object.tile) && this.isInSight(object, this.of(object), this.here())
  }

  /** By id, else the scene's object of that name, else the nearest. */
  resolve(idOrName: string): LiveObject | undefined {
    const { store, surroundings, interest } = this.parts
    const known = store.objects.get(isId(idOrName) ? idOrName : sceneObjectId(idOrName))
    // What was handed on, and is not there when this peer comes back, has since gone elsewhere.
    const hasGone = known?.isParked && !known.isOfScene && interest.follows(known.tile)
    const isReleased = known?.definition.revised?.isRetired && known.isDead
    if (known && !isReleased) return known.isDead || known.isLayer || hasGone ? undefined : known
    const here = this.here()
    const namesakes = surroundings.objects.filter(({ blueprint }) => blueprint.name === idOrName)
    return namesakes.sort((a, b) => squareTo(this.of(a), here) - squareTo(this.of(b), here)).at(0)
  }

  /** After its definition has changed, which its hash does not show. */
  forget(object: LiveObject): void {
    object.shown = undefined
  }

  of(object: LiveObject): ObjectView {
    return this.show(object).view
  }

  /** As it is shown now. Scenery that cannot move is worked out once. */
  frameOf(object: LiveObject): Frame {
    return ((object.isFixture && object.shown) || this.show(object)).frame
  }

  private show(object: LiveObject): Shown {
    const { now, poses, drives } = this.parts
    const { hash, shown } = object
    const parent = object.parent && this.show(object.parent)
    const holder = this.holderOf(object)
    const isSame = shown?.hash === hash && shown.parent === parent && shown.view.holder === holder
    if (isSame && shown.at === now && !drives.has(object)) return shown
    const pose = poses.shown(object, now)
    if (isSame && isSamePose(shown.pose, pose)) return shown
    const { id, owner, blueprint, size, scale } = object
    const frame = compose(parent?.frame, pose, scale)
    const [position, rotation] = [frozenCopy(pose.position), frozenCopy(pose.rotation)]
    const view: ObjectView = Object.freeze({
      id,
      name: blueprint.name ?? '',
      owner,
      parent: object.parent?.id ?? null,
      position,
      rotation,
      scale,
      worldPosition: parent ? frozenCopy(frame.position) : position,
      worldRotation: parent ? frozenCopy(frame.rotation) : rotation,
      worldSize: isSame ? shown.view.worldSize : Object.freeze(scaled(size, frame.scale)),
      shape: object.shape,
      size: isSame ? shown.view.size : frozenCopy(size),
      props: object.props,
      shared: blueprint.shared ?? false,
      lasting: !object.isTied,
      container: blueprint.container ?? false,
      body: blueprint.body ?? null,
      behaviours: shown?.view.behaviours ?? Object.freeze(blueprint.behaviours?.map(({ type }) => type) ?? []),
      holder
    })
    // A change of authority alone, its own or its parent's, is nothing that the application can see.
    const mayBeSame = shown && (shown.hash !== hash || (parent !== shown.parent && parent?.view === shown.parent?.view))
    const isUnchanged = mayBeSame && JSON.stringify(shown.view) === JSON.stringify(view)
    return (object.shown = { view: isUnchanged ? shown.view : view, frame, hash, pose, parent, at: now })
  }

  private holderOf(object: LiveObject): string | null {
    const { hands, peerId, incarnation, neighbours } = this.parts
    const { state } = object
    if (hands.isHolding(object)) return peerId
    if (!state || !object.isInHand || state.authority === incarnation) return null
    const person = state.incarnation === state.authority ? state.person : null
    return neighbours.peer(state.authority)?.peerRecord?.id ?? person
  }

  private here(): Readonly<Vector3> {
    return this.parts.overlay.self(this.parts.now).position
  }

  /** Scenery counts from its edge, so that a long wall does not vanish while one walks along it. */
  private isInSight(object: LiveObject, view: ObjectView, here: Readonly<Vector3>): boolean {
    const { aoi } = this.parts.rules
    const square = squareTo(view, here)
    return square <= (LOOK_REACH * aoi) ** 2 || (object.isFixture && square <= (aoi + length(view.worldSize) / 2) ** 2)
  }
}

function squareTo({ worldPosition }: ObjectView, here: Readonly<Vector3>): number {
  return (worldPosition[0] - here[0]) ** 2 + (worldPosition[2] - here[2]) ** 2
}

function isSamePose(a: Pose, b: Pose): boolean {
  return a === b || (isEqual(a.position, b.position) && isEqual(a.rotation, b.rotation))
}

function isEqual(a: readonly number[], b: readonly number[]): boolean {
  return a.every((part, index) => part === b[index])
}

/** A copy, since the engine's own arithmetic slows down on frozen arrays. */
function frozenCopy<T extends readonly number[]>(parts: T): T {
  return Object.freeze(parts.slice()) as T
}
