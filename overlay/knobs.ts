// What an experiment may change. A real peer runs on the defaults, and all peers of a world need the same.
export interface Knobs {
  /** Scales the errors that dead reckoning allows. */
  looseness: number
  /** A receiver's copy of a pose is renewed at this age, and every timeout moves with it. It is all that a standing avatar costs. */
  heartbeatMs: number
  /** Between two ticks; 0 follows the world's speed. */
  tickMs: number
  /** How far an avatar may be from its site, in radii. */
  stray: number
  /** News of a peer needs about this long to arrive over two or three hops. */
  lookAheadMs: number
  /** Links to the nearest avatars. The rest are seen through them, in far fewer writes. */
  nearLinks: number
  /** Up to so many times as many, where avatars are fast and delays long. */
  eagerness: number
  /** Random links across a crowd, which keep paths to about three hops. */
  farLinks: number
  /** No link is dropped below this count, so that a sparse world survives the crash of a neighbour. */
  minLinks: number
  /** A link stays until its avatar is this many times as far off as would earn it a dial. */
  hysteresis: number

  // Mechanisms, each on at 1 and off at 0.
  /** Links report the peers in their cell. Without it, a peer hears only of links and hints. */
  relays: number
  /** Links name the third corners of the Delaunay triangles that they share. */
  hints: number
  /** A pose carries a rate of turn. */
  turns: number
  /** The error allowed grows with distance. */
  distanceScaling: number
  /** What can wait rides in a frame that is sent anyway. */
  piggyback: number
  /** Heartbeats are rarer on a link that no third peer's view rests on. */
  quietLinks: number
  /** A join's referral is routed ahead of its walk. */
  routedJoins: number
  /** Peers that were lost are probed, and strangers from the DHT. */
  partitionRepair: number
  /** A peer measures its uplink's queue, and keeps to what that carries. */
  congestionControl: number
  /** Relays are checked against other links' samples. */
  spotChecks: number
}

export const DEFAULT_KNOBS: Readonly<Knobs> = {
  looseness: 1,
  heartbeatMs: 2000,
  tickMs: 0,
  stray: 0.25,
  lookAheadMs: 400,
  nearLinks: 10,
  eagerness: 2.5,
  farLinks: 6,
  minLinks: 8,
  hysteresis: 1.6,
  relays: 1,
  hints: 1,
  turns: 1,
  distanceScaling: 1,
  piggyback: 1,
  quietLinks: 1,
  routedJoins: 1,
  partitionRepair: 1,
  congestionControl: 1,
  spotChecks: 1
}
