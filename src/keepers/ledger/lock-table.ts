// A group's lock table: the transactions that it has voted on, which of them hold locks, and how the others ended.
import { Malformed } from '../../../overlay/index.js'
import {
  MAX_TRANSACTION_RECORDS,
  transactionRecord as transactionRecordShape,
  type TransactionRecord
} from '../../messaging/shard-messages.js'
import { MAX_ITEM_BYTES } from '../../model/limits.js'
import type { Line, Proposal } from '../../wire/certificates.js'
import type { Configuration } from '../../wire/configurations.js'
import { covers } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import type { Needs } from './needs.js'
import type { Records } from './records.js'

export const TRANSACTION_RECORD = 'ledger/filing/'

/** Locked or committed, and so still someone's duty. */
export interface Case {
  readonly proposal: Proposal
  readonly transactionRecord: TransactionRecord
  /** When it was filed, or when a leader last took it up. */
  touchedAt: number
  /** Another of its groups did not answer when this one last asked. */
  isStuck?: boolean
}

/** A vote or a reconfiguration takes at most about this. */
const SIGNED_BYTES = 800

function sizeOf({ proof, yes }: TransactionRecord): number {
  return proof.length + (yes ? SIGNED_BYTES * (1 + yes.reconfigurations.length) : 0)
}

export class LockTable {
  readonly transactionRecords = new Map<string, TransactionRecord>()
  readonly cases = new Map<string, Case>()
  /** The id of the transaction that holds each key. */
  readonly locks = new Map<string, string>()
  private caseBytes = 0

  constructor(
    private readonly parts: Needs<'journal' | 'proofs'>,
    private readonly config: Configuration,
    private readonly records: Records
  ) {}

  /** No more transactions for now. */
  get isFull(): boolean {
    return this.transactionRecords.size >= MAX_TRANSACTION_RECORDS || this.bytes >= MAX_ITEM_BYTES / 2
  }

  /** Nor may those grow that are here, since all must fit into a snapshot's last message. */
  get isOverfull(): boolean {
    return this.bytes >= (2 * MAX_ITEM_BYTES) / 3
  }

  /** Whether another transaction with the same id is open here. */
  holdsTwinOf({ id, hash }: Proposal): boolean {
    return (this.cases.get(id)?.proposal.hash ?? hash) !== hash
  }

  /** Whether the record is as its author read it, and no other transaction holds it. */
  isFree(id: string, { key, version, before }: Line): boolean {
    const stored = this.records.read(key)
    return (this.locks.get(key) ?? id) === id && stored.version === version && stored.value === before
  }

  /** Throws `Malformed`, and then nothing has changed. */
  file(transactionRecord: TransactionRecord, isStored = false): void {
    const { proofs, now, journal } = this.parts
    const { id, state } = transactionRecord
    const kind = state === 'locked' ? 'proposal' : state === 'committed' ? 'certificate' : undefined
    const proof = kind && proofs.readAs(kind, transactionRecord.proof, isStored)
    if (proof && proof.proposal.id !== id) throw new Malformed('a record of another transaction')
    const former = this.cases.get(id)
    const lines = proof?.proposal.lines.filter(({ position }) => covers(this.config, position)) ?? []
    this.close(id)
    // After a split, a transaction may be the other half's alone.
    if (proof && lines.length === 0) return
    const kept = { ...transactionRecord, proof: proof?.bytes ?? new Uint8Array(0) }
    this.transactionRecords.set(id, kept)
    if (!isStored) journal.set(this.diskKey(id), () => s.encode(transactionRecordShape, kept))
    if (!proof) return
    this.cases.set(id, {
      proposal: proof.proposal,
      transactionRecord: kept,
      ...(former?.transactionRecord.state === state
        ? { touchedAt: former.touchedAt, isStuck: former.isStuck }
        : { touchedAt: now })
    })
    this.caseBytes += sizeOf(kept)
    for (const { key } of lines)
      if (state === 'locked') this.locks.set(key, id)
      else this.records.advance(key, proof)
  }

  /** Verdicts are filed in about the order in which they lapse. Says whether any was forgotten. */
  sweep(clockMs: number): boolean {
    const { size } = this.transactionRecords
    for (const [id, { untilMs }] of this.transactionRecords) {
      if (this.cases.has(id)) continue
      if (untilMs > clockMs) break
      this.forget(id)
    }
    return this.transactionRecords.size < size
  }

  clear(): void {
    for (const id of this.transactionRecords.keys()) this.forget(id)
  }

  private get bytes(): number {
    return this.caseBytes + 24 * this.transactionRecords.size
  }

  private close(id: string): void {
    for (const { key } of this.cases.get(id)?.proposal.lines ?? [])
      if (this.locks.get(key) === id) this.locks.delete(key)
    if (this.cases.has(id)) this.caseBytes -= sizeOf(this.cases.get(id)!.transactionRecord)
    this.cases.delete(id)
  }

  private forget(id: string): void {
    this.close(id)
    this.transactionRecords.delete(id)
    this.parts.journal.set(this.diskKey(id), undefined)
  }

  private diskKey(id: string): string {
    return `${TRANSACTION_RECORD}${this.config.id}/${id}`
  }
}
