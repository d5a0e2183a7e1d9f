/** Seven bits. */
export const VERSIONS = 128

/** A square of the grid that sites stand in. */
export interface Square {
  gridX: number
  gridZ: number
}

export function copySquare(to: Square, { gridX, gridZ }: Square): void {
  to.gridX = gridX
  to.gridZ = gridZ
}

/** The part of a peer's state that seldom changes and is sent reliably: its site and its status. All integers. */
export class Place implements Square {
  /** Rises by one, modulo `VERSIONS`, with any change to the rest. */
  version = 0
  gridX = 0
  gridZ = 0
  /** Whether the peer has finished its join, and so may guide other joiners. */
  isPlaced = false
  /** Teleports so far, modulo 8. */
  teleports = 0
  /** The revision of its peer record. */
  peerRecordRevision = 0
  /** Avatars in different zones do not see each other. 0 is the open world. */
  zone = 0
  /** Seven bits for the layer above, which says there how willing the peer is to run objects. */
  willingness = 0
  /** Whether its avatar has ever had properties. */
  hasProps = false
  /** Says which revision of the rules it keeps. */
  rulesTag = 0

  copy(from: Place): void {
    this.version = from.version
    this.gridX = from.gridX
    this.gridZ = from.gridZ
    this.isPlaced = from.isPlaced
    this.teleports = from.teleports
    this.peerRecordRevision = from.peerRecordRevision
    this.zone = from.zone
    this.willingness = from.willingness
    this.hasProps = from.hasProps
    this.rulesTag = from.rulesTag
  }

  equals(other: Place): boolean {
    const isSameSite = this.gridX === other.gridX && this.gridZ === other.gridZ
    return this.version === other.version && isSameSite && this.hasStatusOf(other)
  }

  hasStatusOf(other: Place): boolean {
    return (
      this.isPlaced === other.isPlaced &&
      this.teleports === other.teleports &&
      this.peerRecordRevision === other.peerRecordRevision &&
      this.zone === other.zone &&
      this.willingness === other.willingness &&
      this.hasProps === other.hasProps &&
      this.rulesTag === other.rulesTag
    )
  }

  isNewerThan(other: Place): boolean {
    return (this.version - other.version) << 25 > 0
  }
}
