// A shard meets a certificate of its own that it has no lock for. Its voters were then put back from a backup.
import type { Vote } from '../../wire/certificates.js'
import type { Certificate } from '../../wire/records.js'
import { covers } from '../../wire/ring.js'
import { writtenBy } from './records.js'
import type { LedgerReplica } from './replica.js'

/** `known`: nothing in it is new. `missed`: it can be taken. `conflict`: the shard has gone another way since. */
export type Finding = 'known' | 'disowned' | 'missed' | 'conflict'

/** `taken` are the certificates that this leader has missed before, and so did not vote on itself. */
export function examine(replica: LedgerReplica, certificate: Certificate, taken: WeakSet<Certificate>): Finding {
  const { config, records, lockTable, reconfigurations, raft } = replica
  const { id, lines } = certificate.proposal
  const own = lines
    .filter(({ position }) => covers(config, position))
    .map(line => ({ line, ...records.read(line.key) }))
  const written = own.filter(({ line }) => writtenBy(certificate).includes(line))
  const isTied = written.some(one => one.version === one.line.version + 1 && one.certificate!.proposal.id !== id)
  if (!isTied && written.every(({ line, version }) => version > line.version)) return 'known'

  const ancestry = [config, ...reconfigurations.map(step => step.config)]
  const voteIn = (proof: Certificate | undefined): Vote | undefined =>
    proof?.votes.find(
      vote => covers(vote.config, own[0].line.position) && ancestry.some(one => one.id === vote.config.id)
    )
  const theirs = voteIn(certificate)
  if (!theirs) return 'disowned'
  const isContradicted = own.some(({ line, version, value, certificate: stored }) => {
    if (lockTable.locks.has(line.key) || (version === line.version && value !== line.before)) return true
    const ours = stored && !taken.has(stored) ? voteIn(stored) : undefined
    if (!ours || version === line.version || stored!.proposal.id === id) return false
    // This leader has written the record without it; or an earlier one has, later, and yet at a lower version.
    const isLater = (ours.config.number - theirs.config.number || ours.term - theirs.term) > 0
    return (ours.config.id === config.id && ours.term === raft.term) || (isLater && version < line.version)
  })
  return isTied || isContradicted ? 'conflict' : 'missed'
}
