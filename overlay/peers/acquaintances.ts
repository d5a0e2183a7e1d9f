// Peers that were known once. Meeting one again costs no peer record, and each is a way back into the world.
import type { PeerRecord } from '../peer-record.js'
import { NEVER } from '../tuning.js'
import type { Known } from './known.js'

/** About three minutes of a walk through a town. */
const MAX_REMEMBERED = 128

interface Acquaintance {
  peerRecord: PeerRecord | undefined
  goneAt: number
  buriedBy: Known['buriedBy']
  failedDials: number
  retryAt: number
}

const peerRecordIn = (remembered: Acquaintance | PeerRecord): PeerRecord | undefined =>
  'goneAt' in remembered ? remembered.peerRecord : remembered

export class Acquaintances {
  /** Oldest first. Of most there is nothing to remember but the peer record. */
  private readonly byIncarnation = new Map<number, Acquaintance | PeerRecord>()

  remember({ incarnation, peerRecord, goneAt, buriedBy, failedDials, retryAt }: Known, now: number): void {
    const isPlain = peerRecord && goneAt === NEVER && buriedBy === undefined && failedDials === 0 && retryAt <= now
    this.byIncarnation.set(incarnation, isPlain ? peerRecord : { peerRecord, goneAt, buriedBy, failedDials, retryAt })
    if (this.byIncarnation.size <= MAX_REMEMBERED) return
    for (const oldest of this.byIncarnation.keys()) {
      this.byIncarnation.delete(oldest)
      break
    }
  }

  /** Moves what is remembered of a peer into its new record. */
  recall(known: Known): void {
    const remembered = this.byIncarnation.get(known.incarnation)
    if (!remembered) return
    this.byIncarnation.delete(known.incarnation)
    known.peerRecord = peerRecordIn(remembered)
    if (!('goneAt' in remembered)) return
    known.goneAt = remembered.goneAt
    known.buriedBy = remembered.buriedBy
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
