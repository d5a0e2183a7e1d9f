// Tells a peer why it is kept out, in any world. A notice carries the signed proof, so nobody can bluff a peer into leaving.
import type { Connection, Libp2p } from '@libp2p/interface'
import { Bucket, type PeerRecord } from '../../../overlay/index.js'
import type { VorldError } from '../../api/errors.js'
import { ignore, sharedController, within } from '../../async/signals.js'
import { errorFor, MAX_PROOFS, noticeFor, provenBy, type Notice } from '../../members/exclusion.js'
import { REASONS, type Exclusion } from '../../members/membership.js'
import type { Roster } from '../../members/roster.js'
import { MAX_STATEMENT_BYTES } from '../../members/statements.js'
import { BoundedMap } from '../../model/bounded-map.js'
import type { DecreeBook } from '../../model/keeping.js'
import { personOf } from '../../wire/ids.js'
import * as s from '../../wire/schema.js'
import { peerIdOf } from '../node/addresses.js'
import { holdOpen } from '../node/connections.js'
import { readUpTo } from '../node/io.js'
import { NOTICE_PROTOCOL } from '../node/protocols.js'

const MAX_DECREE_BYTES = 512
const MAX_NOTICE_BYTES = MAX_STATEMENT_BYTES + MAX_PROOFS * (MAX_DECREE_BYTES + 2) + 16
const NOTICE_MS = 3000
const MAX_TOLD = 1024
const HEARING_RATE = { burst: 16, perSecond: 2 }

const layout = s.struct({
  reason: s.choice(REASONS),
  decrees: s.list(s.bytes(MAX_DECREE_BYTES), MAX_PROOFS),
  statements: s.list(s.bytes(MAX_STATEMENT_BYTES), 1)
})

const byNode = new WeakMap<Libp2p, Notices>()

/** For a peer that says it is that person's. */
export async function tellIfBanned(node: Libp2p, connection: Connection, person: Uint8Array): Promise<void> {
  await byNode.get(node)?.tellIfBanned(connection, personOf(person))
}

export class Notices {
  private readonly shutOut = sharedController()
  /** Aborts, with a `VorldError`, once another has proved that this person is out. */
  readonly expelled = this.shutOut.signal
  private book: DecreeBook | undefined
  private node: Libp2p | undefined
  /** Those that came before the disk was read, which may show that a ban is lifted. */
  private readonly early: Notice[] = []
  private readonly hearing = new Bucket(HEARING_RATE)
  /** The persons behind peers that were turned away. The overlay refuses those again without a word. */
  private readonly told = new BoundedMap<string, string>(MAX_TOLD)

  constructor(
    private readonly self: string,
    private readonly roster: Roster | undefined
  ) {}

  async serve(node: Libp2p): Promise<void> {
    byNode.set((this.node = node), this)
    node.addEventListener('connection:open', ({ detail }) => {
      const person = this.told.get(detail.remotePeer.toString())
      if (person) void this.tellIfBanned(detail, person)
    })
    await node.handle(
      NOTICE_PROTOCOL,
      stream =>
        within(NOTICE_MS, undefined, async signal => {
          this.hear(await readUpTo(stream, MAX_NOTICE_BYTES, signal))
          await stream.close({ signal })
        }),
      { maxInboundStreams: 2 }
    )
  }

  use(book: DecreeBook): void {
    this.book = book
    for (const notice of this.early.splice(0)) this.check(notice, book)
  }

  /** The overlay has refused this banned peer. */
  turnedAway({ key, person }: Pick<PeerRecord, 'key' | 'person'>): void {
    const peer = peerIdOf(key)
    this.told.set(peer.toString(), personOf(person))
    for (const connection of this.node!.getConnections(peer)) void this.tellIfBanned(connection, personOf(person))
  }

  async tellIfBanned(connection: Connection, person: string): Promise<void> {
    if (this.book?.inForce.banned.has(person)) await this.tell(connection, person, { reason: 'banned' })
  }

  /** Never rejects. The connection is not hung up before it ends. */
  tell(connection: Connection, person: string, exclusion: Exclusion): Promise<void> {
    const telling = within(NOTICE_MS, undefined, async signal => {
      const stream = await connection.newStream(NOTICE_PROTOCOL, { signal })
      stream.send(this.encode(person, exclusion))
      await Promise.all([stream.close({ signal }), readUpTo(stream, 1, signal)])
    }).catch(ignore)
    holdOpen(connection, telling)
    return telling
  }

  encode(person: string, exclusion: Exclusion): Uint8Array {
    return s.encode(layout, noticeFor(person, exclusion, this.book))
  }

  /** Returns what the notice claims. Throws `Malformed`. */
  hear(bytes: Uint8Array): VorldError {
    const notice = s.decode(layout, bytes)
    if (this.book) this.check(notice, this.book)
    else if (this.early.length < HEARING_RATE.burst) this.early.push(notice)
    return errorFor({ reason: notice.reason })
  }

  private check(notice: Notice, book: DecreeBook): void {
    if (this.expelled.aborted || !this.hearing.take(performance.now())) return
    const error = provenBy(notice, this.self, book, this.roster)
    if (error) this.shutOut.abort(error)
  }
}
