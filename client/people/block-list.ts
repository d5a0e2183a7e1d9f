import { personOf } from '../avatar/looks.js'
import { StoredSet } from '../ui/settings.js'

const MAX_PEOPLE = 1000

/** The people whom the visitor has muted or blocked. It covers all of a person's tabs, and lasts between visits. */
export class BlockList {
  /** Their voice and their chat are not heard. */
  readonly muted = new StoredSet('muted-people', MAX_PEOPLE)
  /** They are not seen either, their offers do not arrive, and they get neither microphone nor camera. */
  readonly blocked = new StoredSet('blocked-people', MAX_PEOPLE)

  isBlocked(id: string): boolean {
    return this.blocked.has(personOf(id))
  }

  isSilenced(id: string): boolean {
    return this.isBlocked(id) || this.muted.has(personOf(id))
  }
}
