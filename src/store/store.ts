// What a peer remembers from one start to the next.
import { randomBytes } from '@noble/hashes/utils.js'
import type { Contact } from '../../overlay/index.js'
import type { Definition } from '../entry/definition.js'
import { KEY_BYTES } from '../keys.js'

/** Ed25519 seeds. */
export interface Secrets {
  person: Uint8Array
  peer: Uint8Array
}

export interface Ports {
  tcp: number
  /** WebSockets and the page. */
  web: number
  /** WebRTC-direct. */
  udp: number
}

/** What WebRTC-direct proves itself with; its hash is part of the peer's address. */
export interface Certificate {
  privateKey: string
  pem: string
  certhash: string
}

export interface Kept {
  world?: Definition
  /** Peers of `world` that can be dialled, the most recently met first. */
  contacts: readonly Contact[]
  ports?: Ports
  certificate?: Certificate
}

export interface Store {
  readonly secrets: Secrets
  readonly seat: number
  /** What was kept when the store was opened. */
  readonly kept: Kept
  /** Set for a store that belongs to one world for good, and names it in messages. */
  readonly folder?: string
  keep(changes: Partial<Kept>): Promise<void>
  /** Waits for writes, then lets another peer open the store. */
  close: () => Promise<void>
}

export function newSecrets(): Secrets {
  return { person: randomBytes(KEY_BYTES), peer: randomBytes(KEY_BYTES) }
}

/** For a peer that keeps nothing: a new person each time. */
export function passingStore(): Store {
  return { secrets: newSecrets(), seat: 0, kept: { contacts: [] }, keep: async () => {}, close: async () => {} }
}
