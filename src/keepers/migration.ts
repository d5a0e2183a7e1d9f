// Format 1 of the disk to format 2. Each old set held objects and ledger records together. It goes on as a set of the
// archive, and its part of the ledger is frozen until the founder takes it over.
import { MAX_CERTIFICATE_BYTES } from '../wire/certificates.js'
import type { FormerMeta } from './ledger/former.js'
import { groupBy } from '../model/lists.js'
import * as s from '../wire/schema.js'
import { charter, id, member, seals } from '../wire/configurations.js'
import { retired, successors, type ReplicaReport } from '../messaging/keeper-messages.js'
import { remembered } from './shards/directory.js'
import { storedSeat } from './shards/replica.js'

const oldSeat = s.struct({
  charter,
  term: s.count,
  votedFor: s.optional(member),
  stateTerm: s.wide,
  standing: s.struct({ sequence: s.wide, clockMs: s.wide, trustsUntilMs: s.wide, seals, successors })
})
const oldFiling = s.struct({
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
  const filings = groupBy(
    old.filter(([key]) => key.startsWith('filing/')),
    ([key]) => key.split('/')[1]
  )
  const replicas: ReplicaReport[] = []
  for (const [key, bytes] of old.filter(([key]) => key.startsWith('seat/'))) {
    const { charter, standing, ...raft } = s.decode(oldSeat, bytes)
    const filed = filings.get(charter.id)?.map(([, value]) => ({ ...s.decode(oldFiling, value), yes: undefined })) ?? []
    replicas.push({
      ...standing,
      charter,
      stateTerm: raft.stateTerm,
      cases: filed.filter(({ proof }) => proof.length > 0)
    })
    // The archive's seals are signed under another word now.
    changes.set(`archive/${key}`, s.encode(storedSeat, { charter, seals: [], raft: { ...raft, ...standing } }))
  }
  const [sets, left] = [stored.get('sets'), stored.get('retired')]
  changes.set('archive/sets', sets).set('archive/retired', left)
  const known = sets ? s.decode(remembered, sets).map(listing => listing.charter) : []
  return { changes, former: { replicas, known, retired: left ? s.decode(retired, left) : [] } }
}
