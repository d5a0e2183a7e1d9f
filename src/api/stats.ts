// The figures that a peer gives of itself. They are public, as all in types.ts is.

export interface Stats {
  /** Avatars that `look` lists. */
  seen: number
  links: number
  /** Links by transport, such as `tcp`, `websockets`, `secure-websockets`, `webrtc` and `webrtc-direct`. */
  transports: Record<string, number>
  /** Totals on links since entering, without transport headers, gossipsub, the DHT or streams to keepers. */
  bytesSent: number
  bytesReceived: number
  framesSent: number
  framesReceived: number
  /** Of `framesSent`, those that took WebRTC's unreliable channel. */
  unreliableFramesSent: number
  /** Links attempted. */
  dials: number
  /** `answered` counts the look-ups that named a peer. A join asks only if its contact has no neighbour near the goal. */
  dht: { lookUps: number; answered: number; registrations: number }
  /** Objects held and run here, and totals of signed batches: written here, and first received in each way. */
  objects: { held: number; running: number; written: number; byGossip: number; byNeighbour: number; byRepair: number }
  /** Topics subscribed to now, and totals of gossipsub's messages; `received` leaves out duplicates. */
  gossip: { topics: number; published: number; received: number; rejected: number }
  keeping: {
    /** Shards, of the ledger and of the archive, that this peer has a replica of; and of those the ones that it leads. */
    seats: number
    leads: number
    /** On its disk: objects, ledger records, assets' blocks, their bytes, and the items that keepers have not confirmed. */
    objects: number
    records: number
    blocks: number
    bytes: number
    unsaved: number
    /** Totals of its own transactions. */
    commits: number
    restarts: number
    /** Streams open now, to keepers and from the peers that use this one as a keeper. */
    lines: number
    /** What keeps it from storing now. */
    problem: 'disk' | 'quota' | null
    /** The persons who vote in the ledger shard that holds this person's records, as last heard. */
    voters: string[]
  }
}
