// A person's own lasting values, which need no quorum. The world checks the arguments.
import type { Peer } from '../api/types.js'
import { refuse } from '../api/checks.js'
import type { Calls } from './driver/calls.js'

export function createSaves({ askKeeping }: Calls): Pick<Peer, 'save' | 'saved'> {
  return {
    async save(key, value) {
      // A forgotten argument must not clear what was saved.
      if (value === undefined) refuse('The value', 'JSON, or null to clear it', value)
      await askKeeping<undefined>((keeping, now, done) => keeping.save(now, key, value, Date.now(), done))
    },
    saved: (key, person) => askKeeping((keeping, now, done) => keeping.saved(now, key, person, done))
  }
}
