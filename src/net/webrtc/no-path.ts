// Says why two peers that have exchanged signals may fail to connect, from what their STUN and TURN servers gave them.
import type { Description } from './description.js'

/** `urls` are the servers that this end asked. */
export function whyNoPath(urls: readonly string[], ends: ReadonlyArray<Pick<Description, 'candidates'>>): string {
  const types = ends.flatMap(({ candidates }) => candidates.map(({ type }) => type))
  if (types.includes('relay')) return 'Even the TURN server did not help, so a firewall may be blocking UDP.'
  if (urls.some(url => url.startsWith('turn'))) return 'The TURN server is down, or refuses its user and password.'
  if (types.includes('srflx'))
    return "One of the two networks is so strict that it needs a TURN server, which the world's founder can name."
  if (urls.length > 0) return 'The STUN server does not answer.'
  return "Peers on different networks need a STUN server, which the world's founder can name."
}
