// Tells an object's viewers and its archive what a transaction has made of it.
import type { Deadline } from '../../keepers/shards/client.js'
import type { Finished } from '../../keepers/shards/reader.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import { thingKey } from '../../wire/ledger-values.js'
import type { Certificate, Title } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

const LOOK_MS = 200
/** An object that its archive lacks may still be on its way there, from an author that was cut off or has restarted. */
const AWAITED_MS = 120_000
const MAX_AWAITED = 1024

export class Publisher {
  /** Since when their archives have lacked them, by the objects' ids. */
  private readonly awaited = new Map<string, number>()

  constructor(private readonly parts: Needs<'clock' | 'store' | 'keepers' | 'archiver' | 'restorer' | 'batcher'>) {}

  /** What is at hand shows the change before this returns. `done` follows once its archive holds all of it. */
  publish(certificate: Certificate, done: Finished): void {
    const titles = certificate.records.filter(record => record.kind === 'title')
    const { now, clock } = this.parts
    const endsAt = now + CALL_TIMEOUT_MS
    let [left, isWhole] = [titles.length, true]
    if (left === 0) return done(true)
    const finish: Finished = isHeld => {
      isWhole &&= isHeld
      if (--left === 0) done(isWhole)
    }
    for (const title of titles) {
      this.prepare(title, object => {
        if (!object) return finish(object === null && this.isGivenUp(title.id))
        this.parts.batcher.announce(object, title, refusal =>
          refusal ? finish(false) : clock.later(0, () => this.awaitArchive(object, endsAt, finish))
        )
      })
    }
  }

  /** Follows an object from owner to owner through the ledger, for as far as it has gone. */
  catchUp(object: LiveObject, deadline: Deadline, done: Finished): void {
    const { now, store, keepers } = this.parts
    const { tenure } = object.ownership
    keepers.ledger.shardReader.fetch(
      [thingKey(object.owner, object.id, tenure)],
      fetched => fetched.forEach(({ proofs }) => store.absorb(object.id, proofs, () => this.parts.now)),
      isWhole => (isWhole && object.ownership.tenure > tenure ? this.catchUp(object, deadline, done) : done(isWhole)),
      { patienceMs: deadline.endsAt - now, isImpatient: deadline.isImpatient }
    )
  }

  private isGivenUp(id: string): boolean {
    const { now } = this.parts
    const since = this.awaited.get(id) ?? now
    for (const [other, at] of this.awaited) if (now - at > 2 * AWAITED_MS) this.awaited.delete(other)
    if (this.awaited.size < MAX_AWAITED) this.awaited.set(id, since)
    return !this.awaited.has(id) || now - since > AWAITED_MS
  }

  /** Its neighbours may all go together, and then only the shards' certificates could tell the archive. */
  private awaitArchive(object: LiveObject, endsAt: number, done: Finished): void {
    const { now, archiver, clock } = this.parts
    const isSaved = archiver.itemOf(object)?.isSaved ?? true
    if (isSaved || now >= endsAt) done(isSaved)
    else clock.later(LOOK_MS, () => this.awaitArchive(object, endsAt, done))
  }

  /** The object with all titles before this one; null if its keepers know of no such object. */
  private prepare(title: Title, then: (object: LiveObject | null | undefined) => void): void {
    const { store, restorer } = this.parts
    const { id, region, tenure, giver } = title
    const isReady = (object: LiveObject): boolean => object.ownership.tenure >= tenure - Number(giver !== undefined)
    const follow: Finished = isWhole => {
      const object = store.objects.get(id)
      if (!object) return then(isWhole ? null : undefined)
      if (isReady(object)) return then(object)
      this.catchUp(object, { endsAt: this.parts.now + CALL_TIMEOUT_MS }, isCaughtUp =>
        then(isReady(object) ? object : isCaughtUp ? null : undefined)
      )
    }
    if (store.objects.has(id)) follow(true)
    else restorer.recall(id, region, {}, follow)
  }
}
