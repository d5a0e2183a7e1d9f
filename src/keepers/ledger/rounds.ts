// The locks that a leader takes together are voted on together: each voter signs once, for the root of their Merkle tree.
import { voteStatement, type Vote } from '../../wire/certificates.js'
import { MAX_DEPTH, treeOf } from '../../wire/merkle.js'
import type { Replica } from '../shards/replica.js'

const MAX_ROUND = 2 ** MAX_DEPTH

export class Rounds {
  /** In the leader: the locks since the last round. */
  private due: Array<{ hash: string; voted: (vote: Vote) => void }> = []
  /** In a follower: the hashes of those that it has found sound. */
  private sound: string[] = []

  constructor(private readonly replica: Pick<Replica, 'raft' | 'config'>) {}

  /** For a new leader, be it this peer or another. */
  reset(): void {
    this.due = []
    this.sound = []
  }

  /** For the lock that was proposed last. */
  add(hash: string, voted: (vote: Vote) => void): void {
    if (this.due.push({ hash, voted }) === MAX_ROUND) this.close()
  }

  close(): void {
    const { config, raft } = this.replica
    const { term, lead } = raft
    const due = this.due.splice(0)
    if (due.length === 0) return
    const { root, paths } = treeOf(due.map(({ hash }) => hash))
    lead!.proposeAttested({ kind: 'round', count: due.length }, voteStatement(root, config, term, true), signatures =>
      due.forEach(({ voted }, index) => voted({ config, term, isYes: true, path: paths[index], signatures }))
    )
  }

  noteSound(hash: string): void {
    if (this.sound.length < MAX_ROUND) this.sound.push(hash)
  }

  /** A follower says yes to what it has checked itself, and only if that is the whole round. */
  attest(count: number, term: number): Uint8Array | undefined {
    const sound = this.sound.splice(0)
    const isWhole = count > 0 && sound.length === count
    return isWhole ? voteStatement(treeOf(sound).root, this.replica.config, term, true) : undefined
  }
}
