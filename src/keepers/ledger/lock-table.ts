// A shard's lock table: the transactions that it has voted on, which of them hold locks, and how the others ended.
import { Malformed } from '../../../overlay/index.js'
import { MAX_TRANSACTION_RECORDS, transactionRecord as shape } from '../../messaging/shard-messages.js'
import type { Command, TransactionRecord } from '../../messaging/shard-messages.js'
import { MAX_ITEM_BYTES } from '../../model/limits.js'
import { certify, type Line, type Proposal } from '../../wire/certificates.js'
import { SIGNED_BYTES, type Configuration } from '../../wire/configurations.js'
import { covers } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import type { Needs } from './needs.js'
import type { Records } from './records.js'

export const TRANSACTION_RECORD = 'ledger/filing/'

/** Locked or committed, and so still someone's duty. */
export interface OpenTransaction {
  readonly proposal: Proposal
  readonly record: TransactionRecord
  /** When it was recorded, or when a leader last took it up. */
  touchedAt: number
  /** Another of its shards did not answer when this one last asked. */
  isStuck?: boolean
}

function sizeOf({ proof, yes }: TransactionRecord): number {
  return proof.length + (yes ? SIGNED_BYTES * (1 + yes.reconfigurations.length) : 0)
}

export class LockTable {
  readonly records = new Map<string, TransactionRecord>()
  readonly open = new Map<string, OpenTransaction>()
  /** The id of the transaction that holds each key. */
  readonly locks = new Map<string, string>()
  private openBytes = 0

  constructor(
    private readonly parts: Needs<'journal' | 'proofs'>,
    private readonly config: Configuration,
    private readonly table: Records
  ) {}

  /** No more transactions for now. */
  get isFull(): boolean {
    return this.records.size >= MAX_TRANSACTION_RECORDS || this.bytes >= MAX_ITEM_BYTES / 2
  }

  /** Open transactions may not grow either, since all must fit into a snapshot's last message. */
  get isOverfull(): boolean {
    return this.bytes >= (2 * MAX_ITEM_BYTES) / 3
  }

  linesOf({ lines }: Proposal): Proposal['lines'] {
    return lines.filter(({ position }) => covers(this.config, position))
  }

  holderOf(key: string): OpenTransaction | undefined {
    return this.open.get(this.locks.get(key) ?? '')
  }

  /** Whether another transaction with the same id is open here. */
  holdsTwinOf({ id, hash }: Proposal): boolean {
    return (this.open.get(id)?.proposal.hash ?? hash) !== hash
  }

  /** Whether the record is as its author read it, and no other transaction holds it. */
  isFree(id: string, { key, version, before }: Line): boolean {
    const stored = this.table.read(key)
    return (this.locks.get(key) ?? id) === id && stored.version === version && stored.value === before
  }

  /** What a locked transaction's record becomes with these votes. Throws `Malformed`. */
  committedBy({ id, votes, reconfigurations }: Extract<Command, { kind: 'commit' }>): TransactionRecord {
    const open = this.open.get(id)
    if (!open) throw new Malformed('a commit without a lock')
    const whole = votes.map(one => ({ ...one, config: one.config ?? this.config }))
    return {
      ...open.record,
      state: 'committed',
      proof: certify(open.proposal, whole, reconfigurations),
      yes: undefined
    }
  }

  /** Throws `Malformed`, and then nothing has changed. */
  file(record: TransactionRecord, isStored = false): void {
    const { proofs, now, journal } = this.parts
    const { id, state } = record
    const kind = state === 'locked' ? 'proposal' : state === 'committed' ? 'certificate' : undefined
    const proof = kind && proofs.readAs(kind, record.proof, isStored)
    if (proof && proof.proposal.id !== id) throw new Malformed('a record of another transaction')
    const former = this.open.get(id)
    const lines = proof ? this.linesOf(proof.proposal) : []
    this.close(id)
    // After a split, a transaction may be the other half's alone.
    if (proof && lines.length === 0) return
    const kept = { ...record, proof: proof?.bytes ?? new Uint8Array(0) }
    this.records.set(id, kept)
    if (!isStored) journal.set(this.diskKey(id), () => s.encode(shape, kept))
    if (!proof) return
    const { touchedAt = now, isStuck } = former?.record.state === state ? former : {}
    this.open.set(id, { proposal: proof.proposal, record: kept, touchedAt, isStuck })
    this.openBytes += sizeOf(kept)
    for (const { key } of lines)
      if (state === 'locked') this.locks.set(key, id)
      else this.table.advance(key, proof)
  }

  /** Verdicts are recorded in about the order in which they lapse. Says whether any was forgotten. */
  sweep(clockMs: number): boolean {
    const { size } = this.records
    for (const [id, { untilMs }] of this.records) {
      if (this.open.has(id)) continue
      if (untilMs > clockMs) break
      this.forget(id)
    }
    return this.records.size < size
  }

  clear(): void {
    for (const id of this.records.keys()) this.forget(id)
  }

  private get bytes(): number {
    return this.openBytes + 24 * this.records.size
  }

  private close(id: string): void {
    const open = this.open.get(id)
    if (!open) return
    for (const { key } of open.proposal.lines) if (this.locks.get(key) === id) this.locks.delete(key)
    this.openBytes -= sizeOf(open.record)
    this.open.delete(id)
  }

  private forget(id: string): void {
    this.close(id)
    this.records.delete(id)
    this.parts.journal.set(this.diskKey(id), undefined)
  }

  private diskKey(id: string): string {
    return `${TRANSACTION_RECORD}${this.config.id}/${id}`
  }
}
