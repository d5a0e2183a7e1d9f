// Requests, where they arrive: the authority handles them, and anyone else passes them on to it.
import { Malformed } from '../../../overlay/index.js'
import { MAX_REQUESTS, type Address, type Said } from '../../messaging/messages.js'
import type { Request, SignedBatch } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'
import type { RequestAnswer } from './request-queue.js'
import { versionSum } from './roles.js'

/** Two peers may each think that the other is the authority, for a moment. */
const MAX_HOPS = 3
const MAX_WAITING = 256

/** One peer's requests to one object. */
export interface Call {
  object: LiveObject
  requests: readonly Request[]
  asker: Address
  hops: number
  /** A peer's own requests are signed only if they have to travel. */
  sign(): SignedBatch
}

type Parts = Needs<
  | 'proofs'
  | 'neighbours'
  | 'messenger'
  | 'runs'
  | 'behaviours'
  | 'authority'
  | 'stewards'
  | 'requestQueue'
  | 'waker'
  | 'runner'
  | 'store'
  | 'interest'
  | 'failureDetector'
>

export class RequestServer {
  constructor(private readonly parts: Parts) {}

  onRequests({ asker, hops, batch }: Said<'requests'>): void {
    const { proofs, store, neighbours } = this.parts
    const proof = proofs.read(batch)
    if (!proof) return
    const [{ id, person }] = proof.records
    const requests = proof.records.filter(record => record.kind === 'request').filter(record => record.id === id)
    if (
      proof.kind !== 'batch' ||
      requests.length !== proof.records.length ||
      requests.length > MAX_REQUESTS ||
      proof.incarnation !== asker.incarnation
    ) {
      throw new Malformed('not the requests of one peer to one object')
    }
    const object = store.objects.get(id)
    if (object && !object.isDead && !neighbours.isImpostor(asker.incarnation, person))
      this.handle({ object, requests, asker, hops, sign: () => proof })
  }

  handle(call: Call): void {
    const { now, interest, failureDetector, stewards, authority, incarnation, runs } = this.parts
    const { object, requests } = call
    const { state, tile } = object
    if (!runs.get(object) && state && state.mode !== 'free') {
      // The tile's root hears from an owner that drives from afar.
      return this.forward(call, failureDetector.addressOf(state.authority) ?? tile)
    }
    if (!runs.get(object)) {
      const steward = stewards.stewardOf(object)
      if (steward.incarnation !== incarnation) return this.forward(call, interest.follows(tile) ? steward : tile)
      if (!stewards.isAcquainted(tile) || (requests[0].verb === 'tell' && !authority.canRun(object))) return
      stewards.claim(object)
    }
    const run = runs.get(object)
    if (run && now >= run.servesFrom) this.serve(call)
    else if (run && run.waiting.length < MAX_WAITING) run.waiting.push(call)
  }

  /** Takes up what came while the run was settling. */
  tick(object: LiveObject): void {
    const run = this.parts.runs.get(object)
    if (run && run.waiting.length > 0 && this.parts.now >= run.servesFrom)
      for (const call of run.waiting.splice(0)) this.handle(call)
  }

  private serve({ object, requests, asker }: Call): void {
    const { now, authority, runner, waker, requestQueue, incarnation, runs, messenger, behaviours } = this.parts
    const run = runs.get(object)!
    const answers: RequestAnswer[] = []
    for (const request of requests) {
      const { verb, serial, person, data } = request
      if (verb === 'tell' && !authority.canRun(object)) break
      const isNew = run.isNew(now, asker.incarnation, serial)
      if (verb === 'grab' || verb === 'pin') {
        const isAllowed = !object.isFixture && (verb === 'pin' ? person === object.owner : object.mayEdit(person))
        const isAvailable = isNew && (verb === 'pin' || run.mode === 'stewarded')
        const outcome = !isAllowed ? 'forbidden' : isAvailable ? 'done' : 'taken'
        if (outcome === 'done') {
          // The state that names the asker is its answer.
          run.isAsleep = false
          authority.handOver([object], asker, 'held')
          break
        }
        answers.push({ serial, outcome })
        continue
      }
      const isNewer = verb === 'upgrade' && typeof data === 'number' && data > versionSum(behaviours, object)
      if (isNew && run.mode === 'stewarded' && isNewer) {
        answers.push({ serial, outcome: 'done' })
        authority.handOver([object], asker)
        break
      }
      if (isNew && verb === 'tell') runner.tell(object, request)
      if (isNew && verb === 'wake') waker.wake(object)
      answers.push({ serial, outcome: verb !== 'tell' || runner.takes(object, request.message) ? 'done' : 'unhandled' })
    }
    if (answers.length === 0) return
    if (asker.incarnation === incarnation) return requestQueue.onAnswers({ id: object.id, answers })
    messenger.send(asker, { kind: 'answers', id: object.id, answers })
  }

  private forward(call: Call, to: Address | LiveObject['tile']): void {
    const { asker, hops } = call
    if (hops >= MAX_HOPS) return
    this.parts.messenger.send(to, { kind: 'requests', asker, hops: hops + 1, batch: call.sign().bytes })
  }
}
