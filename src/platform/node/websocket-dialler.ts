// How Node opens WebSockets. A stranger's name is dialled only at a public address, and the check is on the very look-up
// that the socket uses, so a name that changes its answer gains nothing.
import { lookup } from 'node:dns'
import type { LookupFunction } from 'node:net'
import { WebSocket as NodeWebSocket } from 'ws'
import { ignore } from '../../async/signals.js'
import { isWebSocket, urlOf } from '../../net/node/addresses.js'
import type { Network } from '../../net/node/node.js'
import { isPublic } from '../../net/node/reach.js'
import type { Dialler } from '../../net/patches/websockets-dial.js'
import { MAX_WEBSOCKET_MESSAGE_BYTES } from '../../net/patches/websockets.js'

export const lookUpPublic: LookupFunction = (name, options, done) =>
  lookup(name, { ...options, all: true }, (error, found) => {
    const allowed = error ? [] : found.filter(({ address }) => isPublic(address))
    if (allowed.length === 0) done(error ?? new Error(`${name} has no public address`), [])
    else if (options.all) done(null, allowed)
    else done(null, allowed[0].address, allowed[0].family)
  })

export const nodeDialler: Dialler = {
  accepts: isWebSocket,
  open(address, reach) {
    const options = { maxPayload: MAX_WEBSOCKET_MESSAGE_BYTES, lookup: reach.mayDial(address) ? lookup : lookUpPublic }
    return new NodeWebSocket(urlOf(address), options)
  }
}

/** A relay that ignores the closing handshake would otherwise keep the process alive for 30 s. */
const CLOSE_MS = 1000

export const openSocket: Network['openSocket'] = (url, maxPayload, isTrusted) => {
  const options = { maxPayload, closeTimeout: CLOSE_MS, lookup: isTrusted ? lookup : lookUpPublic }
  return new NodeWebSocket(url, options).on('error', ignore) as never
}
