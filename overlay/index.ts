// The protocol as its drivers see it.
export {
  createPeerRecord,
  decodePeerRecord,
  MAX_PEER_RECORD_BYTES,
  type PeerRecord,
  type PeerRecordFields
} from './peer-record.js'
export { delaunayEdges, voronoiCells } from './geometry/diagram.js'
export { star } from './geometry/star.js'
export { Bucket, KeyedBuckets, type Rate } from './guards/token-bucket.js'
export { DEFAULT_KNOBS, type Knobs } from './knobs.js'
export * from './limits.js'
export { Place } from './motion/place.js'
export { Pose } from './motion/pose.js'
export { spun, turnBetween } from './motion/rotation.js'
export { createOverlay } from './overlay.js'
export { shortIdOf } from './peers/known.js'
export { DHT_MAX_ANSWERS, DHT_RECORD_MS, DHT_REPLICAS } from './membership/tiles.js'
export { mix, seededRandom } from './random.js'
export {
  DIAL_TIMEOUT_MS,
  EXPIRY_MS,
  HEARTBEAT_MS,
  LINK_TIMEOUT_MS,
  STALL_MS,
  topSpeedOf,
  tune,
  type Tuning
} from './tuning.js'
export type * from './types.js'
export { equalBytes, Malformed, Reader, Writer } from './wire/bytes.js'
export { BYTE_KINDS } from './wire/kinds.js'
export { readPose, writePose } from './wire/pose.js'
