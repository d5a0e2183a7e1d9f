// Who this peer is, and all that the pure core has of the outside.
import type { Overlay, PeerRecord, WorldRules } from '../../overlay/index.js'
import type { Clock } from '../model/clock.js'
import type { WorldHost } from '../model/world.js'
import { personOf } from '../wire/ids.js'

export interface LocalPeerOptions {
  /** The world calls it, so after any call to the world its deadline may have moved too. */
  overlay: Overlay
  peerRecord: PeerRecord
  rules: WorldRules
  /** The key of the person who owns the scene's objects. */
  founder: Uint8Array
  host: WorldHost
  /** Uniform in [0, 1). */
  random: () => number
}

/** Plain values, which a part has without asking. */
export type Given =
  'now' | 'hasAvatar' | 'random' | 'rules' | 'tileMetres' | 'incarnation' | 'peerId' | 'person' | 'founder'

export class LocalPeer {
  readonly overlay: Overlay
  readonly host: WorldHost
  rules: WorldRules
  readonly random: () => number
  readonly incarnation: number
  readonly peerId: string
  readonly person: string
  readonly hasAvatar: boolean
  readonly founder: string
  readonly tileMetres: number

  constructor(
    { overlay, host, rules, random, peerRecord, founder }: LocalPeerOptions,
    readonly clock: Clock
  ) {
    this.overlay = overlay
    this.host = host
    this.rules = rules
    this.random = random
    this.incarnation = peerRecord.incarnation
    this.peerId = peerRecord.id
    this.person = personOf(peerRecord.person)
    this.hasAvatar = peerRecord.hasAvatar
    this.founder = personOf(founder)
    // As far as an avatar strays from its site, so that a peer follows about as many tiles in any world.
    this.tileMetres = Math.max(rules.aoi / 4, (rules.first ?? rules).maxSpeed * 0.15)
  }

  get now(): number {
    return this.clock.now
  }
}
