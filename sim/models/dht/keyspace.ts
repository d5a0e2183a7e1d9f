// The DHT's nodes in a binary trie over their 32-bit ids, for the questions that routing tables would answer.
import { oneOf, type Random } from '../../kernel/random.js'

/** Leaves hold about one node each at 100,000 peers. */
export const TRIE_DEPTH = 17
const LEAVES = 1 << TRIE_DEPTH

export class Keyspace<Node extends { readonly id: number }> {
  /** Nodes under each branch. The root is branch 1, and branch b forks into 2b and 2b + 1. */
  private readonly counts = new Int32Array(2 * LEAVES)
  private readonly leaves = new Map<number, Node[]>()

  add(node: Node): void {
    const leaf = branchOf(node.id, TRIE_DEPTH)
    this.leaves.set(leaf, [...(this.leaves.get(leaf) ?? []), node])
    for (let branch = leaf; branch > 0; branch >>= 1) this.counts[branch]++
  }

  /** The node must be in the trie. */
  remove(node: Node): void {
    const leaf = branchOf(node.id, TRIE_DEPTH)
    const others = this.leaves.get(leaf)!
    others.splice(others.indexOf(node), 1)
    for (let branch = leaf; branch > 0; branch >>= 1) this.counts[branch]--
  }

  /** How many nodes share their first `bits` bits with the key. */
  countNear(key: number, bits: number): number {
    return this.counts[branchOf(key, bits)]
  }

  /** One of those, of which there must be some. */
  drawNear(key: number, bits: number, random: Random): Node {
    let branch = branchOf(key, bits)
    while (branch < LEAVES) branch = 2 * branch + (random() * this.counts[branch] < this.counts[2 * branch] ? 0 : 1)
    return oneOf(random, this.leaves.get(branch)!)
  }

  /** Visits nodes by rising XOR distance from the key, for as long as `visit` returns true. */
  walkOutward(key: number, visit: (node: Node) => boolean, branch = 1, depth = 0): boolean {
    if (this.counts[branch] === 0) return true
    if (depth === TRIE_DEPTH) {
      const nodes = this.leaves.get(branch)!
      return (nodes.length > 1 ? nodes.toSorted((a, b) => (a.id ^ key) - (b.id ^ key)) : nodes).every(visit)
    }
    const nearer = 2 * branch + ((key >>> (31 - depth)) & 1)
    return this.walkOutward(key, visit, nearer, depth + 1) && this.walkOutward(key, visit, nearer ^ 1, depth + 1)
  }
}

function branchOf(key: number, bits: number): number {
  return bits === 0 ? 1 : (1 << bits) | (key >>> (32 - bits))
}
