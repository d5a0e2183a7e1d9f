/** All that a peer stores is also in its memory. */
export const MAX_QUOTA_BYTES = 4096 * 2 ** 20

/** The worlds that a browser's store remembers. */
export const MAX_KEPT_WORLDS = 32
