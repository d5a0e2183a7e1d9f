// Patches @libp2p/yamux 8.0.3, to renew a stream's window only once half of it is used. It would answer every message
// with a packet.
import type { StreamMuxerFactory } from '@libp2p/interface'
import { yamux } from '@libp2p/yamux'

/** In earlier states an update also opens or accepts the stream. */
const ESTABLISHED = 3

interface Insides {
  _newStream(...args: unknown[]): {
    state: number
    recvWindow: number
    recvWindowCapacity: number
    sendWindowUpdate(): void
  }
}

function renewLazily(insides: Insides): void {
  const createStream = insides._newStream.bind(insides)
  insides._newStream = (...args) => {
    const stream = createStream(...args)
    const renew = stream.sendWindowUpdate.bind(stream)
    stream.sendWindowUpdate = () => {
      if (stream.state !== ESTABLISHED || stream.recvWindowCapacity <= stream.recvWindow / 2) renew()
    }
    return stream
  }
}

export function muxing(): StreamMuxerFactory {
  // The overlay has heartbeats of its own, and these would cut off a peer that paused.
  const factory = yamux({ enableKeepAlive: false })()
  const createMuxer = factory.createStreamMuxer.bind(factory)
  factory.createStreamMuxer = connection => {
    const muxer = createMuxer(connection)
    renewLazily(muxer as unknown as Insides)
    return muxer
  }
  return factory
}
