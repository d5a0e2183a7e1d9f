// How a page opens WebSockets. One on HTTPS may open no plain ones, but the peer that serves it takes secure ones on the
// same port, under the certificate that the visitor has accepted, by whichever name or address the visitor came.
import type { Multiaddr } from '@multiformats/multiaddr'
import { isWebSocket, transportOf, urlOf } from '../../net/node/addresses.js'
import type { Dialler } from '../../net/patches/websockets-dial.js'

const isForbidden = (address: Multiaddr): boolean =>
  location.protocol === 'https:' && transportOf(address) === 'websockets'

/** Whether the address is dialled on the server of this page. The handshake then shows whether that is the right peer. */
export function leadsToOrigin(address: Multiaddr): boolean {
  if (!isForbidden(address)) return isWebSocket(address) && urlOf(address).host === location.host
  return address.getComponents()[1].value === (location.port || '443')
}

export const pageDialler: Dialler = {
  accepts: address => (isForbidden(address) ? leadsToOrigin(address) : isWebSocket(address)),
  open: address => new WebSocket(isForbidden(address) ? `wss://${location.host}/` : urlOf(address))
}
