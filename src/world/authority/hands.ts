// Objects that this peer has in hand or has pinned. A grab moves its object at once, and the authority's word follows.
import type { Core } from '../wiring.js'
import { ZERO } from '../../model/maths.js'
import type { ObjectMotion } from '../../model/objects.js'
import type { State } from '../../wire/records.js'
import { Refusal } from '../../model/refusal.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Done } from '../types.js'
import { FORBIDDEN, refusalFor, TAKEN } from './request-queue.js'

interface Hand {
  mode: 'held' | 'pinned'
  isGranted: boolean
  /** It was let go before the grant came. */
  isOpen: boolean
  dones: Done[]
  /** The state in force when it reached out. */
  before: State | undefined
}

export class Hands {
  private readonly hands = new Map<LiveObject, Hand>()

  constructor(private readonly core: Core) {}

  get objects(): Iterable<LiveObject> {
    return this.hands.keys()
  }

  has(object: LiveObject): boolean {
    return this.hands.has(object)
  }

  isHolding(object: LiveObject): boolean {
    return this.hands.get(object)?.isOpen === false
  }

  grab(object: LiveObject, done: Done = () => {}): void {
    const { person, failureDetector, requestQueue } = this.core
    if (object.isFixture) throw new Refusal('forbidden', 'Scenery that is not shared cannot be grabbed.')
    if (!object.mayEdit(person)) throw refusalFor(FORBIDDEN)!
    const { state } = object
    const hand = this.hands.get(object)
    if (hand) {
      hand.isOpen = false
      return hand.isGranted ? done() : void hand.dones.push(done)
    }
    if (state?.mode === 'pinned' || (state?.mode === 'held' && failureDetector.addressOf(state.authority)))
      return done(refusalFor(TAKEN))
    this.reach(object, 'held').dones.push(done)
    requestQueue.ask(object, { verb: 'grab' }, refusal => this.drop(object, refusal))
  }

  pin(object: LiveObject): void {
    if (object.owner !== this.core.person || object.isFixture) {
      throw new Refusal('forbidden', 'Only its owner may pin an object, and nobody may pin scenery that is not shared.')
    }
    const { authority, requestQueue } = this.core
    const hand = this.hands.get(object) ?? this.reach(object, 'pinned')
    hand.mode = 'pinned'
    hand.isOpen = false
    if (object.run?.mode === 'pinned') return
    const seize = (): void => (this.has(object) && !object.isDead ? authority.seize(object, 'pinned', 0) : undefined)
    // Behaviours may have gone further at their authority than is known here, so that is asked first.
    if (object.run || !object.blueprint.behaviours?.length) return seize()
    requestQueue.withdraw(object, 'pin')
    requestQueue.ask(object, { verb: 'pin' }, seize)
  }

  move(object: LiveObject, motion: ObjectMotion): void {
    const { now, gravity } = this.core
    if (!this.isHolding(object)) throw new Refusal('forbidden', 'Grab or pin the object before moving it, or use set.')
    object.drive!.move(now, gravity, motion)
  }

  release(object: LiveObject, motion: ObjectMotion | undefined): void {
    const hand = this.hands.get(object)
    if (!hand || hand.isOpen) return
    if (motion) this.move(object, motion)
    hand.isOpen = true
    if (hand.isGranted) return this.letGo(object)
    // It waits in the air for the grant, and flies from there.
    object.drive!.pause(this.core.now, this.core.gravity)
  }

  reconcile(object: LiveObject): void {
    const { incarnation, authority, host } = this.core
    const { state, run, isInHand } = object
    const hand = this.hands.get(object)
    if (!hand) return run && isInHand ? this.letGo(object) : undefined
    if (object.isDead) return this.drop(object, new Refusal('unknown-object', 'The object was removed.'))
    if (hand.mode === 'pinned' && state?.mode !== 'pinned') {
      if (hand.isGranted || run) authority.seize(object, 'pinned', 0)
    } else if (isInHand && state?.authority === incarnation) {
      if (hand.isGranted) return
      hand.isGranted = true
      run!.isAsleep = false
      this.withdraw(object)
      for (const done of hand.dones.splice(0)) done()
      if (hand.isOpen) this.letGo(object)
    } else if (hand.isGranted || (isInHand && state !== hand.before)) {
      if (hand.isGranted) host.lost(object.id)
      this.drop(object, refusalFor(TAKEN))
    }
  }

  leave(refusal: Refusal): void {
    for (const [object, { isGranted }] of this.hands) {
      if (isGranted) this.release(object, undefined)
      else this.drop(object, refusal)
    }
  }

  private reach(object: LiveObject, mode: Hand['mode']): Hand {
    const { authority, waker, now } = this.core
    waker.disturb(waker.boundsOf(object))
    const hand = { mode, isGranted: false, isOpen: false, dones: [], before: object.state }
    authority.startDrive(object, { ...authority.startingPose(object), velocity: ZERO, spin: ZERO }, now)
    this.hands.set(object, hand)
    return hand
  }

  private withdraw(object: LiveObject): void {
    for (const verb of ['grab', 'pin'] as const) this.core.requestQueue.withdraw(object, verb)
  }

  private drop(object: LiveObject, refusal: Refusal | undefined): void {
    const hand = this.hands.get(object)
    this.hands.delete(object)
    this.withdraw(object)
    if (!object.run) this.core.motionSender.endDrive(object)
    for (const done of hand?.dones ?? []) done(refusal)
  }

  /** A body is this peer's to simulate from here. Anything else stays where it is put, by an edit, which lasts. */
  private letGo(object: LiveObject): void {
    const { authority, editor, now, gravity, interest } = this.core
    const wasMoved = this.hands.delete(object)
    object.drive!.resume(now)
    if (!object.isDynamic) {
      object.drive!.move(now, gravity, {})
      if (wasMoved) editor.put(object, object.drive!.key)
    }
    if (object.isLively || object.isDynamic) authority.handOver([object], interest.self)
    else authority.free(object)
  }
}
