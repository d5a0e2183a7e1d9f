// Patches libp2p 3.5.2's connections, so that a message is one write. Multistream-select and Noise hand over a length as a
// buffer of its own, which would travel in a packet of its own.
import type { Libp2p, MultiaddrConnection, Upgrader } from '@libp2p/interface'

function inOnePiece(wire: MultiaddrConnection): MultiaddrConnection {
  const send = wire.send.bind(wire)
  wire.send = data => send(data.subarray())
  return wire
}

export function writeWholeMessages(node: Libp2p): void {
  const { upgrader } = (node as unknown as { components: { upgrader: Upgrader } }).components
  const [inbound, outbound] = [upgrader.upgradeInbound.bind(upgrader), upgrader.upgradeOutbound.bind(upgrader)]
  upgrader.upgradeInbound = (wire, options) => inbound(inOnePiece(wire), options)
  upgrader.upgradeOutbound = (wire, options) => outbound(inOnePiece(wire), options)
}
