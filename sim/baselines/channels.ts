// A station's links, by address: dialled on demand, kept alive while in use, and dialled again after silence.
import { DIAL_TIMEOUT_MS, HEARTBEAT_MS, LINK_TIMEOUT_MS, type LinkId } from '../../overlay/index.js'
import type { Party } from '../models/network/host.js'
import type { Peer } from '../engine/peer.js'
import type { Address, LinkLoss } from './protocol.js'

const IDLE_MS = 30_000
/** For what is under way on a link that has been replaced. */
const OVERLAP_MS = 2000

export interface Channel {
  readonly id: LinkId
  readonly address: Address
  readonly isOutgoing: boolean
  isOpen: boolean
  isBackedUp: boolean
  heardAt: number
  sentAt: number
  /** When a message last passed either way. */
  usedAt: number
}

export class Channels {
  readonly byId = new Map<LinkId, Channel>()
  private readonly inUse = new Map<Address, Channel>()
  private opened = 0

  constructor(
    private readonly peer: Peer,
    private readonly roster: readonly Party[],
    private readonly onLoss: (address: Address, cause: LinkLoss) => void
  ) {}

  get(address: Address): Channel | undefined {
    return this.inUse.get(address)
  }

  dial(address: Address, now: number): Channel {
    const channel = this.add(address, true, now)
    this.inUse.set(address, channel)
    this.peer.dial(channel.id, this.roster[address].peerRecord, [])
    return channel
  }

  accept(address: Address, now: number): Channel {
    return this.open(this.add(address, false, now), now)
  }

  /** If both ends have dialled, both go on with the link of the lower address. */
  open(channel: Channel, now: number): Channel {
    const rival = this.inUse.get(channel.address)
    const isOfLower = channel.isOutgoing === this.peer.index < channel.address
    if (!rival?.isOpen || isOfLower || rival.isOutgoing === channel.isOutgoing) this.inUse.set(channel.address, channel)
    return Object.assign(channel, { isOpen: true, heardAt: now })
  }

  close(channel: Channel, cause?: LinkLoss): void {
    this.peer.close(channel.id, 'unneeded')
    this.forget(channel, cause)
  }

  /** The loss of a link that has been replaced is none. */
  forget(channel: Channel, cause?: LinkLoss): void {
    this.byId.delete(channel.id)
    if (this.inUse.get(channel.address) !== channel) return
    this.inUse.delete(channel.address)
    if (cause) this.onLoss(channel.address, cause)
  }

  /** Returns those that need a frame to show that they are alive. */
  sweep(now: number): Channel[] {
    const quiet: Channel[] = []
    for (const channel of this.byId.values()) {
      const { isOpen, heardAt, sentAt, usedAt, address } = channel
      const idleMs = this.inUse.get(address) === channel ? IDLE_MS : OVERLAP_MS
      if (now - heardAt > (isOpen ? LINK_TIMEOUT_MS : DIAL_TIMEOUT_MS))
        this.close(channel, isOpen ? 'silent' : 'unreachable')
      else if (now - usedAt > idleMs) this.close(channel)
      else if (isOpen && now - sentAt > 1.25 * HEARTBEAT_MS) quiet.push(channel)
    }
    return quiet
  }

  private add(address: Address, isOutgoing: boolean, now: number): Channel {
    const times = { heardAt: now, sentAt: now, usedAt: now }
    const channel = { id: ++this.opened, address, isOutgoing, isOpen: false, isBackedUp: false, ...times }
    this.byId.set(channel.id, channel)
    return channel
  }
}
