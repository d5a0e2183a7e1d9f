// The options that say where a Node peer listens and how others reach it, checked against each other.
import { isIP, isIPv4 } from 'node:net'
import { MAX_ADDRESS_BYTES } from '../../../overlay/index.js'
import { refuse } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import { addressAt, transportOf } from '../../net/node/addresses.js'
import type { ListenOptions } from '../platform.js'
import { isLoopback } from './ports.js'

export interface Listening extends Omit<ListenOptions, 'publicUrl'> {
  host: string
  /** Its path ends in a slash. */
  publicUrl?: URL
}

const isAddress = (text: string): boolean => isIP(text) !== 0 && !text.includes('%')

function forbid(isWrong: unknown, message: string): void {
  if (isWrong) throw new VorldError('bad-option', message)
}

function checkedUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined
  const isPlain = url?.protocol === 'https:' && url.href === url.origin + url.pathname
  // The URL is not shown, since it may hold a password.
  if (!isPlain) throw new VorldError('bad-option', 'The public URL must be https://HOST[:PORT][/PATH], and no more.')
  if (!url.pathname.endsWith('/')) url.pathname += '/'
  forbid(!transportOf(addressAt(url)), "The public URL's host must be a DNS name or an IP address.")
  forbid(addressAt(url).bytes.length > MAX_ADDRESS_BYTES, 'The public URL is too long; 150 characters always fit.')
  return url
}

export function checkedListening(options: ListenOptions): Listening {
  const { host = '127.0.0.1', port, https, announce, publicUrl, tls, trustProxy, upnp } = options
  if (!isAddress(host)) refuse('The host', 'an IP address such as 127.0.0.1 or 0.0.0.0', host)
  if (trustProxy !== undefined && !isAddress(trustProxy))
    refuse('The trusted proxy', 'the IP address from which it connects', trustProxy)
  if (announce !== undefined && (!isAddress(announce) || /^[0.:]+$/.test(announce)))
    refuse('The announced address', 'the IP address at which others reach you', announce)
  forbid(
    announce && (!port || !options.host),
    'Announcing an address needs the port that is forwarded, and a host such as 0.0.0.0.'
  )
  forbid(upnp && announce, 'UPnP finds the address to announce; give one or the other.')
  forbid(
    upnp && (!isIPv4(host) || isLoopback(host)),
    'UPnP needs a host that the router can reach by IPv4, such as 0.0.0.0.'
  )
  forbid(publicUrl && !port, 'A public URL needs the port on this machine that it leads to.')
  forbid(tls && !publicUrl, 'A certificate of your own needs the public URL that it is for.')
  forbid(tls && !options.host, 'A certificate of your own needs a host to listen on, such as 0.0.0.0.')
  forbid(tls && https, 'Give a certificate of your own, or https for a self-signed one, not both.')
  return { ...options, host, publicUrl: publicUrl === undefined ? undefined : checkedUrl(publicUrl) }
}
