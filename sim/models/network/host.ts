// What the network needs of a peer.
import type { LinkId, Overlay, PeerRecord } from '../../../overlay/index.js'
import type { Cpu } from '../cpu.js'
import type { Router } from '../gossip/router.js'
import type { LinkEnd } from './link.js'
import type { PeerStreams } from './streams.js'

export interface Host extends Readonly<Record<'isAlive' | 'isFrozen' | 'isBrowser' | 'isServer', boolean>> {
  readonly index: number
  readonly peerRecord: PeerRecord
  /** Its own clock. */
  readonly now: number
  readonly cpu: Cpu | undefined
  readonly overlay: Pick<Overlay, 'receive' | 'closed' | 'drained'>
  readonly objects: { readonly gossip: Router; readonly streams: PeerStreams } | undefined
  readonly ends: ReadonlyMap<LinkId, LinkEnd>
  readonly streamTraffic: Record<'sent' | 'received' | 'messages' | 'dials', number>
  uplinkFreeMs: number
  gossipBytes: number
  wrote(bytes: number): void
  read(bytes: number): void
  /** Returns false if the peer refuses the incoming link. */
  admit(end: LinkEnd, key: Uint8Array): boolean
  open(end: LinkEnd): void
  forget(end: LinkEnd): void
  arm(): void
  whenAwake(call: () => void): void
}
