// What a voter or learner does for its leader: takes its state, applies its entries, and signs what it has checked.
import type { RaftNode } from './node.js'
import { BLANK, type Member, type Payloads, type Rpc, type StateMachine } from './types.js'

/** Far from where counting on would no longer fit 48 bits. */
const MAX_PLAUSIBLE = 2 ** 44

interface Transfer<P extends Payloads> {
  readonly term: number
  readonly id: number
  readonly take: ReturnType<StateMachine<P>['restore']>
  /** Chunks taken so far. */
  count: number
}

export class Follower<P extends Payloads> {
  private transfer?: Transfer<P>

  constructor(private readonly node: RaftNode<P>) {}

  onInvite(from: Member, { term }: Rpc<P, 'invite'>): void {
    const { host, machine } = this.node
    if (this.heed(from, term)) host.send(from, { kind: 'digest', term, digest: machine.digest() })
  }

  onInstall(from: Member, { term, transfer: id, index, chunk, last }: Rpc<P, 'install'>): void {
    const { node } = this
    if (!this.heed(from, term) || (last && Math.max(last.sequence, last.clockMs) > MAX_PLAUSIBLE)) return
    if (last && node.stateTerm === term && node.sequence >= last.sequence) return this.ack(from, 'ok')
    if (index === 0 && (this.transfer?.term !== term || this.transfer.id < id))
      this.transfer = { term, id, take: node.machine.restore(), count: 0 }
    const { transfer } = this
    if (transfer?.term !== term || transfer.id !== id || index > transfer.count) return
    if (index === transfer.count) {
      // A state machine that throws on the last chunk may be left with half of it.
      if (last) node.adopt(BLANK, node.position)
      transfer.take(chunk, last !== undefined)
      transfer.count++
    }
    if (!last) return node.host.send(from, { kind: 'installed', term, transfer: id, index })
    this.transfer = undefined
    node.adopt(term, last)
    this.ack(from, 'ok')
  }

  onAppend(from: Member, { term, after, clockMs, round, entries }: Rpc<P, 'append'>): void {
    const { node } = this
    const { machine, host } = node
    if (!this.heed(from, term)) return
    if (node.stateTerm !== term) return this.ack(from, 'lost')
    if (after > node.sequence) return this.ack(from, 'gap', round)
    node.clockMs = Math.max(node.clockMs, Math.min(MAX_PLAUSIBLE, clockMs))
    const attestations: Array<Rpc<P, 'ack'>['attestations'][number]> = []
    for (const entry of entries.slice(node.sequence - after)) {
      if (node.successors || (entry.kind === 'reconfigure' && !machine.reconfigurationOf(entry.successors, term))) break
      const statement = entry.kind === 'command' && node.isVoter ? machine.attest(entry.command, term) : undefined
      node.apply(entry)
      if (statement) attestations.push({ sequence: node.sequence, signature: host.sign(statement) })
    }
    this.ack(from, 'ok', round, attestations)
  }

  ack(to: Member, result: Rpc<P, 'ack'>['result'], round = 0, attestations: Rpc<P, 'ack'>['attestations'] = []): void {
    const { host, machine, term, sequence, successors, isVoter } = this.node
    const statement = result === 'ok' && isVoter && successors ? machine.reconfigurationOf(successors, term) : undefined
    const reconfiguration = statement && host.sign(statement)
    host.send(to, { kind: 'ack', term, result, sequence, round, attestations, reconfiguration, status: host.status })
  }

  /** Whether the sender may lead in that term. */
  private heed(from: Member, term: number): boolean {
    const { node } = this
    if (!node.config.members.includes(from)) return false
    if (term < node.term) node.rebuff(from)
    if (term > node.term) node.enterTerm(term)
    if (term < node.term || node.lead) return false
    node.hear(from)
    return true
  }
}
