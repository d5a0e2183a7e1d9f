// What pages say to each other beside chat: JSON with `page`, the version of these messages, and a `kind`.
import type { Peer, Sender } from '../../src/browser.js'
import type { BlockList } from './block-list.js'

const VERSION = 1

/** The fields of each kind of message. All are strings. */
const FIELDS = {
  /** A speaker offers a listener its voice. `call` is the call's id. */
  call: ['call', 'sdp'],
  answer: ['call', 'sdp'],
  'hang-up': ['call'],
  /** Text from `peer.offer`. */
  offer: ['offer'],
  /** The sender would swap this object of theirs, for one that the receiver chooses. */
  swap: ['object'],
  /** The sender has given the receiver an object, or paid them in a counter. Only the ledger is believed. */
  gift: ['object'],
  counter: ['counter']
} as const

type Kind = keyof typeof FIELDS
type Message<K extends Kind> = Record<(typeof FIELDS)[K][number], string>

function parsed(data: unknown): Record<string, unknown> | undefined {
  try {
    return typeof data === 'string' ? (JSON.parse(data) as Record<string, unknown>) : undefined
  } catch {
    return undefined
  }
}

export class Messenger {
  constructor(
    private readonly peer: Pick<Peer, 'send' | 'on'>,
    private readonly blockList: Pick<BlockList, 'isBlocked'>
  ) {}

  /** Throws if that peer has gone. */
  send<K extends Kind>(to: string, kind: K, message: Message<K>): void {
    this.peer.send(JSON.stringify({ page: VERSION, kind, ...message }), { to })
  }

  /** Does not throw if that peer has gone. */
  hangUp(to: string, call: string): void {
    try {
      this.send(to, 'hang-up', { call })
    } catch {}
  }

  on<K extends Kind>(kind: K, handle: (from: Sender, message: Message<K>) => void): void {
    this.peer.on('message', ({ from, data }) => {
      const message = this.blockList.isBlocked(from.id) ? undefined : parsed(data)
      if (message?.page !== VERSION || message.kind !== kind) return
      if (FIELDS[kind].every(field => typeof message[field] === 'string')) handle(from, message as Message<K>)
    })
  }
}
