// The messages that set up and end a call.
import type { Peer } from '../../src/browser.js'
import { Messenger } from './messenger.js'

const KINDS = {
  /** A speaker offers a listener its voice. `call` is the call's id. */
  call: ['call', 'sdp'],
  answer: ['call', 'sdp'],
  'hang-up': ['call']
} as const

export class Signalling extends Messenger<typeof KINDS> {
  constructor(peer: Pick<Peer, 'send' | 'on'>) {
    super(peer, KINDS)
  }

  /** Does not throw if that peer has gone. */
  hangUp(to: string, call: string): void {
    try {
      this.send(to, 'hang-up', { call })
    } catch {}
  }
}
