// The driver of one peer's shared world, and of the gossip router, disk and streams under it.
import { seededRandom } from '../../overlay/index.js'
import { Recovery } from '../../src/keepers/recovery/recovery.js'
import { Terrain } from '../../src/world/terrain/terrain.js'
import { BUILT_IN } from '../../src/world/behaviours/built-in/index.js'
import type { Behaviours, ObjectEvent, Scene, SharedWorld, Verdict, WorldHost } from '../../src/world/index.js'
import type { Random } from '../kernel/random.js'
import { sign, verify } from '../models/digest.js'
import { ModelDisk, type DiskHost } from '../models/disk.js'
import type { Simulation } from './simulation.js'
import { Router, type RouterHost } from '../models/gossip/router.js'
import { record } from './log.js'
import { PeerStreams } from '../models/network/streams.js'
import type { Peer } from './peer.js'
import { DEFAULT_SYNC_MS } from '../kernel/settings.js'

const EMPTY_SCENE: Scene = { gravity: 9.81, objects: [] }
/** Long enough that a peer meets bodies before it can run them, as a real one does. */
const PHYSICS_LOAD_MS = 200
/** The date at which every simulation begins. */
const START_MS = Date.UTC(2026, 0)

export class WorldDriver implements WorldHost, RouterHost, DiskHost {
  readonly gossip: Router
  readonly world: SharedWorld
  readonly streams: PeerStreams
  readonly verify = verify
  private readonly disk: ModelDisk

  constructor(
    private readonly simulation: Simulation,
    private readonly peer: Peer,
    behaviours: Behaviours | undefined,
    seeds: Random
  ) {
    const { aoi, maxSpeed, objects } = simulation.settings
    const founder = simulation.network.directory.at(0) ?? peer
    const nextRandom = (): Random => seededRandom(Math.floor(seeds() * 2 ** 32))
    this.gossip = new Router(this)
    this.disk = new ModelDisk(peer.disk, this)
    this.streams = new PeerStreams(simulation.network, peer, (key, message) => {
      this.world.keeping.received(peer.now, key, message)
      peer.arm()
    })
    this.world = simulation.createWorld({
      overlay: peer.overlay,
      peerRecord: peer.peerRecord,
      rules: { aoi, maxSpeed },
      founder: founder.peerRecord.person,
      scene: objects?.scene ?? EMPTY_SCENE,
      behaviours: { ...BUILT_IN, ...(behaviours ?? objects?.behaviours) },
      host: this,
      Recovery,
      keeping: {
        disk: this.disk,
        streams: this.streams,
        stored: new Map(peer.disk.stored),
        isFounding: simulation.network.directory.length === 0,
        worldId: 'simulated',
        keepers: objects?.keepers ?? (founder.disk.isLasting ? 'named' : 'anyone'),
        worldFormat: 2,
        quotaBytes: peer.storage.quotaBytes,
        keepsAll: peer.storage.keepsAll,
        readPeerRecord: bytes => simulation.peerRecords.read(bytes)
      },
      random: nextRandom(),
      proofs: simulation.proofs
    })
    if (peer.cpu !== undefined) peer.cpu.checks = () => this.world.signatureChecks
  }

  leave(): void {
    this.world.leave(this.now)
    this.disk.drain()
    for (const end of this.streams.ends) end.close()
  }

  stop(): void {
    this.disk.cut(() => this.simulation.diskRandom() < 0.5)
    this.streams.abandon()
  }

  sync(done: () => void): void {
    const { wheel, settings } = this.simulation
    wheel.after(Math.round(this.peer.cpu?.backlogMs ?? 0) + (settings.objects?.syncMs ?? DEFAULT_SYNC_MS), done)
  }

  written(failure?: string): void {
    this.peer.whenAwake((_, now) => this.world.keeping.written(now, failure))
  }

  get now(): number {
    return this.peer.now
  }

  at(dueMs: number, call: () => void): void {
    const { peer } = this
    this.simulation.wheel.schedule(peer.clock.reaches(dueMs), { fire: () => peer.whenAwake(call) }, 0)
  }

  validate(topic: string, data: Uint8Array): Verdict {
    return this.world.gossiped(this.now, topic, data)
  }

  sign(body: Uint8Array): Uint8Array {
    this.peer.cpu?.spend('signMs')
    return sign(this.peer.peerRecord.person, body)
  }

  loadPhysics(): void {
    this.at(this.now + PHYSICS_LOAD_MS, () =>
      this.world.usePhysics(this.now, this.simulation.settings.objects?.physics)
    )
  }

  wallTime(): number {
    return START_MS + this.simulation.now
  }

  loadTerrain(): void {
    this.at(this.now, () => this.world.useTerrain(this.now, Terrain))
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
