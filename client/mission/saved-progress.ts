// How far a person has come. Each finished level is a saved key of its own, so no device can write over a higher one.
import type { Peer } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'

const keyOf = (level: number): string => `mission.${level}`

export class SavedProgress {
  #done = 0
  #saved = 0
  #hasReadCounter = false

  constructor(
    private readonly peer: Pick<Peer, 'id' | 'save' | 'saved' | 'transact'>,
    private readonly levels: number
  ) {}

  /** The highest level that is known to be finished, counted from 1. It only rises. */
  get done(): number {
    return this.#done
  }

  async reach(level: number): Promise<void> {
    this.#done = Math.max(this.#done, level)
    if (level <= this.#saved) return
    await this.peer.save(keyOf(level), true)
    this.#saved = Math.max(this.#saved, level)
  }

  /** `done` rises with each answer. Never rejects; resolves to whether the saved levels could all be read. */
  async read(): Promise<boolean> {
    const levels = Array.from({ length: this.levels - this.#saved }, (_, index) => this.levels - index)
    const [, ...reads] = await Promise.allSettled([this.#readCounter(), ...levels.map(level => this.#readLevel(level))])
    // Saves a level that only the counter holds, or that an earlier save failed to store. The next read tries again.
    this.reach(this.#done).catch(() => {})
    return reads.every(({ status }) => status === 'fulfilled')
  }

  async #readLevel(level: number): Promise<void> {
    if ((await this.peer.saved(keyOf(level))) !== true) return
    this.#saved = Math.max(this.#saved, level)
    this.#done = Math.max(this.#done, level)
  }

  /** Version 0.1 counted the levels in the ledger. */
  async #readCounter(): Promise<void> {
    if (this.#hasReadCounter) return
    const count = await this.peer.transact(transaction => transaction.count(`${personOf(this.peer.id)}/mission`))
    this.#hasReadCounter = true
    this.#done = Math.max(this.#done, Math.min(count, this.levels))
  }
}
