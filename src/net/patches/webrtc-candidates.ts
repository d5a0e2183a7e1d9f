// Patches @libp2p/webrtc 6.0.33, whose dialler sends its candidates before it has the answer. The far end's checks may then be
// in already, so that node-datachannel's own thread verifies DTLS before the answer's fingerprint is stored, and gives up.
import type { Stream, StreamMiddleware } from '@libp2p/interface'

export const SIGNALLING_PROTOCOL = '/webrtc-signaling/0.0.1'

interface Components {
  registrar: { use(protocol: string, middleware: StreamMiddleware[]): void }
}

/** A libp2p service. */
export function candidatesAfterAnswer({ registrar }: Components): object {
  const middleware: StreamMiddleware = (stream, connection, next) => {
    if (stream.direction === 'outbound') holdAfterOffer(stream)
    next(stream, connection)
  }
  registrar.use(SIGNALLING_PROTOCOL, [middleware])
  return {}
}

function holdAfterOffer(stream: Stream): void {
  const send = stream.send.bind(stream)
  const held: Array<Parameters<Stream['send']>[0]> = []
  stream.send = offer => {
    stream.send = candidate => held.push(candidate) > 0
    return send(offer)
  }
  const release = (): void => {
    stream.send = send
    if (stream.writeStatus === 'writable') held.forEach(send)
  }
  // The library applies the answer within this turn.
  stream.addEventListener('message', () => setImmediate(release), { once: true })
}
