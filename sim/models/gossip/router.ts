// One peer's gossipsub, RPC by RPC. It knows only what its neighbours have written to it.
import type { Gossip, Verdict } from '../../../src/world/index.js'
import { MESH } from '../../../src/world/replication/mesh.js'
import { indexOfKey } from '../peer-records.js'
import { someOf, type Random } from '../../kernel/random.js'
import { idOf } from '../digest.js'
import { MessageCache } from './caches.js'
import { Meshes, type Draft, type Neighbour } from './meshes.js'
import type { Message, Rpc } from './rpc.js'
import { BoundedMap } from '../../../src/model/bounded-map.js'

export interface RouterHost {
  /** The peer's own clock. */
  readonly now: number
  /** Calls back once, when that clock shows `dueMs` and the peer is awake. */
  at(dueMs: number, call: () => void): void
  validate(topic: string, data: Uint8Array): Verdict
}

export class Router implements Gossip {
  private readonly neighbours = new Set<Neighbour>()
  private readonly meshes: Meshes
  private readonly seenAtMs = new BoundedMap<number, number>(Infinity)
  private readonly cache = new MessageCache()
  private readonly startMs: number
  private isBeating = false
  private published = 0

  constructor(
    private readonly host: RouterHost,
    private readonly random: Random
  ) {
    this.startMs = host.now
    this.meshes = new Meshes(this.startMs, random)
  }

  get stats(): { topics: number; published: number } {
    return { topics: this.meshes.joined.size, published: this.published }
  }

  subscribe(topic: string): void {
    if (this.meshes.joined.has(topic)) return
    this.announce(topic, true)
    for (const neighbour of this.meshes.join(this.host.now, topic)) neighbour.sendRpc({ graft: [topic] })
    this.keepBeating()
  }

  unsubscribe(topic: string): void {
    if (!this.meshes.joined.has(topic)) return
    this.announce(topic, false)
    const rpc = { prune: [{ topic, backoffMs: MESH.unsubscribeBackoffMs }] }
    for (const neighbour of this.meshes.leave(this.host.now, topic)) neighbour.sendRpc(rpc)
  }

  publish(topic: string, data: Uint8Array): void {
    const { now } = this.host
    const message = { id: idOf(data), topic, data }
    if (this.hasSeen(now, message.id)) return
    const audience = this.meshes.audience(now, topic)
    if (audience.length === 0) return
    this.published++
    this.seenAtMs.set(message.id, now)
    this.cache.add(message)
    const rpc = { messages: [message] }
    for (const neighbour of audience) neighbour.sendRpc(rpc)
    this.keepBeating()
  }

  isSubscribed(topic: string, key: Uint8Array): boolean {
    const index = indexOfKey(key)
    for (const { farIndex } of this.meshes.subscribers(topic)) if (farIndex === index) return true
    return false
  }

  linked(neighbour: Neighbour): void {
    this.neighbours.add(neighbour)
    const subscriptions = Array.from(this.meshes.joined.keys(), topic => ({ topic, subscribe: true }))
    if (subscriptions.length > 0) neighbour.sendRpc({ subscriptions })
  }

  unlinked(neighbour: Neighbour): void {
    if (this.neighbours.delete(neighbour)) this.meshes.unlinked(neighbour)
  }

  receive(from: Neighbour, rpc: Rpc): void {
    if (rpc.subscriptions !== undefined) this.takeSubscriptions(from, rpc.subscriptions)
    for (const message of rpc.messages ?? []) this.takeMessage(from, message)
    // Validating may have closed the link.
    if (!this.neighbours.has(from)) return
    const { now } = this.host
    const answer: Rpc = {}
    for (const { topic, ids } of rpc.ihave ?? []) {
      if (!this.meshes.joined.has(topic)) continue
      for (const id of ids) if (!this.hasSeen(now, id)) (answer.iwant ??= []).push(id)
    }
    for (const id of rpc.iwant ?? []) {
      const message = this.cache.get(id)
      if (message !== undefined) (answer.messages ??= []).push(message)
    }
    for (const topic of rpc.graft ?? []) {
      if (!this.meshes.grafted(now, topic, from)) (answer.prune ??= []).push({ topic, backoffMs: MESH.pruneBackoffMs })
    }
    for (const { topic, backoffMs } of rpc.prune ?? []) this.meshes.pruned(now, topic, from, backoffMs)
    if (answer.iwant ?? answer.messages ?? answer.prune) from.sendRpc(answer)
  }

  private hasSeen(now: number, id: number): boolean {
    return now - (this.seenAtMs.get(id) ?? -Infinity) <= MESH.seenMs
  }

  private announce(topic: string, subscribe: boolean): void {
    const rpc = { subscriptions: [{ topic, subscribe }] }
    for (const neighbour of this.neighbours) neighbour.sendRpc(rpc)
  }

  private takeSubscriptions(from: Neighbour, subscriptions: NonNullable<Rpc['subscriptions']>): void {
    const graft: string[] = []
    for (const { topic, subscribe } of subscriptions) {
      if (!subscribe) this.meshes.unsubscribed(topic, from)
      else if (this.meshes.subscribed(this.host.now, topic, from)) graft.push(topic)
    }
    if (graft.length > 0) from.sendRpc({ graft })
  }

  private takeMessage(from: Neighbour, message: Message): void {
    const { id, topic, data } = message
    const { now } = this.host
    if (this.hasSeen(now, id)) return
    this.seenAtMs.set(id, now)
    if (!this.meshes.joined.has(topic) || this.host.validate(topic, data) !== 'accept') return
    this.cache.add(message)
    const rpc = { messages: [message] }
    for (const member of this.meshes.joined.get(topic) ?? []) if (member !== from) member.sendRpc(rpc)
  }

  /** Heartbeats keep their phase across a pause. */
  private keepBeating(): void {
    if (this.isBeating || (this.meshes.isEmpty && this.cache.isEmpty)) return
    const { now } = this.host
    this.isBeating = true
    this.host.at(now + MESH.heartbeatMs - ((now - this.startMs) % MESH.heartbeatMs), () => this.beat())
  }

  private beat(): void {
    const { now } = this.host
    const drafts = new Map<Neighbour, Rpc>()
    const draft: Draft = neighbour => drafts.get(neighbour) ?? drafts.set(neighbour, {}).get(neighbour)!
    this.seenAtMs.evictWhile(atMs => now - atMs > MESH.seenMs)
    this.meshes.tend(now, draft)
    for (const [topic, ids] of this.cache.offers()) {
      for (const neighbour of someOf(this.random, this.meshes.outsiders(topic), MESH.Dlazy))
        (draft(neighbour).ihave ??= []).push({ topic, ids })
    }
    for (const [neighbour, rpc] of drafts) neighbour.sendRpc(rpc)
    this.cache.shift()
    this.isBeating = false
    this.keepBeating()
  }
}
