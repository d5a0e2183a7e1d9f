// What the network needs of a peer.
import type { LinkId, Overlay, PeerRecord } from '../../../overlay/index.js'
import type { Random } from '../../kernel/random.js'
import type { Cpu } from '../cpu.js'
import type { Router } from '../gossip/router.js'
import type { AccessLink } from './access.js'
import type { LinkEnd } from './link.js'
import type { PeerStreams } from './streams.js'

/** What the script decides, and so every thread knows of every peer. */
export interface Party extends Readonly<Record<'isAlive' | 'isFrozen' | 'isBrowser', boolean>> {
  readonly index: number
  /** Of a peer on another thread, its first. */
  readonly peerRecord: PeerRecord
}

/** A peer on this thread. */
export interface Host extends Party {
  readonly isServer: boolean
  /** Its own clock. */
  readonly now: number
  /** Decides the fate of its packets. */
  readonly luck: Random
  readonly cpu: Cpu | undefined
  readonly overlay: Pick<Overlay, 'receive' | 'closed' | 'drained'>
  readonly objects: { readonly gossip: Router; readonly streams: PeerStreams } | undefined
  readonly ends: ReadonlyMap<LinkId, LinkEnd>
  /** The network's own: the ends by their connection, with those that the overlay has yet to accept. */
  readonly sockets: Map<number, LinkEnd>
  readonly streamTraffic: Record<'sent' | 'received' | 'messages' | 'dials', number>
  readonly access: AccessLink | undefined
  /** Of the queue under its upload cap. */
  uplinkFreeMs: number
  /** Sent beside its frames. */
  headerBytes: number
  gossipBytes: number
  /** What its clock showed then. */
  timeAt(trueMs: number): number
  wrote(bytes: number): void
  read(bytes: number): void
  /** Returns false if the peer refuses the incoming link. */
  admit(end: LinkEnd, key: Uint8Array): boolean
  open(end: LinkEnd): void
  forget(end: LinkEnd): void
  arm(): void
  whenAwake(call: () => void): void
}
