// Peers that have left the peer table. Meeting one again needs no fetch, and each is a contact after a partition.
import { BoundedMap } from '../bounded-map.js'
import type { PeerRecord } from '../peer-record.js'
import { NEVER } from '../tuning.js'
import type { KnownPeer } from './known.js'

/** About three minutes of a walk through a town. */
const MAX_REMEMBERED = 128

interface CachedPeer {
  peerRecord: PeerRecord | undefined
  goneAt: number
  goneAccordingTo: KnownPeer['goneAccordingTo']
  failedDials: number
  retryAt: number
}

const peerRecordIn = (remembered: CachedPeer | PeerRecord): PeerRecord | undefined =>
  'goneAt' in remembered ? remembered.peerRecord : remembered

export class PeerCache {
  /** Oldest first. Of most there is nothing to remember but the peer record. */
  private readonly byIncarnation = new BoundedMap<number, CachedPeer | PeerRecord>(MAX_REMEMBERED)

  remember({ incarnation, peerRecord, goneAt, goneAccordingTo, failedDials, retryAt }: KnownPeer, now: number): void {
    const isPlain =
      peerRecord && goneAt === NEVER && goneAccordingTo === undefined && failedDials === 0 && retryAt <= now
    this.byIncarnation.set(
      incarnation,
      isPlain ? peerRecord : { peerRecord, goneAt, goneAccordingTo, failedDials, retryAt }
    )
  }

  /** Moves what is cached of a peer into its new entry in the peer table. */
  recall(known: KnownPeer): void {
    const remembered = this.byIncarnation.get(known.incarnation)
    if (!remembered) return
    this.byIncarnation.delete(known.incarnation)
    known.peerRecord = peerRecordIn(remembered)
    if (!('goneAt' in remembered)) return
    known.goneAt = remembered.goneAt
    known.goneAccordingTo = remembered.goneAccordingTo
    known.failedDials = remembered.failedDials
    known.retryAt = remembered.retryAt
  }

  peerRecordOf(incarnation: number): PeerRecord | undefined {
    const remembered = this.byIncarnation.get(incarnation)
    return remembered && peerRecordIn(remembered)
  }

  peerRecords(): PeerRecord[] {
    return [...this.byIncarnation.values()].flatMap(remembered => peerRecordIn(remembered) ?? [])
  }
}
