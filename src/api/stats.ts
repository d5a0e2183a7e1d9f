// The figures that a peer gives of itself. They are public, as all in api.ts is.

export interface Stats {
  /** Avatars that `look` lists. */
  seen: number
  links: number
  /** Links by transport, such as `tcp`, `websockets`, `webrtc` and `webrtc-direct`. */
  transports: Record<string, number>
  /** Totals since entering, before transport headers. */
  bytesSent: number
  bytesReceived: number
  framesSent: number
  framesReceived: number
  /** Of `framesSent`, those that took WebRTC's unreliable channel. */
  unreliableFramesSent: number
  dials: number
  dht: { lookUps: number; answered: number; registrations: number }
  /** Objects held and run here, and totals of signed batches: written here, and first received in each way. */
  objects: { held: number; running: number; written: number; byGossip: number; byNeighbour: number; byRepair: number }
  /** Topics now, and totals of gossipsub's messages. */
  gossip: { topics: number; published: number; received: number; rejected: number }
  keeping: {
    /** Keeper sets that this peer is a member of, and of those the ones that it leads. */
    seats: number
    leads: number
    /** What is on its disk, and how many of those items their keepers have not yet confirmed. */
    objects: number
    records: number
    blocks: number
    bytes: number
    unsaved: number
    /** Totals of its own transactions. */
    commits: number
    restarts: number
    /** Connections to keepers and from those who use this one. */
    lines: number
    /** What keeps it from storing now. */
    problem: 'disk' | 'quota' | null
    /** The persons who vote in the ledger, as far as this peer knows. */
    voters: string[]
  }
}
