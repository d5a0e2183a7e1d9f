// Remembers the names of guests and of muted or blocked people, who may be offline.
import type { Peer, Sender } from '../../src/browser.js'
import { nameOf, personOf } from '../avatar/looks.js'
import { shortened } from '../../kit/three/shortened.js'
import { StoredSet } from '../ui/settings.js'

const MAX_NAMES = 2100
const MAX_NAME_LENGTH = 32

export class Names {
  /** Each line is a person's id, a space and their name. */
  readonly #lines = new StoredSet('names', MAX_NAMES)
  /** Those that have been asked for, by person. */
  readonly #known = new Map<string, string | undefined>()
  #turn = Promise.resolve()

  constructor(private readonly peer: Pick<Peer, 'saved'>) {}

  remember(sender: Sender): void {
    const person = personOf(sender.id)
    const former = this.#lineOf(person)
    if (former) this.#lines.set(former, false)
    const name = shortened(nameOf(sender), MAX_NAME_LENGTH).replace(/\s+/g, ' ')
    this.#lines.set(`${person} ${name}`, true)
    this.#known.set(person, name)
  }

  /** The name that they had when they were listed. If that was in another browser, their saved name is looked up. */
  of(person: string): string {
    if (!this.#known.has(person)) {
      const line = this.#lineOf(person)
      this.#known.set(person, line?.slice(person.length + 1))
      if (!line) this.#turn = this.#turn.then(() => this.#lookUp(person)).catch(() => {})
    }
    return nameOf({ id: person, name: this.#known.get(person) ?? '' })
  }

  #lineOf(person: string): string | undefined {
    return this.#lines.members.find(line => line.startsWith(`${person} `))
  }

  async #lookUp(id: string): Promise<void> {
    const saved = (await this.peer.saved('name', id)) ?? (await this.peer.saved('default.name', id))
    const name = (saved as { value?: unknown } | null)?.value
    if (typeof name === 'string') this.remember({ id, name })
  }
}
