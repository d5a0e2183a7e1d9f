// Where the peers are that this one has dealings with, anywhere in the world.
import { equalBytes, type PeerRecord } from '../../overlay/index.js'
import { BoundedMap } from '../model/bounded-map.js'
import { clamped } from '../model/maths.js'
import { peerOf, type Member } from '../wire/configurations.js'
import { MAX_AGE_MS } from './messages.js'
import type { Needs } from './needs.js'
import type { Listing, Whereabouts } from './shard-messages.js'

const MAX_CONTACTS = 2048
/** How long a peer is sure to remember a peer record: it forgets them only in a restart, which takes longer. */
export const KNOWN_MS = 3000

interface Contact {
  peerRecord: PeerRecord
  x: number
  z: number
  /** When this was true of it, and when it last spoke here. */
  knownAt: number
  heardAt: number
  /** Until then, envelopes to it need not carry this peer's record. */
  knowsMeUntil: number
  /** Since when, and until when, envelopes have been waiting for a stream to it. */
  diallingSince: number
  dialledAt: number
}

export class AddressBook {
  private readonly byIncarnation = new Map<number, Contact>()
  private readonly byId = new BoundedMap<string, Contact>(MAX_CONTACTS, ({ peerRecord }) =>
    this.byIncarnation.delete(peerRecord.incarnation)
  )
  private nearby = { revision: -1, incarnations: new Map<string, number>() }

  constructor(private readonly parts: Needs<'neighbours' | 'sealer'>) {}

  /** Ids of the peers that have spoken here since then, the latest last. */
  heardSince(since: number): string[] {
    return [...this.byId].filter(([, { heardAt }]) => heardAt > since).map(([id]) => id)
  }

  hasStream(to: Member): boolean {
    const one = this.byId.get(peerOf(to))
    return one !== undefined && this.parts.sealer.options.streams.isOpen(one.peerRecord.key)
  }

  /** Differs after each restart of that peer. Undefined if it is unknown. */
  incarnationOf(member: Member): number | undefined {
    return this.find(peerOf(member))?.peerRecord.incarnation
  }

  /** The given record, once it is verified; else the one that is known. */
  recordOf(incarnation: number, given?: Uint8Array): PeerRecord | undefined {
    const known = this.byIncarnation.get(incarnation)?.peerRecord
    return given ? this.verified(given, [known]) : known
  }

  recordWith(key: Uint8Array): PeerRecord | undefined {
    return [...this.byId.values()].find(({ peerRecord }) => equalBytes(peerRecord.key, key))?.peerRecord
  }

  whereaboutsOf(members: readonly Member[]): Whereabouts[] {
    const { now, peerId, neighbours } = this.parts
    return members.flatMap(member => {
      const one = peerOf(member) === peerId ? { ...neighbours.self, knownAt: now } : this.find(peerOf(member))
      if (!one?.peerRecord) return []
      const ageMs = Math.min(MAX_AGE_MS, now - one.knownAt)
      return [{ peerRecord: one.peerRecord.bytes, x: Math.round(one.x), z: Math.round(one.z), ageMs }]
    })
  }

  learn({ config, whereabouts }: Listing, extraAgeMs = 0): void {
    this.locate(whereabouts, config.members.map(peerOf), extraAgeMs)
  }

  /** Notes where these peers are, or only those that are `among` some. Returns their ids. */
  locate(whereabouts: readonly Whereabouts[], among?: readonly string[], extraAgeMs = 0): string[] {
    const known = among?.map(id => this.byId.get(id)?.peerRecord) ?? []
    return whereabouts.flatMap(({ peerRecord: bytes, x, z, ageMs }) => {
      const peerRecord = this.verified(bytes, known)
      const knownAt = this.parts.now - ageMs - extraAgeMs
      if (!peerRecord || among?.includes(peerRecord.id) === false) return []
      // A second of slack, or hearsay of one's own news would always look the fresher.
      if (knownAt - 1000 > (this.byId.get(peerRecord.id)?.knownAt ?? -Infinity)) this.note(peerRecord, x, z, knownAt)
      return peerRecord.id
    })
  }

  note(peerRecord: PeerRecord, x: number, z: number, knownAt: number): Contact {
    const never = -Infinity
    const former = this.byId.get(peerRecord.id)
    const times =
      former?.peerRecord.incarnation === peerRecord.incarnation
        ? former
        : { heardAt: never, knowsMeUntil: never, diallingSince: never, dialledAt: never }
    const one = Object.assign(times, { peerRecord, x: clamped(x), z: clamped(z), knownAt })
    if (former && former !== one) this.byIncarnation.delete(former.peerRecord.incarnation)
    this.byId.set(peerRecord.id, one)
    this.byIncarnation.set(peerRecord.incarnation, one)
    return one
  }

  /** What the overlay sees is fresher than any envelope. */
  find(id: string): Contact | undefined {
    const { neighbours, now } = this.parts
    const { revision, others } = neighbours
    if (this.nearby.revision !== revision)
      this.nearby = { revision, incarnations: new Map(others.map(one => [one.peerRecord?.id ?? '', one.incarnation])) }
    const seen = neighbours.peer(this.nearby.incarnations.get(id) ?? -1)
    const known = this.byId.get(id)
    const isRestarted = known && known.peerRecord.incarnation !== seen?.incarnation && now - known.heardAt < KNOWN_MS
    return seen?.peerRecord && !isRestarted ? this.note(seen.peerRecord, seen.x, seen.z, now) : known
  }

  private verified(bytes: Uint8Array, known: ReadonlyArray<PeerRecord | undefined>): PeerRecord | undefined {
    return known.find(one => one && equalBytes(one.bytes, bytes)) ?? this.parts.sealer.options.readPeerRecord(bytes)
  }
}
