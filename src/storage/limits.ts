/** All that a peer stores is also in its memory. */
export const MAX_QUOTA_BYTES = 4096 * 2 ** 20
