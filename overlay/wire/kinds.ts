// What the bytes of a frame are for, as `OverlayHost.bytesByKind` counts them.
export const FRAMING = 0
export const HANDSHAKES = 1
export const UPKEEP = 2
export const LINK_LISTS = 3
export const OWN_POSES = 4
export const RELAYED_POSES = 5
export const NOTICES = 6
export const PEER_RECORDS = 7
export const REFERRALS = 8
export const MESSAGES = 9
export const PROPS = 10
export const SPOT_CHECKS = 11

export const BYTE_KINDS: readonly string[] = [
  'framing',
  'handshakes',
  'linkUpkeep',
  'linkLists',
  'ownPoses',
  'relayedPoses',
  'notices',
  'peerRecords',
  'referrals',
  'messages',
  'props',
  'spotChecks'
]
