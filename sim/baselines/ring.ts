// A ring, after Bolo: each peer passes what is new to its successor, until it has come round.
import type { Address, Agent, Host, Message, Protocol, State } from './protocol.js'
import { isDue, View } from './reckoning.js'

const [JOIN, WELCOME, NEWS, SUCCESSORS, BYE] = [0, 1, 2, 3, 4]
/** So many in a row may crash before the ring breaks. */
const KNOWN_SUCCESSORS = 8
const ANSWER_EVERY_MS = 500
/** A dial, and two answers. */
const SILENT_MS = 2000

export const ring: Protocol = {
  parameters: { tickMs: 25, threshold: 0.35 },
  createPeer: host => new RingPeer(host)
}

class RingPeer implements Agent {
  private readonly view = new View()
  private successors: Address[] = []
  private predecessor: Address | undefined
  private heardAt = 0
  private answeredAt = 0
  private expiredAt = 0
  private sent: State | undefined
  private news: State[] = []

  constructor(private readonly host: Host) {}

  join(contact: Address | undefined): void {
    if (contact === undefined) this.host.placed(0)
    else this.host.send(contact, { type: JOIN })
  }

  tick(): void {
    const { host, successors } = this
    const [self, { now }] = [host.avatar(), host]
    if (isDue(this.sent, self, now, host.parameters.threshold)) this.news.push((this.sent = self))
    if (now - this.expiredAt >= ANSWER_EVERY_MS) this.view.expire((this.expiredAt = now))
    if (now - this.heardAt > SILENT_MS && successors.length > 0) this.skip()
    const next = this.successors.at(0)
    const states = this.news.splice(0).filter(({ id }) => id !== next)
    const isOverdue = now - this.heardAt > 2 * ANSWER_EVERY_MS && now % ANSWER_EVERY_MS < host.parameters.tickMs
    if (next !== undefined && (states.length > 0 || isOverdue)) host.send(next, { type: NEWS, states })
  }

  receive(from: Address, { type, states = [], peers = [] }: Message): void {
    const { host, view } = this
    const { now } = host
    for (const state of states) if (view.take(state, now) && type === NEWS) this.news.push(state)
    if (type === JOIN) {
      const all = [...view.states.values(), host.avatar()]
      host.send(from, { type: WELCOME, peers: [...this.successors, host.address], states: all })
      this.follow([from, ...this.successors])
    } else if (type === WELCOME) {
      this.follow(peers)
      this.sent = undefined
      host.placed(1)
    } else if (type === NEWS && now - this.answeredAt >= ANSWER_EVERY_MS) {
      ;[this.answeredAt, this.predecessor] = [now, from]
      host.send(from, { type: SUCCESSORS, peers: this.successors })
    } else if (type === SUCCESSORS && from === this.successors[0]) this.follow([from, ...peers])
    else if (type === BYE && peers.length === 0 && from === this.successors[0]) this.skip()
    else if (type === BYE && view.states.has(peers[0])) {
      view.drop(peers[0])
      if (this.successors.length > 0) host.send(this.successors[0], { type, peers })
    }
  }

  leave(): void {
    if (this.predecessor !== undefined) this.host.send(this.predecessor, { type: BYE })
    if (this.successors.length > 0) this.host.send(this.successors[0], { type: BYE, peers: [this.host.address] })
  }

  look(): Iterable<State> {
    return this.view.states.values()
  }

  /** The next has missed all that went to the one that has gone. */
  private skip(): void {
    const [gone, ...rest] = this.successors
    this.follow(rest)
    this.news = this.view.heardSince(this.host.now - SILENT_MS).filter(({ id }) => id !== gone)
    this.sent = undefined
  }

  private follow(successors: readonly Address[]): void {
    const { host } = this
    const former = this.successors.at(0)
    this.successors = [...new Set(successors)].filter(id => id !== host.address).slice(0, KNOWN_SUCCESSORS)
    this.heardAt = host.now
    if (former !== undefined && former !== this.successors[0] && !this.view.states.has(former)) host.hangUp(former)
  }
}
