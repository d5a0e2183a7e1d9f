// Requests, where they arrive: the authority handles them, and anyone else passes them on to it.
import { Malformed, type Reader } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { writeList } from '../../wire/fields.js'
import { writeId } from '../../wire/ids.js'
import type { Request, Proof } from '../../wire/records.js'
import { MAX_PROOF_BYTES } from '../../wire/proofs.js'
import { ANSWER, ASK } from '../../messaging/codes.js'
import { readAddress, writeAddress, type Address } from '../../messaging/router.js'
import type { LiveObject } from '../objects/live-object.js'
import { DONE, FORBIDDEN, MAX_REQUESTS, TAKEN, UNHANDLED } from './request-queue.js'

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
  sign(): Proof
}

export class RequestServer {
  constructor(private readonly core: Core) {}

  readAsk(reader: Reader): void {
    const { proofs, store, interest, keepers } = this.core
    const [asker, hops, proof] = [
      readAddress(reader),
      reader.varint(MAX_HOPS),
      proofs.read(reader.sized(MAX_PROOF_BYTES))
    ]
    const [{ id, person }] = proof.records
    const requests = proof.records.filter(record => record.kind === 'request').filter(record => record.id === id)
    if (
      requests.length !== proof.records.length ||
      requests.length > MAX_REQUESTS ||
      proof.incarnation !== asker.incarnation
    ) {
      throw new Malformed('not the requests of one peer to one object')
    }
    const object = store.objects.get(id)
    if (
      object &&
      !object.isDead &&
      !interest.isImpostor(asker.incarnation, person) &&
      !keepers.decrees.banned.has(person)
    )
      this.handle({ object, requests, asker, hops, sign: () => proof })
  }

  handle(call: Call): void {
    const { now, interest, failureDetector, stewards, authority, incarnation } = this.core
    const { object, requests } = call
    const { state, tile } = object
    if (!object.run && state && state.mode !== 'free') {
      // The tile's root hears from an owner that drives from afar.
      return this.forward(call, failureDetector.addressOf(state.authority) ?? tile)
    }
    if (!object.run) {
      const steward = stewards.stewardOf(object)
      if (steward.incarnation !== incarnation) return this.forward(call, interest.follows(tile) ? steward : tile)
      if (!stewards.isAcquainted(tile) || (requests[0].verb === 'tell' && !authority.canRun(object))) return
      stewards.claim(object)
    }
    const { run } = object
    if (run && now >= run.servesFrom) this.serve(call)
    else if (run && run.waiting.length < MAX_WAITING) run.waiting.push(call)
  }

  /** Takes up what came while the run was settling. */
  tick(object: LiveObject): void {
    const { run } = object
    if (run && run.waiting.length > 0 && this.core.now >= run.servesFrom)
      for (const call of run.waiting.splice(0)) this.handle(call)
  }

  private serve({ object, requests, asker }: Call): void {
    const { now, authority, behaviourRunner, waker, requestQueue, mail, incarnation } = this.core
    const run = object.run!
    const answers: Array<[serial: number, outcome: number]> = []
    for (const request of requests) {
      const { verb, serial, person } = request
      if (verb === 'tell' && !authority.canRun(object)) break
      const isNew = run.isNew(now, asker.incarnation, serial)
      if (verb === 'grab' || verb === 'pin') {
        const isAllowed = !object.isFixture && (verb === 'pin' ? person === object.owner : object.mayEdit(person))
        const isAvailable = isNew && (verb === 'pin' || run.mode === 'stewarded')
        const outcome = !isAllowed ? FORBIDDEN : isAvailable ? DONE : TAKEN
        if (outcome !== DONE) answers.push([serial, outcome])
        else {
          // The state that names the asker is its answer.
          run.isAsleep = false
          authority.handOver([object], asker, 'held')
          break
        }
        continue
      }
      if (isNew && verb === 'tell') behaviourRunner.tell(object, request)
      if (isNew && verb === 'wake') waker.wake(object)
      answers.push([serial, verb !== 'tell' || behaviourRunner.takes(object, request.message) ? DONE : UNHANDLED])
    }
    if (answers.length === 0) return
    if (asker.incarnation === incarnation) return requestQueue.answered(object, answers)
    mail.send(asker, ANSWER, writer => {
      writeId(writer, object.id)
      writeList(writer, answers, ([serial, outcome]) => {
        writer.varint(serial)
        writer.u8(outcome)
      })
    })
  }

  private forward(call: Call, to: Address | LiveObject['tile']): void {
    if (call.hops >= MAX_HOPS) return
    const { bytes } = call.sign()
    this.core.mail.send(to, ASK, writer => {
      writeAddress(writer, call.asker)
      writer.u8(call.hops + 1)
      writer.sized(bytes)
    })
  }
}
