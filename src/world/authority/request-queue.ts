// A proxy's requests to an object's authority: in order, and repeated until they are answered.
import type { Reader } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import { readList } from '../../wire/fields.js'
import { readId } from '../../wire/ids.js'
import type { Request } from '../../wire/records.js'
import { batchesOf, type Written } from '../../wire/proofs.js'
import { Refusal } from '../../model/refusal.js'
import type { Entry } from '../objects/live-object.js'
import type { Done } from '../types.js'

export const DONE = 0
export const TAKEN = 1
export const FORBIDDEN = 2
export const UNHANDLED = 3
/** Requests in one sheet. */
export const MAX_REQUESTS = 64

const RETRY_MS = 500
/** Requests made within this time share a signature. */
const BATCH_MS = 30

type Wish = Pick<Request, 'verb'> & Partial<Pick<Request, 'message' | 'data' | 'by' | 'chain'>>

interface Pending extends Written<Request> {
  done: Done | undefined
  endsAt: number
}

interface Line {
  pending: Pending[]
  sentAt: number
  sendAt: number
  /** The last serial that has been sent. */
  sentUpTo: number
}

export class Asking {
  private readonly lines = new Map<Entry, Line>()
  private serial = 0
  count = 0

  constructor(private readonly core: Core) {}

  get deadline(): number {
    let deadline = Infinity
    for (const { sendAt } of this.lines.values()) deadline = Math.min(deadline, sendAt)
    return deadline
  }

  isAsking(entry: Entry): boolean {
    return this.lines.has(entry)
  }

  ask(entry: Entry, wish: Wish, done?: Done): void {
    const { now, sheets } = this.core
    const draft = { message: wish.verb, data: null, by: null, chain: 0, ...wish }
    const written = sheets.write({ kind: 'request', id: entry.id, serial: this.serial + 1, ...draft })
    this.serial++
    let line = this.lines.get(entry)
    if (!line) this.lines.set(entry, (line = { pending: [], sentAt: -Infinity, sendAt: now, sentUpTo: 0 }))
    line.pending.push({ ...written, done, endsAt: now + CALL_TIMEOUT_MS })
    // A full batch is under way already, and the rest follows its answer.
    if (line.pending.length <= MAX_REQUESTS) line.sendAt = Math.min(line.sendAt, Math.max(now, line.sentAt + BATCH_MS))
    this.count++
  }

  /** Without calling its `done`. */
  withdraw(entry: Entry, verb: Request['verb']): void {
    this.take(entry, ({ record }) => record.verb === verb)
  }

  flush(): void {
    const { now, serving, plans } = this.core
    // Answering a request can make new ones, which wait for the next turn.
    for (const [entry, line] of Array.from(this.lines)) {
      if (now < line.sendAt) continue
      for (const { done } of this.take(entry, ({ endsAt }) => entry.isDead || now >= endsAt)) done?.(silenceOf(entry))
      if (line.pending.length === 0) continue
      const [batch] = batchesOf(line.pending.slice(0, MAX_REQUESTS))
      line.sentAt = now
      line.sendAt = now + RETRY_MS
      line.sentUpTo = batch.at(-1)!.record.serial
      const requests = batch.map(({ record }) => record)
      serving.handle({ entry, requests, asker: plans.self, hops: 0, seal: () => this.core.sheets.seal(batch) })
    }
  }

  readAnswer(reader: Reader): void {
    const entry = this.core.store.entries.get(readId(reader))
    const answers = readList(reader, MAX_REQUESTS, () => [reader.varint(), reader.varint(UNHANDLED)] as const)
    if (entry) this.answered(entry, answers)
  }

  answered(entry: Entry, answers: ReadonlyArray<readonly [serial: number, outcome: number]>): void {
    const outcomes = new Map(answers)
    for (const { record, done } of this.take(entry, ({ record }) => outcomes.has(record.serial))) {
      done?.(refusalFor(outcomes.get(record.serial)!))
    }
    const line = this.lines.get(entry)
    if (line && line.pending[0].record.serial > line.sentUpTo) line.sendAt = Math.max(this.core.now, line.sentAt + 1)
  }

  abandon(refusal: Refusal): void {
    for (const entry of this.lines.keys()) for (const { done } of this.take(entry, () => true)) done?.(refusal)
  }

  private take(entry: Entry, isChosen: (pending: Pending) => boolean): Pending[] {
    const line = this.lines.get(entry)
    const chosen = line?.pending.filter(isChosen) ?? []
    if (!line || chosen.length === 0) return chosen
    line.pending = line.pending.filter(pending => !isChosen(pending))
    if (line.pending.length === 0) this.lines.delete(entry)
    this.count -= chosen.length
    return chosen
  }
}

function silenceOf({ isDead }: Entry): Refusal {
  return isDead
    ? new Refusal('unknown-object', 'The object was removed before it answered.')
    : new Refusal('unreachable', "The object's authority did not answer in time; nobody near may have its behaviours.")
}

export function refusalFor(outcome: number): Refusal | undefined {
  if (outcome === TAKEN) return new Refusal('taken', 'Another peer has the object in hand, or has pinned it.')
  if (outcome === UNHANDLED) return new Refusal('bad-option', "None of the object's behaviours takes that message.")
  return outcome === FORBIDDEN
    ? new Refusal('forbidden', 'Only its owner may grab an object that is not shared.')
    : undefined
}
