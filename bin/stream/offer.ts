// A page without WebGL asks those near it for a stream. The answer has no invite: the page brings its own.
import { Messenger } from '../../kit/voice/messenger.js'
import type { Peer } from '../../src/index.js'

export function offerStream(peer: Pick<Peer, 'send' | 'on'>, address: () => string): void {
  const messenger = new Messenger(peer, { 'stream-wanted': [], stream: ['url'] } as const)
  messenger.on('stream-wanted', ({ id }) => {
    try {
      messenger.send(id, 'stream', { url: address() })
    } catch {
      // The page asks again.
    }
  })
}
