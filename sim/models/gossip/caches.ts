// The messages that a router keeps for a few heartbeats, to offer them and to answer requests.
import { MESH } from '../../../src/world/replication/mesh.js'
import type { Message } from './rpc.js'

export class MessageCache {
  private readonly byId = new Map<number, Message>()
  /** One for each heartbeat, newest first. */
  private readonly windows: Message[][] = [[]]

  get isEmpty(): boolean {
    return this.byId.size === 0
  }

  add(message: Message): void {
    this.byId.set(message.id, message)
    this.windows[0].push(message)
  }

  get(id: number): Message | undefined {
    return this.byId.get(id)
  }

  /** The ids that are recent enough to offer, by topic. */
  offers(): Map<string, number[]> {
    const offers = new Map<string, number[]>()
    for (const window of this.windows.slice(0, MESH.gossipHeartbeats)) {
      for (const { topic, id } of window) if (offers.get(topic)?.push(id) === undefined) offers.set(topic, [id])
    }
    return offers
  }

  shift(): void {
    if (this.windows.unshift([]) <= MESH.cacheHeartbeats) return
    for (const { id } of this.windows.pop()!) this.byId.delete(id)
  }
}
