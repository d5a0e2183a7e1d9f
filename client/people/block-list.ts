import { personOf } from '../avatar/looks.js'
import { KeptSet } from '../ui/settings.js'

const MAX_SHUNNED = 1000

/** Those whom the visitor would rather not meet. It holds for a person, in all their tabs, and lasts between visits. */
export class Shuns {
  /** Their voice and their chat are not heard. */
  readonly muted = new KeptSet('muted-people', MAX_SHUNNED)
  /** They are not seen either, their offers do not arrive, and they get neither microphone nor camera. */
  readonly blocked = new KeptSet('blocked-people', MAX_SHUNNED)

  isBlocked(id: string): boolean {
    return this.blocked.has(personOf(id))
  }

  isSilenced(id: string): boolean {
    return this.isBlocked(id) || this.muted.has(personOf(id))
  }
}
