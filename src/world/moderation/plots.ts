// A home is one tile. Every viewer hides what anyone but its owner and their guests has put there, or over it.
import { KeyedBuckets } from '../../../overlay/index.js'
import type { Blueprint } from '../../model/blueprint.js'
import type { Core } from '../core.js'
import { positionOf } from '../../wire/ring.js'
import { valueOf } from '../../wire/ledger-values.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import { length, UPRIGHT, ZERO } from '../../model/maths.js'
import type { Home, ObjectChanges, Vector3 } from '../../model/objects.js'
import { unlessMalformed } from '../../wire/schema.js'
import { Refusal } from '../../model/refusal.js'
import type { Entry } from '../objects/live-object.js'
import { compose, frameOf, type Frame } from '../../crdt/frames.js'
import { cellsCovered, covers, type Solid, type Square } from './footprint.js'

const ASK_RATE = { burst: 3, perSecond: 0.1 }
/** A shape may reach this far over a plot's edge, so that a wall can stand on the boundary. */
const OVERHANG_METRES = 0.5

type Looks = Omit<ObjectChanges, 'props'>

/** An object where it was put. One with no parent also stands on the plot of its centre, whatever its shape. */
interface Placed extends Solid {
  readonly isRoot: boolean
}

const frameAsPut = (entry: Entry): Frame => frameOf(entry, ({ origin }) => origin)

function placed(entry: Entry, above = entry.parent && frameAsPut(entry.parent), looks: Looks = {}): Placed {
  const { shape = entry.shape, size = entry.size, scale = entry.scale } = looks
  return { frame: compose(above, { ...entry.origin, ...looks }, scale), shape, size, isRoot: !entry.parent }
}

function withParts({ children }: Entry, object: Placed): Placed[] {
  return [object, ...children.flatMap(part => (part.removal ? [] : withParts(part, placed(part, object.frame))))]
}

/** A part is there by the right of the whole that it belongs to, unless that is the scene's. */
function wholeOf(entry: Entry): Entry {
  return entry.parent && !entry.parent.isOfScene ? wholeOf(entry.parent) : entry
}

/** It may stand wherever one of these may build. */
function buildersOf(entry: Entry): string[] {
  const { placer, owner, blueprint } = wholeOf(entry)
  return blueprint.shared ? [placer] : [placer, owner]
}

export class Plots {
  /** The objects that claim to mark each plot, the first seen first. */
  private readonly markers = new Map<string, Entry[]>()
  private readonly marked = new WeakMap<Entry, { plot: string; hash: number; isDead: boolean }>()
  /** Whether its keepers have named it as its plot's. */
  private readonly verdicts = new WeakMap<Entry, boolean>()
  /** Where each object with parts was when those were last judged. */
  private readonly framed = new WeakMap<Entry, string>()
  private readonly allowance = new KeyedBuckets<string>(ASK_RATE)

  constructor(private readonly core: Core) {}

  at(position: Readonly<Vector3>): string {
    const { tileX, tileZ } = this.core.store.spotOf(position, 0)
    return `${tileX},${tileZ}`
  }

  describe(owner: string, { plot, guests }: { plot: string; guests: readonly string[] }): Home {
    const { tileMetres: size } = this.core
    const [x, z] = plot.split(',').map(tile => (Number(tile) + 0.5) * size)
    return { owner, position: [x, 0, z], size, guests: [...guests] }
  }

  /** Throws unless this peer's person may build that there. */
  checkSpawn(blueprint: Blueprint, parent: Entry | undefined): void {
    if (this.markers.size === 0) return
    const { position = ZERO, rotation = UPRIGHT, scale = 1, shape = 'box', size = [1, 1, 1] } = blueprint
    const frame = compose(parent && frameAsPut(parent), { position, rotation }, scale)
    const builders = parent && !parent.isOfScene ? buildersOf(parent) : [this.core.person]
    this.refuse(this.trespassed({ frame, shape, size, isRoot: !parent }, builders))
  }

  /** Throws if the change would put the object, or a part of it, on another's plot, or on more of one. */
  checkChange(entry: Entry, looks: Looks): void {
    this.refuse(this.trespassedAfter(entry, looks))
  }

  allows(entry: Entry, looks: Looks): boolean {
    return this.trespassedAfter(entry, looks).length === 0
  }

  /** A claim must not hide what others have built. */
  checkVacant(plot: string, guests: readonly string[]): void {
    const { person, plans, store } = this.core
    if (!plans.follows(store.shelfAt(store.spotOf(this.describe(person, { plot, guests }).position, plans.self.zone))))
      throw new Refusal('forbidden', 'A plot can be claimed only from near it.')
    const isOthers = (entry: Entry): boolean =>
      ![person, ...guests].includes(wholeOf(entry).placer) && !entry.isDead && entry.isLasting
    if (this.standingOn(plot).some(isOthers)) throw new Refusal('taken', 'Others have built on that plot.')
  }

  /** By where it was put, so that what merely rolls or is carried in stays. */
  bars(entry: Entry): boolean {
    if (this.markers.size === 0 || entry.isOfScene) return false
    const [object, builders] = [placed(entry), buildersOf(entry)]
    return this.trespassed(object, builders).some(plot => {
      // What only reaches over may have been there before a claim that did not look for it. Its builder must see it to mend it.
      const isCleared = this.markerOf(plot)!.blueprint.size !== undefined
      if (!this.isCentredOn(object, plot) && (!isCleared || builders.includes(this.core.person))) return false
      // Unless certificates prove their descent, anyone can certify a marker, and the true keepers are asked first.
      const isConfirmed = this.verdicts.get(this.markerOf(plot)!) === true
      if (!isConfirmed) this.confirm(plot)
      return (
        isConfirmed ||
        (this.core.sheets.provenance.needsDescent && this.core.keepers.ledger.status.current?.running === false)
      )
    })
  }

  /** For any object that has changed. */
  notice(entry: Entry): void {
    this.reviewParts(entry)
    const [former, plot] = [this.marked.get(entry), entry.deeds.latest?.home?.plot]
    const { hash, isDead } = entry
    if (former ? former.hash === hash && former.isDead === isDead : !plot) return
    this.marked.set(entry, { plot: plot ?? former!.plot, hash, isDead })
    if (plot && !this.markers.get(plot)?.includes(entry))
      this.markers.set(plot, [...(this.markers.get(plot) ?? []), entry])
    for (const changed of new Set([former?.plot, plot])) if (changed) this.review(changed)
  }

  sweep(): void {
    const { entries } = this.core.store
    for (const [plot, markers] of this.markers) {
      const held = markers.filter(marker => entries.get(marker.id) === marker)
      if (held.length > 0) this.markers.set(plot, held)
      else this.markers.delete(plot)
    }
  }

  private claimants(plot: string): Entry[] {
    const { decrees } = this.core.keepers
    const stands = (marker: Entry): boolean =>
      marker.deeds.latest?.home?.plot === plot &&
      this.verdicts.get(marker) !== false &&
      !marker.isDead &&
      !decrees.evicted.has(marker.owner) &&
      this.at(marker.origin.position) === plot
    return this.markers.get(plot)?.filter(stands) ?? []
  }

  private markerOf(plot: string): Entry | undefined {
    return this.claimants(plot).at(0)
  }

  private isCentredOn({ isRoot, frame }: Placed, plot: string): boolean {
    return isRoot && this.at(frame.position) === plot
  }

  private isOn(object: Placed, plot: string): boolean {
    return this.isCentredOn(object, plot) || covers(object, this.interiorOf(plot))
  }

  private interiorOf(plot: string): Square {
    const { position, size } = this.describe('', { plot, guests: [] })
    return { centre: position, half: Math.max(0, size / 2 - OVERHANG_METRES) }
  }

  /** The plots within its reach, or all that are marked if those are fewer. */
  private plotsNear({ frame, size }: Placed): string[] {
    const { tileMetres } = this.core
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
  private trespassed(object: Placed, builders: readonly string[]): string[] {
    return this.plotsNear(object).filter(plot => {
      const marker = this.markerOf(plot)
      const isWelcome = (person: string): boolean =>
        person === marker!.owner || marker!.deeds.latest!.home!.guests.includes(person)
      return marker !== undefined && !builders.some(isWelcome) && this.isOn(object, plot)
    })
  }

  private trespassedAfter(entry: Entry, looks: Looks): string[] {
    if (this.markers.size === 0 || Object.keys(looks).length === 0) return []
    const isPlacing = looks.position !== undefined && wholeOf(entry) === entry
    if (entry.isOfScene && !isPlacing) return []
    const builders = isPlacing ? [this.core.person] : buildersOf(entry)
    const [before, after] = [{}, looks].map(some => withParts(entry, placed(entry, undefined, some)))
    // Mending can take several steps, so what reaches over already may go on covering as much.
    return [...new Set(after.flatMap(object => this.trespassed(object, builders)))].filter(plot => {
      const over = before.filter(object => this.trespassed(object, buildersOf(entry)).includes(plot))
      if (over.length === 0 || this.isCentredOn(after[0], plot)) return true
      return cellsCovered(after, this.interiorOf(plot)) > cellsCovered(over, this.interiorOf(plot))
    })
  }

  private refuse([plot]: string[]): void {
    if (plot === undefined) return
    if (!this.verdicts.has(this.markerOf(plot)!)) this.confirm(plot)
    throw new Refusal('forbidden', "It would be on another person's home, where only they and their guests build.")
  }

  private standingOn(plot: string): Entry[] {
    return [...this.core.store.entries.values()].filter(entry => !entry.isOfScene && this.isOn(placed(entry), plot))
  }

  /** Parts move with their parent, though their own records stay as they are. */
  private reviewParts(entry: Entry): void {
    if (this.markers.size === 0 || entry.children.length === 0 || entry.isFixture) return
    const state = JSON.stringify([frameAsPut(entry), buildersOf(entry)])
    if (this.framed.get(entry) === state) return
    this.framed.set(entry, state)
    for (const part of entry.children) this.core.touch(part)
  }

  private review(plot: string): void {
    for (const entry of this.standingOn(plot)) this.core.touch(entry)
  }

  private confirm(plot: string): void {
    const { now, keepers } = this.core
    if (!this.allowance.take(now, plot)) return
    const [key, claimants] = [`plot/${plot}`, this.claimants(plot)]
    const request = { kind: 'read', keys: [key], isStrict: true } as const
    keepers.ledger.groups.errands.ask(positionOf(key), request, { endsAt: now + CALL_TIMEOUT_MS }, outcome => {
      const record = typeof outcome !== 'string' && outcome.response.kind === 'values' && outcome.response.records.at(0)
      const named = record && unlessMalformed(() => valueOf('plot', record.value))?.marker
      for (const marker of record ? claimants : []) this.verdicts.set(marker, marker.id === named)
      this.review(plot)
    })
  }
}
