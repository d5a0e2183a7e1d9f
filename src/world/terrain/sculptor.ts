// Writes this peer's strokes on its own layers, and takes them back. A layer has one writer, so no stroke overwrites another.
import { LAYER_NAME } from '../../model/land.js'
import type { Json } from '../../model/objects.js'
import { forbidden, tooLarge, type Refusal } from '../../model/refusal.js'
import type { Done } from '../../model/world.js'
import { hashOfId, idFrom } from '../../wire/ids.js'
import type { Definition } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import { shareAt, type Brush } from './brushes.js'
import { blank, encoded, GROUPS, merged, type GridName, type Grids } from './grids.js'
import { MAX_DEVICES, MAX_LAYERS, MAX_STEP_PATCHES, MAX_UNDO } from './limits.js'
import type { Needs } from './needs.js'
import type { Patch } from './patch.js'
import type { Patches } from './patches.js'
import type { Standing } from './standing.js'

type Props = Readonly<Record<string, Json | undefined>>

/** By id: the layers that one undo puts back, each with its properties as they were. */
type Step = Map<string, { layer: LiveObject; before: Props }>

interface Write {
  readonly patch: Patch
  readonly layer: LiveObject | undefined
  readonly props: Props
}

type Parts = Needs<'store' | 'interest' | 'editor' | 'restorer' | 'decrees' | 'sculpting' | 'peerKey'>

export class Sculptor {
  /** The same after a restart, and another on each of a person's devices. */
  private readonly device: string
  /** Oldest first. */
  private readonly steps: Step[] = []

  constructor(
    private readonly parts: Parts,
    private readonly patches: Patches,
    private readonly standing: Standing
  ) {
    this.device = idFrom(parts.peerKey)
  }

  /** `isBlind` if the stroke does not depend on what others have done. Throws a `Refusal` before it changes anything. */
  stroke(brush: Brush, isBlind: boolean, done: Done): void {
    this.checkAllowed()
    const [x, , z] = brush.position
    const writes = this.patches.around(x, z, brush.radius).flatMap(patch => this.plan(brush, patch, isBlind))
    const last = this.steps.at(-1)
    const step: Step = brush.continues && last && last.size < MAX_STEP_PATCHES ? last : new Map()
    const answers = new Answers(done)
    for (const { patch, layer = this.begin(patch), props } of writes) {
      const before = layer.props
      this.write(layer, props, answers)
      if (!step.has(layer.id)) step.set(layer.id, { layer, before })
    }
    if (step !== last && this.steps.push(step) > MAX_UNDO) this.steps.shift()
    answers.close()
  }

  /** Says whether there was a stroke to take back. */
  undo(done: Done): boolean {
    this.checkAllowed()
    const step = this.steps.at(-1)
    const answers = new Answers(done)
    for (const { layer: former, before } of step?.values() ?? []) {
      const layer = this.held(former)
      for (const names of layer.isDead ? [] : GROUPS)
        if (names.some(name => before[name] !== layer.props[name]))
          this.write(layer, Object.fromEntries(names.map(name => [name, before[name]])), answers)
    }
    this.steps.pop()
    answers.close()
    return step !== undefined
  }

  private checkAllowed(): void {
    const { sculpting, decrees, person, editor } = this.parts
    if (!sculpting) throw forbidden("This world's scene forbids changes to the land.")
    if (decrees.banned.has(person)) throw forbidden('This person is banned from the world.')
    editor.checkRoom()
  }

  private plan(brush: Brush, patch: Patch, isBlind: boolean): Write[] {
    const { store, interest } = this.parts
    const { side } = patch
    const points = patch.points
      .map(([x, z], at) => ({ at, x, z, share: shareAt(brush, x, z) }))
      .filter(({ share }) => share > 0)
    if (points.length === 0) return []
    const isNear = interest.follows(store.tileAt(store.tileIdOf(patch.centre, 0)))
    if (!isNear && !isBlind) throw forbidden('Land can be flattened or painted only from near it, and from outdoors.')
    const closed = this.standing.closedPoints(patch)
    if (points.some(({ at }) => closed?.[at]))
      throw forbidden("The stroke would touch another person's home, where only they and their guests change the land.")
    const layer = this.layerOn(patch, isNear)
    if (!layer && !this.standing.hasRoomOn(patch)) throw tooLarge(`This land bears ${MAX_LAYERS} people's changes.`)
    const own: Grids = { ...blank(side), ...(layer && this.standing.gridsOf(layer, patch)) }
    const rivals = this.standing.layersOn(patch).filter(one => one.layer !== layer)
    const changed = Object.entries(brush.apply({ patch, points, own, others: merged(rivals, side) }))
    if (changed.every(([name, grid]) => grid.every((value, at) => value === own[name as GridName][at]))) return []
    return [{ patch, layer, props: Object.fromEntries(changed.map(([name, grid]) => [name, encoded(grid, side)])) }]
  }

  /** The one that this device writes on, if there is one yet. */
  private layerOn(patch: Patch, isNear: boolean): LiveObject | undefined {
    const { person, store, restorer } = this.parts
    const isOwn = (definition: Definition): boolean =>
      definition.person === person && definition.blueprint.props?.device === this.device
    const persons = (): LiveObject[] =>
      this.standing.layersOn(patch).flatMap(({ layer }) => (layer.owner === person ? layer : []))
    const own = (): LiveObject | undefined => persons().find(({ definition }) => isOwn(definition))
    // After a restart, or far away, only the disk may have it.
    if (!own()) {
      for (const found of restorer.adoptStored(store.tileIdOf(patch.centre, 0), isOwn))
        if (found.isLayer) this.patches.notice(found)
      this.patches.settle()
    }
    const all = persons()
    const shared = isNear && all.length >= MAX_DEVICES ? all.at(hashOfId(this.device) % all.length) : undefined
    const layer = own() ?? shared
    return layer && this.held(layer)
  }

  private begin({ centre }: Patch): LiveObject {
    const props = { device: this.device }
    return this.parts.editor.spawn({ name: LAYER_NAME, shape: 'none', position: centre, props })
  }

  /** The store may have dropped it since. */
  private held({ id, proofs }: LiveObject): LiveObject {
    const { store, now } = this.parts
    const layer = store.absorb(id, proofs, () => now).object
    if (!layer) throw tooLarge('There are too many objects around to change the land.')
    return layer
  }

  private write(layer: LiveObject, props: Props, answers: Answers): void {
    this.parts.editor.set(layer, { props }, answers.next())
    this.patches.notice(layer)
  }
}

/** Makes one answer of several: the first refusal, once all are in. */
class Answers {
  private open = 1
  private refusal: Refusal | undefined = undefined

  constructor(private readonly done: Done) {}

  next(): Done {
    this.open++
    return refusal => this.close(refusal)
  }

  close(refusal?: Refusal): void {
    this.refusal ??= refusal
    if (--this.open === 0) this.done(this.refusal)
  }
}
