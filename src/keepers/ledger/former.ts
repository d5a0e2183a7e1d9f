// What this peer held of the ledger before the present epoch. It is frozen, and kept for as long as it has something more.
import { MAX_REPLICAS, replicas, retired, type ReplicaReport } from '../../messaging/shard-messages.js'
import { config, type Configuration } from '../../wire/configurations.js'
import * as s from '../../wire/schema.js'
import { isSavedKey } from '../disk/item-keys.js'
import { Items } from '../disk/items.js'
import { BLANK } from '../raft/types.js'
import type { Needs } from './needs.js'
import { Records, type Reading } from './records.js'
import type { LedgerReplica } from './replica.js'

const DISK_KEY = 'former/replicas'

/** `known` and `retired` are from before there were epochs: the shards that this peer had heard of, and had left. */
const meta = s.struct({ replicas, known: s.list(config, MAX_REPLICAS), retired })

export type FormerMeta = s.Of<typeof meta>

const NONE: FormerMeta = { replicas: [], known: [], retired: [] }

export function reportOf({ config, reconfigurations, raft, lockTable }: LedgerReplica): ReplicaReport {
  const { stateTerm, sequence, successors } = raft
  const cases = [...lockTable.open.values()].map(({ record }) => record)
  return { config, reconfigurations, stateTerm, sequence, successors, cases }
}

export class Former {
  readonly records: Records
  meta = NONE

  constructor(private readonly parts: Needs<'journal' | 'ledger' | 'proofs'>) {
    this.records = new Records(new Items(parts, 'former/'))
  }

  get configs(): Configuration[] {
    const { known, replicas } = this.meta
    return [...known, ...replicas.flatMap(one => [one.config, ...one.reconfigurations.map(step => step.config)])]
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const bytes = stored.get(DISK_KEY)
    this.records.items.load(stored)
    if (bytes) this.meta = s.decode(meta, bytes)
  }

  setMeta(given: FormerMeta): void {
    this.meta = given
    this.parts.journal.set(DISK_KEY, given === NONE ? undefined : s.encode(meta, given))
  }

  /** At the end of an epoch. Its records replace these if this peer had a replica in it, and are otherwise added. */
  takeOver(replicas: readonly LedgerReplica[], table: Records): void {
    const { items } = this.records
    if (replicas.some(({ raft }) => raft.stateTerm !== BLANK)) {
      items.dropAll()
      this.setMeta({ ...NONE, replicas: replicas.map(reportOf) })
    }
    for (const item of table.items.all) items.replace(item.key, item.hash, table.items.proofsOf(item)[0])
  }

  /** Once the next epoch runs. What that lacks stays, for a later recovery to add if it fits. */
  prune(): void {
    const { records, meta: before } = this
    const passed: string[] = []
    const note = (key: string, { version }: Reading): void => {
      if (version >= records.read(key).version) passed.push(key)
    }
    this.parts.ledger.readInTurn(records.keys, note, () => {
      if (this.meta !== before) return
      for (const key of passed) records.drop(key)
      records.items.dropAll(({ key }) => isSavedKey(key))
      if (before !== NONE) this.setMeta(NONE)
    })
  }
}
