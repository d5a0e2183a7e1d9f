// Patches @libp2p/webrtc 6.0.33. A dialler waits for its `init` channel to open, and then closes it. But the far end
// closes it too, and if that comes first, as it may on a busy machine, the dialler waits for ever.
import type { Libp2p, Upgrader } from '@libp2p/interface'

interface Muxer {
  onDataChannel(channel: RTCDataChannel, early?: unknown): void
}

/** Has this node leave the closing of that channel to the dialler. */
export function leaveInitToDialler(node: Libp2p): void {
  const { upgrader } = (node as unknown as { components: { upgrader: Upgrader } }).components
  const upgradeInbound = upgrader.upgradeInbound.bind(upgrader)
  upgrader.upgradeInbound = (connection, options) => {
    const factory = options.muxerFactory
    if (factory && 'peerConnection' in factory) {
      const create = factory.createStreamMuxer.bind(factory)
      factory.createStreamMuxer = stream => {
        const muxer = create(stream)
        skipFirstInit(muxer as unknown as Muxer)
        return muxer
      }
    }
    return upgradeInbound(connection, options)
  }
}

function skipFirstInit(muxer: Muxer): void {
  const adopt = muxer.onDataChannel.bind(muxer)
  muxer.onDataChannel = (channel, early) => {
    if (channel.label === 'init') muxer.onDataChannel = adopt
    else adopt(channel, early)
  }
}
