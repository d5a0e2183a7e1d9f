// What this peer held of the ledger before the present epoch. It is frozen, and kept for as long as it has something more.
import type { Core } from '../../core.js'
import { charter, type Charter } from '../../keepers/charters.js'
import { isSavedKey, Items } from '../../keepers/items.js'
import { MAX_SEATS, replicas, retired, type ReplicaReport } from '../../keepers/messages.js'
import { BLANK } from '../../keepers/raft/types.js'
import * as s from '../../records/shapes.js'
import { Records } from '../records.js'
import type { LedgerSeat } from '../seat.js'

const DISK_KEY = 'former/replicas'

/** `known` and `retired` are from before there were epochs: the sets that this peer had heard of, and had left. */
const meta = s.struct({ replicas, known: s.list(charter, MAX_SEATS), retired })

export type FormerMeta = s.Of<typeof meta>

const NONE: FormerMeta = { replicas: [], known: [], retired: [] }

export function reportOf({ charter, seals, raft, docket }: LedgerSeat): ReplicaReport {
  const { stateTerm, sequence, successors } = raft
  return {
    charter,
    seals,
    stateTerm,
    sequence,
    successors,
    cases: [...docket.cases.values()].map(({ filing }) => filing)
  }
}

export class Former {
  readonly records: Records
  meta = NONE

  constructor(private readonly core: Core) {
    this.records = new Records(new Items(core, 'former/'))
  }

  get charters(): Charter[] {
    const { known, replicas } = this.meta
    return [...known, ...replicas.flatMap(one => [one.charter, ...one.seals.map(seal => seal.charter)])]
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const bytes = stored.get(DISK_KEY)
    this.records.items.load(stored)
    if (bytes) this.meta = s.decode(meta, bytes)
  }

  setMeta(given: FormerMeta): void {
    this.meta = given
    this.core.keepers.journal.set(DISK_KEY, given === NONE ? undefined : s.encode(meta, given))
  }

  /** At the end of an epoch. If this peer had no replica in it, what is here stays. */
  takeOver(seats: readonly LedgerSeat[], table: Records): void {
    const { items } = this.records
    if (seats.every(({ raft }) => raft.stateTerm === BLANK)) return
    for (const item of [...items.all]) items.drop(item)
    for (const item of table.items.all) items.put(item.key, item, table.items.sheetsOf(item))
    this.setMeta({ ...NONE, replicas: seats.map(reportOf) })
  }

  /** Drops what the running ledger has too. A replica that has more stays whole, for a later recovery. */
  prune(): void {
    const { records, meta: before } = this
    const passed: string[] = []
    const { keys } = records
    const finish = (): void => {
      if (this.meta !== before || (passed.length < keys.length && before.replicas.length > 0)) return
      for (const key of passed) records.drop(key)
      for (const item of [...records.items.all]) if (isSavedKey(item.key)) records.items.drop(item)
      if (before !== NONE) this.setMeta(NONE)
    }
    this.core.keepers.ledger.readInTurn(
      keys,
      (key, { version }) => version >= records.read(key).version && passed.push(key),
      finish
    )
  }
}
