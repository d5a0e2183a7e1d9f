// What pages say to each other about trade.
import { Messenger as PageMessenger } from '../../kit/voice/messenger.js'
import type { Peer } from '../../src/browser.js'
import type { BlockList } from './block-list.js'

/** The fields of each kind of message. All are strings. */
const FIELDS = {
  /** Text from `peer.offer`. */
  offer: ['offer'],
  /** The sender would swap this object of theirs, for one that the receiver chooses. */
  swap: ['object'],
  /** The sender has given the receiver an object, or paid them in a counter. Only the ledger is believed. */
  gift: ['object'],
  counter: ['counter']
} as const

export class Messenger extends PageMessenger<typeof FIELDS> {
  constructor(peer: Pick<Peer, 'send' | 'on'>, blockList: Pick<BlockList, 'isBlocked'>) {
    super(peer, FIELDS, id => blockList.isBlocked(id))
  }
}
