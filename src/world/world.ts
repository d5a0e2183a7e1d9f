// The shared world's face to its drivers.
import type { Delivery, Motion } from '../../overlay/index.js'
import { checkedObjectMotion, checkKey } from '../model/blueprint.js'
import { Core } from './wiring.js'
import { checkedData } from '../model/json.js'
import { createKeeping } from './keeping.js'
import type { Keeping } from '../model/keeping.js'
import type { Json, ObjectChanges, ObjectMotion, ObjectOptions, Vector3 } from '../model/objects.js'
import type { Pose } from '../wire/records.js'
import { Refusal } from '../model/refusal.js'
import { WORLD_MAIL } from '../messaging/codes.js'
import type { LiveObject } from './objects/live-object.js'
import { describe } from './objects/family.js'
import type * as api from './types.js'

/** Payloads that wait for the next `advance`. */
const MAX_INBOX = 4096

export function createSharedWorld(options: api.SharedWorldOptions): api.SharedWorld {
  return new PureWorld(new Core(options))
}

class PureWorld implements api.SharedWorld {
  private farewell: Refusal | undefined = undefined

  readonly keeping: Keeping

  constructor(private readonly core: Core) {
    this.keeping = createKeeping(core, now => (this.reach(now) ? undefined : this.farewell))
  }

  get deadline(): number {
    return this.farewell ? Infinity : Math.max(this.core.now, this.core.deadline)
  }

  get stats(): api.WorldStats {
    const { stats, store, authority, topics } = this.core
    stats.held = 0
    for (const { objects } of store.stocked)
      for (const object of objects) if (object.hash !== 0 && !object.isDead) stats.held++
    stats.running = authority.running.size
    stats.topics = topics.count
    return stats
  }

  get signatureChecks(): number {
    return this.core.proofs.checks
  }

  get riding(): string | null {
    return this.core.avatar.seat?.id ?? null
  }

  advance(now: number): void {
    if (this.reach(now)) this.core.advance()
  }

  leave(now: number): void {
    if (!this.reach(now)) return
    const { core } = this
    const farewell = new Refusal('left', 'This peer has left the world.')
    core.multicast.isLeaving = true
    core.advance()
    core.arrival.leave()
    core.precedence.leave(farewell)
    core.hands.leave(farewell)
    core.leases.leave()
    core.settle()
    core.stewards.leave()
    core.batcher.sign()
    core.receipts.leave(farewell)
    core.requestQueue.abandon(farewell)
    core.handoff.leave()
    core.keepers.leave(farewell)
    core.mail.flush()
    core.bodies.close()
    this.farewell = farewell
  }

  deliver(message: Delivery): boolean {
    if (message.payload[0] !== WORLD_MAIL || message.scope === 'range') return false
    const { inbox } = this.core
    if (!this.farewell && inbox.length < MAX_INBOX) inbox.push({ ...message, payload: new Uint8Array(message.payload) })
    return true
  }

  gossiped(now: number, topic: string, data: Uint8Array): api.Verdict {
    if (!this.reach(now)) return 'ignore'
    const verdict = this.core.multicast.gossiped(topic, data)
    // The rest may publish, which a validator must not: so it waits for `advance`.
    this.core.hurry()
    return verdict
  }

  usePhysics(now: number, engine: api.PhysicsEngine | undefined): void {
    if (this.reach(now)) this.core.bodies.use(engine)
  }

  setEagerness(now: number, eagerness: api.Eagerness): void {
    if (!this.reach(now)) return
    this.core.surroundings.eagerness = eagerness
    this.core.surroundings.tick()
    this.core.hurry(true)
  }

  moveAvatar(now: number, motion: Motion): void {
    if (!this.reach(now)) return
    if (this.core.store.objects.size === 0) this.core.overlay.move(now, motion)
    else this.core.avatar.move(motion)
  }

  look(now: number): api.ObjectView[] {
    return this.reach(now) && this.core.store.objects.size > 0 ? this.core.views.look() : []
  }

  find(now: number, idOrName: string): api.ObjectView | undefined {
    const object = this.reach(now) ? this.core.views.resolve(idOrName) : undefined
    return object && this.core.views.of(object)
  }

  holdings(now: number, withHandedOn = false): api.Holding[] {
    return this.reach(now) ? this.core.views.holdings(withHandedOn) : []
  }

  latestPose(now: number, id: string): Pose {
    return this.core.authority.latestPose(this.objectOf(now, id))
  }

  isWatched(now: number, position: Readonly<Vector3>, metres: number): boolean | undefined {
    return this.reach(now) && this.core.lookout.isWatched(position, metres)
  }

  whenLoaded(now: number, done: () => void): void {
    if (!this.reach(now)) return done()
    this.core.arrival.await(done)
    this.core.hurry(true)
  }

  describe(now: number, id: string): api.Described[] {
    return describe(this.objectOf(now, id))
  }

  spawn(now: number, options: ObjectOptions, done?: api.Done): string {
    if (!this.reach(now)) throw this.farewell
    return this.core.editor.spawn(options, done).id
  }

  set(now: number, id: string, changes: ObjectChanges, done?: api.Done): void {
    this.core.editor.set(this.objectOf(now, id), changes, done)
  }

  remove(now: number, id: string, done?: api.Done): void {
    this.core.editor.remove(this.objectOf(now, id), done)
  }

  tell(now: number, id: string, message: string, data?: Json, done?: api.Done): void {
    const { requestQueue, editor, peerId } = this.core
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
    this.core.editor.checkRoom()
    this.core.eventOrder.emit(object, event, checkedData(data), this.core.peerId, false)
  }

  grab(now: number, id: string, done?: api.Done): void {
    this.core.hands.grab(this.objectOf(now, id), done)
  }

  pin(now: number, id: string): void {
    this.core.hands.pin(this.objectOf(now, id))
  }

  move(now: number, id: string, motion: ObjectMotion): void {
    this.core.hands.move(this.objectOf(now, id), checkedObjectMotion(motion))
  }

  release(now: number, id: string, motion?: ObjectMotion): void {
    this.core.hands.release(this.objectOf(now, id), motion === undefined ? undefined : checkedObjectMotion(motion))
  }

  private objectOf(now: number, id: string): LiveObject {
    if (!this.reach(now)) throw this.farewell
    return this.core.editor.objectOf(id)
  }

  /** Moves the clock; false once the peer has left. */
  private reach(now: number): boolean {
    if (!this.farewell) this.core.reach(now)
    return !this.farewell
  }
}
