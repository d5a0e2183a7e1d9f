// A proxy's requests to an object's authority: in order, and repeated until they are answered.
import type { Reader } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import { readList } from '../../wire/fields.js'
import { readId } from '../../wire/ids.js'
import type { Request } from '../../wire/records.js'
import { batchesOf, type Written } from '../../wire/proofs.js'
import { Refusal } from '../../model/refusal.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Done } from '../types.js'

export const DONE = 0
export const TAKEN = 1
export const FORBIDDEN = 2
export const UNHANDLED = 3
/** Requests in one proof. */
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

export class RequestQueue {
  private readonly lines = new Map<LiveObject, Line>()
  private serial = 0
  count = 0

  constructor(private readonly core: Core) {}

  get deadline(): number {
    let deadline = Infinity
    for (const { sendAt } of this.lines.values()) deadline = Math.min(deadline, sendAt)
    return deadline
  }

  isAsking(object: LiveObject): boolean {
    return this.lines.has(object)
  }

  ask(object: LiveObject, wish: Wish, done?: Done): void {
    const { now, proofs } = this.core
    const draft = { message: wish.verb, data: null, by: null, chain: 0, ...wish }
    const written = proofs.write({ kind: 'request', id: object.id, serial: this.serial + 1, ...draft })
    this.serial++
    let line = this.lines.get(object)
    if (!line) this.lines.set(object, (line = { pending: [], sentAt: -Infinity, sendAt: now, sentUpTo: 0 }))
    line.pending.push({ ...written, done, endsAt: now + CALL_TIMEOUT_MS })
    // A full batch is under way already, and the rest follows its answer.
    if (line.pending.length <= MAX_REQUESTS) line.sendAt = Math.min(line.sendAt, Math.max(now, line.sentAt + BATCH_MS))
    this.count++
  }

  /** Without calling its `done`. */
  withdraw(object: LiveObject, verb: Request['verb']): void {
    this.take(object, ({ record }) => record.verb === verb)
  }

  flush(): void {
    const { now, requestServer, interest } = this.core
    // Answering a request can make new ones, which wait for the next turn.
    for (const [object, line] of Array.from(this.lines)) {
      if (now < line.sendAt) continue
      for (const { done } of this.take(object, ({ endsAt }) => object.isDead || now >= endsAt))
        done?.(silenceOf(object))
      if (line.pending.length === 0) continue
      const [batch] = batchesOf(line.pending.slice(0, MAX_REQUESTS))
      line.sentAt = now
      line.sendAt = now + RETRY_MS
      line.sentUpTo = batch.at(-1)!.record.serial
      const requests = batch.map(({ record }) => record)
      requestServer.handle({
        object,
        requests,
        asker: interest.self,
        hops: 0,
        sign: () => this.core.proofs.sign(batch)
      })
    }
  }

  readAnswer(reader: Reader): void {
    const object = this.core.store.objects.get(readId(reader))
    const answers = readList(reader, MAX_REQUESTS, () => [reader.varint(), reader.varint(UNHANDLED)] as const)
    if (object) this.answered(object, answers)
  }

  answered(object: LiveObject, answers: ReadonlyArray<readonly [serial: number, outcome: number]>): void {
    const outcomes = new Map(answers)
    for (const { record, done } of this.take(object, ({ record }) => outcomes.has(record.serial))) {
      done?.(refusalFor(outcomes.get(record.serial)!))
    }
    const line = this.lines.get(object)
    if (line && line.pending[0].record.serial > line.sentUpTo) line.sendAt = Math.max(this.core.now, line.sentAt + 1)
  }

  abandon(refusal: Refusal): void {
    for (const object of this.lines.keys()) for (const { done } of this.take(object, () => true)) done?.(refusal)
  }

  private take(object: LiveObject, isChosen: (pending: Pending) => boolean): Pending[] {
    const line = this.lines.get(object)
    const chosen = line?.pending.filter(isChosen) ?? []
    if (!line || chosen.length === 0) return chosen
    line.pending = line.pending.filter(pending => !isChosen(pending))
    if (line.pending.length === 0) this.lines.delete(object)
    this.count -= chosen.length
    return chosen
  }
}

function silenceOf({ isDead }: LiveObject): Refusal {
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
