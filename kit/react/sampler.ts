// One look ten times a second serves all of a peer's hooks. That is the pace of its events too, but those leave out
// this peer's own avatar, and tell a late listener nothing of what is there already.
import { useState, useSyncExternalStore } from 'react'
import type { Avatar, Peer, WorldObject } from '../../src/browser.js'
import { Followings } from './following.js'
import { shared } from './sharing.js'

const SAMPLE_MS = 100

/** Things by id, in the order in which they came. They are looked up only when asked for. */
class Sample<Thing extends { id: string }> {
  isStale = true
  #things = new Map<string, Thing>()

  constructor(private readonly look: () => Thing[]) {}

  get things(): ReadonlyMap<string, Thing> {
    if (!this.isStale) return this.#things
    this.isStale = false
    const present = new Map(this.look().map(thing => [thing.id, thing]))
    for (const id of this.#things.keys()) if (!present.has(id)) this.#things.delete(id)
    for (const [id, thing] of present) this.#things.set(id, thing)
    return this.#things
  }
}

class Sampler {
  readonly avatars: Sample<Avatar>
  readonly objects: Sample<WorldObject>
  readonly followings: Followings
  readonly #readers = new Set<() => void>()
  #timer?: ReturnType<typeof setInterval>

  constructor(peer: Peer) {
    this.followings = new Followings(peer)
    this.avatars = new Sample(() => peer.look({ objects: false }).peers)
    this.objects = new Sample(() => peer.look().objects)
  }

  readonly subscribe = (reader: () => void): (() => void) => {
    if (this.#readers.add(reader).size === 1) this.#timer = setInterval(() => this.#sample(), SAMPLE_MS)
    return () => {
      this.#readers.delete(reader)
      if (this.#readers.size > 0) return
      clearInterval(this.#timer)
      this.#sample()
    }
  }

  #sample(): void {
    this.avatars.isStale = this.objects.isStale = true
    for (const reader of this.#readers) reader()
  }
}

const samplers = new WeakMap<Peer, Sampler>()
const never = () => (): void => {}

export function samplerOf(peer: Peer): Sampler {
  if (!samplers.has(peer)) samplers.set(peer, new Sampler(peer))
  return samplers.get(peer)!
}

/** Renders again only when what `read` returns differs in content. */
export function useSampled<Value>(peer: Peer | undefined, read: (sampler: Sampler) => Value, otherwise: Value): Value {
  const sampler = peer && samplerOf(peer)
  const [last] = useState<{ value?: Value }>({})
  const snapshot = (): Value => (last.value = shared(last.value, sampler ? read(sampler) : otherwise))
  return useSyncExternalStore(sampler?.subscribe ?? never, snapshot, snapshot)
}
