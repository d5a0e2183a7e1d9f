// The shared world's face to its drivers.
import type { Delivery, Motion } from '../../overlay/index.js'
import { checkedObjectMotion, checkKey } from '../model/blueprint.js'
import { checkedData } from '../model/json.js'
import type { Keeping } from '../model/keeping.js'
import type { Described, Json, ObjectChanges, ObjectMotion, ObjectOptions, Vector3 } from '../model/objects.js'
import { Refusal } from '../model/refusal.js'
import type { Done, Eagerness, ObjectView, PhysicsEngine, Verdict } from '../model/world.js'
import type { Pose } from '../wire/records.js'
import { createKeeping } from './keeping.js'
import { describe } from './objects/family.js'
import type { LiveObject } from './objects/live-object.js'
import type * as api from './types.js'
import { Wiring } from './wiring.js'

export function createSharedWorld(options: api.SharedWorldOptions): api.SharedWorld {
  return new PureWorld(new Wiring(options))
}

class PureWorld implements api.SharedWorld {
  private farewell: Refusal | undefined = undefined

  readonly keeping: Keeping

  constructor(private readonly wiring: Wiring) {
    this.keeping = createKeeping(wiring, now => (this.reach(now) ? undefined : this.farewell))
  }

  get deadline(): number {
    return this.farewell ? Infinity : Math.max(this.wiring.now, this.wiring.scheduler.deadline)
  }

  get stats(): api.WorldStats {
    const { stats, store, runs, topics } = this.wiring
    let held = 0
    for (const { objects } of store.stocked)
      for (const object of objects) if (object.hash !== 0 && !object.isDead) held++
    return { held, running: runs.size, topics: topics.count, ...stats }
  }

  get signatureChecks(): number {
    return this.wiring.proofs.checks
  }

  get riding(): string | null {
    return this.wiring.avatar.seat?.id ?? null
  }

  advance(now: number): void {
    if (this.reach(now)) this.wiring.scheduler.advance()
  }

  leave(now: number): void {
    if (!this.reach(now)) return
    const farewell = new Refusal('left', 'This peer has left the world.')
    this.wiring.scheduler.leave(farewell)
    this.farewell = farewell
  }

  deliver(message: Delivery): boolean {
    return this.wiring.messenger.deliver(message)
  }

  gossiped(now: number, topic: string, data: Uint8Array): Verdict {
    if (!this.reach(now)) return 'ignore'
    const verdict = this.wiring.multicast.gossiped(topic, data)
    // The rest may publish, which a validator must not: so it waits for `advance`.
    this.wiring.scheduler.hurry()
    return verdict
  }

  usePhysics(now: number, engine: PhysicsEngine | undefined): void {
    if (this.reach(now)) this.wiring.bodies.use(engine)
  }

  setEagerness(now: number, eagerness: Eagerness): void {
    if (!this.reach(now)) return
    this.wiring.surroundings.eagerness = eagerness
    this.wiring.surroundings.tick()
    this.wiring.scheduler.hurry(true)
  }

  moveAvatar(now: number, motion: Motion): void {
    if (!this.reach(now)) return
    if (this.wiring.store.objects.size === 0) this.wiring.overlay.move(now, motion)
    else this.wiring.avatar.move(motion)
  }

  look(now: number): ObjectView[] {
    return this.reach(now) && this.wiring.store.objects.size > 0 ? this.wiring.views.look() : []
  }

  find(now: number, idOrName: string): ObjectView | undefined {
    const object = this.reach(now) ? this.wiring.views.resolve(idOrName) : undefined
    return object && this.wiring.views.of(object)
  }

  holdings(now: number, withHandedOn = false): api.Holding[] {
    const { store, views, handoff, stewards, runs, tracks } = this.wiring
    const isHeld = (object: LiveObject): boolean =>
      object.parkedAt === undefined || (withHandedOn && handoff.isInDoubt(object) && !object.hasVanished)
    return (this.reach(now) ? [...store.objects.values()] : []).filter(isHeld).map(object => ({
      view: views.of(object),
      isRemoved: object.isDead,
      authority: stewards.authorityOf(object),
      isRunning: runs.has(object),
      epoch: object.state?.epoch ?? 0,
      hash: object.hash,
      lagMs: tracks.get(object)?.lagMs ?? 0
    }))
  }

  latestPose(now: number, id: string): Pose {
    return this.wiring.poses.latest(this.objectOf(now, id))
  }

  isWatched(now: number, position: Readonly<Vector3>, metres: number): boolean | undefined {
    return this.reach(now) && this.wiring.lookout.isWatched(position, metres)
  }

  whenLoaded(now: number, done: () => void): void {
    if (!this.reach(now)) return done()
    this.wiring.arrival.await(done)
    this.wiring.scheduler.hurry(true)
  }

  describe(now: number, id: string): Described[] {
    return describe(this.objectOf(now, id))
  }

  spawn(now: number, options: ObjectOptions, done?: Done): string {
    if (!this.reach(now)) throw this.farewell
    return this.wiring.editor.spawn(options, done).id
  }

  set(now: number, id: string, changes: ObjectChanges, done?: Done): void {
    this.wiring.editor.set(this.objectOf(now, id), changes, done)
  }

  remove(now: number, id: string, done?: Done): void {
    this.wiring.editor.remove(this.objectOf(now, id), done)
  }

  tell(now: number, id: string, message: string, data?: Json, done?: Done): void {
    const { requestQueue, editor, peerId } = this.wiring
    const object = this.objectOf(now, id)
    checkKey('A message', message)
    editor.checkRoom()
    if (!object.blueprint.behaviours?.length)
      throw new Refusal('bad-option', 'The object has no behaviours to tell anything.')
    requestQueue.ask(object, { verb: 'tell', message, data: checkedData(data), by: peerId }, done)
  }

  emit(now: number, id: string, event: string, data?: Json): void {
    const object = this.objectOf(now, id)
    checkKey('An event', event)
    this.wiring.editor.checkRoom()
    this.wiring.eventOrder.emit(object, event, checkedData(data), this.wiring.peerId, false)
  }

  grab(now: number, id: string, done?: Done): void {
    this.wiring.hands.grab(this.objectOf(now, id), done)
  }

  pin(now: number, id: string): void {
    this.wiring.hands.pin(this.objectOf(now, id))
  }

  move(now: number, id: string, motion: ObjectMotion): void {
    this.wiring.hands.move(this.objectOf(now, id), checkedObjectMotion(motion))
  }

  release(now: number, id: string, motion?: ObjectMotion): void {
    this.wiring.hands.release(this.objectOf(now, id), motion === undefined ? undefined : checkedObjectMotion(motion))
  }

  private objectOf(now: number, id: string): LiveObject {
    if (!this.reach(now)) throw this.farewell
    return this.wiring.editor.objectOf(id)
  }

  /** Moves the clock; false once the peer has left. */
  private reach(now: number): boolean {
    if (!this.farewell) this.wiring.scheduler.reach(now)
    return !this.farewell
  }
}
