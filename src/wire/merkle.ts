// One signature on the root of a Merkle tree says yes to all the proposals whose hashes are its leaves.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js'
import { BoundedMap } from '../model/bounded-map.js'
import { chunks } from '../model/lists.js'

/** Of a tree, and so hashes in a path. */
export const MAX_DEPTH = 5

/** By the lower child: the certificates of one round share most of their paths. */
const parents = new BoundedMap<string, { high: string; hash: string }>(256)

/** No proposal begins with a zero, so a node never passes for a leaf. Sorting spares a path its lefts and rights. */
function parentOf(pair: string[]): string {
  if (pair.length === 1) return pair[0]
  const [low, high] = pair[0] < pair[1] ? pair : [pair[1], pair[0]]
  const known = parents.get(low)
  if (known?.high === high) return known.hash
  const hash = bytesToHex(sha256(hexToBytes(`00${low}${high}`)))
  parents.set(low, { high, hash })
  return hash
}

/** Hashes are in hex. A lone leaf is its own root. */
export function treeOf(leaves: readonly string[]): { root: string; paths: string[][] } {
  const paths = leaves.map((): string[] => [])
  let level = leaves
  for (let depth = 0; level.length > 1; depth++, level = chunks(level, 2).map(parentOf))
    for (const [index, path] of paths.entries()) {
      const sibling = level.at((index >> depth) ^ 1)
      if (sibling) path.push(sibling)
    }
  return { root: level[0], paths }
}

export function rootOf(leaf: string, path: readonly string[]): string {
  return path.reduce((hash, sibling) => parentOf([hash, sibling]), leaf)
}
