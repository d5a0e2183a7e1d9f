// The locks that a leader takes together are voted on together: each voter signs once, for the root of their Merkle tree.
import { voteStatement, type Vote } from '../../wire/certificates.js'
import { MAX_DEPTH, treeOf } from '../../wire/merkle.js'
import type { Replica } from '../shards/replica.js'
import type { Needs } from './needs.js'

const MAX_ROUND = 2 ** MAX_DEPTH
/** How long locks wait for the round before, and commits for the next. It is little beside a round trip over the Internet. */
const GATHER_MS = 30

export class Rounds {
  /** In the leader: the locks since the last round. */
  private due: Array<{ hash: string; voted: (vote: Vote) => void }> = []
  /** In a follower: the hashes of those that it has found sound. */
  private sound: string[] = []
  private isVoting = false
  private isGathering = false

  constructor(
    private readonly parts: Needs<'clock' | 'journal'>,
    private readonly replica: Pick<Replica, 'raft' | 'config'>
  ) {}

  /** For a new leader, be it this peer or another. */
  reset(): void {
    this.due = []
    this.sound = []
    this.isVoting = false
  }

  /** For the lock that was proposed last. */
  add(hash: string, voted: (vote: Vote) => void): void {
    if (this.due.push({ hash, voted }) === MAX_ROUND) this.close()
  }

  /** Sees to it that the entries so far leave soon, if no round takes them along. */
  gather(): void {
    if (this.isGathering) return
    this.isGathering = true
    this.parts.clock.later(GATHER_MS, () => {
      this.isGathering = this.isVoting = false
      this.replica.raft.lead?.hurry()
    })
  }

  /** After any input. */
  flush(): void {
    if (!this.isVoting && !this.parts.journal.isBehind) this.close()
    else if (this.due.length > 0) this.gather()
  }

  close(): void {
    const { config, raft } = this.replica
    const { term, lead } = raft
    if (!lead || this.due.length === 0) return
    const due = this.due.splice(0)
    const { root, paths } = treeOf(due.map(({ hash }) => hash))
    this.isVoting = true
    lead.proposeAttested({ kind: 'round', count: due.length }, voteStatement(root, config, term, true), signatures => {
      due.forEach(({ voted }, index) => voted({ config, term, isYes: true, path: paths[index], signatures }))
      this.isVoting = false
      this.flush()
    })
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
