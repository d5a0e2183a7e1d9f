// STUN and TURN servers as URLs (RFC 7064 and 7065), with a TURN server's credentials before its host.
import { VorldError } from '../../api/errors.js'

/** An `RTCIceServer`, declared here so that a Node program needs no DOM types. */
export interface IceServer {
  urls: string
  username?: string
  credential?: string
}

/** Browsers throw on a longer user name. */
const MAX_URL_BYTES = 512
const ICE_URL = /^(stuns?|turns?):(?:(\S+)@)?([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?(\?transport=(?:udp|tcp))?$/
/** A user of the TURN REST API is `EXPIRY:NAME`, with a Unix time. Any other ends at the first colon. */
const CREDENTIALS = /^(\d{9,}:.+(?=:.)|[^:]+):(.+)$/

/** The URL is never shown, since it may hold a password. */
function refuse(rule: string): never {
  throw new VorldError('bad-option', `An ICE server ${rule}.`)
}

/** A percent sign that begins no escape stands for itself. */
function decoded(text: string): string {
  try {
    return text.replace(/(%[\da-f]{2})+/gi, decodeURIComponent)
  } catch {
    return refuse('must have its user and password in UTF-8; write a percent sign as %25')
  }
}

/** Turns one of the URLs that `iceServers` takes into what `RTCPeerConnection` takes, or throws `bad-option`. */
export function iceServerOf(url: unknown): IceServer {
  const text = typeof url === 'string' && url.isWellFormed() ? url : ''
  if (new TextEncoder().encode(text).length > MAX_URL_BYTES) refuse(`must be a URL of at most ${MAX_URL_BYTES} bytes`)
  const [, scheme, userInfo, host, port = '', transport = ''] = ICE_URL.exec(text) ?? []
  const credentials = CREDENTIALS.exec(userInfo ?? '')
  if (!scheme || (scheme.startsWith('turn') ? !credentials : userInfo)) {
    refuse('must be stun:HOST:PORT or turn:USER:PASSWORD@HOST:PORT')
  }
  // A browser that is given one bad address makes no connection at all.
  if (!isAddress(host + port)) refuse('must have a valid host, and a port from 1 to 65535')
  // Browsers refuse a STUN URL that names a transport.
  if (!credentials) return { urls: `${scheme}:${host}${port}` }
  const [username, credential] = credentials.slice(1).map(decoded)
  return { urls: `${scheme}:${host}${port}${transport}`, username, credential }
}

function isAddress(hostAndPort: string): boolean {
  try {
    return new URL(`http://${hostAndPort}`).port !== '0'
  } catch {
    return false
  }
}

export const isOverUdp = (url: string): boolean => /^(stun|turn):/.test(url) && !url.endsWith('=tcp')
