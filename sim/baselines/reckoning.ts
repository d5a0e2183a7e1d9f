// Dead reckoning as the baselines share it, with Vorld's own heartbeat and expiry.
import { EXPIRY_MS, HEARTBEAT_MS } from '../../overlay/index.js'
import type { Address, State } from './protocol.js'

/** Half a tick and a usual delay: an update is sent if it will be needed by the time that it arrives. */
const LEAD_MS = 100

/** Where its velocity has led an avatar, in at most 5.5 s. */
export function xAt({ x, vx, at }: State, now: number): number {
  return x + (vx * Math.min(now - at, EXPIRY_MS)) / 1000
}

export function zAt({ z, vz, at }: State, now: number): number {
  return z + (vz * Math.min(now - at, EXPIRY_MS)) / 1000
}

export function metresApart(a: State, b: State, now: number): number {
  return Math.sqrt((xAt(a, now) - xAt(b, now)) ** 2 + (zAt(a, now) - zAt(b, now)) ** 2)
}

/** The avatar itself does not count. */
export function nearestTo(target: State, among: Iterable<State>, now: number): State | undefined {
  let [nearest, least] = [undefined as State | undefined, Infinity]
  for (const one of among) {
    const metres = metresApart(one, target, now)
    if (metres < least && one.id !== target.id) [nearest, least] = [one, metres]
  }
  return nearest
}

/** Whether a receiver that has `sent` needs `latest`: its error is about to reach `metres`, or 2 s have passed. */
export function isDue(sent: State | undefined, latest: State, now: number, metres: number): boolean {
  if (!sent) return true
  return sent !== latest && (now - sent.at >= HEARTBEAT_MS || metresApart(sent, latest, now + LEAD_MS) >= metres)
}

/** The latest state of each avatar that has been heard of lately. */
export class View {
  readonly states = new Map<Address, State>()
  private readonly heardAt = new Map<Address, number>()

  /** Says whether it was news. */
  take(state: State, now: number): boolean {
    if (state.at <= (this.states.get(state.id)?.at ?? -Infinity)) return false
    this.states.set(state.id, state)
    this.heardAt.set(state.id, now)
    return true
  }

  heardSince(since: number): State[] {
    return [...this.states.values()].filter(({ id }) => this.heardAt.get(id)! >= since)
  }

  drop(id: Address): void {
    this.states.delete(id)
    this.heardAt.delete(id)
  }

  /** Drops those of whom there has been no news for 5.5 s, and returns them. */
  expire(now: number): Address[] {
    const silent: Address[] = []
    for (const [id, at] of this.heardAt) if (now - at > EXPIRY_MS) silent.push(id)
    for (const id of silent) this.drop(id)
    return silent
  }
}
