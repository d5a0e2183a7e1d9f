// This peer's requests to an object's authority: in order, and repeated until they are answered.
import { MAX_REQUESTS, type Said } from '../../messaging/messages.js'
import type { OpenCalls } from '../../model/diagnosis.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import { ensure } from '../../model/lists.js'
import { forbidden, Refusal } from '../../model/refusal.js'
import type { Done } from '../../model/world.js'
import type { Written } from '../../wire/excerpts.js'
import { batchesOf } from '../../wire/proofs.js'
import type { Request } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

const RETRY_MS = 500
/** Requests made within this time share a signature. */
const BATCH_MS = 30

type Draft = Pick<Request, 'verb'> & Partial<Pick<Request, 'message' | 'data' | 'by' | 'chain'>>

export type RequestAnswer = Said<'answers'>['answers'][number]

interface Pending extends Written<Request> {
  done: Done | undefined
  endsAt: number
}

interface Queue {
  pending: Pending[]
  sentAt: number
  sendAt: number
  /** The last serial that has been sent. */
  sentUpTo: number
}

export class RequestQueue {
  private readonly queues = new Map<LiveObject, Queue>()
  private serial = 0
  count = 0

  constructor(private readonly parts: Needs<'proofs' | 'neighbours' | 'requestServer' | 'store'>) {}

  get deadline(): number {
    let deadline = Infinity
    for (const { sendAt } of this.queues.values()) deadline = Math.min(deadline, sendAt)
    return deadline
  }

  isAsking(object: LiveObject): boolean {
    return this.queues.has(object)
  }

  get openCalls(): OpenCalls[] {
    return [...this.queues.values()]
      .flatMap(({ pending }) => pending.filter(({ record }) => ['tell', 'grab', 'pin'].includes(record.verb)))
      .map(({ record: { verb, id }, endsAt }) => ({
        call: verb,
        object: id,
        count: 1,
        since: endsAt - CALL_TIMEOUT_MS,
        why: 'authority'
      }))
  }

  ask(object: LiveObject, { verb, ...rest }: Draft, done?: Done): void {
    const { now, proofs } = this.parts
    const draft = { verb, message: verb, data: null, by: null, chain: 0, ...rest }
    const written = proofs.write({ kind: 'request', id: object.id, serial: this.serial + 1, ...draft })
    this.serial++
    const queue = ensure(this.queues, object, () => ({ pending: [], sentAt: -Infinity, sendAt: now, sentUpTo: 0 }))
    queue.pending.push({ ...written, done, endsAt: now + CALL_TIMEOUT_MS })
    // A full batch is under way already, and the rest follows its answer.
    if (queue.pending.length <= MAX_REQUESTS)
      queue.sendAt = Math.min(queue.sendAt, Math.max(now, queue.sentAt + BATCH_MS))
    this.count++
  }

  /** Without calling its `done`. */
  withdraw(object: LiveObject, verb: Request['verb']): void {
    this.take(object, ({ record }) => record.verb === verb)
  }

  flush(): void {
    const { now, requestServer, neighbours, proofs } = this.parts
    // Answering a request can make new ones, which wait for the next turn.
    for (const [object, queue] of Array.from(this.queues)) {
      if (now < queue.sendAt) continue
      for (const { done } of this.take(object, ({ endsAt }) => object.isDead || now >= endsAt))
        done?.(silenceOf(object))
      if (queue.pending.length === 0) continue
      const [batch] = batchesOf(queue.pending.slice(0, MAX_REQUESTS))
      queue.sentAt = now
      queue.sendAt = now + RETRY_MS
      queue.sentUpTo = batch.at(-1)!.record.serial
      const requests = batch.map(({ record }) => record)
      requestServer.handle({ object, requests, asker: neighbours.self, hops: 0, sign: () => proofs.sign(batch) })
    }
  }

  onAnswers({ id, answers }: Pick<Said<'answers'>, 'id' | 'answers'>): void {
    const object = this.parts.store.objects.get(id)
    if (!object) return
    const outcomes = new Map(answers.map(({ serial, outcome }) => [serial, outcome]))
    for (const { record, done } of this.take(object, ({ record }) => outcomes.has(record.serial))) {
      done?.(refusalFor(outcomes.get(record.serial)!))
    }
    const queue = this.queues.get(object)
    if (queue && queue.pending[0].record.serial > queue.sentUpTo)
      queue.sendAt = Math.max(this.parts.now, queue.sentAt + 1)
  }

  abandon(refusal: Refusal): void {
    for (const object of this.queues.keys()) for (const { done } of this.take(object, () => true)) done?.(refusal)
  }

  private take(object: LiveObject, isChosen: (pending: Pending) => boolean): Pending[] {
    const queue = this.queues.get(object)
    const chosen = queue?.pending.filter(isChosen) ?? []
    if (!queue || chosen.length === 0) return chosen
    queue.pending = queue.pending.filter(pending => !isChosen(pending))
    if (queue.pending.length === 0) this.queues.delete(object)
    this.count -= chosen.length
    return chosen
  }
}

function silenceOf({ isDead }: LiveObject): Refusal {
  return isDead
    ? new Refusal('unknown-object', 'The object was removed before it answered.')
    : new Refusal('unreachable', "The object's authority did not answer in time; nobody near may have its behaviours.")
}

export function refusalFor(outcome: RequestAnswer['outcome']): Refusal | undefined {
  if (outcome === 'taken') return new Refusal('taken', 'Another peer has the object in hand, or has pinned it.')
  if (outcome === 'unhandled') return new Refusal('bad-option', "None of the object's behaviours takes that message.")
  if (outcome === 'done') return undefined
  return forbidden('Only its owner may grab an object that is not shared.')
}
