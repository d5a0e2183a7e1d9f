// A change is acknowledged once it is on this peer's disk and on two others', or all who can be reached if they are fewer.
import type { Neighbour, Reader } from '../../../overlay/index.js'
import { keyOfEntry } from '../../keepers/disk/object-keys.js'
import type { Core } from '../core.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import type { Edit } from '../../wire/records.js'
import * as s from '../../wire/schema.js'
import { notStored, Refusal } from '../../model/refusal.js'
import type { Entry } from '../objects/live-object.js'
import type { Done } from '../types.js'
import { RECEIPT } from '../../messaging/codes.js'
import { MAX_IDS } from './state-transfer.js'
import type { Sender } from '../inbox.js'
import { readAddress, writeAddress, type Address } from '../../messaging/mail.js'
import { COPIES, squareTo } from '../objects/interest.js'
import type { Rivals } from './precedence.js'

/** Gossip has had its chance by then, and the witnesses are sent the whole object. */
const FIRST_WAIT_MS = 600
const MAX_WAIT_MS = 2400
/** The peers nearest to an object, among whom disks are sought. Each is sent the whole object. */
const MAX_SOUGHT = 16
const MAX_REMEMBERED = 1024

/** Where a receipt's sender has the change: nowhere, if its disk has failed. */
const ON_DISK = 0
const IN_MEMORY = 1
const NOWHERE = 2

const HAS_RIVALS = 8
const rivalsShape = s.list(s.struct({ id: s.id, clock: s.count }), MAX_IDS)

interface Awaited {
  entries: readonly Entry[]
  dones: readonly Done[]
  /** This peer's own. */
  edits: readonly Edit[]
  /** What each has answered, by tag. */
  witnesses: Map<number, number>
  /** The stand-ins that were asked since the last retry. */
  asked: Set<number>
  openedAt: number
  retryAt: number
  waitMs: number
}

export class Receipts {
  private readonly awaited = new Map<number, Awaited>()
  /** Whether each peer that has sent a receipt has a disk, so that those without are asked only once. */
  private readonly hasDisk = new Map<number, boolean>()
  private token = 0
  /** Calls that await a receipt. */
  count = 0

  constructor(private readonly core: Core) {}

  get isIdle(): boolean {
    return this.awaited.size === 0
  }

  open(entries: readonly Entry[], dones: readonly Done[], edits: readonly Edit[] = []): number {
    const { now, keepers } = this.core
    for (const entry of entries) keepers.archiving.store(entry, 'author')
    const awaited = {
      entries,
      dones,
      edits,
      witnesses: new Map<number, number>(),
      asked: new Set<number>(),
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

  /** The author must have been sent the objects that have rivals. */
  confirm(author: Address, token: number, entries: readonly Entry[], rivals: readonly Rivals[]): void {
    const { plans, mail, tag, keepers } = this.core
    // An author that is far away cannot know who else is near.
    const next = plans.of(entries.at(-1)!.shelf).ranked.find(peer => peer.tag !== tag && peer.tag !== author.tag)
    const isStored = !keepers.isOverfull
    for (const entry of entries) keepers.archiving.store(entry, 'witness')
    const answer = (failure?: string): void => {
      const place = failure !== undefined ? NOWHERE : keepers.options.disk.isLasting && isStored ? ON_DISK : IN_MEMORY
      mail.send(author, RECEIPT, writer => {
        writer.varint(token)
        writer.u8(2 * place + (next ? 1 : 0) + (rivals.length > 0 ? HAS_RIVALS : 0))
        if (next) writeAddress(writer, next)
        if (rivals.length > 0) rivalsShape.write(writer, rivals.slice(0, MAX_IDS))
      })
    }
    // A disk that has failed is tried again only after a pause, which the author should not sit out.
    if (keepers.journal.failure === undefined) keepers.journal.afterSync(answer)
    else answer(keepers.journal.failure)
  }

  readReceipt(reader: Reader, sender: Sender): void {
    const { plans, copying, tag } = this.core
    const [token, flags] = [reader.varint(), reader.varint(HAS_RIVALS + 2 * NOWHERE + 1)]
    const [place, next] = [Math.min(NOWHERE, (flags & ~HAS_RIVALS) >> 1), flags & 1 ? readAddress(reader) : undefined]
    const rivals = flags & HAS_RIVALS ? rivalsShape.read(reader) : []
    if (this.hasDisk.size >= MAX_REMEMBERED) this.hasDisk.clear()
    if (place === NOWHERE) this.hasDisk.delete(sender.tag)
    else this.hasDisk.set(sender.tag, place === ON_DISK)
    const awaited = this.awaited.get(token)
    if (!awaited || sender.tag === tag || !this.heed(token, awaited, rivals)) return
    awaited.witnesses.set(sender.tag, place)
    if (this.settle(token, awaited) || !next || plans.follows(awaited.entries[0].shelf)) return
    if (!awaited.witnesses.has(next.tag)) copying.send(next, awaited.entries, { token })
  }

  tick(): void {
    const { now } = this.core
    for (const [token, awaited] of this.awaited) {
      if (now < awaited.retryAt) continue
      awaited.asked.clear()
      if (this.settle(token, awaited)) continue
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

  /** Says whether the receipt counts. */
  private heed(token: number, awaited: Awaited, all: readonly Rivals[]): boolean {
    const { precedence, writing } = this.core
    const named = all.flatMap(rivals =>
      awaited.entries.filter(({ id }) => id === rivals.id).map(entry => ({ entry, rivals }))
    )
    // A witness's word raises no clock: the edits themselves must have come.
    if (named.some(({ entry, rivals }) => entry.clock < rivals.clock && !entry.isDead)) return false
    const repeated = named.flatMap(({ entry, rivals }) =>
      awaited.edits.filter(edit => edit.id === entry.id && edit.clock <= rivals.clock && precedence.repeat(entry, edit))
    )
    if (repeated.length === 0) return true
    // Its calls are answered when all its objects are confirmed as they are now.
    let left = awaited.entries.length
    let failure: Refusal | undefined
    const done: Done = refusal => {
      failure ??= refusal
      if (--left === 0) for (const one of awaited.dones) one(failure)
    }
    this.awaited.delete(token)
    this.count -= awaited.dones.length
    for (const entry of awaited.entries) writing.await(entry, done)
    return false
  }

  private settle(token: number, awaited: Awaited): boolean {
    const { presence, copying } = this.core
    const { entries, witnesses, asked } = awaited
    const reachable = presence.isSettled ? presence.company : Infinity
    if (witnesses.size < Math.min(COPIES - 1, reachable)) return false
    const standIns = this.standInsFor(awaited)
    if (standIns.length === 0) this.close(token)
    for (const peer of standIns.filter(({ tag }) => !asked.has(tag))) {
      asked.add(peer.tag)
      copying.send(peer, entries, { token })
    }
    return standIns.length === 0
  }

  /** Those who must still answer, in place of witnesses that have no disk or cannot write to it. */
  private standInsFor({ entries, witnesses }: Awaited): Neighbour[] {
    const count = (place: number): number => [...witnesses.values()].filter(one => one === place).length
    const lacking = Math.min(COPIES - 1, witnesses.size) - count(ON_DISK)
    if (lacking <= 0) return []
    const isHeld = witnesses.size - count(NOWHERE) >= COPIES - 1
    if (isHeld && !entries.some(entry => this.needsDisk(entry))) return []
    const { shelf } = entries[0]
    const others = this.core.plans.vicinity.others.toSorted((a, b) => squareTo(a, shelf) - squareTo(b, shelf))
    const disks = others.filter(({ tag }) => !witnesses.has(tag) && this.hasDisk.get(tag))
    if (disks.length >= lacking) return disks.slice(0, lacking)
    const mayHelp = ({ tag }: Neighbour): boolean => !witnesses.has(tag) && !(isHeld && this.hasDisk.has(tag))
    return [...new Set([...disks, ...others.slice(0, MAX_SOUGHT).filter(mayHelp)])]
  }

  /** Once its keepers have it, a peer that stays silent holds nothing up. */
  private needsDisk(entry: Entry): boolean {
    const { store, keepers } = this.core
    return entry.isLasting && !keepers.items.get(keyOfEntry(store, entry))?.isSaved
  }

  private close(token: number, refusal?: Refusal): void {
    const { dones } = this.awaited.get(token)!
    this.awaited.delete(token)
    this.count -= dones.length
    const answer = (failure?: string): void =>
      dones.forEach(done => done(failure === undefined ? refusal : notStored(failure)))
    if (refusal) answer()
    else this.core.keepers.journal.afterSync(answer)
  }
}
