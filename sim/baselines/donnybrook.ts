// Donnybrook, after Bharambe et al. (2008). Everyone links to everyone. A peer subscribes to frequent updates from the few
// that its player attends to, its interest set, and has only rare guidance from the rest.
import { HEARTBEAT_MS } from '../../overlay/index.js'
import { KINDS, Members, OWN } from './members.js'
import type { Address, Agent, Host, Message, Protocol, State } from './protocol.js'
import { isDue, metresApart, xAt, zAt } from './reckoning.js'

const [UPDATE, GUIDANCE, SUBSCRIBE, UNSUBSCRIBE] = [OWN, OWN + 1, OWN + 2, OWN + 3]
const REVIEW_MS = 250
/** With a link to everyone, dialling the crashed for longer would be most of the dials. */
const FORGET_MS = 30_000
/** Guidance is dead-reckoned for those who may come into sight within this time. The rest get only heartbeats. */
const LOOK_AHEAD_SECONDS = 1
/** One who is in the interest set counts for so much more, so that the set does not flicker. */
const LOYALTY = 1.1

/**
 * `interest` is the size of the interest set, and `aim` the weight of being ahead, beside that of being near. Guidance
 * goes out at most every `guidanceMs`. `threshold` is the error allowed, in metres.
 */
export const donnybrook: Protocol = {
  parameters: { tickMs: 50, threshold: 0.35, interest: 5, aim: 0.5, guidanceMs: 500 },
  limits: { interest: { isWhole: true }, guidanceMs: { most: HEARTBEAT_MS } },
  kinds: [...KINDS, 'updates', 'guidance', 'subscriptions', 'subscriptions'],
  metrics: { mostSubscribers: 'max' },
  createPeer: host => new DonnybrookPeer(host)
}

class DonnybrookPeer implements Agent {
  private readonly members: Members
  private interestSet = new Set<Address>()
  private readonly subscribers = new Set<Address>()
  /** Those in or near sight at the last review. */
  private near: Address[] = []

  constructor(private readonly host: Host) {
    this.members = new Members(host, FORGET_MS)
    host.after(REVIEW_MS, () => this.review())
  }

  join(contact: Address | undefined): void {
    this.members.join(contact)
  }

  tick(): void {
    const { host, members, subscribers } = this
    const [self, { now, parameters }] = [host.avatar(), host]
    for (const id of subscribers) this.offer(id, UPDATE, self)
    for (const id of this.near)
      if (now - (members.all.get(id)?.sentAt ?? now) >= parameters.guidanceMs) this.offer(id, GUIDANCE, self)
  }

  receive(from: Address, message: Required<Message>): void {
    this.members.receive(from, message)
    if (message.type === SUBSCRIBE) this.subscribers.add(from)
    if (message.type === UNSUBSCRIBE) this.subscribers.delete(from)
  }

  /** Subscriptions end with their link, at both ends. */
  linkLost(to: Address): void {
    this.interestSet.delete(to)
    this.subscribers.delete(to)
  }

  leave(): void {
    this.members.leave()
  }

  look(): Iterable<State> {
    return this.members.view.states.values()
  }

  private offer(to: Address, type: number, self: State): void {
    const { host } = this
    const member = this.members.all.get(to)
    if (member && host.isWritable(to) && isDue(member.sent, self, host.now, host.parameters.threshold))
      this.send(to, type, self)
  }

  private send(to: Address, type: number, self: State): void {
    Object.assign(this.members.all.get(to)!, { sent: self, sentAt: self.at })
    this.host.send(to, { type, states: [self] })
  }

  private review(): void {
    const { host, members } = this
    const [self, { now, world }] = [host.avatar(), host]
    host.after(REVIEW_MS, () => this.review())
    members.expire()
    for (const [id, { sentAt }] of members.all) if (now - sentAt >= HEARTBEAT_MS) this.send(id, GUIDANCE, self)
    const reach = world.aoi + 2 * world.maxSpeed * LOOK_AHEAD_SECONDS
    const near = [...members.view.states.values()].filter(one => metresApart(self, one, now) <= reach)
    this.near = near.map(({ id }) => id)
    const ranked = near.map(one => ({ id: one.id, attention: this.attentionTo(one, self, reach) }))
    ranked.sort((a, b) => b.attention - a.attention)
    const chosen = new Set(ranked.slice(0, host.parameters.interest).map(({ id }) => id))
    for (const id of chosen) if (!this.interestSet.has(id)) host.send(id, { type: SUBSCRIBE })
    for (const id of this.interestSet) if (!chosen.has(id) && host.isWritable(id)) host.send(id, { type: UNSUBSCRIBE })
    this.interestSet = chosen
    host.record('mostSubscribers', this.subscribers.size)
  }

  /** A player aims where it is heading. */
  private attentionTo(one: State, self: State, reach: number): number {
    const { now, parameters } = this.host
    const [dx, dz] = [xAt(one, now) - self.x, zAt(one, now) - self.z]
    const metres = Math.hypot(dx, dz)
    const cosine = (dx * self.vx + dz * self.vz) / (metres * Math.hypot(self.vx, self.vz)) || 0
    const attention = (1 - metres / reach) * (1 + parameters.aim * Math.max(0, cosine))
    return this.interestSet.has(one.id) ? LOYALTY * attention : attention
  }
}
