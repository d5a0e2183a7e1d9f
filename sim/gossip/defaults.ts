// The numbers of gossipsub that the real driver leaves alone. Those that it sets are `MESH`.

/** The share of the subscribers outside the mesh that get an offer, if that is more than `Dlazy`. */
export const OFFERED_SHARE = 0.25
/** Data of this size is worth an IDONTWANT. */
export const LARGE_BYTES = 512
/** Backoffs are swept only at every so many heartbeats, and until then even one that has run out bars a GRAFT. */
export const SWEEP_BEATS = 15
