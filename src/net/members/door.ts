// All that keeps people out of one peer's world, shared by the nodes that the peer runs one after another.
import type { Libp2p } from '@libp2p/interface'
import type { Roster } from '../../members/roster.js'
import { Gate } from './gate.js'
import { Notices } from './notices.js'

export class Door {
  readonly notices: Notices
  /** A private world's. */
  readonly gate: Gate | undefined

  constructor(
    readonly person: string,
    roster?: Roster
  ) {
    this.notices = new Notices(person, roster)
    this.gate = roster && new Gate(roster, this.notices)
  }

  async serve(node: Libp2p): Promise<void> {
    await Promise.all([this.notices.serve(node), this.gate?.serve(node)])
  }
}
