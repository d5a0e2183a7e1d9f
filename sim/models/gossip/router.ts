// One peer's gossipsub as src/net/gossip tunes it: flood publishing, and no mesh. It knows only what its neighbours
// have written to it.
import type { Gossip, Verdict } from '../../../src/world/index.js'
import { indexOfKey } from '../peer-records.js'
import type { Rpc } from './rpc.js'

export interface RouterHost {
  /** The peer's own clock. */
  readonly now: number
  /** Calls back once, when that clock shows `dueMs` and the peer is awake. */
  at(dueMs: number, call: () => void): void
  validate(topic: string, data: Uint8Array): Verdict
}

/** The far end of one link. */
export interface Neighbour {
  readonly farIndex: number
  sendRpc(rpc: Rpc): void
}

export class Router implements Gossip {
  private readonly joined = new Set<string>()
  /** With the topics that each has announced. */
  private readonly neighbours = new Map<Neighbour, Set<string>>()
  /** Those of one turn share a write. */
  private changes: NonNullable<Rpc['subscriptions']> = []
  private published = 0

  constructor(private readonly host: RouterHost) {}

  get stats(): { topics: number; published: number } {
    return { topics: this.joined.size, published: this.published }
  }

  subscribe(topic: string): void {
    if (this.joined.has(topic)) return
    this.joined.add(topic)
    this.announce(topic, true)
  }

  unsubscribe(topic: string): void {
    if (this.joined.delete(topic)) this.announce(topic, false)
  }

  publish(topic: string, data: Uint8Array): void {
    const audience = [...this.neighbours].filter(([, topics]) => topics.has(topic))
    const rpc = { message: { topic, data } }
    if (audience.length > 0) this.published++
    for (const [neighbour] of audience) neighbour.sendRpc(rpc)
  }

  isSubscribed(topic: string, key: Uint8Array): boolean {
    const index = indexOfKey(key)
    for (const [{ farIndex }, topics] of this.neighbours) if (farIndex === index && topics.has(topic)) return true
    return false
  }

  linked(neighbour: Neighbour): void {
    this.neighbours.set(neighbour, new Set())
    const subscriptions = Array.from(this.joined, topic => ({ topic, subscribe: true }))
    if (subscriptions.length > 0) neighbour.sendRpc({ subscriptions })
  }

  unlinked(neighbour: Neighbour): void {
    this.neighbours.delete(neighbour)
  }

  receive(from: Neighbour, { subscriptions = [], message }: Rpc): void {
    for (const { topic, subscribe } of subscriptions) this.neighbours.get(from)?.[subscribe ? 'add' : 'delete'](topic)
    if (message && this.joined.has(message.topic)) this.host.validate(message.topic, message.data)
  }

  private announce(topic: string, subscribe: boolean): void {
    if (this.changes.push({ topic, subscribe }) > 1) return
    this.host.at(this.host.now + 1, () => {
      const rpc = { subscriptions: this.changes }
      this.changes = []
      for (const neighbour of this.neighbours.keys()) neighbour.sendRpc(rpc)
    })
  }
}
