// Requests, where they arrive: the authority handles them, and anyone else passes them on to it.
import { Malformed, type Reader } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { writeList } from '../../wire/fields.js'
import { writeId } from '../../wire/ids.js'
import type { Request, Sheet } from '../../wire/records.js'
import { MAX_SHEET_BYTES } from '../../wire/proofs.js'
import { ANSWER, ASK } from '../../messaging/codes.js'
import { readAddress, writeAddress, type Address } from '../../messaging/mail.js'
import type { Entry } from '../objects/live-object.js'
import { DONE, FORBIDDEN, MAX_REQUESTS, TAKEN, UNHANDLED } from './request-queue.js'

/** Two peers may each think that the other is the authority, for a moment. */
const MAX_HOPS = 3
const MAX_WAITING = 256

/** One peer's requests to one object. */
export interface Call {
  entry: Entry
  requests: readonly Request[]
  asker: Address
  hops: number
  /** A peer's own requests are signed only if they have to travel. */
  seal(): Sheet
}

export class Serving {
  constructor(private readonly core: Core) {}

  readAsk(reader: Reader): void {
    const { sheets, store, plans, keepers } = this.core
    const [asker, hops, sheet] = [
      readAddress(reader),
      reader.varint(MAX_HOPS),
      sheets.read(reader.sized(MAX_SHEET_BYTES))
    ]
    const [{ id, person }] = sheet.records
    const requests = sheet.records.filter(record => record.kind === 'request').filter(record => record.id === id)
    if (requests.length !== sheet.records.length || requests.length > MAX_REQUESTS || sheet.tag !== asker.tag) {
      throw new Malformed('not the requests of one peer to one object')
    }
    const entry = store.entries.get(id)
    if (entry && !entry.isDead && !plans.isImpostor(asker.tag, person) && !keepers.decrees.banned.has(person))
      this.handle({ entry, requests, asker, hops, seal: () => sheet })
  }

  handle(call: Call): void {
    const { now, plans, presence, stewarding, authority, tag } = this.core
    const { entry, requests } = call
    const { state, shelf } = entry
    if (!entry.run && state && state.mode !== 'free') {
      // The shelf's root hears from an owner that drives from afar.
      return this.forward(call, presence.addressOf(state.authority) ?? shelf)
    }
    if (!entry.run) {
      const steward = stewarding.stewardOf(entry)
      if (steward.tag !== tag) return this.forward(call, plans.follows(shelf) ? steward : shelf)
      if (!stewarding.isAcquainted(shelf) || (requests[0].verb === 'tell' && !authority.canRun(entry))) return
      stewarding.claim(entry)
    }
    const { run } = entry
    if (run && now >= run.servesFrom) this.serve(call)
    else if (run && run.waiting.length < MAX_WAITING) run.waiting.push(call)
  }

  /** Takes up what came while the run was settling. */
  tick(entry: Entry): void {
    const { run } = entry
    if (run && run.waiting.length > 0 && this.core.now >= run.servesFrom)
      for (const call of run.waiting.splice(0)) this.handle(call)
  }

  private serve({ entry, requests, asker }: Call): void {
    const { now, authority, acting, waking, asking, mail, tag } = this.core
    const run = entry.run!
    const answers: Array<[serial: number, outcome: number]> = []
    for (const request of requests) {
      const { verb, serial, person } = request
      if (verb === 'tell' && !authority.canRun(entry)) break
      const isNew = run.isNew(now, asker.tag, serial)
      if (verb === 'grab' || verb === 'pin') {
        const isAllowed = !entry.isFixture && (verb === 'pin' ? person === entry.owner : entry.mayEdit(person))
        const isAvailable = isNew && (verb === 'pin' || run.mode === 'stewarded')
        const outcome = !isAllowed ? FORBIDDEN : isAvailable ? DONE : TAKEN
        if (outcome !== DONE) answers.push([serial, outcome])
        else {
          // The state that names the asker is its answer.
          run.isAsleep = false
          authority.handOver([entry], asker, 'held')
          break
        }
        continue
      }
      if (isNew && verb === 'tell') acting.tell(entry, request)
      if (isNew && verb === 'wake') waking.wake(entry)
      answers.push([serial, verb !== 'tell' || acting.takes(entry, request.message) ? DONE : UNHANDLED])
    }
    if (answers.length === 0) return
    if (asker.tag === tag) return asking.answered(entry, answers)
    mail.send(asker, ANSWER, writer => {
      writeId(writer, entry.id)
      writeList(writer, answers, ([serial, outcome]) => {
        writer.varint(serial)
        writer.u8(outcome)
      })
    })
  }

  private forward(call: Call, to: Address | Entry['shelf']): void {
    if (call.hops >= MAX_HOPS) return
    const { bytes } = call.seal()
    this.core.mail.send(to, ASK, writer => {
      writeAddress(writer, call.asker)
      writer.u8(call.hops + 1)
      writer.sized(bytes)
    })
  }
}
