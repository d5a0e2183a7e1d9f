// Who has announced which topic, and which of them a router sends whole messages to.
import { MESH } from '../../../src/world/replication/mesh.js'
import { someOf, type Random } from '../../kernel/random.js'
import { Backoffs } from './backoffs.js'
import type { Rpc } from './rpc.js'

/** The far end of one link. */
export interface Neighbour {
  readonly farIndex: number
  /** Whether this end dialled. */
  readonly isOutbound: boolean
  sendRpc(rpc: Rpc): void
}

/** Gives the RPC that is being put together for a neighbour. */
export type Draft = (neighbour: Neighbour) => Rpc

const NOBODY: ReadonlySet<Neighbour> = new Set()

export class Meshes {
  /** For each topic that this peer subscribes to; the longest member first. */
  readonly joined = new Map<string, Set<Neighbour>>()
  /** For each topic that it only publishes to. */
  private readonly fanouts = new Map<string, { members: Set<Neighbour>; usedAtMs: number }>()
  private readonly announced = new Map<string, Set<Neighbour>>()
  private readonly backoffs: Backoffs

  constructor(
    startMs: number,
    private readonly random: Random
  ) {
    this.backoffs = new Backoffs(startMs)
  }

  get isEmpty(): boolean {
    return this.joined.size === 0 && this.fanouts.size === 0
  }

  subscribers(topic: string): ReadonlySet<Neighbour> {
    return this.announced.get(topic) ?? NOBODY
  }

  /** The subscribers that get only offers. */
  outsiders(topic: string): Neighbour[] {
    const members = this.joined.get(topic) ?? this.fanouts.get(topic)?.members
    return members === undefined ? [] : this.subscribersBeyond(topic, members)
  }

  /** Returns whom to GRAFT. */
  join(now: number, topic: string): ReadonlySet<Neighbour> {
    const fanout = [...(this.fanouts.get(topic)?.members ?? [])]
    const mesh = new Set(fanout.filter(({ farIndex }) => !this.backoffs.isListed(now, topic, farIndex)))
    this.fanouts.delete(topic)
    if (mesh.size < MESH.D)
      for (const each of someOf(this.random, this.candidates(now, topic, mesh), MESH.D)) mesh.add(each)
    this.joined.set(topic, mesh)
    return mesh
  }

  /** Returns whom to PRUNE. */
  leave(now: number, topic: string): ReadonlySet<Neighbour> {
    const mesh = this.joined.get(topic) ?? NOBODY
    for (const { farIndex } of mesh) this.backoffs.add(now, topic, farIndex, MESH.unsubscribeBackoffMs)
    this.joined.delete(topic)
    return mesh
  }

  /** True if the neighbour is to be grafted at once, since the mesh is short. */
  subscribed(now: number, topic: string, neighbour: Neighbour): boolean {
    this.announced.set(topic, (this.announced.get(topic) ?? new Set<Neighbour>()).add(neighbour))
    const mesh = this.joined.get(topic)
    if (mesh === undefined || mesh.has(neighbour) || mesh.size >= MESH.Dlo) return false
    if (this.backoffs.isListed(now, topic, neighbour.farIndex)) return false
    mesh.add(neighbour)
    return true
  }

  unsubscribed(topic: string, neighbour: Neighbour): void {
    const subscribers = this.announced.get(topic)
    if (subscribers?.delete(neighbour) && subscribers.size === 0) this.announced.delete(topic)
  }

  /** False if the GRAFT is to be answered with a PRUNE. */
  grafted(now: number, topic: string, neighbour: Neighbour): boolean {
    const mesh = this.joined.get(topic)
    if (mesh === undefined || mesh.has(neighbour)) return true
    const isFull = mesh.size >= MESH.Dhi && !neighbour.isOutbound
    if (isFull || this.backoffs.isRunning(now, topic, neighbour.farIndex)) {
      this.backoffs.add(now, topic, neighbour.farIndex, MESH.pruneBackoffMs)
      return false
    }
    mesh.add(neighbour)
    return true
  }

  pruned(now: number, topic: string, neighbour: Neighbour, backoffMs: number): void {
    const mesh = this.joined.get(topic)
    if (mesh === undefined) return
    mesh.delete(neighbour)
    this.backoffs.add(now, topic, neighbour.farIndex, backoffMs)
  }

  unlinked(neighbour: Neighbour): void {
    for (const topic of this.announced.keys()) this.unsubscribed(topic, neighbour)
    for (const mesh of this.joined.values()) mesh.delete(neighbour)
    for (const { members } of this.fanouts.values()) members.delete(neighbour)
  }

  /** Who gets a message that this peer publishes. Other subscribers fill a mesh that is too small. */
  audience(now: number, topic: string): Neighbour[] {
    if (!this.announced.has(topic)) return []
    const mesh = this.joined.get(topic) ?? NOBODY
    if (mesh.size > 0) return [...mesh, ...this.makeUp(topic, mesh)]
    const kept = this.fanouts.get(topic)?.members
    const members = kept?.size ? kept : new Set(this.makeUp(topic, NOBODY))
    this.fanouts.set(topic, { members, usedAtMs: now })
    return [...members]
  }

  /** A heartbeat's upkeep. */
  tend(now: number, draft: Draft): void {
    for (const [topic, mesh] of this.joined) this.tendMesh(now, topic, mesh, draft)
    for (const [topic, { members, usedAtMs }] of this.fanouts) {
      if (now - usedAtMs > MESH.fanoutMs) this.fanouts.delete(topic)
      else {
        for (const member of members) if (!this.subscribers(topic).has(member)) members.delete(member)
        for (const added of this.makeUp(topic, members)) members.add(added)
      }
    }
  }

  private tendMesh(now: number, topic: string, mesh: Set<Neighbour>, draft: Draft): void {
    const graft = (candidates: Neighbour[], count: number): void => {
      for (const neighbour of someOf(this.random, candidates, count)) {
        mesh.add(neighbour)
        ;(draft(neighbour).graft ??= []).push(topic)
      }
    }
    if (mesh.size < MESH.Dlo) graft(this.candidates(now, topic, mesh), MESH.D - mesh.size)
    if (mesh.size > MESH.Dhi) {
      const ranked = [...mesh]
      const lacksOutbound = countOutbound(ranked.slice(0, MESH.D)) < MESH.Dout
      if (lacksOutbound) ranked.sort((a, b) => Number(b.isOutbound) - Number(a.isOutbound))
      for (const neighbour of ranked.slice(MESH.D)) {
        this.pruned(now, topic, neighbour, MESH.pruneBackoffMs)
        ;(draft(neighbour).prune ??= []).push({ topic, backoffMs: MESH.pruneBackoffMs })
      }
    }
    const lacking = MESH.Dout - countOutbound(mesh)
    if (mesh.size < MESH.Dlo || lacking <= 0) return
    const dialled = this.candidates(now, topic, mesh).filter(({ isOutbound }) => isOutbound)
    graft(dialled, lacking)
  }

  private makeUp(topic: string, members: ReadonlySet<Neighbour>): Neighbour[] {
    if (members.size >= MESH.D) return []
    return someOf(this.random, this.subscribersBeyond(topic, members), MESH.D - members.size)
  }

  private candidates(now: number, topic: string, mesh: ReadonlySet<Neighbour>): Neighbour[] {
    return this.subscribersBeyond(topic, mesh).filter(({ farIndex }) => !this.backoffs.isListed(now, topic, farIndex))
  }

  private subscribersBeyond(topic: string, members: ReadonlySet<Neighbour>): Neighbour[] {
    return [...this.subscribers(topic)].filter(neighbour => !members.has(neighbour))
  }
}

const countOutbound = (neighbours: Iterable<Neighbour>): number => [...neighbours].filter(one => one.isOutbound).length
