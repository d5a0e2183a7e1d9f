// The public types of `vorld/testing`.
import type { EnterOptions, Peer } from '../src/api/types.js'

export interface Conditions {
  /** The share of packets that are lost, from 0 to 0.9. They are sent again, as on TCP. Default 0. */
  loss?: number
  /** Each packet is late by a further 0 to this many milliseconds. Default 0. */
  jitterMs?: number
}

export interface SimulationOptions extends Conditions {
  /** The same seed and the same calls give the same run. Default 1. */
  seed?: number
  /** One-way delay, or the range from which it is drawn once for each pair of peers. Default `[20, 80]`. */
  latencyMs?: number | [min: number, max: number]
}

/** Peers on a model network, in virtual time. That passes only while a call, `run` or `until` waits. */
export interface Simulation {
  /** Seconds since it was made. */
  readonly now: number
  /** As the library's. `data` names a folder in memory, so entering with it again is a restart. */
  enterWorld: (options?: EnterOptions) => Promise<Peer>
  /** Lets this many seconds pass. */
  run: (seconds: number) => Promise<void>
  /** Lets time pass until the function returns something truthy, or the promise settles. Default: for at most 60 s. */
  until: <T>(
    condition: (() => T | Promise<T>) | Promise<T>,
    seconds?: number
  ) => Promise<Exclude<T, false | null | undefined>>
  /** These two are timers in virtual time, and return a function that cancels. What `call` throws, `run` rejects with. */
  after: (seconds: number, call: () => unknown) => () => void
  every: (seconds: number, call: () => unknown) => () => void
  /** Uniform in [0, 1), from the seed. */
  random: () => number
  /** Cuts these peers off from all others, newcomers included, in place of any earlier partition. */
  partition: (peers: readonly Peer[]) => void
  heal: () => void
  /** What is left out stays. */
  setConditions: (conditions: Conditions) => void
  /** Ends a peer with no goodbye. Its calls reject with `left`, and its folder keeps what had been written. */
  crash: (peer: Peer) => void
  /** Stops time for good. Calls that need time are never answered. */
  close: () => void
}
