// Objects that this peer has in hand or has pinned. A grab moves its object at once, before it is granted.
import { atRest } from '../../model/maths.js'
import type { ObjectMotion } from '../../model/objects.js'
import { forbidden, Refusal } from '../../model/refusal.js'
import type { Done } from '../../model/world.js'
import type { State } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'
import { refusalFor } from './request-queue.js'

interface Hand {
  mode: 'held' | 'pinned'
  isGranted: boolean
  /** It was let go before the grant came. */
  isReleased: boolean
  dones: Done[]
  /** The state in force when the grab or pin was asked for. */
  before: State | undefined
}

type Parts = Needs<
  | 'host'
  | 'neighbours'
  | 'runs'
  | 'authority'
  | 'requestQueue'
  | 'waker'
  | 'editor'
  | 'drives'
  | 'poses'
  | 'motionSender'
  | 'failureDetector'
>

export class Hands {
  private readonly hands = new Map<LiveObject, Hand>()

  constructor(private readonly parts: Parts) {}

  get objects(): Iterable<LiveObject> {
    return this.hands.keys()
  }

  has(object: LiveObject): boolean {
    return this.hands.has(object)
  }

  isHolding(object: LiveObject): boolean {
    return this.hands.get(object)?.isReleased === false
  }

  grab(object: LiveObject, done: Done = () => {}): void {
    const { person, failureDetector, requestQueue } = this.parts
    if (object.isFixture) throw forbidden('Scenery that is not shared cannot be grabbed.')
    if (!object.mayEdit(person)) throw refusalFor('forbidden')!
    const { state } = object
    const hand = this.hands.get(object)
    if (hand) {
      hand.isReleased = false
      return hand.isGranted ? done() : void hand.dones.push(done)
    }
    if (state?.mode === 'pinned' || (state?.mode === 'held' && failureDetector.addressOf(state.authority)))
      return done(refusalFor('taken'))
    this.reach(object, 'held').dones.push(done)
    requestQueue.ask(object, { verb: 'grab' }, refusal => this.drop(object, refusal))
  }

  pin(object: LiveObject): void {
    if (object.owner !== this.parts.person || object.isFixture) {
      throw forbidden('Only its owner may pin an object, and nobody may pin scenery that is not shared.')
    }
    const { authority, requestQueue, runs } = this.parts
    const hand = this.hands.get(object) ?? this.reach(object, 'pinned')
    hand.mode = 'pinned'
    hand.isReleased = false
    if (runs.get(object)?.mode === 'pinned') return
    const seize = (): void => (this.has(object) && !object.isDead ? authority.seize(object, 'pinned', 0) : undefined)
    // Behaviours may have gone further at their authority than is known here, so that is asked first.
    if (runs.get(object) || !object.hasBehaviours) return seize()
    requestQueue.withdraw(object, 'pin')
    requestQueue.ask(object, { verb: 'pin' }, seize)
  }

  move(object: LiveObject, motion: ObjectMotion): void {
    const { now, drives } = this.parts
    if (!this.isHolding(object)) throw forbidden('Grab or pin the object before moving it, or use set.')
    drives.get(object)!.move(now, motion)
  }

  release(object: LiveObject, motion?: ObjectMotion): void {
    const hand = this.hands.get(object)
    if (!hand || hand.isReleased) return
    if (motion) this.move(object, motion)
    hand.isReleased = true
    if (hand.isGranted) return this.letGo(object)
    // It waits in the air for the grant, and flies from there.
    this.parts.drives.get(object)!.pause(this.parts.now)
  }

  reconcile(object: LiveObject): void {
    const { incarnation, authority, host, runs } = this.parts
    const { state, isInHand } = object
    const run = runs.get(object)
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
      if (hand.isReleased) this.letGo(object)
    } else if (hand.isGranted || (isInHand && state !== hand.before)) {
      if (hand.isGranted) host.lost(object.id)
      this.drop(object, refusalFor('taken'))
    }
  }

  leave(refusal: Refusal): void {
    for (const [object, { isGranted }] of this.hands) {
      if (isGranted) this.release(object)
      else this.drop(object, refusal)
    }
  }

  private reach(object: LiveObject, mode: Hand['mode']): Hand {
    const { waker, now, motionSender, poses } = this.parts
    waker.wakeAround(object)
    const hand = { mode, isGranted: false, isReleased: false, dones: [], before: object.state }
    motionSender.startDrive(object, atRest(poses.settled(object)), now)
    this.hands.set(object, hand)
    return hand
  }

  private withdraw(object: LiveObject): void {
    for (const verb of ['grab', 'pin'] as const) this.parts.requestQueue.withdraw(object, verb)
  }

  private drop(object: LiveObject, refusal: Refusal | undefined): void {
    const hand = this.hands.get(object)
    this.hands.delete(object)
    this.withdraw(object)
    if (!this.parts.runs.get(object)) this.parts.motionSender.endDrive(object)
    for (const done of hand?.dones ?? []) done(refusal)
  }

  /** A body is this peer's to simulate from here. Anything else stays where it is put, by an edit, which lasts. */
  private letGo(object: LiveObject): void {
    const { authority, editor, now, drives, neighbours } = this.parts
    const wasMoved = this.hands.delete(object)
    const drive = drives.get(object)!
    drive.resume(now)
    if (!object.isDynamic) {
      drive.move(now, {})
      if (wasMoved) editor.put(object, drive.key)
    }
    if (object.isLively || object.isDynamic) authority.handOver([object], neighbours.self)
    else authority.free(object)
  }
}
