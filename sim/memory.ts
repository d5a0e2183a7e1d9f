// What a thread or process that runs a large simulation is given. Node's own limit of 4 GB holds about 40,000 peers.
import { existsSync, readFileSync } from 'node:fs'
import { totalmem } from 'node:os'
import type { ResourceLimits } from 'node:worker_threads'
import { setFlagsFromString } from 'node:v8'

/** A container may have less than its machine. */
const availableBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity)

/** V8 maps each page of its heap apart, and aborts when Linux allows the process no more mappings: by default at 16 GiB. */
const MAX_MAP_COUNT = '/proc/sys/vm/max_map_count'
const PAGE_BYTES = 2 ** 18
const mappableBytes = existsSync(MAX_MAP_COUNT) ? PAGE_BYTES * Number(readFileSync(MAX_MAP_COUNT, 'utf8')) : Infinity

/** V8 collects at the latest halfway from what is in use to this limit, so ever more often as it comes near. */
export const HEAP_MEBIBYTES = Math.floor(Math.min(0.85 * availableBytes, 0.9 * mappableBytes) / 2 ** 20)
/** Each collection of young objects visits every page of old ones, so they should be rare. */
export const YOUNG_MEBIBYTES = 96

/** What each thread holds of every peer, wherever that runs. */
const REPLICA_BYTES = 2500

export function heapLimitsFor(threads: number): ResourceLimits {
  return { maxOldGenerationSizeMb: Math.floor(HEAP_MEBIBYTES / threads), maxYoungGenerationSizeMb: YOUNG_MEBIBYTES }
}

/** So many keep what they hold for themselves within a quarter of the memory. */
export function threadsThatFit(agents: number): number {
  return Math.floor(availableBytes / 4 / (agents * REPLICA_BYTES + YOUNG_MEBIBYTES * 2 ** 20))
}

/** From here on memory is dearer than the time of more collections. */
const MANY_AGENTS = 20_000

/** Left to itself, Node lets the heap grow to several times what is in use. This holds for the whole process. */
export function fitHeapTo(agents: number): void {
  setFlagsFromString(`--heap-growing-percent=${agents < MANY_AGENTS ? 0 : 50}`)
}
