// A change is acknowledged once it is on this peer's disk and on two others', or all who can be reached if they are fewer.
import type { Reader } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { CALL_TIMEOUT_MS } from '../limits.js'
import { diskRefusal, Refusal } from '../refusal.js'
import type { Entry } from '../store/entry.js'
import type { Done } from '../types.js'
import { RECEIPT } from './codes.js'
import type { Sender } from './inbox.js'
import { readAddress, writeAddress, type Address } from './mail.js'
import { COPIES } from './plans.js'

/** Gossip has had its chance by then, and the witnesses are sent the whole object. */
const FIRST_WAIT_MS = 600
const MAX_WAIT_MS = 2400

interface Awaited {
  entries: readonly Entry[]
  dones: readonly Done[]
  witnesses: Set<number>
  openedAt: number
  retryAt: number
  waitMs: number
}

export class Receipts {
  private readonly awaited = new Map<number, Awaited>()
  private token = 0
  /** Calls that await a receipt. */
  count = 0

  constructor(private readonly core: Core) {}

  get isIdle(): boolean {
    return this.awaited.size === 0
  }

  open(entries: readonly Entry[], dones: readonly Done[]): number {
    const { now, keepers } = this.core
    for (const entry of entries) keepers.archiving.store(entry, 'author')
    const awaited = {
      entries,
      dones,
      witnesses: new Set<number>(),
      openedAt: now,
      retryAt: now + FIRST_WAIT_MS,
      waitMs: FIRST_WAIT_MS
    }
    this.awaited.set(++this.token, awaited)
    this.count += dones.length
    this.settle(this.token, awaited)
    return this.token
  }

  /** Sends the objects whole to those who should hold them. */
  insist(token: number): void {
    const { plans, copying } = this.core
    const awaited = this.awaited.get(token)
    if (!awaited) return
    const { shelf } = awaited.entries[0]
    const { ranked, isRemote } = plans.of(shelf)
    const targets = isRemote ? [shelf] : ranked.filter(({ tag }) => !awaited.witnesses.has(tag))
    for (const target of targets) copying.send(target, awaited.entries, { token })
  }

  confirm(author: Address, token: number, entries: readonly Entry[]): void {
    const { plans, mail, tag, keepers } = this.core
    // An author that is far away cannot know who else is near.
    const next = plans.of(entries.at(-1)!.shelf).ranked.find(peer => peer.tag !== tag && peer.tag !== author.tag)
    for (const entry of entries) keepers.archiving.store(entry, 'witness')
    keepers.journal.afterSync(failure => {
      if (failure !== undefined) return
      mail.send(author, RECEIPT, writer => {
        writer.varint(token)
        writer.u8(next ? 1 : 0)
        if (next) writeAddress(writer, next)
      })
    })
  }

  readReceipt(reader: Reader, sender: Sender): void {
    const { plans, copying, tag } = this.core
    const token = reader.varint()
    const next = reader.varint(1) === 1 ? readAddress(reader) : undefined
    const awaited = this.awaited.get(token)
    if (!awaited || sender.tag === tag) return
    awaited.witnesses.add(sender.tag)
    if (this.settle(token, awaited) || !next || plans.follows(awaited.entries[0].shelf)) return
    if (!awaited.witnesses.has(next.tag)) copying.send(next, awaited.entries, { token })
  }

  tick(): void {
    const { now } = this.core
    for (const [token, awaited] of this.awaited) {
      if (now < awaited.retryAt || this.settle(token, awaited)) continue
      if (now - awaited.openedAt >= CALL_TIMEOUT_MS) {
        const message = 'Too few peers confirmed the change in time; it stands here, and may still spread.'
        this.close(token, new Refusal('unreachable', message))
        continue
      }
      awaited.waitMs = Math.min(MAX_WAIT_MS, 1.5 * awaited.waitMs)
      awaited.retryAt = Math.min(now + awaited.waitMs, awaited.openedAt + CALL_TIMEOUT_MS)
      this.insist(token)
    }
  }

  /** What is unconfirmed gets a last try. */
  leave(refusal: Refusal): void {
    for (const token of this.awaited.keys()) {
      this.insist(token)
      this.close(token, refusal)
    }
  }

  private settle(token: number, { witnesses }: Awaited): boolean {
    const { presence } = this.core
    const reachable = presence.isSettled ? presence.company : Infinity
    if (witnesses.size < Math.min(COPIES - 1, reachable)) return false
    this.close(token)
    return true
  }

  private close(token: number, refusal?: Refusal): void {
    const { dones } = this.awaited.get(token)!
    this.awaited.delete(token)
    this.count -= dones.length
    const answer = (failure?: string): void =>
      dones.forEach(done => done(failure === undefined ? refusal : diskRefusal(failure)))
    if (refusal) answer()
    else this.core.keepers.journal.afterSync(answer)
  }
}
