// The objects that one peer holds, by id and by tile.
import { compose, restingFrame } from '../../crdt/frames.js'
import { tileIdOf } from '../../crdt/tiles.js'
import { updatesOf } from '../../crdt/updates.js'
import { MAX_OBJECTS, MAX_OBJECTS_PER_PERSON } from '../../model/limits.js'
import { ensure, latest } from '../../model/lists.js'
import type { Vector3 } from '../../model/objects.js'
import { keyOf } from '../../wire/fields.js'
import { zoneOf } from '../../wire/ids.js'
import type { Definition, Proof, TileId, Title, Update } from '../../wire/records.js'
import { LiveObject } from './live-object.js'
import type { Needs } from './needs.js'
import { awayHash, MAX_FORMER_HASHES, Tile } from './tile.js'

/** Of those that have vanished, the latest are held to refute older copies without asking the archive. */
const MAX_VANISHED = 4096

export class Store {
  readonly objects = new Map<string, LiveObject>()
  readonly tiles = new Map<string, Tile>()
  /** Tiles that hold more than untouched scenery, or did lately. */
  readonly stocked = new Set<Tile>()
  readonly containers = new Set<LiveObject>()
  /** Rises whenever an object comes onto a tile or leaves one. */
  version = 0
  /** Likewise, for what every tick looks at: bodies, containers, seats, the scene's objects, and whatever has parts. */
  activeVersion = 0
  private sceneSize = 0
  /** Oldest first. They count toward no limit. */
  private readonly vanished = new Set<LiveObject>()
  private readonly countsByCreator = new Map<string, number>()
  private readonly byShortId = new Map<number, LiveObject[]>()

  constructor(private readonly parts: Needs<'containers' | 'listener' | 'handed'>) {}

  /** One person's flood leaves room for everyone else's objects. */
  hasRoomFor(creator: string): boolean {
    const isFlood = creator !== this.parts.person && this.countBy(creator) >= MAX_OBJECTS_PER_PERSON
    return this.objects.size - this.sceneSize - this.vanished.size < MAX_OBJECTS && !isFlood
  }

  countBy(creator: string): number {
    return this.countsByCreator.get(creator) ?? 0
  }

  /** Forgets the oldest of those that have vanished. */
  sweep(): void {
    for (const object of this.vanished) {
      if (this.vanished.size <= MAX_VANISHED) return
      this.evict(object)
    }
  }

  /** The only object whose id begins with these 24 bits. */
  withShortId(shortId: number): LiveObject | undefined {
    const namesakes = this.allWithShortId(shortId)
    return namesakes.length === 1 ? namesakes[0] : undefined
  }

  allWithShortId(shortId: number): readonly LiveObject[] {
    return this.byShortId.get(shortId) ?? []
  }

  tileAt(tileId: TileId): Tile {
    const key = keyOf(tileId)
    let tile = this.tiles.get(key)
    if (!tile) {
      this.tiles.set(key, (tile = new Tile(key, tileId, this.parts.tileMetres)))
      // So that it is swept if nothing comes to lie on it.
      this.stocked.add(tile)
    }
    return tile
  }

  tileIdOf(position: Readonly<Vector3>, zone: number): TileId {
    return tileIdOf(position, zone, this.parts.tileMetres)
  }

  /** The tiles of the site's zone that lie in the square which reaches this far from it. */
  tileIdsAround({ x, z, zone }: { x: number; z: number; zone: number }, reach: number): TileId[] {
    const [low, high] = [-reach, reach].map(offset => this.tileIdOf([x + offset, 0, z + offset], zone))
    const tileIds: TileId[] = []
    for (let tileX = low.tileX; tileX <= high.tileX; tileX++)
      for (let tileZ = low.tileZ; tileZ <= high.tileZ; tileZ++) tileIds.push({ zone, tileX, tileZ })
    return tileIds
  }

  /** Undefined when its parent is missing or does not allow it, or when there is no room. */
  define(definition: Definition, isOfScene = false): LiveObject | undefined {
    const { id, person, blueprint } = definition
    const parent = blueprint.parent === undefined ? undefined : this.objects.get(blueprint.parent)
    if (blueprint.parent !== undefined && !parent?.mayHave(definition)) return undefined
    if (!isOfScene && !this.hasRoomFor(person)) return undefined
    if (isOfScene) this.sceneSize++
    else this.tallyCreator(person, 1)
    const object = new LiveObject(definition, parent, isOfScene, this.parts)
    this.objects.set(id, object)
    parent?.children.push(object)
    if (blueprint.container) this.containers.add(object)
    ensure(this.byShortId, shortIdOf(id), () => []).push(object)
    object.home = object.tile = this.tileAt(this.tileIdFor(object))
    this.file(object)
    this.countFiling(object)
    if (blueprint.container) this.parts.containers.outdate()
    this.parts.listener.touched(object)
    return object
  }

  /** Merges the proofs' records of this object alone, since the rest may be out of date. A new object is parked. */
  absorb(
    id: string,
    proofs: readonly Proof[],
    bornAt: (index: number) => number
  ): { object?: LiveObject; isChanged: boolean } {
    const known = this.objects.get(id)
    const former = known?.tile
    const object = known ?? this.defineFrom(id, proofs)
    if (!object) return { isChanged: false }
    let isChanged = !known
    for (const { record, index } of updatesOf(id, proofs))
      isChanged = this.offer(object, record, bornAt(index)) || isChanged
    const proof = object.removal ? undefined : proofs.find(one => object.isEndedBy(one))
    if (proof) {
      const { person, incarnation } = object.definition
      const removal = { kind: 'removal', id, person, incarnation, tileId: object.tile, proof } as const
      isChanged = this.merge(object, removal, this.parts.now)
    }
    if (former && object.tile !== former) this.parts.listener.vacated(former)
    return { object, isChanged }
  }

  /** Merges a record of another peer's, if its signer had the right. Says whether anything changed. */
  offer(object: LiveObject, record: Update, at: number): boolean {
    if (!object.objection(record)) return this.merge(object, record, at)
    if (record.kind === 'title' && object.ownership.disputes(record)) this.parts.listener.disputed(record)
    return false
  }

  bar(object: LiveObject, isBarred: boolean): void {
    if (object.isBarred === isBarred) return
    object.isBarred = isBarred
    this.parts.containers.outdate()
    this.refile(object)
    if (!isBarred && object.isTied) this.revive(object)
    this.countFiling(object)
  }

  /** Says whether anything changed. The record must have met no objection. */
  merge(object: LiveObject, record: Update, at: number): boolean {
    const { listener } = this.parts
    const [merged, wasDead] = [listener.merging(object, record), object.isDead]
    const { formerHashes, hash } = object
    if (!object.merge(record)) return false
    if (record.kind === 'state') object.stateAt = at
    if (object.blueprint.container || object.children.length > 0) this.parts.containers.outdate()
    const { tile } = object
    this.refile(object)
    if (object.tile === tile && !object.isDead) object.formerHashes = latest(formerHashes, hash, MAX_FORMER_HASHES)
    if (record.kind === 'removal') listener.vacated(tile)
    if (record.kind === 'title' && record.giver !== undefined) this.disinherit(object)
    if (wasDead && !object.isDead) this.revive(object)
    if (object.tile !== tile || object.isDead !== wasDead || object.blueprint.body) this.countFiling(object)
    merged()
    return true
  }

  /** Undoes the object's latest title, which the ledger does not know. */
  revoke(object: LiveObject, { tenure, giver }: Title): void {
    const wasDead = object.isDead
    object.retract(giver === undefined ? tenure + 1 : tenure)
    this.refile(object)
    if (wasDead && !object.isDead) this.revive(object)
    this.countFiling(object)
    this.parts.listener.touched(object)
  }

  park(object: LiveObject): void {
    if (object.isParked) return
    object.parkedAt = this.parts.now
    this.refile(object)
    this.countFiling(object)
  }

  list(object: LiveObject): void {
    if (!object.isParked) return
    object.parkedAt = undefined
    this.refile(object)
    this.countFiling(object)
  }

  /** The scene's objects go back to their definitions; others go altogether, once they have no children. */
  evict(object: LiveObject): void {
    if (object.blueprint.container || object.children.length > 0) this.parts.containers.outdate()
    if (object.isOfScene) {
      object.reset()
      this.parts.listener.reset(object)
      object.parkedAt = undefined
      this.refile(object)
    } else if (object.children.length === 0) this.delete(object)
    this.countFiling(object)
  }

  /** For a revision, parents first. The object keeps those of its records that its new definition allows. */
  redefine(object: LiveObject, definition: Definition): void {
    const [{ blueprint }, { tile, isDead: wasDead }] = [definition, object]
    const parent = this.objects.get(blueprint.parent ?? '')
    this.unfile(object)
    if (parent !== object.parent) {
      object.parent?.children.splice(object.parent.children.indexOf(object), 1)
      parent?.children.push(object)
    }
    object.redefine(definition, parent)
    const titles = object.ownership.all
    object.retract(1)
    for (const title of titles) if (!object.objection(title)) object.ownership.take(title)
    object.purge()
    if (blueprint.container) this.containers.add(object)
    else this.containers.delete(object)
    object.home = this.tileAt(this.tileIdFor(new LiveObject(definition, parent, object.isOfScene)))
    object.tile = this.tileAt(this.tileIdFor(object))
    this.file(object)
    if (wasDead && !object.isDead) this.revive(object)
    if (object.tile !== tile) this.parts.listener.vacated(tile)
    this.parts.containers.outdate()
    this.countFiling(object)
    this.parts.listener.touched(object)
  }

  /** For a revision: it goes with all its parts. Whatever still refers to one must take it for gone. */
  undefine(object: LiveObject): void {
    for (const part of Array.from(object.children)) this.undefine(part)
    this.delete(Object.assign(object, { isBarred: true }))
    this.parts.containers.outdate()
    this.countFiling(object)
    this.parts.listener.touched(object)
  }

  /** Forgets a tile that holds nothing. */
  tidy(tile: Tile): void {
    if (tile.count > 0 || tile.parked.size > 0) return
    this.stocked.delete(tile)
    if (tile.objects.size === 0) this.tiles.delete(tile.key)
  }

  private delete(object: LiveObject): void {
    this.unfile(object)
    this.objects.delete(object.id)
    const hadVanished = this.vanished.delete(object)
    if (object.isOfScene) this.sceneSize--
    else if (!hadVanished) this.tallyCreator(object.definition.person, -1)
    this.containers.delete(object)
    object.parent?.children.splice(object.parent.children.indexOf(object), 1)
    const namesakes = this.byShortId.get(shortIdOf(object.id))!.filter(other => other !== object)
    if (namesakes.length > 0) this.byShortId.set(shortIdOf(object.id), namesakes)
    else this.byShortId.delete(shortIdOf(object.id))
  }

  private defineFrom(id: string, proofs: readonly Proof[]): LiveObject | undefined {
    for (const record of proofs.flatMap(({ records }) => records)) {
      const object = record.kind === 'definition' && record.id === id && this.define(record)
      if (!object) continue
      this.park(object)
      return object
    }
    return undefined
  }

  private countFiling({ blueprint, isOfScene, children }: LiveObject): void {
    this.version++
    const { body, container, drives } = blueprint
    if (body || container || drives?.includes('riders') || isOfScene || children.length > 0) this.activeVersion++
  }

  private tallyCreator(person: string, change: number): void {
    const count = this.countBy(person) + change
    if (count > 0) this.countsByCreator.set(person, count)
    else this.countsByCreator.delete(person)
  }

  /** Of the parts, only what the change of owner vouches for stays. */
  private disinherit(object: LiveObject, isVoid = false): void {
    for (const part of object.children.filter(({ isOwnedWithParent }) => isOwnedWithParent || isVoid)) {
      const isPartVoid = isVoid || !object.mayHave(part.definition)
      part.purge()
      this.refile(part)
      this.disinherit(part, isPartVoid)
      // Whatever still refers to it must take it for gone.
      if (isPartVoid) this.evict(Object.assign(part, { isBarred: true }))
      this.parts.listener.touched(part)
    }
  }

  private revive(object: LiveObject): void {
    this.list(object)
    for (const child of object.children) this.revive(child)
  }

  private refile(object: LiveObject): void {
    const former = object.tile
    this.unfile(object)
    const tileId = this.tileIdFor(object)
    if (tileId.tileX !== former.tileX || tileId.tileZ !== former.tileZ || tileId.zone !== former.zone)
      object.tile = this.tileAt(tileId)
    this.file(object)
    // Children move with it, and may vanish with its end.
    if (object.tile === former && !object.isDead) return
    for (const child of object.children) this.refile(child)
  }

  private file(object: LiveObject): void {
    const { now } = this.parts
    const { tile, hasVanished } = object
    if (hasVanished) object.parkedAt ??= now
    if (hasVanished !== this.vanished.has(object)) {
      if (!this.vanished.delete(object)) this.vanished.add(object)
      this.tallyCreator(object.definition.person, hasVanished ? -1 : 1)
    }
    if (!object.isParked) {
      tile.objects.add(object)
      tile.tally((object.listedHash = object.hash), 1, now)
    } else tile.parked.add(object)
    if (object.hash !== 0) this.stocked.add(tile)
    if (!object.leads || hasVanished) return
    // Its home may have been swept while it was not away.
    object.home = this.tileAt(object.home)
    if (object.home === tile) return
    object.home.away.add(object)
    object.home.tally(awayHash(object.id), 1, now)
    this.stocked.add(object.home)
  }

  private unfile(object: LiveObject): void {
    const { now } = this.parts
    if (object.formerHashes.length > 0) object.formerHashes = []
    object.tile.parked.delete(object)
    if (object.tile.objects.delete(object)) object.tile.tally(object.listedHash, -1, now)
    if (object.home.away.delete(object)) object.home.tally(awayHash(object.id), -1, now)
  }

  /** Follows from the signed records alone, so that all who hold the same ones file it alike. */
  private tileIdFor(object: LiveObject): TileId {
    const { parent } = object
    if (object.removal && object.leads) return object.removal.tileId
    if (!parent) return this.tileIdOf(object.anchor.position, object.zone)
    const zone = parent.blueprint.container ? zoneOf(parent.id) : parent.tile.zone
    if (!object.leads) return { zone, tileX: parent.tile.tileX, tileZ: parent.tile.tileZ }
    return this.tileIdOf(compose(restingFrame(parent), object.anchor, 1).position, zone)
  }
}

export function shortIdOf(id: string): number {
  return Number.parseInt(id.slice(0, 6), 16)
}
