// Brings a follower up to its leader's state: the items in the buckets that differ, a batch at a time, then the rest.
import type { Core } from '../core.js'
import { MAX_ITEM_BYTES } from '../limits.js'
import type { Member } from './charters.js'
import { bucketOf, inOrder, isObjectKey, type Item } from './items.js'
import type { Leader } from './leader.js'
import { BATCH_BYTES, BUCKETS, type Op, type Said } from './messages.js'

const INVITE_EVERY_MS = 900
const RESEND_MS = 2500
const MAX_TRIES = 3
/** Batches on a line double while they are answered this soon: small ones never catch up with a busy set. */
const PROMPT_MS = 600
const MAX_STOCK_BYTES = 16 * BATCH_BYTES

interface Session {
  /** Keys still to send. */
  readonly queue: Set<string>
  /** The proofs that each object had when it was last sent. */
  readonly given: Map<string, Item['proofs']>
  readonly buckets: number[]
  last: Said<'stock'> | undefined
  sentAt: number
  tries: number
  batchBytes: number
}

export function sumsOf(items: readonly Item[]): number[] {
  const sums = new Array<number>(BUCKETS).fill(0)
  for (const item of items) sums[bucketOf(item)] = (sums[bucketOf(item)] + item.hash) | 0
  return sums
}

export class Stocking {
  private readonly sessions = new Map<Member, Session>()
  private readonly invitedAt = new WeakMap<object, number>()
  private serial = 0

  constructor(
    private readonly core: Core,
    private readonly leader: Leader
  ) {}

  get isIdle(): boolean {
    return this.sessions.size === 0
  }

  serves(member: Member): boolean {
    return this.sessions.has(member)
  }

  invite(member: Member): void {
    const { now, keepers } = this.core
    const { charter, term } = this.leader.seat
    const follower = this.leader.followers.get(member)!
    if (this.sessions.has(member) || now - (this.invitedAt.get(follower) ?? -Infinity) < INVITE_EVERY_MS) return
    this.invitedAt.set(follower, now)
    const listing = keepers.directory.listingOf(keepers.directory.note(charter))
    keepers.post.send(member, {
      kind: 'invite',
      listing: { ...listing, seals: this.leader.seat.seals.slice(-1) },
      term,
      isSound: !this.leader.seat.isTrusting
    })
  }

  onDigest(from: Member, { sums }: Said<'digest'>): void {
    const follower = this.leader.followers.get(from)
    if (!follower || follower.acked !== undefined || this.sessions.has(from)) return
    const items = this.core.keepers.items.within(this.leader.seat.charter)
    const buckets = sumsOf(items).flatMap((sum, bucket) => (sum === sums[bucket] ? [] : [bucket]))
    const differing = items.filter(item => buckets.includes(bucketOf(item))).sort(inOrder)
    const session = {
      queue: new Set(differing.map(({ key }) => key)),
      given: new Map(),
      buckets,
      last: undefined,
      sentAt: 0,
      tries: 0,
      batchBytes: BATCH_BYTES
    }
    Object.assign(follower, { heardAt: this.core.now, hasAnswered: true })
    this.sessions.set(from, session)
    this.sendNext(from, session)
  }

  onStocked(from: Member, { serial }: Said<'stocked'>): void {
    const [session, follower] = [this.sessions.get(from), this.leader.followers.get(from)]
    if (!follower || session?.last?.serial !== serial || session.last.last) return
    const { now, keepers } = this.core
    const isPrompt = session.tries === 1 && now - session.sentAt < PROMPT_MS && keepers.post.hasLine(from)
    session.batchBytes = isPrompt ? Math.min(MAX_STOCK_BYTES, 2 * session.batchBytes) : BATCH_BYTES
    follower.heardAt = now
    this.sendNext(from, session)
  }

  /** What changes while a follower is being stocked is sent again. */
  noteChange(op: Op): void {
    if (this.isIdle || op.kind === 'succeed') return
    const changed =
      op.kind === 'put' ? op.bundle.items : this.leader.seat.docket.cases.get(op.filing.id)?.proposal.lines
    for (const { queue } of this.sessions.values()) for (const { key } of changed ?? []) queue.add(key)
  }

  end(member: Member): void {
    this.sessions.delete(member)
  }

  tick(): void {
    const { now } = this.core
    for (const [member, session] of this.sessions) {
      if (now - session.sentAt < RESEND_MS * session.tries) continue
      if (session.tries >= MAX_TRIES || !this.leader.followers.has(member)) this.end(member)
      else this.send(member, session)
    }
  }

  private sendNext(member: Member, session: Session): void {
    const { items, intake } = this.core.keepers
    const { queue, given, buckets } = session
    const queued: Item[] = []
    for (const key of queue) {
      const item = items.get(key)
      if (!item) queue.delete(key)
      else if (queued.push(item) === 1024) break
    }
    // Whatever a follower is given, it takes for the whole set's.
    this.leader.replicate(queued)
    const { charter, term, standing, docket } = this.leader.seat
    // An object that keeps changing hands would otherwise be sent whole each time, and the follower never catch up.
    const isGiven = ({ key }: Item, mark: number): boolean => given.get(key)?.some(one => one.mark === mark) ?? false
    const bundle = intake.pack(queued, isGiven, session.batchBytes)
    for (const { key } of bundle.items) {
      queue.delete(key)
      if (isObjectKey(key)) given.set(key, items.get(key)!.proofs)
    }
    const size = bundle.proofs.reduce((sum, { length }) => sum + length, docket.bytes)
    const last =
      queue.size === 0 && size < MAX_ITEM_BYTES
        ? { standing, filings: [...docket.filings.values()], buckets }
        : undefined
    const isFirst = session.last === undefined
    session.last = { kind: 'stock', charter: charter.id, term, serial: ++this.serial, isFirst, bundle, last }
    session.tries = 0
    this.send(member, session)
  }

  private send(member: Member, session: Session): void {
    session.sentAt = this.core.now
    session.tries++
    this.core.keepers.post.send(member, session.last!)
  }
}
