// A ring, after Bolo: each peer passes what is new to its successor, until it has come round. Peers stand in the order of
// their hashes and keep it by Chord's stabilisation, so one that was only slow, and was skipped, gets its place back.
import { mix } from '../../overlay/index.js'
import type { Address, Agent, Host, Message, Protocol, State } from './protocol.js'
import { isDue, View } from './reckoning.js'

const [JOIN, WELCOME, NEWS, NEIGHBOURS, BYE] = [0, 1, 2, 3, 4]
const kinds = ['joins', 'welcomes', 'poses', 'neighbours', 'goodbyes']
/** So many in a row may crash before the ring breaks. */
const KNOWN_SUCCESSORS = 8
const ANSWER_EVERY_MS = 500
/** A dial, and two answers. */
const SILENT_MS = 2000
/** A peer is named for less long than it takes to skip it, or a crashed one would be followed again. */
const LATELY_MS = SILENT_MS - ANSWER_EVERY_MS

export const ring: Protocol = {
  kinds,
  parameters: { tickMs: 25, threshold: 0.35 },
  createPeer: host => new RingPeer(host)
}

class RingPeer implements Agent {
  private readonly view = new View()
  private successors: Address[] = []
  /** Those who have lately sent news, and when each was answered. */
  private readonly predecessors = new Map<Address, number>()
  private heardAt = 0
  private passedAt = 0
  private expiredAt = 0
  private sent: State | undefined
  private news: State[] = []

  constructor(private readonly host: Host) {}

  join(contact: Address | undefined): void {
    if (contact === undefined) this.host.placed(0)
    else this.host.send(contact, { type: JOIN })
  }

  tick(): void {
    const { host, successors, predecessors } = this
    const [self, { now }] = [host.avatar(), host]
    if (now - this.expiredAt >= ANSWER_EVERY_MS) this.view.expire((this.expiredAt = now))
    for (const [id, at] of predecessors) if (now - at > LATELY_MS) predecessors.delete(id)
    if (now - this.heardAt > SILENT_MS && successors.length > 0) this.skip()
    if (isDue(this.sent, self, now, host.parameters.threshold)) this.news.push((this.sent = self))
    const next = this.successors.at(0)
    const states = this.news.splice(0).filter(({ id }) => id !== next)
    if (next === undefined || (states.length === 0 && now - this.passedAt < ANSWER_EVERY_MS)) return
    this.passedAt = now
    host.send(next, { type: NEWS, states })
  }

  receive(from: Address, { type, states, peers }: Required<Message>): void {
    const { host, view, successors, predecessors } = this
    const { now } = host
    for (const state of states) if (view.take(state, now) && type === NEWS) this.news.push(state)
    if (type === JOIN) host.send(from, { type: WELCOME, peers: successors, states: [...view.states.values()] })
    else if (type === WELCOME) {
      this.follow([from, ...peers, ...view.states.keys()])
      host.placed(1)
    } else if (type === NEWS && now - (predecessors.get(from) ?? -Infinity) >= ANSWER_EVERY_MS) {
      const lively = [...view.states.values()].filter(({ at }) => now - at < LATELY_MS).map(({ id }) => id)
      const between = [...predecessors.keys(), ...lively].filter(id => gap(from, id) < gap(from, host.address))
      host.send(from, { type: NEIGHBOURS, peers: firstAfter(from, [...between, ...successors]) })
      predecessors.set(from, now)
      if (successors.length === 0) this.follow([from])
    } else if (type === NEIGHBOURS && from === successors[0]) this.follow([from, ...peers])
    else if (type === BYE && peers.length === 0 && from === successors[0]) this.skip()
    else if (type === BYE && view.states.has(peers[0])) {
      view.drop(peers[0])
      predecessors.delete(peers[0])
      if (successors.length > 0) host.send(successors[0], { type, peers })
    }
  }

  leave(): void {
    for (const id of this.predecessors.keys()) this.host.send(id, { type: BYE })
    if (this.successors.length > 0) this.host.send(this.successors[0], { type: BYE, peers: [this.host.address] })
  }

  look(): Iterable<State> {
    return this.view.states.values()
  }

  /** Skips a silent successor. The next one is sent the recent news, which the silent one never passed on. */
  private skip(): void {
    const [gone, ...rest] = this.successors
    this.follow(rest)
    this.news = this.view.heardSince(this.host.now - SILENT_MS).filter(({ id }) => id !== gone)
  }

  private follow(candidates: readonly Address[]): void {
    const { host } = this
    const former = this.successors.at(0)
    this.successors = firstAfter(host.address, candidates)
    this.heardAt = host.now
    if (former === this.successors[0]) return
    this.sent = undefined
    if (former !== undefined && !this.predecessors.has(former)) host.hangUp(former)
  }
}

const gap = (from: Address, to: Address): number => (mix(to) - mix(from)) >>> 0

function firstAfter(peer: Address, candidates: readonly Address[]): Address[] {
  const others = [...new Set(candidates)].filter(id => id !== peer)
  return others.sort((a, b) => gap(peer, a) - gap(peer, b)).slice(0, KNOWN_SUCCESSORS)
}
