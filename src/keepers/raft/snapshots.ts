// InstallSnapshot: brings a follower up to its leader's state, a chunk at a time.
import type { Progress } from './leader.js'
import type { RaftNode } from './node.js'
import type { Member, Payloads, Rpc, Snapshot } from './types.js'

const INVITE_EVERY_MS = 900
const RESEND_MS = 2500
const MAX_TRIES = 3
/** Chunks double while they are answered this soon: small ones never catch up with a busy group. */
const PROMPT_MS = 600
const MIN_CHUNK_BYTES = 48_000
const MAX_CHUNK_BYTES = 16 * MIN_CHUNK_BYTES

interface Transfer<P extends Payloads> {
  readonly id: number
  readonly snapshot: Snapshot<P>
  sent: Rpc<P, 'install'> | undefined
  sentAt: number
  tries: number
  chunkBytes: number
}

export class Snapshots<P extends Payloads> {
  private readonly transfers = new Map<Member, Transfer<P>>()
  private readonly invitedAt = new WeakMap<Progress<P>, number>()
  private lastId = 0

  constructor(
    private readonly node: RaftNode<P>,
    private readonly followers: ReadonlyMap<Member, Progress<P>>
  ) {}

  get isIdle(): boolean {
    return this.transfers.size === 0
  }

  serves(member: Member): boolean {
    return this.transfers.has(member)
  }

  invite(member: Member): void {
    const { host, term } = this.node
    const follower = this.followers.get(member)!
    if (this.serves(member) || host.now - (this.invitedAt.get(follower) ?? -Infinity) < INVITE_EVERY_MS) return
    this.invitedAt.set(follower, host.now)
    host.send(member, { kind: 'invite', term })
  }

  onDigest(from: Member, { digest }: Rpc<P, 'digest'>): void {
    const { host, machine } = this.node
    const follower = this.followers.get(from)
    if (!follower || follower.acked !== undefined || this.serves(from)) return
    const snapshot = machine.snapshot(digest)
    const transfer = { id: ++this.lastId, snapshot, sent: undefined, sentAt: 0, tries: 0, chunkBytes: MIN_CHUNK_BYTES }
    Object.assign(follower, { heardAt: host.now, hasAnswered: true })
    this.transfers.set(from, transfer)
    this.sendNext(from, transfer)
  }

  onInstalled(from: Member, { transfer: id, index }: Rpc<P, 'installed'>): void {
    const { host } = this.node
    const [transfer, follower] = [this.transfers.get(from), this.followers.get(from)]
    if (!follower || transfer?.id !== id || transfer.sent?.index !== index || transfer.sent.last) return
    const isPrompt = transfer.tries === 1 && host.now - transfer.sentAt < PROMPT_MS && host.hasBandwidth(from)
    transfer.chunkBytes = isPrompt ? Math.min(MAX_CHUNK_BYTES, 2 * transfer.chunkBytes) : MIN_CHUNK_BYTES
    follower.heardAt = host.now
    this.sendNext(from, transfer)
  }

  noteApplied(command: P['command']): void {
    for (const { snapshot } of this.transfers.values()) snapshot.noteApplied(command)
  }

  end(member: Member): void {
    this.transfers.delete(member)
  }

  tick(): void {
    for (const [member, transfer] of this.transfers) {
      if (this.node.host.now - transfer.sentAt < RESEND_MS * transfer.tries) continue
      if (transfer.tries >= MAX_TRIES || !this.followers.has(member)) this.end(member)
      else this.send(member, transfer)
    }
  }

  private sendNext(member: Member, transfer: Transfer<P>): void {
    const { chunk, isLast } = transfer.snapshot.next(transfer.chunkBytes)
    const { term, position } = this.node
    const index = (transfer.sent?.index ?? -1) + 1
    transfer.sent = { kind: 'install', term, transfer: transfer.id, index, chunk, last: isLast ? position : undefined }
    transfer.tries = 0
    this.send(member, transfer)
  }

  private send(member: Member, transfer: Transfer<P>): void {
    const { host } = this.node
    transfer.sentAt = host.now
    transfer.tries++
    host.send(member, transfer.sent!)
  }
}
