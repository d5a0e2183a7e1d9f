// The numbers of the model: those that the real driver sets, and gossipsub's own defaults for the rest.

export const MESH = {
  D: 3,
  Dlo: 2,
  Dhi: 4,
  Dout: 1,
  Dlazy: 3,
  heartbeatInterval: 700,
  pruneBackoff: 10_000,
  unsubcribeBackoff: 2000
}

export const ID_BYTES = 16
/** Heartbeats for which a message can be asked for, and for which it is offered. */
export const CACHED_BEATS = 5
export const OFFERED_BEATS = 3
/** The share of the subscribers outside the mesh that get an offer, if that is more than `Dlazy`. */
export const OFFERED_SHARE = 0.25
export const SEEN_MS = 120_000
export const FANOUT_MS = 60_000
/** Data of this size is worth an IDONTWANT. */
export const LARGE_BYTES = 512
/** Backoffs are swept only at every so many heartbeats, and until then even one that has run out bars a GRAFT. */
export const SWEEP_BEATS = 15
