// Who may not be grafted to which topic. A backoff belongs to a peer, so it outlasts a link.
import { MESH } from '../../../src/world/replication/mesh.js'

export class Backoffs {
  private readonly endsMs = new Map<string, Map<number, number>>()

  constructor(private sweptAtMs: number) {}

  add(now: number, topic: string, peer: number, durationMs: number): void {
    this.sweep(now)
    const ends = this.endsMs.get(topic) ?? new Map<number, number>()
    this.endsMs.set(topic, ends.set(peer, Math.max(ends.get(peer) ?? 0, now + durationMs)))
  }

  /** Whether a GRAFT from the peer is refused. */
  isRunning(now: number, topic: string, peer: number): boolean {
    return now < (this.endsMs.get(topic)?.get(peer) ?? -Infinity)
  }

  /** Whether a GRAFT to the peer is held back. */
  isListed(now: number, topic: string, peer: number): boolean {
    this.sweep(now)
    return this.endsMs.get(topic)?.has(peer) ?? false
  }

  /** Catches up with the last heartbeat that was due, so that an idle router needs no timer. */
  private sweep(now: number): void {
    if (now - this.sweptAtMs < MESH.heartbeatMs) return
    this.sweptAtMs = now - ((now - this.sweptAtMs) % MESH.heartbeatMs)
    for (const [topic, ends] of this.endsMs) {
      for (const [peer, endMs] of ends) if (endMs + MESH.heartbeatMs < this.sweptAtMs) ends.delete(peer)
      if (ends.size === 0) this.endsMs.delete(topic)
    }
  }
}
