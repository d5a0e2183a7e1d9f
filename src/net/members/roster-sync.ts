// Anti-entropy for the roster. Two peers compare one hash, then those of 128 buckets, and exchange the buckets that differ.
import type { Connection, Stream } from '@libp2p/interface'
import { lpStream } from '@libp2p/utils'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { within } from '../../async/signals.js'
import type { Roster } from '../../members/roster.js'
import { statementList, type Statement } from '../../members/statements.js'
import { groupBy } from '../../model/lists.js'
import { hashOfId, idFrom } from '../../wire/ids.js'
import * as s from '../../wire/schema.js'
import { ROSTER_PROTOCOL } from '../node/protocols.js'

const BUCKETS = 128
const MAX_MESSAGE_BYTES = 2 << 20
const SYNC_MS = 60_000
/** A browser takes a millisecond or two for each, and must go on drawing. */
const VERIFIED_AT_ONCE = 32

/** Not the reconciler's sums: a banned member could find a certificate whose 32 bits hide its revocation. */
const hashes = s.list(s.optional(s.id), BUCKETS)

const hashOf = (ids: string[]): string => idFrom(utf8ToBytes(ids.sort().join()))

interface Summary {
  root: string
  buckets: Array<{ hash: string | undefined; held: Statement[] }>
}

export class RosterSync {
  private summary: Summary | undefined

  constructor(private readonly roster: Roster) {
    roster.onChange(() => (this.summary = undefined))
  }

  /** Resolves once both ends have taken what the other had. */
  begin(connection: Connection): Promise<void> {
    return within(SYNC_MS, undefined, async signal =>
      this.exchange(await connection.newStream(ROSTER_PROTOCOL, { signal }), signal)
    )
  }

  answer(stream: Stream): Promise<void> {
    return within(SYNC_MS, undefined, signal => this.exchange(stream, signal))
  }

  private async exchange(stream: Stream, signal: AbortSignal): Promise<void> {
    const messages = lpStream(stream, { maxDataLength: MAX_MESSAGE_BYTES, maxBufferSize: 2 * MAX_MESSAGE_BYTES })
    const swap = async <T>(shape: s.Shape<T>, own: T): Promise<T> => {
      const [theirs] = await Promise.all([messages.read({ signal }), messages.write(s.encode(shape, own), { signal })])
      return s.decode(shape, theirs.slice())
    }
    try {
      const { root, buckets } = (this.summary ??= this.summarise())
      if ((await swap(s.id, root)) !== root) {
        const own = buckets.map(({ hash }) => hash)
        const theirs = await swap(hashes, own)
        const differing = buckets.flatMap(({ hash, held }, index) => (hash === theirs[index] ? [] : held))
        const sent = differing.map(({ bytes }) => bytes)
        await this.take(await swap(statementList, sent), signal)
        await swap(s.flag, true)
      }
      await stream.close({ signal })
    } catch (error) {
      stream.abort(error as Error)
      throw error
    }
  }

  /** All at once, since one may rest on another. */
  private async take(list: readonly Uint8Array[], signal: AbortSignal): Promise<void> {
    const [verified, genuine] = [new Array<Statement>(), new Set<string>()]
    for (let at = 0; at < list.length; at += VERIFIED_AT_ONCE) {
      if (at > 0) await new Promise(resolve => setTimeout(resolve))
      signal.throwIfAborted()
      verified.push(...this.roster.verify(list.slice(at, at + VERIFIED_AT_ONCE), genuine))
    }
    this.roster.take(verified)
  }

  private summarise(): Summary {
    const { all } = this.roster
    const groups = groupBy(all, ({ id }) => hashOfId(id) & (BUCKETS - 1))
    const buckets = Array.from({ length: BUCKETS }, (_, index) => {
      const held = groups.get(index)
      return { hash: held && hashOf(held.map(({ id }) => id)), held: held ?? [] }
    })
    return { root: hashOf(all.map(({ id }) => id)), buckets }
  }
}
