// A change is acknowledged once it is on this peer's disk and on two others', or all who can be reached if they are fewer.
import type { Neighbour, Reader } from '../../../overlay/index.js'
import { keyOfObject } from '../../keepers/disk/object-keys.js'
import type { Core } from '../wiring.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import type { Edit } from '../../wire/records.js'
import * as s from '../../wire/schema.js'
import { notStored, Refusal } from '../../model/refusal.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Done } from '../types.js'
import { RECEIPT } from '../../messaging/codes.js'
import { MAX_IDS } from './state-transfer.js'
import type { Sender } from '../inbox.js'
import { readAddress, writeAddress, type Address } from '../../messaging/router.js'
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
  objects: readonly LiveObject[]
  dones: readonly Done[]
  /** This peer's own. */
  edits: readonly Edit[]
  /** What each has answered, by incarnation id. */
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

  open(objects: readonly LiveObject[], dones: readonly Done[], edits: readonly Edit[] = []): number {
    const { now, keepers } = this.core
    for (const object of objects) keepers.archiver.store(object, 'author')
    const awaited = {
      objects,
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
    const { interest, stateTransfer } = this.core
    const awaited = this.awaited.get(token)
    if (!awaited) return
    const { tile } = awaited.objects[0]
    const { ranked, isRemote } = interest.of(tile)
    const targets = isRemote ? [tile] : ranked.filter(({ incarnation }) => !awaited.witnesses.has(incarnation))
    for (const target of targets) stateTransfer.send(target, awaited.objects, { token })
  }

  /** The author must have been sent the objects that have rivals. */
  confirm(author: Address, token: number, objects: readonly LiveObject[], rivals: readonly Rivals[]): void {
    const { interest, mail, incarnation, keepers } = this.core
    // An author that is far away cannot know who else is near.
    const next = interest
      .of(objects.at(-1)!.tile)
      .ranked.find(peer => peer.incarnation !== incarnation && peer.incarnation !== author.incarnation)
    const isStored = !keepers.isOverfull
    for (const object of objects) keepers.archiver.store(object, 'witness')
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
    const { interest, stateTransfer, incarnation } = this.core
    const [token, flags] = [reader.varint(), reader.varint(HAS_RIVALS + 2 * NOWHERE + 1)]
    const [place, next] = [Math.min(NOWHERE, (flags & ~HAS_RIVALS) >> 1), flags & 1 ? readAddress(reader) : undefined]
    const rivals = flags & HAS_RIVALS ? rivalsShape.read(reader) : []
    if (this.hasDisk.size >= MAX_REMEMBERED) this.hasDisk.clear()
    if (place === NOWHERE) this.hasDisk.delete(sender.incarnation)
    else this.hasDisk.set(sender.incarnation, place === ON_DISK)
    const awaited = this.awaited.get(token)
    if (!awaited || sender.incarnation === incarnation || !this.heed(token, awaited, rivals)) return
    awaited.witnesses.set(sender.incarnation, place)
    if (this.settle(token, awaited) || !next || interest.follows(awaited.objects[0].tile)) return
    if (!awaited.witnesses.has(next.incarnation)) stateTransfer.send(next, awaited.objects, { token })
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
    const { precedence, batcher } = this.core
    const named = all.flatMap(rivals =>
      awaited.objects.filter(({ id }) => id === rivals.id).map(object => ({ object, rivals }))
    )
    // A witness's word raises no clock: the edits themselves must have come.
    if (named.some(({ object, rivals }) => object.clock < rivals.clock && !object.isDead)) return false
    const repeated = named.flatMap(({ object, rivals }) =>
      awaited.edits.filter(
        edit => edit.id === object.id && edit.clock <= rivals.clock && precedence.repeat(object, edit)
      )
    )
    if (repeated.length === 0) return true
    // Its calls are answered when all its objects are confirmed as they are now.
    let left = awaited.objects.length
    let failure: Refusal | undefined
    const done: Done = refusal => {
      failure ??= refusal
      if (--left === 0) for (const one of awaited.dones) one(failure)
    }
    this.awaited.delete(token)
    this.count -= awaited.dones.length
    for (const object of awaited.objects) batcher.await(object, done)
    return false
  }

  private settle(token: number, awaited: Awaited): boolean {
    const { failureDetector, stateTransfer } = this.core
    const { objects, witnesses, asked } = awaited
    const reachable = failureDetector.isSettled ? failureDetector.company : Infinity
    if (witnesses.size < Math.min(COPIES - 1, reachable)) return false
    const standIns = this.standInsFor(awaited)
    if (standIns.length === 0) this.close(token)
    for (const peer of standIns.filter(({ incarnation }) => !asked.has(incarnation))) {
      asked.add(peer.incarnation)
      stateTransfer.send(peer, objects, { token })
    }
    return standIns.length === 0
  }

  /** Those who must still answer, in place of witnesses that have no disk or cannot write to it. */
  private standInsFor({ objects, witnesses }: Awaited): Neighbour[] {
    const count = (place: number): number => [...witnesses.values()].filter(one => one === place).length
    const lacking = Math.min(COPIES - 1, witnesses.size) - count(ON_DISK)
    if (lacking <= 0) return []
    const isHeld = witnesses.size - count(NOWHERE) >= COPIES - 1
    if (isHeld && !objects.some(object => this.needsDisk(object))) return []
    const { tile } = objects[0]
    const others = this.core.interest.vicinity.others.toSorted((a, b) => squareTo(a, tile) - squareTo(b, tile))
    const disks = others.filter(({ incarnation }) => !witnesses.has(incarnation) && this.hasDisk.get(incarnation))
    if (disks.length >= lacking) return disks.slice(0, lacking)
    const mayHelp = ({ incarnation }: Neighbour): boolean =>
      !witnesses.has(incarnation) && !(isHeld && this.hasDisk.has(incarnation))
    return [...new Set([...disks, ...others.slice(0, MAX_SOUGHT).filter(mayHelp)])]
  }

  /** Once its keepers have it, a peer that stays silent holds nothing up. */
  private needsDisk(object: LiveObject): boolean {
    const { store, keepers } = this.core
    return object.isLasting && !keepers.items.get(keyOfObject(store, object))?.isSaved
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
