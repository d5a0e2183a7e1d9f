// The land as people have changed it: the scene's own ground, plus a layer for each writer on each patch. A layer is an
// object that nobody is shown, so it is signed, spread, repaired and stored as any other. This is loaded with the first.
import type { GroundSquare } from '../../model/strokes.js'
import type { Done } from '../../model/world.js'
import type { LiveObject } from '../objects/live-object.js'
import { BRUSHES, colourOf, type StrokeKind } from './brushes.js'
import type { Grids } from './grids.js'
import type { Needs } from './needs.js'
import { OwnLayers } from './own-layers.js'
import { riseIn, type Patch } from './patch.js'
import { Patches } from './patches.js'
import { Sculptor } from './sculptor.js'
import { Standing } from './standing.js'
import { Subsidence } from './subsidence.js'

type Parts = Needs<
  | 'host'
  | 'neighbours'
  | 'store'
  | 'interest'
  | 'surroundings'
  | 'editor'
  | 'restorer'
  | 'keepers'
  | 'decrees'
  | 'plots'
  | 'waker'
  | 'hills'
  | 'sculpting'
  | 'peerKey'
>

export class Terrain {
  /** Rises whenever a height changes. */
  version = 0
  private readonly standing: Standing
  private readonly patches: Patches
  private readonly sculptor: Sculptor
  private readonly subsidence: Subsidence
  private isWriting = false

  constructor(private readonly parts: Parts) {
    this.standing = new Standing(parts)
    this.patches = new Patches(parts, this.standing, (patch, before) => this.changed(patch, before))
    this.sculptor = new Sculptor(parts, this.patches, this.standing, new OwnLayers(parts, this.patches, this.standing))
    this.subsidence = new Subsidence(parts, this.patches, this.ground)
    for (const object of parts.store.objects.values()) if (object.isLayer) this.notice(object)
  }

  /** Metres above the scene's own ground. */
  riseAt(x: number, z: number): number {
    return this.patches.riseAt(x, z)
  }

  paintAt(x: number, z: number): string | null {
    const [column, row] = [Math.round(x), Math.round(z)]
    const patch = this.patches.find(column, row)
    return patch ? colourOf(patch.grids.paint[patch.indexOf(column, row)]) : null
  }

  /** All that hold changes. */
  squares(): GroundSquare[] {
    return this.patches.all.flatMap(patch => (patch.isBlank ? [] : patch.square))
  }

  stroke(kind: StrokeKind, given: unknown, done: Done): void {
    const brush = BRUSHES[kind](given, { base: this.base, ground: this.ground })
    this.write(() => this.sculptor.stroke(brush, kind === 'sculpt', done))
  }

  undo(done: Done): boolean {
    return this.write(() => this.sculptor.undo(done))
  }

  /** For a layer that has come or changed. */
  notice(layer: LiveObject): void {
    this.patches.notice(layer)
  }

  /** Who may change a plot's land has changed; or with no plot, that of all. */
  outdate(plot?: string): void {
    for (const patch of this.patches.all)
      if (plot === undefined || this.standing.plotsOf(patch).includes(plot)) this.patches.outdate(patch)
  }

  /** Brings the ground in line with the two above. */
  settle(): void {
    this.patches.settle()
  }

  review(): void {
    this.patches.sweep()
    this.subsidence.review()
  }

  private readonly base = (x: number, z: number): number => this.parts.hills?.(x, z) ?? 0
  private readonly ground = (x: number, z: number): number => this.base(x, z) + this.riseAt(x, z)

  private write<T>(writing: () => T): T {
    this.settle()
    try {
      return writing()
    } finally {
      this.isWriting = true
      this.settle()
      this.isWriting = false
    }
  }

  private changed(patch: Patch, before: Grids): void {
    const { grids } = patch
    if (grids === before) return
    const moved = patch.points.filter((_, at) => riseIn(grids, at) !== riseIn(before, at))
    if (moved.length > 0) {
      this.version++
      this.subsidence.moved(moved, this.isWriting)
    } else if (grids.paint.every((paint, at) => paint === before.paint[at])) return
    this.parts.host.groundChanged?.(patch.square)
  }
}
