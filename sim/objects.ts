// The driver of one peer's shared world, and of the gossip router under it.
import { seededRandom } from '../overlay/index.js'
import { BUILT_IN } from '../src/world/behaviours/index.js'
import type { Behaviours, ObjectEvent, Scene, SharedWorld, Verdict, WorldHost } from '../src/world/index.js'
import type { Random } from './chance.js'
import { sign, verify } from './digest.js'
import type { Engine } from './engine.js'
import { Router, type RouterHost } from './gossip/router.js'
import { record } from './log.js'
import type { Peer } from './peer.js'

const EMPTY_SCENE: Scene = { gravity: 9.81, objects: [] }
/** Long enough that a peer meets bodies before it can run them, as a real one does. */
const PHYSICS_LOAD_MS = 200

export class PeerObjects implements WorldHost, RouterHost {
  readonly gossip: Router
  readonly world: SharedWorld
  readonly verify = verify

  constructor(
    private readonly engine: Engine,
    private readonly peer: Peer,
    behaviours: Behaviours | undefined,
    seeds: Random
  ) {
    const { aoi, maxSpeed, objects } = engine.settings
    const stream = (): Random => seededRandom(Math.floor(seeds() * 2 ** 32))
    this.gossip = new Router(this, stream())
    this.world = engine.createWorld({
      overlay: peer.overlay,
      card: peer.card,
      rules: { aoi, maxSpeed },
      founder: (engine.network.directory.at(0) ?? peer).card.person,
      scene: objects?.scene ?? EMPTY_SCENE,
      behaviours: { ...BUILT_IN, ...(behaviours ?? objects?.behaviours) },
      host: this,
      random: stream(),
      sheets: engine.sheets
    })
  }

  get now(): number {
    return this.peer.now
  }

  at(dueMs: number, call: () => void): void {
    const { peer } = this
    this.engine.wheel.schedule(peer.clock.reaches(dueMs), { fire: () => peer.whenAwake(call) }, 0)
  }

  validate(topic: string, data: Uint8Array): Verdict {
    return this.world.gossiped(this.now, topic, data)
  }

  sign(body: Uint8Array): Uint8Array {
    return sign(this.peer.card.person, body)
  }

  loadPhysics(): void {
    this.at(this.now + PHYSICS_LOAD_MS, () => this.world.usePhysics(this.now, this.engine.settings.objects?.physics))
  }

  event(event: ObjectEvent): void {
    record(this.peer.events, event)
  }

  lost(id: string): void {
    record(this.peer.lost, id)
  }

  failed(id: string, behaviour: string, error: unknown): void {
    record(this.peer.failures, { id, behaviour, error })
  }
}
