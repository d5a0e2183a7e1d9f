/** What changes seldom about a peer, and must not be lost: its site and its standing. All integers. */
export class Place {
  /** Rises by one, modulo 256, with any change to the rest. */
  version = 0
  gridX = 0
  gridZ = 0
  /** Whether the peer has found its neighbours, and so may guide others. */
  isPlaced = false
  /** Teleports so far, modulo 8. */
  teleports = 0
  /** The revision of the peer's card. */
  cardRevision = 0

  copy(from: Place): void {
    this.version = from.version
    this.gridX = from.gridX
    this.gridZ = from.gridZ
    this.isPlaced = from.isPlaced
    this.teleports = from.teleports
    this.cardRevision = from.cardRevision
  }

  isNewerThan(other: Place): boolean {
    return (this.version - other.version) << 24 > 0
  }
}
