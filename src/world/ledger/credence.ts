// What a leader takes on another's word: the other sets that a transaction names, and certificates that no lock awaits.
import type { Core } from '../core.js'
import { personIn, type Member } from '../keepers/charters.js'
import { covers } from '../keepers/ring.js'
import type { Seat } from '../keepers/seat.js'
import type { Sheet } from '../records/records.js'
import { Seen } from '../spread/seen.js'
import type { Line, Proposal } from './certificates.js'
import { holderIn, kindOf, thingIn, thingKey, valueOf } from './values.js'

const INQUIRY_MS = 6000
/** An answer, or its lack, stands for this long before the same is asked again. */
const ANSWERED_MS = 1000
const MAX_INQUIRIES = 256
/** A new leader's clock may be a heartbeat or two off the last, and no two run alike. */
export const CLOCK_SLACK_MS = 5000
const MAX_CLOCK_RATE = 1.05

export class Credence {
  /** What is being asked of other sets, and whether that is over. */
  private readonly inquiries = new Map<string, boolean>()
  private readonly traced = new Seen<string>()

  constructor(private readonly core: Core) {}

  /** Whether the other sets are the real ones, and can vote now. Undefined while they are being asked. */
  vouches(seat: Seat, { lines }: Proposal): boolean | undefined {
    const { now, keepers } = this.core
    const { directory, errands } = keepers
    const isSound = ({ anchor, position, stamp }: Proposal['lines'][number]): boolean => {
      const clock = directory.heirOf(anchor, position)?.clock
      // A set does not vote on a read from its future, and the locks here would wait for that.
      return !!clock && 1000 * stamp <= clock.ms + MAX_CLOCK_RATE * (now - clock.at) + CLOCK_SLACK_MS
    }
    const strange = lines.filter(line => !covers(seat.charter, line.position) && !isSound(line))
    for (const { anchor, position } of strange) {
      this.inquire(anchor, done =>
        errands.ask(position, { kind: 'read', keys: [] }, now + INQUIRY_MS, outcome => {
          if (typeof outcome !== 'string' && outcome.response.kind === 'values')
            directory.note(outcome.charter).clock = { ms: 1000 * outcome.response.stamp, at: now }
          done()
        })
      )
    }
    return strange.length === 0 || (strange.some(({ anchor }) => this.inquiries.get(anchor)) ? false : undefined)
  }

  /** Whether the set takes what the certificate says of the record. It may when it is offered again. */
  believes(seat: Seat, from: Member, key: string, { proposal, votes }: Sheet): boolean {
    const { founder, keepers } = this.core
    const line = proposal?.lines.find(one => one.key === key)
    if (!proposal || !line || !votes) return false
    const stored = keepers.records.read(key)
    if (line.after === undefined || line.version < stored.version || personIn(from) === founder) return true
    if ([seat, ...seat.seals].some(({ charter }) => charter.id === line.anchor)) return true
    // From here on, the votes are of a set that nobody here has known.
    const kind = kindOf(key)
    const isSpent = kind === 'thing' && valueOf('thing', stored.value)?.held === false
    if (isSpent || seat.docket.locks.has(key)) return false
    if (!seat.isTrusting) return kind === 'thing' && this.isTraced(proposal, line, stored.version)
    if (stored.version === 0) return true
    if (line.version === stored.version) return line.before === stored.value
    // It leaps over versions that are unknown here, so what it says of the last one could be a thief's invention.
    if (kind === 'name' || kind === 'plot') return (valueOf(kind, stored.value)?.owner ?? proposal.by) === proposal.by
    const isHolders = [proposal.by, proposal.offer?.from, personIn(from)].includes(holderIn(key))
    return isHolders || (kind === 'count' && Number(line.after) >= Number(stored.value))
  }

  /** An owner's signature needs no keepers to vouch for it, if the object's own chain and its last giver's record agree. */
  private isTraced(
    { id: transaction, by, offer }: Proposal,
    { key, version, after }: Line,
    storedVersion: number
  ): boolean {
    const { store, keepers } = this.core
    const { owner, object, tenure } = thingIn(key)
    const subject = `${transaction} ${key}`
    if (this.traced.has(subject)) return true
    if (owner !== by && owner !== offer?.from && !(version === 0 && tenure > 0)) return false
    this.inquire(subject, done =>
      keepers.restoring.recall(object, valueOf('thing', after!)!.region, INQUIRY_MS, () => {
        const deeds = store.entries.get(object)?.deeds
        if (!deeds?.all.some(title => title.transaction === transaction)) return done()
        const arrival = tenure > 0 && storedVersion === 0 ? deeds.transfers.at(tenure - 1) : undefined
        const spent = arrival ? [thingKey(arrival.giver!, object, tenure - 1)] : []
        let isAgreed = !arrival
        keepers.borrowing.fetch(
          spent,
          fetched => (isAgreed = fetched.at(0)?.sheets.at(0)?.proposal?.id === arrival!.transaction),
          () => {
            if (isAgreed) this.traced.add(this.core.now, subject)
            done()
          },
          INQUIRY_MS
        )
      })
    )
    return false
  }

  private inquire(subject: string, ask: (done: () => void) => void): void {
    if (this.inquiries.has(subject) || this.inquiries.size >= MAX_INQUIRIES) return
    this.inquiries.set(subject, false)
    ask(() => {
      this.inquiries.set(subject, true)
      this.core.keepers.later(ANSWERED_MS, () => this.inquiries.delete(subject))
    })
  }
}
