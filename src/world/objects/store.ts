// The objects that one peer holds, by id and by shelf.
import type { Core } from '../core.js'
import { MAX_OBJECTS, MAX_OBJECTS_PER_PERSON } from '../../model/limits.js'
import { clamped } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { keyOf } from '../../wire/fields.js'
import { zoneOf } from '../../wire/ids.js'
import type { Definition, Sheet, Spot, Title } from '../../wire/records.js'
import { Entry, type Layer } from './live-object.js'
import { compose, restingFrame } from '../../crdt/frames.js'
import { layersOf } from '../../crdt/updates.js'
import { awayHash, Shelf } from './tile.js'

/** Of those that have vanished, the latest are held to refute older copies without asking the archive. */
const MAX_VANISHED = 4096

export class Store {
  readonly entries = new Map<string, Entry>()
  readonly shelves = new Map<string, Shelf>()
  /** Shelves that hold more than untouched scenery, or did lately. */
  readonly stocked = new Set<Shelf>()
  readonly containers = new Set<Entry>()
  /** Rises whenever an object comes onto a shelf or leaves one. */
  filings = 0
  /** The same for those that are looked at in every tick: bodies, rooms, seats, the scene's, and whatever has parts. */
  fittings = 0
  private sceneSize = 0
  /** Oldest first. They count toward no limit. */
  private readonly vanished = new Set<Entry>()
  private readonly countsByCreator = new Map<string, number>()
  private readonly byStub = new Map<number, Entry[]>()

  constructor(private readonly core: Core) {}

  /** One person's flood leaves room for everyone else's objects. */
  hasRoomFor(creator: string): boolean {
    const isFlood = creator !== this.core.person && this.countBy(creator) >= MAX_OBJECTS_PER_PERSON
    return this.entries.size - this.sceneSize - this.vanished.size < MAX_OBJECTS && !isFlood
  }

  countBy(creator: string): number {
    return this.countsByCreator.get(creator) ?? 0
  }

  /** Forgets the oldest of those that have vanished. */
  sweep(): void {
    for (const entry of this.vanished) {
      if (this.vanished.size <= MAX_VANISHED) return
      this.evict(entry)
    }
  }

  /** The only object whose id begins with these 24 bits. */
  withStub(stub: number): Entry | undefined {
    const namesakes = this.byStub.get(stub)
    return namesakes?.length === 1 ? namesakes[0] : undefined
  }

  shelfAt(spot: Spot): Shelf {
    const key = keyOf(spot)
    let shelf = this.shelves.get(key)
    if (!shelf) {
      this.shelves.set(key, (shelf = new Shelf(key, spot, this.core.tileMetres)))
      // So that it is swept if nothing comes to lie on it.
      this.stocked.add(shelf)
    }
    return shelf
  }

  spotOf([x, , z]: Readonly<Vector3>, zone: number): Spot {
    const tile = (metres: number): number => Math.floor(clamped(metres) / this.core.tileMetres) + 0
    return { zone, tileX: tile(x), tileZ: tile(z) }
  }

  /** Undefined when its parent is missing or does not allow it, or when there is no room. */
  define(definition: Definition, isOfScene = false): Entry | undefined {
    const { id, person, blueprint } = definition
    const parent = blueprint.parent === undefined ? undefined : this.entries.get(blueprint.parent)
    if (blueprint.parent !== undefined && !parent?.mayHave(definition)) return undefined
    if (!isOfScene && !this.hasRoomFor(person)) return undefined
    if (!isOfScene) this.tallyCreator(person, 1)
    const entry = new Entry(definition, parent, isOfScene)
    this.entries.set(id, entry)
    if (isOfScene) this.sceneSize++
    parent?.children.push(entry)
    if (blueprint.container) this.containers.add(entry)
    this.byStub.set(stubOf(id), [...(this.byStub.get(stubOf(id)) ?? []), entry])
    entry.home = entry.shelf = this.shelfAt(this.spotFor(entry))
    this.shelve(entry)
    this.noteFiling(entry)
    if (blueprint.container) this.core.rooms.outdate()
    this.core.touch(entry)
    return entry
  }

  /** Takes all that the sheets hold of one object, and nothing else: that may be out of date. A new object is parked. */
  absorb(
    id: string,
    sheets: readonly Sheet[],
    bornAt: (index: number) => number
  ): { entry?: Entry; isChanged: boolean } {
    let entry = this.entries.get(id)
    const former = entry?.shelf
    let isChanged = false
    for (const record of entry ? [] : sheets.flatMap(({ records }) => records)) {
      if (entry || record.kind !== 'definition' || record.id !== id || !(entry = this.define(record))) continue
      this.park(entry)
      isChanged = true
    }
    if (entry)
      for (const { record, index } of layersOf(id, sheets))
        isChanged = this.offer(entry, record, bornAt(index)) || isChanged
    const ending = sheets.find(sheet => entry && !entry.removal && entry.isEndedBy(sheet))
    if (entry && ending) {
      const { person, tag } = entry.definition
      isChanged = this.merge(
        entry,
        { kind: 'removal', id, person, tag, spot: entry.shelf, sheet: ending },
        this.core.now
      )
    }
    if (former && entry?.shelf !== former) this.core.comparing.noteRepaired(former)
    return { entry, isChanged }
  }

  /** Merges a record of another peer's, if its signer had the right. Says whether anything changed. */
  offer(entry: Entry, record: Layer, at: number): boolean {
    if (!entry.objection(record)) return this.merge(entry, record, at)
    if (record.kind === 'title' && entry.deeds.disputes(record)) this.core.keepers.disputes.raise(record)
    return false
  }

  bar(entry: Entry, isBarred: boolean): void {
    if (entry.isBarred === isBarred) return
    entry.isBarred = isBarred
    this.core.rooms.outdate()
    this.refile(entry, entry.parkedAt)
    if (!isBarred && entry.isTied) this.revive(entry)
    this.noteFiling(entry)
  }

  /** Says whether anything changed. The record must have met no objection. */
  merge(entry: Entry, record: Layer, at: number): boolean {
    const [former, wasDead] = [{ pose: entry.anchor, basis: entry.placeBasis }, entry.isDead]
    const solids = this.core.waking.unsettledBy(entry, record)
    if (!entry.merge(record, at)) return false
    this.core.waking.disturb(solids)
    if (entry.blueprint.container || entry.children.length > 0) this.core.rooms.outdate()
    const { shelf } = entry
    this.refile(entry, entry.parkedAt)
    if (record.kind === 'removal') this.core.comparing.noteRepaired(shelf)
    if (record.kind === 'title' && record.giver !== undefined) this.disinherit(entry)
    if (wasDead && !entry.isDead) this.revive(entry)
    if (entry.shelf !== shelf || entry.isDead !== wasDead || entry.blueprint.body) this.noteFiling(entry)
    this.core.merged(entry, record, former)
    return true
  }

  /** For the object's latest title, which the ledger does not know. */
  revoke(entry: Entry, { tenure, giver }: Title): void {
    const wasDead = entry.isDead
    entry.retract(giver === undefined ? tenure + 1 : tenure)
    this.refile(entry, entry.parkedAt)
    if (wasDead && !entry.isDead) this.revive(entry)
    this.noteFiling(entry)
    this.core.touch(entry)
  }

  park(entry: Entry): void {
    if (entry.parkedAt !== undefined) return
    this.refile(entry, this.core.now)
    this.noteFiling(entry)
  }

  list(entry: Entry): void {
    if (entry.parkedAt === undefined) return
    entry.isInDoubt = false
    this.refile(entry, undefined)
    this.noteFiling(entry)
  }

  /** The scene's objects go back to their definitions; others go altogether, once they have no children. */
  evict(entry: Entry): void {
    if (entry.blueprint.container || entry.children.length > 0) this.core.rooms.outdate()
    if (entry.isOfScene) {
      entry.reset()
      this.refile(entry, undefined)
    } else if (entry.children.length === 0) {
      this.unshelve(entry)
      this.entries.delete(entry.id)
      if (!this.vanished.delete(entry)) this.tallyCreator(entry.definition.person, -1)
      this.containers.delete(entry)
      entry.parent?.children.splice(entry.parent.children.indexOf(entry), 1)
      const namesakes = this.byStub.get(stubOf(entry.id))!.filter(other => other !== entry)
      if (namesakes.length > 0) this.byStub.set(stubOf(entry.id), namesakes)
      else this.byStub.delete(stubOf(entry.id))
    }
    this.noteFiling(entry)
  }

  /** Forgets a shelf that holds nothing. */
  tidy(shelf: Shelf): void {
    if (shelf.count > 0 || shelf.parked.size > 0) return
    this.stocked.delete(shelf)
    if (shelf.isEmpty) this.shelves.delete(shelf.key)
  }

  private noteFiling({ blueprint, isOfScene, children }: Entry): void {
    this.filings++
    const { body, container, drives } = blueprint
    if (body || container || drives?.includes('riders') || isOfScene || children.length > 0) this.fittings++
  }

  private tallyCreator(person: string, change: number): void {
    const count = this.countBy(person) + change
    if (count > 0) this.countsByCreator.set(person, count)
    else this.countsByCreator.delete(person)
  }

  /** Of the parts, only what the change of owner vouches for stays. */
  private disinherit(entry: Entry, isVoid = false): void {
    for (const part of entry.children.filter(({ isOwnedWithParent }) => isOwnedWithParent || isVoid)) {
      const isPartVoid = isVoid || !entry.mayHave(part.definition)
      part.purge()
      part.shown = undefined
      this.refile(part, part.parkedAt)
      this.disinherit(part, isPartVoid)
      // Whatever still refers to it must take it for gone.
      if (isPartVoid) this.evict(Object.assign(part, { isBarred: true }))
      this.core.touch(part)
    }
  }

  private revive(entry: Entry): void {
    this.list(entry)
    for (const child of entry.children) this.revive(child)
  }

  private refile(entry: Entry, parkedAt: number | undefined): void {
    const former = entry.shelf
    this.unshelve(entry)
    entry.parkedAt = parkedAt
    const spot = this.spotFor(entry)
    if (spot.tileX !== former.tileX || spot.tileZ !== former.tileZ || spot.zone !== former.zone)
      entry.shelf = this.shelfAt(spot)
    this.shelve(entry)
    // Children move with it, and may vanish with its end.
    if (entry.shelf === former && !entry.isDead) return
    for (const child of entry.children) this.refile(child, child.parkedAt)
  }

  private shelve(entry: Entry): void {
    const { now } = this.core
    const { shelf, hasVanished } = entry
    if (hasVanished) entry.parkedAt ??= now
    if (hasVanished !== this.vanished.has(entry)) {
      if (!this.vanished.delete(entry)) this.vanished.add(entry)
      this.tallyCreator(entry.definition.person, hasVanished ? -1 : 1)
    }
    if (entry.parkedAt === undefined) {
      shelf.entries.add(entry)
      shelf.tally((entry.listedHash = entry.hash), 1, now)
    } else shelf.parked.add(entry)
    if (entry.hash !== 0) this.stocked.add(shelf)
    if (!entry.leads || hasVanished) return
    // Its home may have been swept while it was not away.
    entry.home = this.shelfAt(entry.home)
    if (entry.home === shelf) return
    entry.home.away.add(entry)
    entry.home.tally(awayHash(entry.id), 1, now)
    this.stocked.add(entry.home)
  }

  private unshelve(entry: Entry): void {
    const { now } = this.core
    entry.shelf.parked.delete(entry)
    if (entry.shelf.entries.delete(entry)) entry.shelf.tally(entry.listedHash, -1, now)
    if (entry.home.away.delete(entry)) entry.home.tally(awayHash(entry.id), -1, now)
  }

  /** Follows from the signed records alone, so that all who hold the same ones file it alike. */
  private spotFor(entry: Entry): Spot {
    const { parent } = entry
    if (entry.removal && entry.leads) return entry.removal.spot
    if (!parent) return this.spotOf(entry.anchor.position, entry.zone)
    const zone = parent.blueprint.container ? zoneOf(parent.id) : parent.shelf.zone
    if (!entry.leads) return { zone, tileX: parent.shelf.tileX, tileZ: parent.shelf.tileZ }
    return this.spotOf(compose(restingFrame(parent), entry.anchor, 1).position, zone)
  }
}

export function stubOf(id: string): number {
  return Number.parseInt(id.slice(0, 6), 16)
}
