// Runs one peer's rendezvous on the model relay. A signal is only its sender's key, and WebRTC takes `dialRtts`.
import { standingOf } from '../../src/rendezvous/posts.js'
import { Rendezvous, type RendezvousHost } from '../../src/rendezvous/rendezvous.js'
import type { Random } from '../kernel/random.js'
import { HUB } from '../models/network/paths.js'
import type { Network } from '../models/network/network.js'
import type { Relay, Subscriber } from '../models/relay.js'
import type { Peer } from './peer.js'

const RELAY = 'relay'
const SETTINGS = { revision: 1, bytes: new Uint8Array(0) }
/** For the welcome and the roll call, before a newcomer has an overlay. */
const ENTRY_RTTS = 4

export class RendezvousDriver implements Subscriber {
  readonly key: Uint8Array
  readonly latencyMs: number
  private readonly rendezvous: Rendezvous
  private wakeAtMs = Infinity

  /** `found` places the peer alone. Unless it `hasEntered`, it begins as a seeker. */
  constructor(
    private readonly network: Network<Peer>,
    private readonly relay: Relay,
    private readonly peer: Peer,
    random: Random,
    private hasEntered: boolean,
    found: () => void
  ) {
    const { wheel, paths } = network
    const key = (this.key = peer.peerRecord.key)
    this.latencyMs = paths.between(peer.index, HUB).latencyMs
    const soon = (input: (now: number) => void): void => wheel.after(0, () => this.drive(input))
    const host: RendezvousHost = {
      standing: () => (this.hasEntered ? standingOf(peer.overlay) : undefined),
      settings: () => SETTINGS,
      heardSettings() {},
      listen: isListening => (isListening ? relay.subscribe(this) : relay.unsubscribe(this)),
      publish: (_, bytes, to) => relay.publish(this, bytes, to),
      dial: hello => soon(() => this.rendezvous.offer(hello, key)),
      offered: from => soon(() => this.rendezvous.answer(from, key)),
      answered: from => this.connect(from),
      deserted: () => soon(now => this.enter(now, found))
    }
    const [x, , z] = peer.position
    this.rendezvous = new Rendezvous(wheel.now, { key, goal: [x, z], relays: [RELAY], host, random })
    this.drive(() => {})
  }

  ready(): void {
    this.drive(now => this.rendezvous.ready(now, RELAY))
  }

  failed(): void {
    this.drive(now => this.rendezvous.failed(now, RELAY))
  }

  received(bytes: Uint8Array): void {
    this.drive(now => this.rendezvous.received(now, RELAY, bytes))
  }

  private connect(key: Uint8Array): void {
    const { network, peer } = this
    const { wheel, paths, settings } = network
    const target = network.peerAt(key)
    if (!target) return
    const after = (rtts: number, input: (now: number) => void): void => {
      const delayMs = paths.roundTripsMs(paths.between(peer.index, target.index), rtts)
      wheel.after(delayMs, () => network.answers(target, peer) && this.drive(input))
    }
    const meet = (): void => {
      network.connect(peer, target)
      peer.whenAwake((overlay, now) => overlay.meet(now, key))
    }
    after(settings.dialRtts, now => {
      this.rendezvous.connected(now)
      if (this.hasEntered) meet()
      else after(ENTRY_RTTS, later => this.enter(later, meet))
    })
  }

  private enter(now: number, begin: () => void): void {
    this.hasEntered = true
    begin()
    this.rendezvous.review(now)
  }

  /** A frozen peer misses what the relay sends meanwhile. */
  private drive(input: (now: number) => void): void {
    const { peer, rendezvous } = this
    const { wheel } = this.network
    if (!peer.isAlive) return this.relay.unsubscribe(this)
    if (!peer.isFrozen) {
      input(wheel.now)
      if (rendezvous.deadline <= wheel.now) rendezvous.advance(wheel.now)
    }
    const dueMs = Math.ceil(Math.max(rendezvous.deadline, wheel.now + (peer.isFrozen ? 100 : 1)))
    if (dueMs >= this.wakeAtMs) return
    this.wakeAtMs = dueMs
    wheel.after(dueMs - wheel.now, () => {
      if (this.wakeAtMs !== dueMs) return
      this.wakeAtMs = Infinity
      this.drive(() => {})
    })
  }
}
