// Bounds that drivers and users meet. Those that only tune the protocol are in tuning.ts.

export const PROTOCOL_VERSION = 4

/** Links at once, incoming ones included. */
export const MAX_LINKS = 48
/** Peers that one peer tracks at once. */
export const MAX_KNOWN = 4096
/** Peers that one link reports at once. */
export const MAX_REPORTS = 2048

/** How long an offender is refused. Beyond `MAX_QUARANTINED` persons and keys, the oldest is released early. */
export const QUARANTINE_MS = 300_000
export const MAX_QUARANTINED = 1024

export const MAX_FRAME_BYTES = 32_768
/** An unreliable frame fits one datagram, so one lost packet costs one frame. */
export const MAX_UNRELIABLE_FRAME_BYTES = 1100
export const MAX_PAYLOAD_BYTES = 8400

/** Metres from the origin on any axis: centimetres then still fit 31 bits. */
export const MAX_COORDINATE = 10_000_000
export const MIN_AOI = 1
export const MAX_AOI = 100_000
export const MIN_SPEED_LIMIT = 0.1
export const MAX_SPEED_LIMIT = 10_000
export const MAX_ANIMATION = 65_535
/** Bytes a second. Less would not cover the heartbeats of a peer's Voronoi neighbours. */
export const MIN_UPLOAD_BUDGET = 1000

/** `look` reaches this many radii, so that an error in an estimate does not hide someone who is inside. */
export const LOOK_REACH = 1.2

export const MAX_NAME_BYTES = 128
export const MAX_OUTFIT_BYTES = 160
/** An avatar's properties, as JSON. */
export const MAX_PROPS_BYTES = 1024
export const MAX_ADDRESSES = 8
export const MAX_ADDRESS_BYTES = 160
