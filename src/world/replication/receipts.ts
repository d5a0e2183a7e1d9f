// A change is acknowledged once it is on this peer's disk and on two others', or all who can be reached if they are fewer.
import type { Neighbour } from '../../../overlay/index.js'
import { COPIES, MAX_IDS, type Address, type Said, type Sender } from '../../messaging/messages.js'
import { backOffMs } from '../../model/back-off.js'
import { BoundedMap } from '../../model/bounded-map.js'
import type { OpenCalls } from '../../model/diagnosis.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import { squareTo } from '../../model/maths.js'
import { notStored, Refusal } from '../../model/refusal.js'
import type { Done } from '../../model/world.js'
import type { Edit } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'
import type { Rivals } from './precedence.js'

/** Gossip has had its chance by then, and the witnesses are sent the whole object. */
const RETRIES = { firstMs: 600, maxMs: 2400, factor: 1.5 }
/** The peers nearest to an object, among whom disks are sought. Each is sent the whole object. */
const MAX_SOUGHT = 16
const MAX_REMEMBERED = 1024

type HeldIn = Said<'receipt'>['heldIn']

interface Awaited {
  objects: readonly LiveObject[]
  dones: readonly Done[]
  /** This peer's own edits among the change. */
  edits: readonly Edit[]
  /** What each has answered, by incarnation id. */
  witnesses: Map<number, HeldIn>
  /** The substitutes that were asked since the last retry. */
  asked: Set<number>
  openedAt: number
  retryAt: number
  retries: number
}

type Parts = Needs<'neighbours' | 'messenger' | 'interest' | 'archiver' | 'batcher' | 'precedence' | 'stateTransfer'>

export class Receipts {
  private readonly awaited = new Map<number, Awaited>()
  /** Whether each peer that has sent a receipt has a disk, so that those without are asked only once. */
  private readonly hasDisk = new BoundedMap<number, boolean>(MAX_REMEMBERED)
  private token = 0
  /** Calls that await a receipt. */
  count = 0

  constructor(private readonly parts: Parts) {}

  get isIdle(): boolean {
    return this.awaited.size === 0
  }

  /** A batch does not say which of its calls were for which object, so they count evenly. */
  get openCalls(): OpenCalls[] {
    return [...this.awaited.values()].flatMap(({ objects, dones, openedAt: since }) => {
      const count = Math.max(1, Math.floor(dones.length / objects.length))
      return objects.map(({ id }): OpenCalls => ({ call: 'edit', object: id, count, since, why: 'witnesses' }))
    })
  }

  open(objects: readonly LiveObject[], dones: readonly Done[], edits: readonly Edit[] = []): number {
    const { now, archiver } = this.parts
    for (const object of objects) archiver.store(object, 'author')
    const timing = { openedAt: now, retryAt: now + RETRIES.firstMs, retries: 0 }
    const awaited: Awaited = { objects, dones, edits, witnesses: new Map(), asked: new Set(), ...timing }
    this.awaited.set(++this.token, awaited)
    this.count += dones.length
    this.settle(this.token, awaited)
    return this.token
  }

  /** Sends the objects whole to those who should hold them. */
  insist(token: number): void {
    const { interest, stateTransfer } = this.parts
    const awaited = this.awaited.get(token)
    if (!awaited) return
    const { tile } = awaited.objects[0]
    const { ranked, isRemote } = interest.of(tile)
    const targets = isRemote ? [tile] : ranked.filter(({ incarnation }) => !awaited.witnesses.has(incarnation))
    for (const target of targets) stateTransfer.send(target, awaited.objects, { token })
  }

  /** The author must have been sent the objects that have rivals. */
  confirm(author: Address, token: number, objects: readonly LiveObject[], rivals: readonly Rivals[]): void {
    const { interest, incarnation, archiver, messenger } = this.parts
    // An author that is far away cannot know who else is near.
    const next = interest
      .of(objects.at(-1)!.tile)
      .ranked.find(peer => peer.incarnation !== incarnation && peer.incarnation !== author.incarnation)
    archiver.hold(objects, heldIn =>
      messenger.send(author, { kind: 'receipt', token, heldIn, next, rivals: rivals.slice(0, MAX_IDS) })
    )
  }

  onReceipt(sender: Sender, { token, heldIn, next, rivals }: Said<'receipt'>): void {
    const { incarnation, interest, stateTransfer } = this.parts
    if (heldIn === 'nowhere') this.hasDisk.delete(sender.incarnation)
    else this.hasDisk.set(sender.incarnation, heldIn === 'disk')
    const awaited = this.awaited.get(token)
    if (!awaited || sender.incarnation === incarnation || !this.heed(token, awaited, rivals)) return
    awaited.witnesses.set(sender.incarnation, heldIn)
    if (this.settle(token, awaited) || !next || interest.follows(awaited.objects[0].tile)) return
    if (!awaited.witnesses.has(next.incarnation)) stateTransfer.send(next, awaited.objects, { token })
  }

  tick(): void {
    const { now } = this.parts
    for (const [token, awaited] of this.awaited) {
      if (now < awaited.retryAt) continue
      awaited.asked.clear()
      if (this.settle(token, awaited)) continue
      if (now - awaited.openedAt >= CALL_TIMEOUT_MS) {
        const message = 'Too few peers confirmed the change in time; it stands here, and may still spread.'
        this.close(token, new Refusal('unreachable', message))
        continue
      }
      awaited.retryAt = Math.min(now + backOffMs(RETRIES, ++awaited.retries), awaited.openedAt + CALL_TIMEOUT_MS)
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
    const { precedence, batcher } = this.parts
    const named = all.flatMap(rivals =>
      awaited.objects.filter(({ id }) => id === rivals.id).map(object => ({ object, rivals }))
    )
    // A witness could name any clock, so the rival edits themselves must have arrived.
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
    const { stateTransfer, neighbours } = this.parts
    const { objects, witnesses, asked } = awaited
    const reachable = neighbours.isSettled ? neighbours.company : Infinity
    if (witnesses.size < Math.min(COPIES - 1, reachable)) return false
    const substitutes = this.substitutesFor(awaited)
    if (substitutes.length === 0) this.close(token)
    for (const peer of substitutes.filter(({ incarnation }) => !asked.has(incarnation))) {
      asked.add(peer.incarnation)
      stateTransfer.send(peer, objects, { token })
    }
    return substitutes.length === 0
  }

  /** Those who must still answer, in place of witnesses that have no disk or cannot write to it. */
  private substitutesFor({ objects, witnesses }: Awaited): Neighbour[] {
    const count = (place: HeldIn): number => [...witnesses.values()].filter(one => one === place).length
    const lacking = Math.min(COPIES - 1, witnesses.size) - count('disk')
    if (lacking <= 0) return []
    const isHeld = witnesses.size - count('nowhere') >= COPIES - 1
    // Once their keepers have them, a peer that stays silent holds nothing up.
    if (isHeld && objects.every(object => !object.isLasting || this.parts.archiver.isSaved(object))) return []
    const { tile } = objects[0]
    const others = this.parts.neighbours.others.toSorted((a, b) => squareTo(a, tile) - squareTo(b, tile))
    const disks = others.filter(({ incarnation }) => !witnesses.has(incarnation) && this.hasDisk.get(incarnation))
    if (disks.length >= lacking) return disks.slice(0, lacking)
    const mayHelp = ({ incarnation }: Neighbour): boolean =>
      !witnesses.has(incarnation) && !(isHeld && this.hasDisk.has(incarnation))
    return [...new Set([...disks, ...others.slice(0, MAX_SOUGHT).filter(mayHelp)])]
  }

  private close(token: number, refusal?: Refusal): void {
    const { dones } = this.awaited.get(token)!
    this.awaited.delete(token)
    this.count -= dones.length
    const answer = (failure?: string): void =>
      dones.forEach(done => done(failure === undefined ? refusal : notStored(failure)))
    if (refusal) answer()
    else this.parts.archiver.afterSync(answer)
  }
}
