// What a thread or process that runs a large simulation is given. Node's own limit of 4 GB holds about 40,000 peers.
import { totalmem } from 'node:os'

/** A container may have less than its machine. */
const availableBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity)

export const HEAP_MEBIBYTES = Math.floor((0.85 * availableBytes) / 2 ** 20)
/** Each collection of young objects visits every page of old ones, so they should be rare. */
export const YOUNG_MEBIBYTES = 96
