// Leader election. Each follows a PreVote, so that a voter who was cut off does not unseat a sound leader.
import type { RaftNode } from './node.js'
import { BLANK, majorityOf, type Member, type Payloads, type Rpc } from './types.js'

const SILENT_MS = 2800
/** Voters stand one after another, so that votes are seldom split. */
const TURN_MS = 500
const RETRY_MS = 1500
/** Of a group that has long been without a majority. A voter that comes back stands at once, so this delays little. */
const MAX_RETRY_MS = 4000

interface Campaign {
  readonly term: number
  readonly isPreVote: boolean
  readonly backers: Set<Member>
}

export class Election<P extends Payloads> {
  private campaign?: Campaign
  private retryAt = -Infinity

  constructor(private readonly node: RaftNode<P>) {}

  tick(): void {
    const { config, host, stateTerm, isRestarted, heardAt } = this.node
    const turn = config.members.indexOf(host.self)
    if (turn < 0 || stateTerm === BLANK) return
    const silentMs = isRestarted ? 0 : SILENT_MS * host.patience + turn * TURN_MS
    if (host.now - heardAt >= silentMs && host.now >= this.retryAt) this.stand(true)
  }

  onRequest(from: Member, { term, stateTerm, sequence, isPreVote }: Rpc<P, 'requestVote'>): void {
    const { node } = this
    const { config, host } = node
    if (term < node.term) return node.rebuff(from)
    if (!config.members.includes(from) || node.lead || (node.livelyLeader ?? from) !== from) return
    if (!isPreVote && term > node.term) node.enterTerm(term)
    if (term === node.term && (node.votedFor ?? from) !== from) return node.rebuff(from)
    if ((stateTerm - node.stateTerm || sequence - node.sequence) < 0) return
    if (!isPreVote) {
      node.votedFor = from
      host.persist()
      this.campaign = undefined
      this.retryAt = host.now + RETRY_MS
    }
    host.send(from, { kind: 'vote', term, isPreVote })
  }

  onVote(from: Member, { term, isPreVote }: Rpc<P, 'vote'>): void {
    const { campaign } = this
    if (campaign?.term !== term || campaign.isPreVote !== isPreVote) return
    if (this.node.config.members.includes(from)) campaign.backers.add(from)
    this.count(campaign)
  }

  private stand(isPreVote: boolean): void {
    const { node } = this
    const { config, host, stateTerm, sequence, heardAt } = node
    const term = node.term + 1
    if (!isPreVote) {
      node.enterTerm(term)
      node.votedFor = host.self
      host.persist()
    }
    this.retryAt = host.now + Math.min(MAX_RETRY_MS, RETRY_MS + (host.now - heardAt) / 30) * (1 + host.random())
    this.campaign = { term, isPreVote, backers: new Set([host.self]) }
    for (const member of config.members)
      if (member !== host.self) host.send(member, { kind: 'requestVote', term, stateTerm, sequence, isPreVote })
    this.count(this.campaign)
  }

  private count({ term, isPreVote, backers }: Campaign): void {
    const { node } = this
    if (backers.size < majorityOf(node.config) || node.lead || node.term !== term - Number(isPreVote)) return
    if (isPreVote) return node.livelyLeader ? undefined : this.stand(false)
    this.campaign = undefined
    node.takeLead()
  }
}
