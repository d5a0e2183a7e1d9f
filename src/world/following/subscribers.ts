// A tile's root sends the batches and keyframes of an object to the distant peers that follow it, under short leases.
import { Bucket } from '../../../overlay/index.js'
import type { Address, Said, Sender } from '../../messaging/messages.js'
import type { Proof } from '../../wire/records.js'
import type { Keyframe } from '../motion/keyframe.js'
import { basisOf, writePacket } from '../motion/packet.js'
import type { LiveObject } from '../objects/live-object.js'
import { RENEW_MS } from '../replication/failure-detector.js'
import type { Needs } from './needs.js'

/** A former root serves on until its successor has had a renewal. */
const LEASE_MS = RENEW_MS + 1500
/** Beyond either of these, subscribers learn of a change only from the answer to a renewal. */
const MAX_LEASES = 4096
const PUSHED_BYTES = { burst: 400_000, perSecond: 200_000 }
const ROUTING_BYTES = 60

interface Lease {
  address: Address
  endsAt: number
  sentKey?: Keyframe
}

export class Subscribers {
  /** By object, and then by subscriber. */
  private readonly leases = new Map<string, Map<number, Lease>>()
  private readonly allowance = new Bucket(PUSHED_BYTES)
  private count = 0

  constructor(private readonly parts: Needs<'messenger' | 'store' | 'interest' | 'drives' | 'tracks'>) {}

  get isIdle(): boolean {
    return this.count === 0
  }

  onSubscribe(sender: Sender, { tileId, ids }: Said<'subscribe'>): void {
    const { store, messenger } = this.parts
    for (const id of ids) this.renew(id, sender)
    const held = ids.flatMap(id => store.objects.get(id) ?? [])
    const listed = held.map(object => ({ key: object.id, hash: object.hash, isLive: this.isLive(object) }))
    messenger.send(sender, { kind: 'subscribed', tileId, listed })
  }

  /** Whether this peer would hear of a change, as opposed to holding an old copy or the scene's bare definition. */
  isLive(object: LiveObject): boolean {
    const { interest } = this.parts
    if (object.hash === 0) return interest.follows(object.tile)
    return interest.of(object.tile).isKept && (!object.isParked || object.hasVanished)
  }

  /** Those who are to be sent a batch. */
  of({ records, bytes }: Proof): Address[] {
    if (this.isIdle) return []
    const changed = records.filter(({ kind }) => kind !== 'event' && kind !== 'request')
    const leases = new Map(changed.flatMap(({ id }) => [...(this.leases.get(id) ?? [])]))
    return [...leases.values()].filter(() => this.affords(bytes)).map(({ address }) => address)
  }

  tick(): void {
    const { now } = this.parts
    for (const [id, leases] of this.leases) {
      for (const [incarnation, { endsAt }] of leases) if (now >= endsAt && leases.delete(incarnation)) this.count--
      if (leases.size === 0) this.leases.delete(id)
      else this.sendMotion(id, leases.values())
    }
  }

  private renew(id: string, { incarnation, x, z }: Address): void {
    const leases = this.leases.get(id) ?? new Map<number, Lease>()
    const former = leases.get(incarnation)
    if (!former && this.count >= MAX_LEASES) return
    if (!former) this.count++
    leases.set(incarnation, { ...former, address: { incarnation, x, z }, endsAt: this.parts.now + LEASE_MS })
    this.leases.set(id, leases)
  }

  /** The last keyframe that the object's viewers were sent. */
  private sendMotion(id: string, leases: Iterable<Lease>): void {
    const { store, drives, tracks, messenger, now } = this.parts
    const object = store.objects.get(id)
    const track = object && tracks.get(object)
    const key = object && (drives.get(object)?.sent ?? track?.last)
    if (!object || !key) return
    const { sequence, basis } = track ?? { sequence: object.state?.sequence ?? 0, basis: basisOf(object) }
    let packet: Uint8Array | undefined
    for (const lease of leases) {
      if (lease.sentKey === key) continue
      packet ??= writePacket([{ name: id, sequence, basis, key }], false, true)
      if (!this.affords(packet)) return
      lease.sentKey = key
      messenger.send(lease.address, { kind: 'motion', isHeavy: false, ageMs: now - key.at, viewers: [], packet })
    }
  }

  private affords({ length }: Uint8Array): boolean {
    return this.allowance.take(this.parts.now, length + ROUTING_BYTES)
  }
}
