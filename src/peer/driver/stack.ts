// What a driver needs of a network. libp2p-stack.ts is the real one, and `vorld/testing` has a simulated one.
import type { Contact, Offence, OverlayHost, PeerRecord } from '../../../overlay/index.js'
import type { Stats } from '../../api/types.js'
import type { Welcome } from '../../net/entry/welcome.js'
import type { Drive } from '../../net/links/links.js'
import type { Gossip, Verdict } from '../../model/world.js'
import type { Streams } from '../../world/index.js'

/** How a network reaches its driver. None may be called before the stack has been returned. */
export interface StackInputs {
  drive: Drive
  /** Code that a peer can enter without is fetched only after this, so as not to hold it up. */
  entered: Promise<void>
  gossiped: (topic: string, data: Uint8Array) => Verdict
  /** A message on a keeper's stream. */
  received: (key: Uint8Array, message: Uint8Array) => void
  /** The peer with this key has abused gossip. */
  caught: (key: Uint8Array, offence: Offence) => void
}

export interface NetworkStack {
  readonly links: Pick<OverlayHost, 'dial' | 'send' | 'close'> & {
    /** The key of the peer whose frame the overlay is reading just now. */
    readonly sender: Uint8Array | undefined
  }
  readonly gossip: Gossip
  readonly streams: Streams
  readonly tiles: {
    register: (tile: string) => void
    /** Never rejects. */
    lookUp(tile: string): Promise<{ contacts: Contact[]; servers: Contact[] }>
  }
  /** A genuine peer record was read. It must not drive the peer. */
  met(peerRecord: PeerRecord): void
  /** Lets others link to this peer, and ask who it is. */
  listen(own: () => PeerRecord | undefined): Promise<void>
  /** Gives newcomers the world. */
  welcome(current: () => Welcome): Promise<void>
  stats(): Pick<Stats, 'transports' | 'unreliableFramesSent' | 'dht' | 'gossip'> & Pick<Stats['keeping'], 'lines'>
  /** Ends its own upkeep at once. `stop` must follow. */
  halt(): void
  /** Delivers what was sent, and closes. */
  stop(): Promise<void>
}
