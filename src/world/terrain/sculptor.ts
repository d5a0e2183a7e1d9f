// Writes this peer's strokes on its own layers, and takes them back.
import { ensure } from '../../model/lists.js'
import type { Json } from '../../model/objects.js'
import { forbidden, tooLarge, type Refusal } from '../../model/refusal.js'
import type { Done } from '../../model/world.js'
import type { LiveObject } from '../objects/live-object.js'
import { shareAt, type Brush } from './brushes.js'
import { blank, encoded, GROUPS, merged, type GridName, type Grids } from './grids.js'
import { MAX_LAYERS, MAX_STEP_PATCHES, MAX_UNDO } from './limits.js'
import type { Needs } from './needs.js'
import type { OwnLayers } from './own-layers.js'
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

type Parts = Needs<'store' | 'interest' | 'editor' | 'decrees' | 'sculpting'>

export class Sculptor {
  /** Oldest first. */
  private readonly steps: Step[] = []
  /** The one that a stroke may continue. */
  private open: Step | undefined = undefined

  constructor(
    private readonly parts: Parts,
    private readonly patches: Patches,
    private readonly standing: Standing,
    private readonly own: OwnLayers
  ) {}

  /** `isBlind` if the stroke does not depend on what others have done. Throws a `Refusal` before it changes anything. */
  stroke(brush: Brush, isBlind: boolean, done: Done): void {
    if (!brush.continues || (this.open?.size ?? 0) >= MAX_STEP_PATCHES) this.open = undefined
    this.checkAllowed()
    const [x, , z] = brush.position
    const writes = this.patches.around(x, z, brush.radius).flatMap(patch => this.plan(brush, patch, isBlind))
    this.parts.editor.checkRoom(2 * writes.length)
    const layers = writes.map(({ patch, layer }) => layer ?? this.own.begin(patch))
    const step = (this.open ??= this.beginStep())
    const answers = new Answers(done)
    for (const [at, layer] of layers.entries()) {
      ensure(step, layer.id, () => ({ layer, before: layer.props }))
      this.write(layer, writes[at].props, answers)
    }
    answers.close()
  }

  /** Says whether there was a stroke to take back. */
  undo(done: Done): boolean {
    this.checkAllowed()
    const step = this.steps.at(-1)
    this.parts.editor.checkRoom(GROUPS.length * (step?.size ?? 0))
    const answers = new Answers(done)
    for (const { layer: former, before } of step?.values() ?? []) {
      const layer = this.own.held(former)
      for (const names of layer.isDead ? [] : GROUPS)
        if (names.some(name => before[name] !== layer.props[name]))
          this.write(layer, Object.fromEntries(names.map(name => [name, before[name]])), answers)
    }
    this.steps.pop()
    this.open = undefined
    answers.close()
    return step !== undefined
  }

  private beginStep(): Step {
    const step: Step = new Map()
    if (this.steps.push(step) > MAX_UNDO) this.steps.shift()
    return step
  }

  private checkAllowed(): void {
    const { sculpting, decrees, person } = this.parts
    if (!sculpting) throw forbidden("This world's scene forbids changes to the land.")
    if (decrees.banned.has(person)) throw forbidden('This person is banned from the world.')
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
    const layer = this.own.find(patch)
    if (!layer && !this.standing.hasRoomOn(patch)) throw tooLarge(`This land bears ${MAX_LAYERS} people's changes.`)
    const own: Grids = { ...blank(side), ...(layer && this.standing.gridsOf(layer, patch)) }
    const rivals = this.standing.layersOn(patch).filter(one => one.layer.id !== layer?.id)
    const { topRank } = this.standing
    const others = merged(rivals, side, topRank)
    const changed = Object.entries(brush.apply({ patch, points, own, others, topRank }))
    if (changed.every(([name, grid]) => grid.every((value, at) => value === own[name as GridName][at]))) return []
    return [{ patch, layer, props: Object.fromEntries(changed.map(([name, grid]) => [name, encoded(grid, side)])) }]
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
