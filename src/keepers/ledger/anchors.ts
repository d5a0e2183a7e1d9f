// A transaction names the shard that each record was read from. A leader checks the others before it locks anything.
import type { Proposal } from '../../wire/certificates.js'
import { covers, type Range } from '../../wire/ring.js'
import type { Needs } from './needs.js'

const INQUIRY_MS = 6000
/** An answer, or its lack, stands for this long before the same is asked again. */
const ANSWERED_MS = 1000
const MAX_INQUIRIES = 256
/** A new leader's clock may be a few seconds behind the last, and no two run alike. */
export const CLOCK_SLACK_MS = 5000
const MAX_CLOCK_RATE = 1.05

export class Anchors {
  /** By anchor: whether its inquiry is over. */
  private readonly inquiries = new Map<string, boolean>()

  constructor(private readonly parts: Needs<'ledger' | 'clock'>) {}

  /** Whether the shards beyond this range are the real ones, and can vote now. Undefined while they are being asked. */
  areSound(own: Range, { lines }: Proposal): boolean | undefined {
    const { now, ledger } = this.parts
    const isSound = ({ anchor, position, stamp }: Proposal['lines'][number]): boolean => {
      const clock = ledger.shards.directory.heirOf(anchor, position)?.clock
      // A shard does not vote on a read from its future, and the locks here would wait for that.
      return !!clock && 1000 * stamp <= clock.ms + MAX_CLOCK_RATE * (now - clock.at) + CLOCK_SLACK_MS
    }
    const strange = lines.filter(line => !covers(own, line.position) && !isSound(line))
    for (const { anchor, position } of strange) this.inquire(anchor, position)
    return strange.length === 0 || (strange.some(({ anchor }) => this.inquiries.get(anchor)) ? false : undefined)
  }

  private inquire(anchor: string, position: number): void {
    const { now, ledger, clock } = this.parts
    const { directory, shardClient } = ledger.shards
    if (this.inquiries.has(anchor) || this.inquiries.size >= MAX_INQUIRIES) return
    this.inquiries.set(anchor, false)
    const request = { kind: 'read', keys: [], isStrict: false } as const
    shardClient.askFor('values', position, request, { endsAt: now + INQUIRY_MS }, served => {
      if (served) directory.note(served.config).clock = { ms: 1000 * served.response.stamp, at: now }
      this.inquiries.set(anchor, true)
      clock.later(ANSWERED_MS, () => this.inquiries.delete(anchor))
    })
  }
}
