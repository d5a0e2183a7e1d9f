// A leader's part in transactions: it locks what is as the author read it, and applies what all sets have certified.
import { KeyedBuckets } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { pathBetween, personIn, statement, type Member, type Seal } from '../keepers/charters.js'
import type { Reply } from '../keepers/desk.js'
import type { Case, Docket } from '../keepers/docket.js'
import type { Leader } from '../keepers/leader.js'
import type { Asked, Filing, Response } from '../keepers/messages.js'
import { covers, positionOf, type Range } from '../keepers/ring.js'
import type { Seat } from '../keepers/seat.js'
import { RESEAT_ANYONE_MS } from '../limits.js'
import { linesDecidedBy, type Line, type Proposal } from './certificates.js'
import { CLOCK_SLACK_MS } from './credence.js'
import { Settlement } from './settlement.js'
import { holderIn, kindOf, thingIn, valueOf } from './values.js'

/** By the set's clock, from a read: longer than its author waits, and shorter than a verdict is remembered. */
const FRESH_MS = 30_000
const REMEMBER_MS = 45_000
/** New filings for one person, so that nobody fills a set's docket. */
const FILING_RATE = { burst: 2000, perSecond: 200 }
/** How long a leader leaves a transaction to its author, while locked and while committed. */
const LOCKED_MS = 2500
const COMMITTED_MS = 12_000
/** A lock that is older belongs to a transaction in trouble, which is not worth waiting for. */
const OUTWAIT_MS = 600
const RECOVERY_MS = 10_000
const MAX_RECOVERIES = 16
const NO_PROOF = new Uint8Array(0)

type Reason = Extract<Response, { kind: 'vote' }>['reason']

export class Voting {
  private readonly allowance = new KeyedBuckets<string>(FILING_RATE)
  private readonly recovering = new Set<string>()

  constructor(private readonly core: Core) {}

  read({ seat }: Leader, { keys }: Asked<'read'>, reply: Reply): boolean {
    const own = keys.filter(key => covers(seat.charter, positionOf(key)))
    if (!seat.isOpen) reply({ kind: 'waiting' })
    // What is locked may be committed already.
    else if (own.some(key => seat.docket.locks.has(key))) return false
    else {
      const records = own.map(key => ({ key, ...this.core.keepers.records.read(key) }))
      reply({ kind: 'values', stamp: Math.floor(seat.clockMs / 1000), records })
    }
    return true
  }

  prepare(leader: Leader, from: Member, { proposal: bytes, births }: Asked<'prepare'>, reply: Reply): boolean {
    const { sheets, keepers } = this.core
    const { seat } = leader
    const { proposal, votes } = sheets.readProof(bytes)
    const lines = proposal?.lines.filter(({ position }) => covers(seat.charter, position)) ?? []
    if (!proposal || votes || lines.length === 0) return true
    const { id } = proposal
    const filed = seat.docket.filings.get(id)
    const applied = lines.map(({ key }) => keepers.records.read(key).certificate).find(one => one?.proposal!.id === id)
    if (applied || filed?.state === 'committed' || filed?.state === 'finished') {
      reply({
        kind: 'committed',
        certificate: applied?.bytes ?? (filed!.state === 'committed' ? filed!.proof : undefined)
      })
      return true
    }
    const paths = [...new Set(lines.map(({ anchor }) => anchor))].map(anchor =>
      pathBetween(anchor, seat.charter.id, seat.seals)
    )
    if (paths.includes(undefined)) {
      reply({ kind: 'foreign', isOpen: seat.isOpen })
      return true
    }
    const stampMs = 1000 * Math.max(...lines.map(({ stamp }) => stamp))
    // A no must be remembered for as long as a yes could follow.
    if (stampMs > seat.clockMs + CLOCK_SLACK_MS) return false
    if (!filed && this.outwaits(seat, proposal, lines)) return false
    let reason = filed ? undefined : this.objection(leader, proposal, lines, births)
    if (!filed && !reason) {
      const isVouched = keepers.credence.vouches(seat, proposal)
      if (isVouched === undefined) return false
      if (!isVouched) reason = 'conflict'
    }
    if (!filed && !this.hasRoom(seat, from)) return false
    const isYes = !reason && filed?.state !== 'refused'
    const filing: Filing = {
      id,
      state: isYes ? 'locked' : 'refused',
      untilMs: stampMs + REMEMBER_MS,
      proof: isYes ? bytes : NO_PROOF
    }
    const seals = [...new Set(paths.flat())] as Seal[]
    leader.vote(filing, vote => reply({ kind: 'vote', vote, seals, reason: reason ?? 'conflict' }))
    return true
  }

  commit(leader: Leader, from: Member, { certificate: bytes }: Asked<'commit'>, reply: Reply): boolean {
    const { sheets, host, keepers } = this.core
    const { seat } = leader
    const certificate = sheets.readProof(bytes)
    const own = certificate.proposal?.lines.filter(({ position }) => covers(seat.charter, position)) ?? []
    if (!certificate.votes || own.length === 0) return true
    const { id } = certificate.proposal!
    const filed = seat.docket.filings.get(id)
    // The set that voted may only be cut off, and still needs the certificate.
    if (!seat.isOpen) {
      reply({ kind: 'waiting' })
      return true
    }
    if (filed?.state !== 'committed' && filed?.state !== 'finished') {
      if (
        filed?.state !== 'locked' &&
        !own.every(({ key }) => keepers.credence.believes(seat, from, key, certificate))
      ) {
        reply({ kind: 'foreign', isOpen: true })
        return true
      }
      if (filed?.state !== 'locked' && !this.hasRoom(seat, from)) return false
      const untilMs = filed?.untilMs ?? seat.clockMs + REMEMBER_MS
      leader.propose({ kind: 'file', filing: { id, state: 'committed', untilMs, proof: bytes }, isVote: false })
    }
    leader.afterCommit(() => reply({ kind: 'applied', signature: host.sign(appliedStatement(id, seat.charter)) }))
    return true
  }

  /** A member that does not lead keeps the certificate for its own lock, or the author's disk might be the only one. */
  witness(position: number, { certificate: bytes }: Asked<'commit'>): void {
    const { sheets, keepers } = this.core
    const { seats, records, saving } = keepers
    const locking = seats.covering(position).filter(({ docket }) => docket.locks.size > 0)
    const certificate = locking.length > 0 ? sheets.readProof(bytes) : undefined
    if (!certificate?.votes) return
    const { id, lines } = certificate.proposal!
    for (const { key } of lines) {
      const isAwaited = locking.some(({ docket }) => docket.locks.get(key) === id) && records.isNews(key, certificate)
      const item = isAwaited ? records.store(key, certificate) : undefined
      if (item) saving.note(item, false)
    }
  }

  abort(leader: Leader, from: Member, { id, vote, seals }: Asked<'abort'>, reply: Reply): true {
    const { sheets, keepers } = this.core
    const open = leader.seat.docket.cases.get(id)
    const isProven = (proposal: Proposal): boolean =>
      from === keepers.member ||
      (vote?.isYes === false && linesDecidedBy(proposal, vote, seals, sheets.verify).length > 0)
    if (open?.filing.state === 'locked' && isProven(open.proposal)) {
      this.close(leader, open.filing, 'refused')
      // The rival that waited goes first, or the loser would read what is about to change, and lose again.
      leader.retryHeld()
    }
    reply({ kind: 'done' })
    return true
  }

  /** A set keeps a certificate until all the others have it, or its author could commit here and let it lapse there. */
  forget(leader: Leader, from: Member, { id, receipts }: Asked<'forget'>, reply: Reply): true {
    const { sheets, keepers } = this.core
    const { seat } = leader
    const open = seat.docket.cases.get(id)
    if (open?.filing.state === 'committed') {
      const { votes } = sheets.readProof(open.filing.proof)
      const isSound = ({ member, signature, ...range }: Asked<'forget'>['receipts'][number]): boolean =>
        !covers(seat.charter, range.low) && sheets.verify(personIn(member), appliedStatement(id, range), signature)
      const sound = from === keepers.member ? [] : receipts.filter(isSound)
      const isApplied = ({ position }: { position: number }): boolean =>
        covers(seat.charter, position) ||
        sound.some(
          one =>
            covers(one, position) &&
            votes!.some(({ charter }) => covers(charter, position) && charter.members.includes(one.member))
        )
      if (from === keepers.member || open.proposal.lines.every(isApplied)) this.close(leader, open.filing, 'finished')
    }
    reply({ kind: 'done' })
    return true
  }

  /** Whether the record is as its author read it, and no other transaction holds it. */
  isFree(docket: Docket, id: string, { key, version, before }: Line): boolean {
    const stored = this.core.keepers.records.read(key)
    return (docket.locks.get(key) ?? id) === id && stored.version === version && stored.value === before
  }

  /** Takes up the transactions that their authors have left unfinished. */
  recover({ seat }: Leader): void {
    const { now, sheets } = this.core
    for (const [id, open] of seat.docket.cases) {
      const isLocked = open.filing.state === 'locked'
      if (this.recovering.size >= MAX_RECOVERIES) return
      if (now - open.touchedAt < (isLocked ? LOCKED_MS : COMMITTED_MS) || this.recovering.has(id)) continue
      this.recovering.add(id)
      const settlement = new Settlement(this.core, open.proposal, () => {
        this.recovering.delete(id)
        open.touchedAt = this.core.now
      })
      if (isLocked) settlement.decide([], now + RECOVERY_MS)
      else settlement.commit(sheets.readProof(open.filing.proof))
    }
  }

  private hasRoom({ docket }: Seat, from: Member): boolean {
    return !docket.isFull && this.allowance.take(this.core.now, personIn(from))
  }

  /**
   * Two that have each locked one set would both fail, time and again. So the lower id waits, and the higher gives way.
   * A rival that meets this one in no other set will not give way to it, so waiting would mostly put off the no.
   * Three that lock each other in a ring are thus all refused, and their authors' random pauses part them.
   */
  private outwaits({ docket, charter }: Seat, { id, lines: all }: Proposal, lines: readonly Line[]): boolean {
    const rivals = new Set(lines.flatMap(({ key }) => docket.cases.get(docket.locks.get(key) ?? '') ?? []))
    if (rivals.size === 0) return false
    const keys = new Set(all.map(({ key }) => key))
    const isSharedElsewhere = ({ key, position }: Proposal['lines'][number]): boolean =>
      !covers(charter, position) && keys.has(key)
    const yields = ({ proposal, touchedAt }: Case): boolean =>
      id < proposal.id && this.core.now - touchedAt < OUTWAIT_MS && proposal.lines.some(isSharedElsewhere)
    return [...rivals].every(yields)
  }

  private close(leader: Leader, filing: Filing, state: 'refused' | 'finished'): void {
    leader.propose({ kind: 'file', filing: { ...filing, state, proof: NO_PROOF }, isVote: false })
  }

  private objection(
    leader: Leader,
    proposal: Proposal,
    lines: readonly Line[],
    births: readonly Uint8Array[]
  ): Reason | undefined {
    const { items, births: registry } = this.core.keepers
    const { seat } = leader
    const written = lines.filter(({ after }) => after !== undefined)
    const isSignersOwn = ({ key, version }: Line): boolean =>
      [proposal.by, proposal.offer?.from].includes(holderIn(key)) ||
      (kindOf(key) === 'thing' && version === 0 && thingIn(key).tenure > 0)
    const isEarly = seat.charter.reseats > 0 && seat.clockMs < RESEAT_ANYONE_MS && proposal.by !== this.core.founder
    if (!seat.isOpen || (isEarly && !written.every(isSignersOwn))) return 'waiting'
    if (!leader.staffing.takesNewCases || lines.some(({ stamp }) => seat.clockMs - 1000 * stamp > FRESH_MS))
      return 'conflict'
    if (!lines.every(line => this.isFree(seat.docket, proposal.id, line))) return 'conflict'
    if (items.isFull && written.some(({ version }) => version === 0)) return 'full'
    const isUnproven = ({ key, version, after }: Line): boolean =>
      kindOf(key) === 'thing' &&
      version === 0 &&
      thingIn(key).tenure === 0 &&
      !registry.proves(births, key, valueOf('thing', after!)!)
    return written.some(isUnproven) ? 'forbidden' : undefined
  }
}

function appliedStatement(id: string, { low, high }: Range): Uint8Array {
  return statement('applied', id, low, high)
}
