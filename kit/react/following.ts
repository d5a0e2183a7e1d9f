// A peer's `unfollow` ends every `follow` of that object, so components that follow one are counted here.
import type { Peer, WorldObject } from '../../src/browser.js'

/** The object may yet be spawned, or its keepers come back. */
const RETRY_MS = { first: 1000, most: 30_000 }

interface Following {
  users: number
  /** Once this peer's copy has caught up. */
  object?: WorldObject
  isAsking: boolean
  retry?: ReturnType<typeof setTimeout>
}

export class Followings {
  readonly #all = new Map<string, Following>()

  constructor(private readonly peer: Pick<Peer, 'follow' | 'unfollow' | 'object'>) {}

  /** Undefined until it has caught up, and while it is not in the world. */
  objectOf(idOrName: string): WorldObject | undefined {
    const id = this.#all.get(idOrName)?.object?.id
    return id === undefined ? undefined : this.peer.object(id)
  }

  /** Returns a function that ends this use. */
  add(idOrName: string): () => void {
    const following = this.#all.get(idOrName) ?? { users: 0, isAsking: false }
    this.#all.set(idOrName, following)
    following.users++
    if (following.retry === undefined) this.#ask(idOrName, following, RETRY_MS.first)
    return () => {
      following.users--
      this.#release(idOrName, following)
    }
  }

  #ask(idOrName: string, following: Following, waitMs: number): void {
    const isHere = this.objectOf(idOrName) !== undefined
    const nextMs = isHere ? RETRY_MS.first : Math.min(RETRY_MS.most, 2 * waitMs)
    following.retry = setTimeout(() => this.#ask(idOrName, following, nextMs), waitMs)
    if (isHere || following.isAsking) return
    following.isAsking = true
    void this.peer
      .follow(idOrName)
      .then(object => (following.object = object), report)
      .finally(() => {
        following.isAsking = false
        this.#release(idOrName, following)
      })
  }

  #release(idOrName: string, { users, object, isAsking, retry }: Following): void {
    if (users > 0 || isAsking) return
    clearTimeout(retry)
    this.#all.delete(idOrName)
    // One may be followed both by its name and by its id.
    if (object && ![...this.#all.values()].some(other => other.object === object)) this.peer.unfollow(object.id)
  }
}

function report(error: { code?: string }): void {
  if (!['unknown-object', 'unreachable', 'left'].includes(error.code ?? '')) console.error(error)
}
