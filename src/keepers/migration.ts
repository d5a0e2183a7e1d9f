// Format 1 of the disk to format 2. Each old set held objects and ledger records together. It goes on as a set of the
// archive, and its part of the ledger is frozen until the founder takes it over.
import { retired, successors, type ReplicaReport } from '../messaging/shard-messages.js'
import { groupBy } from '../model/lists.js'
import { MAX_CERTIFICATE_BYTES } from '../wire/certificates.js'
import { config, member, reconfigurations } from '../wire/configurations.js'
import * as s from '../wire/schema.js'
import { id } from '../wire/schema.js'
import type { FormerMeta } from './ledger/former.js'
import { remembered } from './shards/directory.js'
import { storedReplica } from './shards/replica.js'

const oldReplica = s.struct({
  config,
  term: s.count,
  votedFor: s.optional(member),
  stateTerm: s.wide,
  standing: s.struct({ sequence: s.wide, clockMs: s.wide, trustsUntilMs: s.wide, reconfigurations, successors })
})
const oldTransactionRecord = s.struct({
  id,
  state: s.choice(['locked', 'committed', 'finished', 'refused']),
  untilMs: s.wide,
  proof: s.bytes(MAX_CERTIFICATE_BYTES)
})
const OLD_KEY = /^(seat\/|filing\/|sets$|retired$)/

/** Throws `Malformed`. Undefined for a disk with nothing to migrate. The records among its items are for the caller to move. */
export function migrate(
  stored: ReadonlyMap<string, Uint8Array>
): { changes: Map<string, Uint8Array | undefined>; former: FormerMeta } | undefined {
  const old = [...stored].filter(([key]) => OLD_KEY.test(key))
  if (old.length === 0) return undefined
  const changes = new Map<string, Uint8Array | undefined>(old.map(([key]) => [key, undefined]))
  const transactionRecords = groupBy(
    old.filter(([key]) => key.startsWith('filing/')),
    ([key]) => key.split('/')[1]
  )
  const replicas: ReplicaReport[] = []
  for (const [key, bytes] of old.filter(([key]) => key.startsWith('seat/'))) {
    const { config, standing, ...raft } = s.decode(oldReplica, bytes)
    const filed =
      transactionRecords
        .get(config.id)
        ?.map(([, value]) => ({ ...s.decode(oldTransactionRecord, value), yes: undefined })) ?? []
    replicas.push({
      ...standing,
      config,
      stateTerm: raft.stateTerm,
      cases: filed.filter(({ proof }) => proof.length > 0)
    })
    // The archive's reconfigurations are signed under another word now.
    changes.set(
      `archive/${key}`,
      s.encode(storedReplica, { config, reconfigurations: [], raft: { ...raft, ...standing } })
    )
  }
  const [archiveShards, left] = [stored.get('sets'), stored.get('retired')]
  changes.set('archive/sets', archiveShards).set('archive/retired', left)
  const known = archiveShards ? s.decode(remembered, archiveShards).map(listing => listing.config) : []
  return { changes, former: { replicas, known, retired: left ? s.decode(retired, left) : [] } }
}
