// Network settings spread by flooding: they are small and seldom change. A world that has none pays nothing.
import type { Connection, Libp2p } from '@libp2p/interface'
import { ignore, within } from '../../async/signals.js'
import { MAX_SETTINGS_BYTES } from '../../rendezvous/messages.js'
import { readUpTo } from '../node/io.js'
import { settingsProtocol } from '../node/protocols.js'
import type { LatestSettings } from './settings.js'

const EXCHANGE_MS = 20_000

export async function exchangeSettings(node: Libp2p, worldId: string, latest: LatestSettings): Promise<void> {
  const protocol = settingsProtocol(worldId)
  const tell = (connection: Connection): void => {
    const { current } = latest
    if (!current || connection.limits) return
    within(EXCHANGE_MS, undefined, async signal => {
      const stream = await connection.newStream(protocol, { signal })
      stream.send(current.bytes)
      await stream.close({ signal })
    }).catch(ignore)
  }
  await node.handle(
    protocol,
    stream =>
      within(EXCHANGE_MS, undefined, async signal => {
        await latest.takeWhenAble(await readUpTo(stream, MAX_SETTINGS_BYTES, signal))
        await stream.close({ signal })
      }),
    { maxInboundStreams: 4 }
  )
  const tellAll = (): void => node.getConnections().forEach(tell)
  node.addEventListener('connection:open', ({ detail }) => tell(detail))
  node.addEventListener('stop', latest.onChange(tellAll))
  tellAll()
}
