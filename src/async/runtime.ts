// Time and chance, as a `Peer` gets them. Under `vorld/testing` they are the simulator's, so a peer uses no others.

export interface Runtime {
  /** Whole milliseconds that never run backward. */
  now(): number
  /** Unix milliseconds. */
  wallTime: () => number
  /** Returns a function that cancels the call. */
  after(ms: number, call: () => void): () => void
  /** Calls back once all sockets that are ready have been read, where the platform can tell. */
  soon?: (call: () => void) => void
  /** Uniform in [0, 1), and not fit for secrets. */
  random: () => number
  /** Says that a caller waits for an answer, so simulated time must run until the result is called. */
  keepRunning(): () => void
  /** For work that takes real time, such as loading a module. Simulated time stands still meanwhile. */
  outside<T>(work: Promise<T>): Promise<T>
}

const nothing = (): void => {}

export const realRuntime: Runtime = {
  now: () => Math.floor(performance.now()),
  wallTime: () => Date.now(),
  after(ms, call) {
    const timer = setTimeout(call, ms)
    return () => clearTimeout(timer)
  },
  soon: globalThis.setImmediate,
  random: () => Math.random(),
  keepRunning: () => nothing,
  outside: work => work
}

/** Where a `Peer` keeps its runtime, for what is built on top of it. */
export const RUNTIME = Symbol.for('vorld.runtime')

export const runtimeOf = (peer: object): Runtime => (peer as { [RUNTIME]?: Runtime })[RUNTIME] ?? realRuntime
