// A Nostr relay on one of the lab's hosts. It is behind TLS, since a page on HTTPS may use no other.
import { once } from 'node:events'
import { connect } from 'node:net'
import { pipeline } from 'node:stream'
import { createServer } from 'node:tls'
import { startRelay } from '../bench/harness/nostr-relay.js'
import { ownSettings, serve } from './members.js'

const { port } = await startRelay()
const server = createServer({ ...ownSettings<Record<'key' | 'cert', string>>(), noDelay: true }, socket =>
  pipeline(socket, connect({ host: '127.0.0.1', port, noDelay: true }), socket, () => {})
)
await once(server.listen(443), 'listening')
serve({}, {})
