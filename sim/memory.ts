// What a thread or process that runs a large simulation is given. Node's own limit of 4 GB holds about 40,000 peers.
import { totalmem } from 'node:os'
import { setFlagsFromString } from 'node:v8'

/** A container may have less than its machine. */
const availableBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity)

export const HEAP_MEBIBYTES = Math.floor((0.85 * availableBytes) / 2 ** 20)
/** Each collection of young objects visits every page of old ones, so they should be rare. */
export const YOUNG_MEBIBYTES = 96

/** From here on memory is dearer than the time of more collections. */
const MANY_AGENTS = 20_000

/** Left to itself, Node lets the heap grow to several times what is in use. This holds for the whole process. */
export function fitHeapTo(agents: number): void {
  setFlagsFromString(`--heap-growing-percent=${agents < MANY_AGENTS ? 0 : 6}`)
}
