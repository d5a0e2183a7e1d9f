// The only way out for a viewer's Chromium, apart from WebRTC. It serves the two tabs' pages itself, tunnels to the
// world's peers and relays, and refuses all else.
import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener } from 'node:http'
import { connect, type AddressInfo, type LookupFunction } from 'node:net'
import type { Duplex } from 'node:stream'
import { ignore } from '../../../src/async/signals.js'
import { hostIn } from '../../../src/net/node/addresses.js'
import { clientFolder, servePage } from '../../../src/platform/node/page.js'

/** Both are secure contexts. A page's voice takes the second for a public host, and then calls no private address. */
export const PAGE_ORIGINS = { private: 'http://localhost', public: 'http://vorld.localhost' }
export const SENDER_ORIGIN = 'http://sender.localhost'

/** What is not listed is forbidden: pop-ups, downloads, printing and other dialogs, and other programs' URLs. */
const PAGE_POLICY = "sandbox allow-scripts allow-same-origin allow-forms; form-action 'none'; frame-src 'none'"
const DENIED_FEATURES =
  'camera microphone display-capture clipboard-read clipboard-write geolocation fullscreen usb serial hid midi'
const PAGE_HEADERS = new Map([
  ['content-security-policy', PAGE_POLICY],
  ['permissions-policy', DENIED_FEATURES.replace(/\S+/g, '$&=()').replaceAll(' ', ', ')]
])

export interface Proxy {
  port: number
  close(): void
}

/** `lookUpFor` gives nothing for a host that may not be reached. */
export async function startProxy(
  lookUpFor: (host: string, port: number) => Promise<LookupFunction | undefined>
): Promise<Proxy> {
  const page = servePage(clientFolder(), () => undefined)

  const serve: RequestListener = (request, response) => {
    const { origin = '', pathname } = URL.parse(request.url!) ?? {}
    if (origin === SENDER_ORIGIN) return void response.writeHead(200, { 'content-type': 'text/html' }).end()
    // The service worker would copy the whole page into a profile that is about to go.
    if (!Object.values(PAGE_ORIGINS).includes(origin) || pathname === '/sw.js')
      return void response.writeHead(403).end()
    page(Object.assign(request, { url: pathname }), response.setHeaders(PAGE_HEADERS))
  }

  const tunnel = async ({ url }: IncomingMessage, near: Duplex, head: Buffer): Promise<void> => {
    const target = new URL(`http://${url}`)
    const [host, port] = [hostIn(target), Number(target.port || 80)]
    const lookup = await lookUpFor(host, port)
    if (!lookup) return void near.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    if (near.destroyed) return
    const far = connect({ host, port, lookup, noDelay: true }).on('error', ignore)
    near.on('close', () => far.destroy())
    far.on('close', () => near.end())
    await once(far, 'connect')
    near.write('HTTP/1.1 200 OK\r\n\r\n')
    far.write(head)
    near.pipe(far).pipe(near)
  }

  const server = createServer(serve).on('connect', (request, near, head) => {
    tunnel(request, near.on('error', ignore), head).catch(() => near.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { port: (server.address() as AddressInfo).port, close: () => void server.close() }
}
