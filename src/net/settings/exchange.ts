// Revisions spread by flooding: a peer offers each connection the stamp of its latest, and whoever is behind fetches it.
// A world that has none pays nothing.
import type { Connection, Libp2p, Stream } from '@libp2p/interface'
import { ignore, within } from '../../async/signals.js'
import * as s from '../../wire/schema.js'
import { readUpTo } from '../node/io.js'
import { stamp, stampOf, type Latest, type Stamp } from './latest.js'

const EXCHANGE_MS = 20_000
/** All neighbours offer a scene at once, so each gets this long before the next is asked too. */
const HEAD_START_MS = 1000
const TRIES = 3
const MAX_STAMP_BYTES = 32

export async function spreadRevisions(node: Libp2p, protocol: string, latest: Latest): Promise<void> {
  const [offerProtocol, fetchProtocol] = [`${protocol}/offer`, `${protocol}/fetch`]
  const offers = new WeakMap<Connection, Stamp>()
  let turn = latest.ready

  function offer(connection: Connection): void {
    if (!latest.current || connection.limits) return
    within(EXCHANGE_MS, undefined, async signal => {
      const stream = await connection.newStream(offerProtocol, { signal })
      stream.send(s.encode(stamp, stampOf(latest.current!)))
      await stream.close({ signal })
    }).catch(ignore)
  }

  async function hear(stream: Stream, connection: Connection): Promise<void> {
    const heard = await within(EXCHANGE_MS, undefined, signal => readUpTo(stream, MAX_STAMP_BYTES, signal))
    const isPending = offers.has(connection)
    offers.set(connection, s.decode(stamp, heard))
    if (!isPending) void catchUp(connection)
    await within(EXCHANGE_MS, undefined, signal => stream.close({ signal }))
  }

  async function catchUp(connection: Connection): Promise<void> {
    const isWanted = (): boolean => connection.status === 'open' && latest.isBehind(offers.get(connection)!)
    for (let failures = 0; failures < TRIES && isWanted();) {
      const before = latest.current
      const fetched = turn.then(() => (isWanted() ? fetch(connection) : undefined)).catch(ignore)
      turn = turn.then(() => within(HEAD_START_MS, undefined, () => fetched)).catch(ignore)
      await fetched
      if (latest.current === before) failures++
    }
    offers.delete(connection)
  }

  function fetch(connection: Connection): Promise<void> {
    return within(EXCHANGE_MS, undefined, async signal => {
      const stream = await connection.newStream(fetchProtocol, { signal })
      const bytes = await readUpTo(stream, latest.maxBytes, signal)
      stream.abort(new Error('revision read'))
      latest.take(bytes)
    })
  }

  function give(stream: Stream): Promise<void> {
    if (latest.current) stream.send(latest.current.bytes)
    return within(EXCHANGE_MS, undefined, signal => stream.close({ signal }))
  }

  await node.handle(offerProtocol, hear, { maxInboundStreams: 8 })
  await node.handle(fetchProtocol, give, { maxInboundStreams: 2 })
  const offerAll = (): void => node.getConnections().forEach(offer)
  node.addEventListener('connection:open', ({ detail }) => offer(detail))
  node.addEventListener('stop', latest.onChange(offerAll))
  offerAll()
}
