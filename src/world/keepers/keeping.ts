// The lasting world's face to its drivers.
import { isBlockKey } from '../assets/blocks.js'
import type { Core } from '../core.js'
import type { Decree, OfferTerms, Transaction, Vector3 } from '../model.js'
import { ID_BYTES } from '../records/ids.js'
import { diskRefusal, notStored, type Refusal } from '../refusal.js'
import { peerOf } from './charters.js'
import { isObjectKey, isRecordKey } from './items.js'
import type { Answer, Keeping, KeepingStats, KeptState, Page } from './types.js'

const RETIRE_CHECK_MS = 50

/** `enter` moves the clock, and gives the refusal for a peer that has left. */
export function createKeeping(core: Core, enter: (now: number) => Refusal | undefined): Keeping {
  const { keepers } = core
  const { items, seats, belongings, journal } = keepers

  function call<T>(now: number, work: () => T): T {
    const farewell = enter(now)
    if (farewell) throw farewell
    core.hurry()
    return work()
  }

  function sync(done: Answer<undefined>, refusalFor: (failure: string) => Refusal): void {
    journal.afterSync(failure => done(failure === undefined ? { value: undefined } : { refusal: refusalFor(failure) }))
  }

  function trouble(): Keeping['trouble'] {
    if (journal.failure !== undefined) return { problem: 'disk', message: diskRefusal(journal.failure).message }
    if (!items.isFull) return undefined
    const quota = `This peer has reached its quota of ${Math.round(keepers.quotaBytes / 2 ** 20)} MiB`
    const effect = keepers.options.keepsAll ? 'no longer keeps the whole world' : 'takes on no more of the world'
    return { problem: 'quota', message: `${quota}, and ${effect}.` }
  }

  function objectIds(): string[] {
    const ids = new Set<string>()
    for (const { key, isRemoved } of items.all) if (!isRemoved && isObjectKey(key)) ids.add(key.slice(-2 * ID_BYTES))
    return [...ids]
  }

  return {
    get stats(): KeepingStats {
      const all = [...items.all]
      return {
        seats: seats.all.filter(({ isMember }) => isMember).length,
        leads: seats.all.filter(({ lead }) => lead).length,
        objects: objectIds().length,
        records: all.filter(({ key }) => isRecordKey(key)).length,
        blocks: all.filter(({ key }) => isBlockKey(key)).length,
        bytes: items.bytes,
        unsaved: all.filter(({ isSaved }) => !isSaved).length,
        ...keepers.counts,
        problem: trouble()?.problem ?? null
      }
    },

    get trouble() {
      return trouble()
    },

    inspect: (): KeptState => ({
      seats: seats.all
        .filter(({ isMember }) => isMember)
        .map(({ charter: { id, low, high, members, reseats }, lead, isOpen, docket }) => ({
          charter: id,
          low,
          high,
          members: members.map(peerOf),
          reseats,
          isLeader: lead !== undefined,
          isOpen,
          inDoubt: new Set(docket.locks.values()).size
        })),
      objects: objectIds(),
      records: [...items.all].flatMap(({ key }) => {
        if (!isRecordKey(key)) return []
        const { version, value, certificate } = keepers.records.read(key)
        return [{ key, version, value: JSON.parse(value) as unknown, transaction: certificate!.proposal!.id }]
      })
    }),

    written(now: number, failure?: string): void {
      const hasLeft = enter(now) !== undefined
      journal.written(now, failure)
      // After leaving, what is still to be written follows at once.
      if (hasLeft) journal.flush(now)
      else core.hurry()
    },

    received(now: number, key: Uint8Array, message: Uint8Array): void {
      if (!enter(now)) keepers.receive(message, { key })
    },

    retire(now: number, done: () => void): void {
      if (enter(now)) return done()
      keepers.volunteering.isRetiring = true
      keepers.archiving.tick(Infinity)
      keepers.saving.hurry()
      keepers.following.announceRank()
      const check = (): void => {
        const isNeeded = seats.all.some(({ isMember }) => isMember) || keepers.saving.isBusy
        if (isNeeded && core.plans.vicinity.others.length > 0) keepers.later(RETIRE_CHECK_MS, check)
        else journal.afterSync(done)
      }
      keepers.later(0, check)
    },

    transact: <T>(
      now: number,
      run: (transaction: Transaction) => T,
      done: Parameters<typeof belongings.transact<T>>[1]
    ) => call(now, () => belongings.transact(run, done)),
    offer: (now: number, terms: OfferTerms, done: Answer<string>) => call(now, () => belongings.offer(terms, done)),
    readOffer: (offer: string) => belongings.readOffer(offer),
    inventory: (now, done) => call(now, () => belongings.inventory(done)),
    claimHome: (now, claim: { position?: Vector3; guests?: string[] } | null, done) =>
      call(now, () => belongings.claimHome(claim, done)),
    decree(now: number, decree: Decree, done: Answer<undefined>): void {
      call(now, () => {
        if (journal.failure !== undefined) return done({ refusal: diskRefusal(journal.failure) })
        keepers.decrees.issue(decree)
        sync(done, notStored)
      })
    },

    addAsset: (now, levels, kept) => call(now, () => keepers.holdings.add(levels, kept)),
    readAsset: (now, id, reader) => call(now, () => keepers.pulling.start(id, reader)),

    collect: (now, scope, page: (page: Page) => void, done) =>
      call(now, () => keepers.checkpoints.collect(scope, page, done)),
    restore: (now: number, page: Page, isTrial = false) => call(now, () => keepers.checkpoints.restore(page, isTrial)),
    sync: (now, done) => call(now, () => sync(done, diskRefusal))
  }
}
