/** Far more than one message, or than all of a peer's topics. */
export const MAX_RPC_BYTES = 1 << 16
/** Past this a channel is reset, and anti-entropy makes up for what was lost. */
export const MAX_BUFFERED_BYTES = 2 << 20
