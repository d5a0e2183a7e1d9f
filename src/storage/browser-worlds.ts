// What a browser remembers of the worlds that it has entered. Each has an item of its own, so tabs in different worlds
// never write the same one.
import { decodeKept, encodeKept } from './format.js'
import { MAX_KEPT_WORLDS } from './limits.js'
import { NOTHING_KEPT, type Kept } from './store.js'

export class BrowserWorlds {
  /** `person` is the id of the store's person. */
  constructor(
    private readonly prefix: string,
    private readonly person: string
  ) {}

  /** The most recently entered first. */
  ids(): string[] {
    return localStorage.getItem(`${this.prefix}:worlds`)?.split('\n').filter(Boolean) ?? []
  }

  read(worldId: string): Kept | undefined {
    return readItem(this.itemOf(worldId))
  }

  last(): Kept {
    const [last] = this.ids()
    return (last && this.read(last)) || NOTHING_KEPT
  }

  /** `isEntering` makes it the last world. */
  write(worldId: string, kept: Kept, isEntering: boolean): void {
    this.setMakingRoom(worldId, this.itemOf(worldId), encodeKept(kept))
    const ids = this.ids()
    if (ids.includes(worldId) && !isEntering) return
    const others = ids.filter(id => id !== worldId)
    this.list([worldId, ...others])
    if (others.length >= MAX_KEPT_WORLDS) this.forget(this.oldestVisited(worldId) ?? others.at(-1)!)
  }

  /** This outlasts the world's state, since a person has only one home disk in a world. */
  noteHome(worldId: string): void {
    this.setMakingRoom(worldId, `${this.prefix}:home:${worldId}`, '')
  }

  hadHome(worldId: string): boolean {
    return localStorage.getItem(`${this.prefix}:home:${worldId}`) !== null
  }

  /** Versions up to 0.2 have one item, for their last world. */
  migrate(): void {
    const item = `${this.prefix}:state`
    const [text, kept] = [localStorage.getItem(item), readItem(item)]
    if (text === null || !kept?.world) return
    const { id } = kept.world.world
    // There may be no room for a large scene twice.
    localStorage.removeItem(item)
    try {
      this.write(id, { ...this.read(id), ...kept }, true)
    } catch (error) {
      localStorage.setItem(item, text)
      throw error
    }
  }

  private setMakingRoom(worldId: string, item: string, text: string): void {
    try {
      localStorage.setItem(item, text)
    } catch (error) {
      const oldest = (error as Error).name === 'QuotaExceededError' && this.oldestVisited(worldId)
      if (!oldest) throw error
      this.forget(oldest)
      this.setMakingRoom(worldId, item, text)
    }
  }

  /** An invite leads back to a world that another founded, while one's own may exist nowhere else. */
  private oldestVisited(except: string): string | undefined {
    return this.ids().findLast(id => id !== except && this.isVisited(id))
  }

  private isVisited(worldId: string): boolean {
    try {
      return this.read(worldId)?.world?.world.founder !== this.person
    } catch {
      // A damaged record, or a newer version's, may be of this person's own world.
      return false
    }
  }

  private forget(worldId: string): void {
    localStorage.removeItem(this.itemOf(worldId))
    this.list(this.ids().filter(id => id !== worldId))
  }

  private list(ids: string[]): void {
    localStorage.setItem(`${this.prefix}:worlds`, ids.join('\n'))
  }

  private itemOf(worldId: string): string {
    return `${this.prefix}:state:${worldId}`
  }
}

function readItem(item: string): Kept | undefined {
  const text = localStorage.getItem(item)
  return text === null ? undefined : decodeKept(text, `the browser's item "${item}"`)
}
