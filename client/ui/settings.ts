/** The library's store, which holds this person's key and their share of each world. */
export const STORE = 'vorld'

/** The format version is part of each key, so a page of another version neither reads nor overwrites a setting. */
const FORMAT = 1

export type Trait = 'name' | 'outfit'

type Setting =
  | Trait
  | `${Trait}-chosen-at`
  | 'muted'
  | 'helped'
  | 'muted-people'
  | 'blocked-people'
  | 'names'
  | 'backup-offered'
  | 'last-world'
  | 'host-invite'
  | `wall.${string}`

const itemOf = (setting: Setting): string => `vorld.${FORMAT}.${setting}`

/** A browser that is set to keep nothing throws on any touch of its storage; a setting then lasts for one visit. */
export function storeSetting(setting: Setting, value: string): void {
  try {
    localStorage.setItem(itemOf(setting), value)
  } catch {}
}

export function readSetting(setting: Setting): string | null {
  try {
    return localStorage.getItem(itemOf(setting))
  } catch {
    return null
  }
}

/** Lines of text that last between visits, and hold in all tabs. Past `limit`, the oldest goes. */
export class StoredSet {
  #members = new Set<string>()

  constructor(
    private readonly setting: Setting,
    private readonly limit: number
  ) {
    const read = (): void => {
      this.#members = new Set(readSetting(setting)?.split('\n').filter(Boolean))
    }
    read()
    addEventListener('storage', ({ key }) => key === itemOf(setting) && read())
  }

  get members(): string[] {
    return [...this.#members]
  }

  get size(): number {
    return this.#members.size
  }

  has(member: string): boolean {
    return this.#members.has(member)
  }

  set(member: string, isIn: boolean): void {
    if (isIn) this.#members.add(member)
    else this.#members.delete(member)
    if (this.#members.size > this.limit) this.#members.delete(this.members[0])
    storeSetting(this.setting, this.members.join('\n'))
  }
}
