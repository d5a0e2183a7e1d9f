// An id says nothing of where its object is, so each of the archive's shards is asked whether it holds it.
import { parseKey } from '../../keepers/disk/object-keys.js'
import { keyHolding } from '../../keepers/shards/item-reads.js'
import type { Finished } from '../../keepers/shards/reader.js'
import { WHOLE_RING } from '../../wire/ring.js'
import type { Needs } from './needs.js'

/** For each search, and for each read. */
const PATIENCE_MS = 5000
/** A new object reaches the archive about a second after it was acknowledged. */
const AGAIN_MS = 2000

/** Brings a lasting object into the store, if there is one. `done` gets false if that could not be told. */
export function locate(
  parts: Needs<'clock' | 'keepers' | 'restorer'>,
  id: string,
  done: Finished,
  isLast = false
): void {
  const { keepers, restorer, clock, now } = parts
  let isFound = false
  const take = (key: string | undefined): void => {
    const parsed = key === undefined ? undefined : parseKey(key)
    if (isFound || parsed?.id !== id) return
    isFound = true
    restorer.recall(parsed.root, parsed.region, { patienceMs: PATIENCE_MS, isImpatient: true }, done)
  }
  take(keyHolding(keepers.items.all, id))
  if (isFound) return
  let isWhole = true
  keepers.archiveShards.shardClient.askAll(
    WHOLE_RING,
    { kind: 'locate', id },
    { endsAt: now + PATIENCE_MS },
    outcome => {
      const response = typeof outcome === 'string' ? undefined : outcome.response
      if (response?.kind === 'located') take(response.key)
      isWhole &&= response?.kind === 'located' && !response.isGathering
      return !isFound
    },
    () => {
      if (isFound) return
      if (isLast) done(isWhole)
      else clock.later(AGAIN_MS, () => locate(parts, id, done, true))
    }
  )
}
