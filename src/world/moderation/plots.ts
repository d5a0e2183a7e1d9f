// A home is one tile. Every viewer hides what anyone but its owner and their guests has put there, or over it.
import { KeyedBuckets } from '../../../overlay/index.js'
import { compose, frameOf, type Frame } from '../../crdt/frames.js'
import type { Blueprint } from '../../model/blueprint.js'
import { isLayer } from '../../model/land.js'
import { ensure } from '../../model/lists.js'
import { length, UPRIGHT, ZERO } from '../../model/maths.js'
import type { Home, ObjectChanges, Vector3 } from '../../model/objects.js'
import { forbidden, Refusal } from '../../model/refusal.js'
import { valueOf } from '../../wire/ledger-values.js'
import { unlessMalformed } from '../../wire/schema.js'
import type { LiveObject } from '../objects/live-object.js'
import { cellsCovered, covers, type Solid, type Square } from './footprint.js'
import type { Needs } from './needs.js'

const ASK_RATE = { burst: 3, perSecond: 0.1 }
/** A shape may reach this far over a plot's edge, so that a wall can stand on the boundary. */
const OVERHANG_METRES = 0.5

type Looks = Omit<ObjectChanges, 'props'>

/** An object where it was put. One with no parent also stands on the plot of its centre, whatever its shape. */
interface Placed extends Solid {
  readonly isRoot: boolean
}

const frameAsPut = (object: LiveObject): Frame => frameOf(object, ({ origin }) => origin)

function placed(object: LiveObject, above = object.parent && frameAsPut(object.parent), looks: Looks = {}): Placed {
  const { shape = object.shape, size = object.size, scale = object.scale } = looks
  return { frame: compose(above, { ...object.origin, ...looks }, scale), shape, size, isRoot: !object.parent }
}

function withParts({ children }: LiveObject, placement: Placed): Placed[] {
  return [placement, ...children.flatMap(part => (part.removal ? [] : withParts(part, placed(part, placement.frame))))]
}

/** A part is there by the right of the whole that it belongs to, unless that is the scene's. */
function wholeOf(object: LiveObject): LiveObject {
  return object.parent && !object.parent.isOfScene ? wholeOf(object.parent) : object
}

/** It may stand wherever one of these may build. */
function buildersOf(object: LiveObject): string[] {
  const { placer, owner, blueprint } = wholeOf(object)
  return blueprint.shared ? [placer] : [placer, owner]
}

type Parts = Needs<'decrees' | 'ledger' | 'proofs' | 'neighbours' | 'store' | 'interest' | 'listener' | 'terrain'>

export class Plots {
  /** The objects that claim to mark each plot, the first seen first. */
  private readonly markers = new Map<string, LiveObject[]>()
  private readonly marked = new WeakMap<LiveObject, { plot: string; hash: number; isDead: boolean }>()
  /** Whether its keepers have named it as its plot's. */
  private readonly verdicts = new WeakMap<LiveObject, boolean>()
  /** Where each object with parts was when those were last judged. */
  private readonly framed = new WeakMap<LiveObject, string>()
  private readonly allowance = new KeyedBuckets<string>(ASK_RATE)

  constructor(private readonly parts: Parts) {}

  at(position: Readonly<Vector3>): string {
    const { tileX, tileZ } = this.parts.store.tileIdOf(position, 0)
    return `${tileX},${tileZ}`
  }

  describe(owner: string, { plot, guests }: { plot: string; guests: readonly string[] }): Home {
    const { tileMetres: size } = this.parts
    const [x, z] = plot.split(',').map(tile => (Number(tile) + 0.5) * size)
    return { owner, position: [x, 0, z], size, guests: [...guests] }
  }

  /** Throws unless this peer's person may build that there. */
  checkSpawn(blueprint: Blueprint, parent: LiveObject | undefined): void {
    if (this.markers.size === 0 || isLayer(blueprint)) return
    const { position = ZERO, rotation = UPRIGHT, scale = 1, shape = 'box', size = [1, 1, 1] } = blueprint
    const frame = compose(parent && frameAsPut(parent), { position, rotation }, scale)
    const builders = parent && !parent.isOfScene ? buildersOf(parent) : [this.parts.person]
    this.refuse(this.trespassed({ frame, shape, size, isRoot: !parent }, builders))
  }

  /** Throws if the change would put the object, or a part of it, on another's plot, or on more of one. */
  checkChange(object: LiveObject, looks: Looks): void {
    this.refuse(this.trespassedAfter(object, looks))
  }

  allows(object: LiveObject, looks: Looks): boolean {
    return this.trespassedAfter(object, looks).length === 0
  }

  /** A claim must not hide what others have built. */
  checkVacant(plot: string, guests: readonly string[]): void {
    const { person, interest, store, neighbours } = this.parts
    if (!interest.follows(store.tileAt(store.tileIdOf(this.interiorOf(plot).centre, neighbours.self.zone))))
      throw forbidden('A plot can be claimed only from near it.')
    const isOthers = (object: LiveObject): boolean =>
      ![person, ...guests].includes(wholeOf(object).placer) && !object.isDead && object.isLasting
    if (this.standingOn(plot).some(isOthers)) throw new Refusal('taken', 'Others have built on that plot.')
  }

  /** By where it was put, so that what merely rolls or is carried in stays. Changed land is judged point by point. */
  bars(object: LiveObject): boolean {
    if (this.markers.size === 0 || object.isOfScene || object.isLayer) return false
    const [placement, builders] = [placed(object), buildersOf(object)]
    return this.trespassed(placement, builders).some(plot => {
      // An overhang may be older than a claim that did not check for it, and its builder must see it to mend it.
      const isCleared = this.markerOf(plot)!.blueprint.size !== undefined
      if (!this.isCentredOn(placement, plot) && (!isCleared || builders.includes(this.parts.person))) return false
      return this.isProven(plot)
    })
  }

  markerOf(plot: string): LiveObject | undefined {
    return this.claimants(plot).at(0)
  }

  /** Whether it is a home in which the person may not build. */
  isClosed(plot: string, person: string): boolean {
    const marker = this.markerOf(plot)
    return !!marker && person !== marker.owner && !marker.ownership.latest!.home!.guests.includes(person)
  }

  /** Unless certificates prove their descent, anyone can certify a marker, and the true keepers are asked first. */
  isProven(plot: string): boolean {
    if (this.verdicts.get(this.markerOf(plot)!)) return true
    this.confirm(plot)
    return this.parts.proofs.provenance.needsDescent && this.parts.ledger.status.current?.running === false
  }

  /** For any object that has changed. */
  notice(object: LiveObject): void {
    this.reviewParts(object)
    const [former, plot] = [this.marked.get(object), object.ownership.latest?.home?.plot]
    const { hash, isDead } = object
    if (former ? former.hash === hash && former.isDead === isDead : !plot) return
    this.marked.set(object, { plot: plot ?? former!.plot, hash, isDead })
    if (plot && !this.markers.get(plot)?.includes(object)) ensure(this.markers, plot, () => []).push(object)
    for (const changed of new Set([former?.plot, plot])) if (changed) this.review(changed)
  }

  sweep(): void {
    const { objects } = this.parts.store
    for (const [plot, markers] of this.markers) {
      const held = markers.filter(marker => objects.get(marker.id) === marker)
      if (held.length > 0) this.markers.set(plot, held)
      else this.markers.delete(plot)
    }
  }

  private claimants(plot: string): LiveObject[] {
    const stands = (marker: LiveObject): boolean =>
      marker.ownership.latest?.home?.plot === plot &&
      this.verdicts.get(marker) !== false &&
      !marker.isDead &&
      !this.parts.decrees.evicted.has(marker.owner) &&
      this.at(marker.origin.position) === plot
    return this.markers.get(plot)?.filter(stands) ?? []
  }

  private isCentredOn({ isRoot, frame }: Placed, plot: string): boolean {
    return isRoot && this.at(frame.position) === plot
  }

  private isOn(placement: Placed, plot: string): boolean {
    return this.isCentredOn(placement, plot) || covers(placement, this.interiorOf(plot))
  }

  private interiorOf(plot: string): Square {
    const { position, size } = this.describe('', { plot, guests: [] })
    return { centre: position, half: Math.max(0, size / 2 - OVERHANG_METRES) }
  }

  /** The plots within its reach, or all that are marked if those are fewer. */
  private plotsNear({ frame, size }: Placed): string[] {
    const { tileMetres } = this.parts
    const radius = (length(size) * frame.scale) / 2
    const [[west, east], [north, south]] = [0, 2].map(axis =>
      [-radius, radius].map(side => Math.floor((frame.position[axis] + side) / tileMetres))
    )
    if ((east - west + 1) * (south - north + 1) > this.markers.size) return [...this.markers.keys()]
    const plots: string[] = []
    for (let x = 0; x <= east - west; x++)
      for (let z = 0; z <= south - north; z++) plots.push(`${west + x},${north + z}`)
    return plots
  }

  /** The homes that it is on, and where none of the builders may build. */
  private trespassed(placement: Placed, builders: readonly string[]): string[] {
    return this.plotsNear(placement).filter(
      plot => builders.every(person => this.isClosed(plot, person)) && this.isOn(placement, plot)
    )
  }

  private trespassedAfter(object: LiveObject, looks: Looks): string[] {
    if (this.markers.size === 0 || Object.keys(looks).length === 0) return []
    const isPlacing = looks.position !== undefined && wholeOf(object) === object
    if (object.isOfScene && !isPlacing) return []
    const builders = isPlacing ? [this.parts.person] : buildersOf(object)
    const [before, after] = [{}, looks].map(some => withParts(object, placed(object, undefined, some)))
    // Mending can take several steps, so what reaches over already may go on covering as much.
    return [...new Set(after.flatMap(placement => this.trespassed(placement, builders)))].filter(plot => {
      const over = before.filter(placement => this.trespassed(placement, buildersOf(object)).includes(plot))
      if (over.length === 0 || this.isCentredOn(after[0], plot)) return true
      return cellsCovered(after, this.interiorOf(plot)) > cellsCovered(over, this.interiorOf(plot))
    })
  }

  private refuse([plot]: string[]): void {
    if (plot === undefined) return
    if (!this.verdicts.has(this.markerOf(plot)!)) this.confirm(plot)
    throw forbidden("It would be on another person's home, where only they and their guests build.")
  }

  private standingOn(plot: string): LiveObject[] {
    return [...this.parts.store.objects.values()].filter(
      object => !object.isOfScene && !object.isLayer && this.isOn(placed(object), plot)
    )
  }

  /** Parts move with their parent, though their own records stay as they are. */
  private reviewParts(object: LiveObject): void {
    if (this.markers.size === 0 || object.children.length === 0 || object.isFixture) return
    const state = JSON.stringify([frameAsPut(object), buildersOf(object)])
    if (this.framed.get(object) === state) return
    this.framed.set(object, state)
    for (const part of object.children) this.parts.listener.touched(part)
  }

  private review(plot: string): void {
    this.parts.terrain?.outdate(plot)
    for (const object of this.standingOn(plot)) this.parts.listener.touched(object)
  }

  private confirm(plot: string): void {
    const { now, ledger } = this.parts
    if (!this.allowance.take(now, plot)) return
    const claimants = this.claimants(plot)
    ledger.read(`plot/${plot}`, value => {
      const named = value && unlessMalformed(() => valueOf('plot', value))?.marker
      for (const marker of value ? claimants : []) this.verdicts.set(marker, marker.id === named)
      this.review(plot)
    })
  }
}
