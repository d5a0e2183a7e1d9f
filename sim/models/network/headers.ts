// What the transports add to a frame. It is counted apart, and takes no room on a capped uplink.

/** Noise, yamux and the frame's length, on each write. */
const LIBP2P_BYTES = 32
/** IPv4 with TCP and its timestamps, or with UDP, on each packet. */
const TCP_BYTES = 52
const UDP_BYTES = 28
const PACKET_BYTES = 1500

export function headersFor(bytes: number, isMulticast: boolean): number {
  if (isMulticast) return UDP_BYTES * Math.ceil(bytes / (PACKET_BYTES - UDP_BYTES))
  return LIBP2P_BYTES + TCP_BYTES * Math.ceil((bytes + LIBP2P_BYTES) / (PACKET_BYTES - TCP_BYTES))
}
