// Turns what an application or a behaviour wants into definitions, edits and removals.
import type { Changing } from '../../crdt/edits.js'
import { restingFrame } from '../../crdt/frames.js'
import { blueprintOf, checkedChanges, checkKey } from '../../model/blueprint.js'
import { isMap } from '../../model/json.js'
import { MAX_DEPTH, MAX_OBJECTS, MAX_OBJECTS_PER_PERSON, MAX_PENDING, MAX_PROPS } from '../../model/limits.js'
import { inWorld, unit, ZERO } from '../../model/maths.js'
import type { Json, ObjectChanges, ObjectOptions, Vector3 } from '../../model/objects.js'
import { forbidden, Refusal, tooLarge } from '../../model/refusal.js'
import { connectWires } from '../../model/wires.js'
import type { Done } from '../../model/world.js'
import { MAX_COUNT } from '../../wire/record-codec.js'
import type { Certificate, Pose } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

interface Change {
  readonly looks: Omit<ObjectChanges, 'props'>
  readonly props: Record<string, Json>
  readonly deleted: readonly string[]
}

type Parts = Needs<
  | 'quota'
  | 'behaviours'
  | 'authority'
  | 'leases'
  | 'hands'
  | 'requestQueue'
  | 'plots'
  | 'transactions'
  | 'poses'
  | 'store'
  | 'interest'
  | 'containers'
  | 'views'
  | 'batcher'
  | 'receipts'
  | 'precedence'
>

export class Editor {
  /** Lasting objects count by themselves, so that those which merely expire leave no gaps in a range tombstone. */
  private readonly serials = { lasting: 0, tied: 0 }

  constructor(private readonly parts: Parts) {}

  /** Throws for an object that this peer does not hold, or that was removed. */
  objectOf(idOrName: unknown): LiveObject {
    const object = typeof idOrName === 'string' ? this.parts.views.resolve(idOrName) : undefined
    if (object) return object
    const name = typeof idOrName === 'string' ? JSON.stringify(idOrName.slice(0, 80)) : 'that is not named by text'
    throw new Refusal('unknown-object', `The object ${name} is unknown here: it is too far away, or was removed.`)
  }

  /** For one call, and so many more. */
  checkRoom(more = 0): void {
    const { receipts, requestQueue, batcher, precedence } = this.parts
    if (receipts.count + requestQueue.count + batcher.count + precedence.count + more < MAX_PENDING) return
    throw new Refusal('too-fast', `Over ${MAX_PENDING} calls await their answers.`)
  }

  spawn(options: ObjectOptions, done?: Done): LiveObject {
    const { store, behaviours, batcher, leases, person, containers } = this.parts
    this.checkRoom()
    if (!store.hasRoomFor(person)) throw tooLarge(`There are ${MAX_OBJECTS} objects around already.`)
    if (store.countBy(person) >= MAX_OBJECTS_PER_PERSON)
      throw tooLarge(`One person may have made at most ${MAX_OBJECTS_PER_PERSON} of the objects around.`)
    const blueprint = blueprintOf(options, behaviours)
    const parent = blueprint.parent === undefined ? undefined : this.objectOf(blueprint.parent)
    if (parent && !parent.mayEdit(person))
      throw forbidden('Only its owner may add parts to an object that is not shared.')
    if (parent && parent.depth >= MAX_DEPTH) throw tooLarge(`Objects nest at most ${MAX_DEPTH} deep.`)
    const isLasting = blueprint.lasting !== false && parent?.isLasting !== false
    if (isLasting) this.checkQuota()
    if (blueprint.container || blueprint.body) this.checkWidth(blueprint, parent)
    if (parent) this.checkKept(parent)
    this.parts.plots.checkSpawn(blueprint, parent)
    if (parent) blueprint.parent = parent.id
    connectWires(blueprint, behaviours, name => this.objectOf(name))
    const zone = parent || blueprint.container ? 0 : containers.zoneAt(blueprint.position ?? ZERO)
    const serial = ++this.serials[isLasting ? 'lasting' : 'tied']
    const object = batcher.define({ kind: 'definition', serial, zone, blueprint })
    if (object.isTied) leases.tie(object)
    batcher.await(object, done)
    this.start(object)
    return object
  }

  set(object: LiveObject, wanted: ObjectChanges, done?: Done): void {
    const { precedence } = this.parts
    this.checkRoom()
    const { props = {}, ...looks } = checkedChanges(wanted)
    const deleted = Object.keys(isMap(wanted.props) ? wanted.props : {}).filter(name => !Object.hasOwn(props, name))
    if (deleted.length > MAX_PROPS) throw tooLarge(`One edit deletes at most ${MAX_PROPS} properties.`)
    for (const name of deleted) checkKey('A property', name)
    const change = { looks, props, deleted }
    this.checkEdit(object, change)
    if (!precedence.isStale(object)) return this.edit(object, change, done)
    precedence.afterRead(object, refusal => {
      try {
        if (refusal) throw refusal
        this.checkEdit(this.objectOf(object.id), change)
        this.edit(object, change, done)
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
        done?.(error)
      }
    })
  }

  private checkEdit(object: LiveObject, { looks, props, deleted }: Change): void {
    const { person } = this.parts
    if (!object.mayEdit(person)) throw forbidden('Only its owner may change an object that is not shared.')
    this.checkKept(object)
    this.parts.plots.checkChange(object, looks)
    if (object.isLasting) this.checkQuota()
    const certified = object.ownership.latest?.props ?? {}
    const name = [...Object.keys(props), ...deleted].find(name => Object.hasOwn(certified, name))
    if (name !== undefined)
      throw forbidden(`A transaction has set the property ${JSON.stringify(name)}, so only transactions may.`)
    if (object.clock >= MAX_COUNT) throw tooLarge('The object has had all the edits that it can count.')
  }

  private edit(object: LiveObject, { looks, props, deleted: unwanted }: Change, done: Done | undefined): void {
    const { batcher, poses, hands } = this.parts
    // What seems to be so already may have been changed by an edit that is still on its way here.
    const isShared = object.blueprint.shared === true
    const current = poses.forEdit(object)
    const changed = Object.entries(props).filter(
      ([name, value]) => isShared || !isSame(value, Object.hasOwn(object.props, name) ? object.props[name] : undefined)
    )
    const deleted = unwanted.filter(name => isShared || Object.hasOwn(object.props, name))
    const present = { ...object.origin, scale: object.scale, shape: object.shape, size: object.size }
    const changes: ObjectChanges & { props?: typeof props } = Object.fromEntries(
      Object.entries(looks).filter(
        ([field, value]) => isShared || object.statePlace || !isSame(value, present[field as keyof typeof looks])
      )
    ) as typeof looks
    const isBounded = (object.blueprint.container || object.blueprint.body) && !object.isOfScene
    if (isBounded && (looks.size || looks.scale)) this.checkWidth({ ...present, ...looks }, object.parent)
    if (changed.length > 0) changes.props = Object.fromEntries(changed)
    // Either half sets aside the whole running pose, so the other half must say where that had got to.
    if ((changes.position || changes.rotation) && (object.statePlace || object.isInHand) && !object.blueprint.moves) {
      changes.position ??= [...current.position]
      changes.rotation ??= [...current.rotation]
    }
    if (Object.keys(changes).length + deleted.length > 0)
      this.write(object, { changes, deleted, purge: object.purgeFor({ changes, deleted }) })
    if ((looks.position || looks.rotation) && hands.isHolding(object)) {
      // The caller's own hand follows its edit.
      const { velocity, spin } = current
      const { position, rotation } = looks
      hands.move(object, { position, rotation, velocity: [...velocity], angularVelocity: [...spin] })
    }
    batcher.await(object, done)
    if (Object.keys(changes).some(field => field !== 'props')) this.start(object)
  }

  /** Puts it where a hand has left it. No caller awaits this, so what is forbidden is skipped in silence. */
  put(object: LiveObject, pose: Pose): void {
    const { batcher, person } = this.parts
    if (!object.mayEdit(person) || object.isFixture || object.clock >= MAX_COUNT) return
    const changes = { position: inWorld(pose.position), rotation: unit(pose.rotation) }
    if (!this.parts.plots.allows(object, changes)) return
    this.write(object, { changes, deleted: [] })
    batcher.await(object)
  }

  /** Out of the inventory. It may have come with the same transaction, whose title then gives the right to place it. */
  drop(object: LiveObject, position: Vector3, certificate: Certificate | undefined): void {
    const { store, now } = this.parts
    if (certificate && object.owner !== this.parts.person) store.absorb(object.id, [certificate], () => now)
    this.put(object, { ...object.origin, position })
  }

  remove(object: LiveObject, done?: Done): void {
    const { batcher } = this.parts
    this.checkKept(object)
    batcher.change(object, { kind: 'removal', id: object.id, tileId: object.tile })
    batcher.await(object, done)
  }

  private write(object: LiveObject, edit: Changing): void {
    const { batcher, containers } = this.parts
    const zone = edit.changes.position ? containers.zoneAt(edit.changes.position, object) : 0
    batcher.change(object, { kind: 'edit', id: object.id, clock: object.clock + 1, zone, ...edit })
  }

  private checkQuota(): void {
    const { quota } = this.parts
    if (!quota.isOverfull) return
    const past = `This peer is past its quota of ${Math.round(quota.bytes / 2 ** 20)} MiB, and no other has taken over`
    throw new Refusal('full', `${past} what it stores; remove objects, or raise the quota.`)
  }

  /** A transfer names the edits that it keeps, so a later one would be lost. */
  private checkKept(object: LiveObject): void {
    if (object.isOwnedWithParent) return this.checkKept(object.parent!)
    if (!object.blueprint.shared && this.parts.transactions.isGiving(object.id))
      throw new Refusal('conflict', 'The object is changing hands.')
  }

  /** An object is known by its centre, which all who are in it or on it must have in range. */
  private checkWidth(
    { size = [1, 1, 1], scale = 1 }: { size?: Readonly<Vector3>; scale?: number },
    parent?: LiveObject
  ): void {
    const { aoi } = this.parts.rules
    if (Math.max(size[0], size[2]) * scale * (parent ? restingFrame(parent).scale : 1) <= aoi) return
    throw tooLarge(`Outside a scene file, a container or a body is at most one radius (${aoi} m) across.`)
  }

  /** Whoever brings an object to life has no rival for it, so it need not wait for a steward to notice. */
  private start(object: LiveObject): void {
    const { authority, interest } = this.parts
    if (object.isFree && object.isLively && interest.follows(object.tile) && authority.canRun(object))
      authority.seize(object, 'stewarded', 0)
  }
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b)
}
