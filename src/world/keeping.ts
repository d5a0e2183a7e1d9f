// The lasting world's face to its drivers.
import { isObjectKey } from '../keepers/disk/item-keys.js'
import { appoint } from '../keepers/ledger/appointment.js'
import { LedgerReplica } from '../keepers/ledger/replica.js'
import { personsKnownTo } from '../keepers/persons.js'
import type { Replica } from '../keepers/shards/replica.js'
import type { WaitReason } from '../model/reasons.js'
import type { Answer, Keeping, KeepingStats, KeptState } from '../model/keeping.js'
import { diskRefusal, notStored, type Refusal } from '../model/refusal.js'
import { assetIn, isBlockKey } from '../wire/blocks.js'
import { peerOf } from '../wire/configurations.js'
import { ID_BYTES } from '../wire/ids.js'
import type { Wiring } from './wiring.js'

const RETIRE_CHECK_MS = 50
const ROLLED_BACK_MS = 5000
const ROLLED_BACK =
  'This keeper has met a transaction that it certified and no longer had, so its folder was put back from a backup. ' +
  'It has taken that one; others are missing until a peer that holds them comes.'

/** `enter` moves the clock, and gives the refusal for a peer that has left. */
export function createKeeping(wiring: Wiring, enter: (now: number) => Refusal | undefined): Keeping {
  const { keepers, transactions, archiver, messenger, neighbours, clock } = wiring
  const { items, ledger, journal, quota, recovery } = keepers

  function call<T>(now: number, work: () => T): T {
    const farewell = enter(now)
    if (farewell) throw farewell
    wiring.scheduler.hurry()
    return work()
  }

  /** As `call`, and a diagnosis lists it until its answer. */
  function listed<T>(
    now: number,
    name: string,
    why: WaitReason,
    done: Answer<T>,
    work: (done: Answer<T>) => void
  ): void {
    call(now, () => wiring.keeperCalls.track(name, why, done, work))
  }

  function sync(done: Answer<undefined>, refusalFor: (failure: string) => Refusal): void {
    journal.afterSync(failure => done(failure === undefined ? { value: undefined } : { refusal: refusalFor(failure) }))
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
        seats: keepers.allReplicas.filter(({ raft }) => raft.isVoter).length,
        leads: keepers.allReplicas.filter(({ raft }) => raft.lead).length,
        objects: objectIds().length,
        records: new Set([ledger.table, ledger.copies.records, ledger.former.records].flatMap(({ keys }) => keys)).size,
        blocks: all.filter(({ key }) => isBlockKey(key)).length,
        bytes: quota.usedBytes,
        unsaved: all.filter(({ isSaved }) => !isSaved).length,
        ...transactions.counts,
        problem: journal.failure !== undefined ? 'disk' : quota.isFull ? 'quota' : null,
        voters: ledger.voters
      }
    },

    get trouble(): Keeping['trouble'] {
      if (journal.failure !== undefined) return { problem: 'disk', message: diskRefusal(journal.failure).message }
      if (wiring.now - ledger.participant.rolledBackAt < ROLLED_BACK_MS)
        return { problem: 'rolled-back', message: ROLLED_BACK }
      if (!quota.isFull) return undefined
      const reached = `This peer has reached its quota of ${Math.round(quota.bytes / 2 ** 20)} MiB`
      const effect = keepers.options.keepsAll ? 'no longer keeps the whole world' : 'takes on no more of the world'
      return { problem: 'quota', message: `${reached}, and ${effect}.` }
    },

    get ledger() {
      return ledger.status.current
    },

    watchLedger(now, isWatched) {
      if (!enter(now)) ledger.status.isWatched = isWatched
    },

    inspect: (): KeptState => ({
      replicas: keepers.archiveShards.replicas.all.flatMap(describe),
      ledgerReplicas: ledger.shards.replicas.all.flatMap(replica =>
        describe(replica).map(one => ({ ...one, inDoubt: new Set(replica.lockTable.locks.values()).size }))
      ),
      objects: objectIds(),
      records: [ledger.table, ledger.copies.records].flatMap(records =>
        records.keys.map(key => {
          const { version, value, certificate } = records.read(key)
          return { key, version, value: JSON.parse(value) as unknown, transaction: certificate!.proposal.id }
        })
      )
    }),

    written(now, failure) {
      const hasLeft = enter(now) !== undefined
      journal.written(now, failure)
      // After leaving, what is still to be written follows at once.
      if (hasLeft) journal.flush(now)
      else wiring.scheduler.hurry()
    },

    received(now, key, message) {
      if (!enter(now)) messenger.received(key, message)
    },

    retire(now: number, done: () => void): void {
      if (enter(now)) return done()
      keepers.candidacy.isRetiring = true
      archiver.tick(Infinity)
      keepers.uploader.hurry()
      for (const { raft } of keepers.allReplicas) raft.report()
      // A named keeper comes back, and keeps its vote.
      const isPassedOn = (replica: Replica): boolean =>
        replica.raft.isVoter && !(replica instanceof LedgerReplica && ledger.shards.rules.isProven)
      const check = (): void => {
        keepers.compaction.tick(true)
        keepers.uploader.hurry()
        const isNeeded = keepers.allReplicas.some(isPassedOn) || keepers.uploader.isBusy
        if (isNeeded && neighbours.others.length > 0) clock.later(RETIRE_CHECK_MS, check)
        else journal.afterSync(done)
      }
      clock.later(0, check)
    },

    transact: (now, run, done) => call(now, () => transactions.transact(run, done)),
    offer: (now, terms, done) => call(now, () => transactions.offer(terms, done)),
    readOffer: offer => transactions.readOffer(offer),
    inventory: (now, done) => listed(now, 'inventory', 'voters', done, done => transactions.inventory(done)),
    balances: (now, done) => listed(now, 'balances', 'voters', done, done => transactions.balances(done)),
    topHolders: (now, counter, limit, done) =>
      listed(now, 'topHolders', 'voters', done, done => transactions.topHolders(counter, limit, done)),
    claimHome: (now, claim, done) => call(now, () => transactions.claimHome(claim, done)),
    decrees: keepers.decrees,
    persons: () => personsKnownTo(keepers),
    decree(now, decree, done) {
      call(now, () => {
        if (journal.failure !== undefined) return done({ refusal: diskRefusal(journal.failure) })
        keepers.decrees.issue(decree)
        sync(done, notStored)
      })
    },
    appoint(now, person, done) {
      const isDone = call(now, () => appoint(keepers, person))
      sync(({ refusal }) => done(refusal ? { refusal } : { value: isDone }), notStored)
    },
    get rulings() {
      return { epoch: ledger.epochs.current?.bytes, decrees: keepers.decrees.signed }
    },
    takeRulings(now, { epoch, decrees }) {
      call(now, () => {
        keepers.decrees.take(decrees.map(bytes => keepers.decrees.read(bytes)))
        if (epoch) ledger.epochs.take(epoch)
      })
    },

    save: (now, key, value, wallClockMs, done) =>
      listed(now, 'save', 'witnesses', done, done => keepers.saves.save(key, value, wallClockMs, done)),
    saved: (now, key, person, done) =>
      listed(now, 'saved', 'archive', done, done => keepers.saves.saved(key, person, done)),
    survey: (now, done) => call(now, () => recovery!.survey(done)),
    recover: (now, wallClockMs, done) => call(now, () => recovery!.recover(wallClockMs, done)),

    addAsset: (now, levels, kept) => call(now, () => keepers.blockStore.add(levels, kept)),
    cacheAsset: (now, levels) => call(now, () => keepers.blockStore.cacheWhole(levels)),
    storedAsset: id => keepers.blockStore.levelsOf(assetIn(id) ?? ''),
    readAsset: (now, id, reader) => call(now, () => keepers.blockFetcher.start(id, reader)),

    collect: (now, scope, page, done) => call(now, () => keepers.checkpoints.collect(scope, page, done)),
    countLost: (earlier, later) => keepers.checkpoints.countLost(earlier, later),
    restore: (now, page, isTrial = false) => call(now, () => keepers.checkpoints.restore(page, isTrial)),
    sync: (now, done) => call(now, () => sync(done, diskRefusal))
  }
}

function describe({ config: { id, low, high, members, repairs }, raft }: Replica): KeptState['replicas'] {
  const isLeader = raft.lead !== undefined
  return raft.isVoter ? [{ config: id, low, high, members: members.map(peerOf), repairs, isLeader }] : []
}
