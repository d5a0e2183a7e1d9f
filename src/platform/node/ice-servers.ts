// node-datachannel reaches STUN and TURN servers over UDP alone. It ignores the others, or throws at every connection.
import { BoundedMap } from '../../model/bounded-map.js'
import { isOverUdp } from '../../net/node/ice-servers.js'
import { isLoopback, reachableHosts } from './ports.js'

const MAX_WARNED = 64
/** The peers of one process, such as bots, share their servers. */
const warned = new BoundedMap<string, true>(MAX_WARNED)

/** The servers that node-datachannel can use, in the form that it needs. Warns once of the rest. */
function forNodeDataChannel(servers: readonly RTCIceServer[]): RTCIceServer[] {
  const all = servers.flatMap(server => [server.urls].flat().map(url => ({ ...server, urls: url })))
  const skipped = all.map(({ urls }) => urls).filter(url => !isOverUdp(url) && !warned.has(url))
  for (const url of skipped) warned.set(url, true)
  if (skipped.length > 0) {
    process.emitWarning(`Vorld skips ${skipped.join(' and ')}: in Node, STUN and TURN work only over UDP.`)
  }
  // It pastes the credentials into a URL as they are, and then parses and decodes that.
  return all
    .filter(({ urls }) => isOverUdp(urls))
    .map(({ urls, username, credential }) =>
      username && credential
        ? { urls, username: encodeURIComponent(username), credential: encodeURIComponent(credential) }
        : { urls }
    )
}

/** Left alone, ICE would listen on every interface. It keeps to the user's host, or to loopback until it must go outward. */
export function iceConfiguration(
  host: string | undefined,
  { iceServers, isOutward }: { iceServers: readonly RTCIceServer[]; isOutward: boolean }
): RTCConfiguration & { bindAddress?: string } {
  const wanted = host ?? (isOutward ? '0.0.0.0' : '127.0.0.1')
  const [first] = reachableHosts(wanted)
  const isBound = first === wanted || isLoopback(first)
  return { iceServers: forNodeDataChannel(iceServers), ...(isBound && { bindAddress: first }) }
}
