// A group's lock table: the transactions that it has voted on, which of them hold locks, and how the others ended.
import { Malformed } from '../../../overlay/index.js'
import type { Core } from '../../world/core.js'
import type { Line, Proposal } from '../../wire/certificates.js'
import type { Records } from './records.js'
import { MAX_ITEM_BYTES } from '../../model/limits.js'
import * as s from '../../wire/schema.js'
import type { Charter } from '../../wire/configurations.js'
import { filing as filingShape, MAX_FILINGS, type Filing } from '../../messaging/keeper-messages.js'
import { covers } from '../../wire/ring.js'

export const FILING = 'ledger/filing/'

/** Locked or committed, and so still someone's duty. */
export interface Case {
  readonly proposal: Proposal
  readonly filing: Filing
  /** When it was filed, or when a leader last took it up. */
  touchedAt: number
  /** Another of its groups did not answer when this one last asked. */
  isStuck?: boolean
}

/** A vote or a seal takes at most about this. */
const SIGNED_BYTES = 800

function sizeOf({ proof, yes }: Filing): number {
  return proof.length + (yes ? SIGNED_BYTES * (1 + yes.seals.length) : 0)
}

export class Docket {
  readonly filings = new Map<string, Filing>()
  readonly cases = new Map<string, Case>()
  /** The id of the transaction that holds each key. */
  readonly locks = new Map<string, string>()
  private caseBytes = 0

  constructor(
    private readonly core: Core,
    private readonly charter: Charter,
    private readonly records: Records
  ) {}

  /** No more transactions for now. */
  get isFull(): boolean {
    return this.filings.size >= MAX_FILINGS || this.bytes >= MAX_ITEM_BYTES / 2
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
  file(filing: Filing, isStored = false): void {
    const { sheets, keepers, now } = this.core
    const { id, state } = filing
    const sheet = state === 'locked' || state === 'committed' ? sheets.readProof(filing.proof, isStored) : undefined
    if (sheet && (sheet.proposal?.id !== id || (state === 'committed') !== (sheet.votes !== undefined)))
      throw new Malformed('a filing of something else')
    const former = this.cases.get(id)
    const lines = sheet?.proposal?.lines.filter(({ position }) => covers(this.charter, position)) ?? []
    this.close(id)
    // After a split, a transaction may be the other half's alone.
    if (sheet && lines.length === 0) return
    const kept = { ...filing, proof: sheet?.bytes ?? new Uint8Array(0) }
    this.filings.set(id, kept)
    if (!isStored) keepers.journal.set(this.diskKey(id), () => s.encode(filingShape, kept))
    if (!sheet) return
    this.cases.set(id, {
      proposal: sheet.proposal!,
      filing: kept,
      ...(former?.filing.state === state
        ? { touchedAt: former.touchedAt, isStuck: former.isStuck }
        : { touchedAt: now })
    })
    this.caseBytes += sizeOf(kept)
    for (const { key } of lines)
      if (state === 'locked') this.locks.set(key, id)
      else this.records.advance(key, sheet)
  }

  /** Verdicts are filed in about the order in which they lapse. Says whether any was forgotten. */
  sweep(clockMs: number): boolean {
    const { size } = this.filings
    for (const [id, { untilMs }] of this.filings) {
      if (this.cases.has(id)) continue
      if (untilMs > clockMs) break
      this.forget(id)
    }
    return this.filings.size < size
  }

  clear(): void {
    for (const id of this.filings.keys()) this.forget(id)
  }

  private get bytes(): number {
    return this.caseBytes + 24 * this.filings.size
  }

  private close(id: string): void {
    for (const { key } of this.cases.get(id)?.proposal.lines ?? [])
      if (this.locks.get(key) === id) this.locks.delete(key)
    if (this.cases.has(id)) this.caseBytes -= sizeOf(this.cases.get(id)!.filing)
    this.cases.delete(id)
  }

  private forget(id: string): void {
    this.close(id)
    this.filings.delete(id)
    this.core.keepers.journal.set(this.diskKey(id), undefined)
  }

  private diskKey(id: string): string {
    return `${FILING}${this.charter.id}/${id}`
  }
}
