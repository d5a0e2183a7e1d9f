// Objects that this peer has in hand or has pinned. A grab moves its object at once, and the authority's word follows.
import type { Core } from '../core.js'
import { ZERO } from '../../model/maths.js'
import type { ObjectMotion } from '../../model/objects.js'
import type { State } from '../../wire/records.js'
import { Refusal } from '../../model/refusal.js'
import type { Entry } from '../objects/live-object.js'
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
  private readonly hands = new Map<Entry, Hand>()

  constructor(private readonly core: Core) {}

  get entries(): Iterable<Entry> {
    return this.hands.keys()
  }

  has(entry: Entry): boolean {
    return this.hands.has(entry)
  }

  isHolding(entry: Entry): boolean {
    return this.hands.get(entry)?.isOpen === false
  }

  grab(entry: Entry, done: Done = () => {}): void {
    const { person, presence, asking } = this.core
    if (entry.isFixture) throw new Refusal('forbidden', 'Scenery that is not shared cannot be grabbed.')
    if (!entry.mayEdit(person)) throw refusalFor(FORBIDDEN)!
    const { state } = entry
    const hand = this.hands.get(entry)
    if (hand) {
      hand.isOpen = false
      return hand.isGranted ? done() : void hand.dones.push(done)
    }
    if (state?.mode === 'pinned' || (state?.mode === 'held' && presence.addressOf(state.authority)))
      return done(refusalFor(TAKEN))
    this.reach(entry, 'held').dones.push(done)
    asking.ask(entry, { verb: 'grab' }, refusal => this.drop(entry, refusal))
  }

  pin(entry: Entry): void {
    if (entry.owner !== this.core.person || entry.isFixture) {
      throw new Refusal('forbidden', 'Only its owner may pin an object, and nobody may pin scenery that is not shared.')
    }
    const { authority, asking } = this.core
    const hand = this.hands.get(entry) ?? this.reach(entry, 'pinned')
    hand.mode = 'pinned'
    hand.isOpen = false
    if (entry.run?.mode === 'pinned') return
    const seize = (): void => (this.has(entry) && !entry.isDead ? authority.seize(entry, 'pinned', 0) : undefined)
    // Behaviours may have gone further at their authority than is known here, so that is asked first.
    if (entry.run || !entry.blueprint.behaviours?.length) return seize()
    asking.withdraw(entry, 'pin')
    asking.ask(entry, { verb: 'pin' }, seize)
  }

  move(entry: Entry, motion: ObjectMotion): void {
    const { now, gravity } = this.core
    if (!this.isHolding(entry)) throw new Refusal('forbidden', 'Grab or pin the object before moving it, or use set.')
    entry.drive!.move(now, gravity, motion)
  }

  release(entry: Entry, motion: ObjectMotion | undefined): void {
    const hand = this.hands.get(entry)
    if (!hand || hand.isOpen) return
    if (motion) this.move(entry, motion)
    hand.isOpen = true
    if (hand.isGranted) return this.letGo(entry)
    // It waits in the air for the grant, and flies from there.
    entry.drive!.pause(this.core.now, this.core.gravity)
  }

  reconcile(entry: Entry): void {
    const { tag, authority, host } = this.core
    const { state, run, isInHand } = entry
    const hand = this.hands.get(entry)
    if (!hand) return run && isInHand ? this.letGo(entry) : undefined
    if (entry.isDead) return this.drop(entry, new Refusal('unknown-object', 'The object was removed.'))
    if (hand.mode === 'pinned' && state?.mode !== 'pinned') {
      if (hand.isGranted || run) authority.seize(entry, 'pinned', 0)
    } else if (isInHand && state?.authority === tag) {
      if (hand.isGranted) return
      hand.isGranted = true
      run!.isAsleep = false
      this.withdraw(entry)
      for (const done of hand.dones.splice(0)) done()
      if (hand.isOpen) this.letGo(entry)
    } else if (hand.isGranted || (isInHand && state !== hand.before)) {
      if (hand.isGranted) host.lost(entry.id)
      this.drop(entry, refusalFor(TAKEN))
    }
  }

  leave(refusal: Refusal): void {
    for (const [entry, { isGranted }] of this.hands) {
      if (isGranted) this.release(entry, undefined)
      else this.drop(entry, refusal)
    }
  }

  private reach(entry: Entry, mode: Hand['mode']): Hand {
    const { authority, waking, now } = this.core
    waking.disturb(waking.boundsOf(entry))
    const hand = { mode, isGranted: false, isOpen: false, dones: [], before: entry.state }
    authority.startDrive(entry, { ...authority.startingPose(entry), velocity: ZERO, spin: ZERO }, now)
    this.hands.set(entry, hand)
    return hand
  }

  private withdraw(entry: Entry): void {
    for (const verb of ['grab', 'pin'] as const) this.core.asking.withdraw(entry, verb)
  }

  private drop(entry: Entry, refusal: Refusal | undefined): void {
    const hand = this.hands.get(entry)
    this.hands.delete(entry)
    this.withdraw(entry)
    if (!entry.run) this.core.streaming.endDrive(entry)
    for (const done of hand?.dones ?? []) done(refusal)
  }

  /** A body is this peer's to simulate from here. Anything else stays where it is put, by an edit, which lasts. */
  private letGo(entry: Entry): void {
    const { authority, editing, now, gravity, plans } = this.core
    const wasMoved = this.hands.delete(entry)
    entry.drive!.resume(now)
    if (!entry.isDynamic) {
      entry.drive!.move(now, gravity, {})
      if (wasMoved) editing.put(entry, entry.drive!.key)
    }
    if (entry.isLively || entry.isDynamic) authority.handOver([entry], plans.self)
    else authority.free(entry)
  }
}
