// Format 1 of the disk to format 2. Each old shard held objects and ledger records together. It goes on as a shard of the
// archive, and its part of the ledger is frozen until the founder takes it over.
import { retired, successors, type ReplicaReport } from '../messaging/shard-messages.js'
import { MAX_CERTIFICATE_BYTES } from '../wire/certificates.js'
import { config, member, reconfigurations } from '../wire/configurations.js'
import * as s from '../wire/schema.js'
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
  id: s.id,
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
  const replicas: ReplicaReport[] = []
  for (const [key, bytes] of old.filter(([key]) => key.startsWith('seat/'))) {
    const { config, standing, ...raft } = s.decode(oldReplica, bytes)
    const cases = old
      .filter(([key]) => key.startsWith(`filing/${config.id}/`))
      .map(([, value]) => ({ ...s.decode(oldTransactionRecord, value), yes: undefined }))
      .filter(({ proof }) => proof.length > 0)
    replicas.push({ ...standing, config, stateTerm: raft.stateTerm, cases })
    // The old reconfigurations lack the archive's prefix, so they are dropped.
    const replica = { config, reconfigurations: [], raft: { ...raft, ...standing } }
    changes.set(`archive/${key}`, s.encode(storedReplica, replica))
  }
  const [archiveShards, left] = [stored.get('sets'), stored.get('retired')]
  changes.set('archive/sets', archiveShards).set('archive/retired', left)
  const known = archiveShards ? s.decode(remembered, archiveShards).map(listing => listing.config) : []
  return { changes, former: { replicas, known, retired: left ? s.decode(retired, left) : [] } }
}
