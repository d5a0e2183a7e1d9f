// A person's own lasting values, which need no quorum. The world checks the value and the person.
import type { Peer } from '../api.js'
import { refuse } from '../checks.js'
import type { Calls } from './calls.js'

function checkKey(key: unknown): void {
  if (typeof key !== 'string' || !/^[\w.~-]{1,64}$/.test(key)) refuse('The key', '1 to 64 letters, digits or _.~-', key)
}

export function createSaves({ askKeeping }: Calls): Pick<Peer, 'save' | 'saved'> {
  return {
    async save(key, value) {
      checkKey(key)
      // A forgotten argument must not clear what was saved.
      if (value === undefined) refuse('The value', 'JSON, or null to clear it', value)
      await askKeeping<undefined>((keeping, now, done) => keeping.save(now, key, value, Date.now(), done))
    },
    async saved(key, person) {
      checkKey(key)
      return askKeeping((keeping, now, done) => keeping.saved(now, key, person, done))
    }
  }
}
