// What an interface carries beside frames, as measured on Linux. It takes room on an access link, but not under an upload cap.

/** Noise, yamux and the frame's length, on each write. */
const LIBP2P_BYTES = 32
/** IPv4 with TCP and its timestamps, or with UDP, on each packet. */
const TCP_BYTES = 52
const UDP_BYTES = 28
const PACKET_BYTES = 1500
/** Both directions of a connection's opening and close: TCP, multistream-select, Noise, identify and one stream. */
const DIAL_BYTES = 5000
/** Half of a request and its answer, with a stream of their own. */
const DHT_MESSAGE_BYTES = 900

const segmentsOf = (bytes: number): number => Math.ceil((bytes + LIBP2P_BYTES) / (PACKET_BYTES - TCP_BYTES))

export function headersFor(bytes: number, isMulticast: boolean): number {
  if (isMulticast) return UDP_BYTES * Math.ceil(bytes / (PACKET_BYTES - UDP_BYTES))
  return LIBP2P_BYTES + TCP_BYTES * segmentsOf(bytes)
}

/** What the receiver of a write sends back: a bare ACK for every second segment. A reply seldom comes soon enough to carry it. */
export function acksFor(bytes: number, isMulticast: boolean): number {
  return isMulticast ? 0 : TCP_BYTES * Math.ceil(segmentsOf(bytes) / 2)
}

export function upkeepFor(dials: number, dhtMessages: number): number {
  return DIAL_BYTES * dials + DHT_MESSAGE_BYTES * dhtMessages
}
