// Lets only members hold a connection in a private world, and judges them again whenever the roster or a decree changes.
import type { Connection, Libp2p } from '@libp2p/interface'
import { Malformed, type PeerRecord } from '../../../overlay/index.js'
import { ignore, within } from '../../async/signals.js'
import { isSigned, SIGNATURE_BYTES } from '../../identity/keys.js'
import { CATCH_UP_MS, judge } from '../../members/exclusion.js'
import { personKey } from '../../members/grant.js'
import { MAX_OWN, type Roster } from '../../members/roster.js'
import { MAX_CHAIN, type Statement } from '../../members/statements.js'
import { keyOfPerson, personOf } from '../../wire/ids.js'
import * as s from '../../wire/schema.js'
import { keyOf } from '../node/addresses.js'
import { admission, type Doorkeeper } from '../node/admission.js'
import { hangUp } from '../node/connections.js'
import { ROSTER_PROTOCOL } from '../node/protocols.js'
import type { Notices } from './notices.js'
import { RosterSync } from './roster-sync.js'

const MAX_CERTIFICATE_BYTES = 256

const layout = s.struct({
  person: personKey,
  signature: s.fixed(SIGNATURE_BYTES),
  shown: s.list(s.bytes(MAX_CERTIFICATE_BYTES), MAX_CHAIN + MAX_OWN)
})

interface Guest {
  /** Its peer's, as text. */
  key: string
  person: string
  shown: Statement[]
  /** The exchange that is running, and whether another must follow it. */
  syncing?: Promise<void>
  isOwed?: boolean
}

export class Gate implements Doorkeeper {
  private readonly guests = new Map<Connection, Guest>()
  private readonly sync: RosterSync

  constructor(
    readonly roster: Roster,
    private readonly notices: Notices
  ) {
    this.sync = new RosterSync(roster)
    roster.onChange(() => queueMicrotask(() => this.review()))
  }

  async serve(node: Libp2p): Promise<void> {
    node.addEventListener('connection:close', ({ detail }) => this.guests.delete(detail))
    node.addEventListener('connection:open', ({ detail }) => {
      if (detail.direction === 'outbound') admission(node, detail).then(() => this.exchange(detail), ignore)
    })
    await node.handle(
      ROSTER_PROTOCOL,
      (stream, connection) => (this.guests.has(connection) ? this.sync.answer(stream) : stream.abort(new Error('out'))),
      { maxInboundStreams: 2 }
    )
  }

  credentials(challenge: Uint8Array): Uint8Array {
    const { self, credentials, parts } = this.roster
    const shown = credentials.map(({ bytes }) => bytes)
    return s.encode(layout, { person: self, signature: parts.person.sign('admission', challenge), shown })
  }

  check(connection: Connection, challenge: Uint8Array, credentials: Uint8Array): Uint8Array | undefined {
    const { person, signature, shown } = s.decode(layout, credentials)
    if (!isSigned(keyOfPerson(person), signature, 'admission', challenge)) throw new Malformed('a wrong signature')
    const guest = { key: String(keyOf(connection.remotePeer)), person, shown: this.roster.verify(shown) }
    const exclusion = judge(this.roster, guest.person, guest.shown)
    if (exclusion) return this.notices.encode(person, exclusion)
    if (connection.status === 'open') this.guests.set(connection, guest)
    return undefined
  }

  refused(notice: Uint8Array): Error {
    return this.notices.hear(notice)
  }

  /** Those that show another person than their connection has proved. A ban on that person would miss the member. */
  impostors(linked: readonly PeerRecord[]): PeerRecord[] {
    const persons = new Map([...this.guests.values()].map(({ key, person }) => [key, person]))
    return linked.filter(({ key, person }) => (persons.get(String(key)) ?? personOf(person)) !== personOf(person))
  }

  /** Compares rosters with every connected peer. Never rejects. */
  catchUp(): Promise<unknown> {
    const exchanges = [...this.guests.keys()].map(connection => this.exchange(connection))
    return within(CATCH_UP_MS, undefined, () => Promise.all(exchanges)).catch(ignore)
  }

  private review(): void {
    for (const [connection, guest] of this.guests) {
      const isIn = !this.roster.membership?.exclusionOf(guest.person, guest.shown)
      const exclusion = isIn ? undefined : judge(this.roster, guest.person, guest.shown)
      if (!exclusion) void this.exchange(connection)
      else {
        this.guests.delete(connection)
        void this.notices.tell(connection, guest.person, exclusion)
        void hangUp(connection)
      }
    }
  }

  private async exchange(connection: Connection): Promise<void> {
    const guest = this.guests.get(connection)
    if (!guest || connection.limits || !this.roster.membership) return
    const run = async (): Promise<void> => {
      while (guest.isOwed && this.guests.has(connection)) {
        guest.isOwed = false
        await this.sync.begin(connection).catch(ignore)
      }
      guest.syncing = undefined
    }
    guest.isOwed = true
    await (guest.syncing ??= run())
  }
}
