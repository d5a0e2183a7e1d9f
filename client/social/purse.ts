// The ledger is asked for a count by its counter's name. So the names of those that a person was paid in are kept in the
// browser, and saved with the world for their other browsers.
import type { Peer } from '../../src/browser.js'
import { KeptSet } from '../kept.js'

export const MAX_COUNTERS = 16
const KEY = 'counters'

export class Purse {
  readonly #names: KeptSet
  #isMerged = false

  constructor(private readonly peer: Pick<Peer, 'world' | 'save' | 'saved'>) {
    this.#names = new KeptSet(`counters.${peer.world.id}`, MAX_COUNTERS)
  }

  get counters(): string[] {
    return ['coins', ...this.#names.members]
  }

  add(counter: string): Promise<void> {
    this.#names.set(counter, true)
    this.#isMerged = false
    return this.merge()
  }

  /** Gives each copy what only the other has. If the saved one cannot be reached, the next call tries again. */
  async merge(): Promise<void> {
    if (this.#isMerged) return
    try {
      const value = await this.peer.saved(KEY)
      const saved = Array.isArray(value) ? value.filter(name => typeof name === 'string') : []
      const unsaved = this.#names.members.filter(name => !saved.includes(name))
      const all = [...saved, ...unsaved].slice(-MAX_COUNTERS)
      for (const name of this.#names.members) if (!all.includes(name)) this.#names.set(name, false)
      for (const name of all) this.#names.set(name, true)
      this.#isMerged = true
      if (unsaved.length > 0) this.peer.save(KEY, all).catch(() => (this.#isMerged = false))
    } catch {}
  }
}
