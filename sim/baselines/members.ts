// Full membership: every peer knows every other. A newcomer gets the list from its contact, and greets all on it.
import { EXPIRY_MS, HEARTBEAT_MS, mix } from '../../overlay/index.js'
import { oneOf } from '../kernel/random.js'
import type { Address, Host, Message, State } from './protocol.js'
import { View } from './reckoning.js'

const [JOIN, HELLO, MEMBERS, BYE, DIGEST] = [0, 1, 2, 3, 4]
/** The first type of a protocol's own messages. */
export const OWN = 5
export const KINDS = ['joins', 'hellos', 'members', 'goodbyes', 'members']
/** Two who join at once hear of each other from those whom both have greeted. */
const NEWCOMER_MS = 5000
/** So many answer a hello with the newcomers, on average. That none does is a chance of one in 160,000. */
const WITNESSES = 12
/** Anti-entropy finds those whom a slow join has missed. */
const COMPARE_MS = 4000

export interface Member {
  readonly metAt: number
  heardAt: number
  /** When it was last sent a pose, and which. */
  sentAt: number
  sent?: State
}

export class Members {
  readonly view = new View()
  readonly all = new Map<Address, Member>()

  /** A silent member may only be cut off, so it is tried for `forgetMs`. */
  constructor(
    private readonly host: Host,
    private readonly forgetMs: number
  ) {
    host.after(COMPARE_MS, () => this.compare())
  }

  join(contact: Address | undefined): void {
    if (contact === undefined) this.host.placed(0)
    else this.host.send(contact, { type: JOIN })
  }

  /** Takes every message, and the states in it. */
  receive(from: Address, { type, states, peers, numbers }: Required<Message>): void {
    const { host, all, view } = this
    const { now } = host
    if (type === BYE) {
      all.delete(from)
      return view.drop(from)
    }
    if (type === JOIN || (type === HELLO && host.random() * all.size < WITNESSES)) this.introduce(from, type === JOIN)
    if (type === DIGEST && numbers[0] !== this.digest())
      host.send(from, { type: MEMBERS, peers: [...view.states.keys()] })
    if (type === MEMBERS) host.placed(1)
    this.meet(from).heardAt = now
    for (const id of peers) if (id !== host.address) this.meet(id)
    for (const state of states) {
      if (state.id === host.address) continue
      this.meet(state.id)
      view.take(state, now)
    }
  }

  /** One that is silent gets a pose only with each heartbeat. */
  isAttentive(id: Address, { sentAt }: Member): boolean {
    return this.view.states.has(id) || this.host.now - sentAt >= HEARTBEAT_MS
  }

  expire(): void {
    const { now } = this.host
    this.view.expire(now)
    for (const [id, { heardAt }] of this.all) if (now - heardAt > this.forgetMs) this.all.delete(id)
  }

  leave(): void {
    for (const id of this.view.states.keys()) this.host.send(id, { type: BYE })
  }

  private compare(): void {
    const { host } = this
    const present = [...this.view.states.keys()]
    host.after(COMPARE_MS, () => this.compare())
    if (present.length > 0)
      host.send(
        oneOf(() => host.random(), present),
        { type: DIGEST, numbers: [this.digest()] }
      )
  }

  private digest(): number {
    return [...this.view.states.keys()].reduce((digest, id) => digest ^ mix(id + 1), mix(this.host.address + 1) | 0)
  }

  private introduce(to: Address, isJoining: boolean): void {
    const { host, view } = this
    const { now } = host
    const [states, peers] = [isJoining ? [...view.states.values()] : [], new Array<Address>()]
    for (const [id, { metAt, heardAt }] of this.all) {
      const isNews = isJoining ? now - heardAt < EXPIRY_MS && !view.states.has(id) : now - metAt < NEWCOMER_MS
      if (isNews && id !== to) peers.push(id)
    }
    if (isJoining || peers.length > 0) host.send(to, { type: MEMBERS, states, peers })
  }

  private meet(id: Address): Member {
    const { host } = this
    let member = this.all.get(id)
    if (member) return member
    this.all.set(id, (member = { metAt: host.now, heardAt: host.now, sentAt: -Infinity }))
    host.send(id, { type: HELLO, states: [host.avatar()] })
    return member
  }
}
