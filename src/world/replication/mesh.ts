// Gossipsub's parameters. The real driver and the simulator's model of the mesh both read them here.

export const MESH = {
  /** A message's id is this much of the SHA-256 of its data: short in IHAVE lists, and too long to collide by chance. */
  idBytes: 16,
  /** Mesh neighbours for each topic. Gossipsub's default of 6, with flooding, delivers 8 copies; this delivers 2.4. */
  D: 3,
  /** With fewer, one departure would cut a peer off. */
  Dlo: 2,
  /** Bounds what a peer uploads for each message that it forwards. */
  Dhi: 4,
  /** Of the mesh, peers that this one dialled. Gossipsub wants it below `Dlo`, and at most half of `D`. */
  Dout: 1,
  /** Peers outside the mesh that hear, at each heartbeat, which messages have passed. */
  Dlazy: 3,
  /** Cells and links change within seconds, and the mesh mends only at a heartbeat. */
  heartbeatMs: 700,
  /** A peer has few links in any one topic, so the default minute would leave it nobody to graft. */
  pruneBackoffMs: 10_000,
  /** An avatar that turns round wants the topic back at once. */
  unsubscribeBackoffMs: 2000,
  /** Heartbeats for which a message can be fetched. Older ones come from the world's own repair. */
  cacheHeartbeats: 5,
  /** Heartbeats for which a message is advertised: fewer, so that what is asked for is still there. */
  gossipHeartbeats: 3,
  /** Far longer than any cache offers a message, so that none goes round twice. */
  seenMs: 30_000,
  /** How long a peer keeps its targets for a topic that it publishes to from outside. Links last little longer. */
  fanoutMs: 10_000
} as const
