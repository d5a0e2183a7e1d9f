// Patches @libp2p/noise 17.0.3, so that each record is one write. It hands over a record's two bytes of length as a
// buffer of their own, which would travel in a packet of their own.
import type { ConnectionEncrypter, MessageStream } from '@libp2p/interface'
import { noise } from '@libp2p/noise'

function inOnePiece<Wire extends MessageStream>(wire: Wire): Wire {
  const send = wire.send.bind(wire)
  wire.send = data => send(data.subarray())
  return wire
}

export function encryption(components: Parameters<ReturnType<typeof noise>>[0]): ConnectionEncrypter {
  const encrypter = noise()(components)
  return {
    protocol: encrypter.protocol,
    secureInbound: (wire, options) => encrypter.secureInbound(inOnePiece(wire), options),
    secureOutbound: (wire, options) => encrypter.secureOutbound(inOnePiece(wire), options)
  }
}
