/** The answer to one IWANT holds every message asked for. */
export const MAX_RPC_BYTES = 1 << 20
/** Past this a channel is reset, and anti-entropy makes up for what was lost. */
export const MAX_BUFFERED_BYTES = 2 * MAX_RPC_BYTES
