// A home router, as a UPnP Internet Gateway Device of version 1 or 2: how it is found, and how it is called.
// @achingbrain/nat-port-mapper would not do: it knows only version 2, and its unmapping names no protocol.
import { createSocket } from 'node:dgram'
import { on, once } from 'node:events'
import { request, type IncomingMessage, type RequestOptions } from 'node:http'
import { parseXml, XmlElement } from '@rgrove/parse-xml'
import { ignore, within } from '../../async/signals.js'
import { isLocal } from '../../net/node/reach.js'

const SSDP = { host: '239.255.255.250', port: 1900 }
const SEARCH_MS = 3000
const SEARCH_AGAIN_MS = 700
const CALL_MS = 3000
const MAX_ANSWER_BYTES = 256 << 10
const SERVICE = /^urn:schemas-upnp-org:service:WAN(IP|PPP)Connection:[12]$/
const SOAP = 'http://schemas.xmlsoap.org/soap'

export interface Gateway {
  /** This machine's address on the router's network. */
  host: string
  /** Resolves to a reader of the answer's fields. */
  call(action: string, fields?: Record<string, string | number>): Promise<(field: string) => string>
}

/** The router has refused a call. */
export class Fault extends Error {
  constructor(readonly code: number) {
    super(`error ${code}`)
  }
}

/** At any depth, and under any namespace. */
function find(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.flatMap(child =>
    child instanceof XmlElement ? (child.name.split(':').at(-1) === name ? [child] : find(child, name)) : []
  )
}

const textIn = (parent: XmlElement, name: string): string => find(parent, name)[0]?.text.trim() ?? ''

function fetchXml(url: URL, options: RequestOptions, body?: string): Promise<XmlElement> {
  return within(CALL_MS, undefined, async signal => {
    const asking = request(url, { ...options, signal, agent: false }).on('error', ignore)
    const [response] = (await once(asking.end(body), 'response')) as [IncomingMessage]
    let text = ''
    for await (const chunk of response.setEncoding('latin1')) {
      text += chunk
      if (text.length > MAX_ANSWER_BYTES) throw new Error('its answer is too long')
    }
    // The parser would take a byte order mark, read as Latin-1, for text.
    return parseXml(text.slice(text.indexOf('<')), { ignoreUndefinedEntities: true }).root!
  })
}

/** The connection that is up, of the router that describes itself at `location`. No other host is ever called. */
export async function gatewayAt(location: URL, host: string): Promise<Gateway | undefined> {
  const description = await fetchXml(location, { localAddress: host })
  const gateways = find(description, 'service').flatMap((service): Gateway[] => {
    const type = textIn(service, 'serviceType')
    const url = new URL(textIn(service, 'controlURL'), textIn(description, 'URLBase') || location)
    if (!SERVICE.test(type) || url.protocol !== 'http:' || url.hostname !== location.hostname) return []
    const call: Gateway['call'] = async (action, fields = {}) => {
      const values = Object.entries(fields).map(([name, value]) => `<${name}>${value}</${name}>`)
      const body =
        `<?xml version="1.0"?><s:Envelope xmlns:s="${SOAP}/envelope/" s:encodingStyle="${SOAP}/encoding/">` +
        `<s:Body><u:${action} xmlns:u="${type}">${values.join('')}</u:${action}></s:Body></s:Envelope>`
      const headers = { 'Content-Type': 'text/xml; charset="utf-8"', SOAPAction: `"${type}#${action}"` }
      const answer = await fetchXml(url, { method: 'POST', headers, localAddress: host }, body)
      if (find(answer, `${action}Response`).length === 0) throw new Fault(Number(textIn(answer, 'errorCode')))
      return field => textIn(answer, field)
    }
    return [{ host, call }]
  })
  // A DSL router lists both kinds of connection, and uses one.
  for (const gateway of gateways.slice(0, 4)) {
    const status = await gateway.call('GetStatusInfo').catch(ignore)
    if (status?.('NewConnectionStatus') === 'Connected') return gateway
  }
  return gateways[0]
}

/** Asks the network of `host` by SSDP. A router of version 2 answers a search for version 1 too. */
export async function searchGateway(host: string): Promise<Gateway | undefined> {
  const socket = createSocket('udp4').on('error', ignore)
  const search = (): void => {
    const target = 'urn:schemas-upnp-org:device:InternetGatewayDevice:1'
    const lines = [
      'M-SEARCH * HTTP/1.1',
      `HOST: ${SSDP.host}:${SSDP.port}`,
      'MAN: "ssdp:discover"',
      'MX: 1',
      `ST: ${target}`
    ]
    socket.send(`${lines.join('\r\n')}\r\n\r\n`, SSDP.port, SSDP.host, ignore)
  }
  const timer = setInterval(search, SEARCH_AGAIN_MS)
  try {
    return await within(SEARCH_MS, undefined, async signal => {
      await once(socket.bind(0, host), 'listening')
      socket.setMulticastInterface(host)
      search()
      for await (const [answer, { address }] of on(socket, 'message', { signal })) {
        const [, location, named] = /^location: *(http:\/\/([\d.]+)(:\d{1,5})?\/\S*)/im.exec(String(answer)) ?? []
        // Whoever answers may name only itself.
        if (named !== address || !isLocal(address) || !URL.canParse(location)) continue
        const gateway = await gatewayAt(new URL(location), host).catch(ignore)
        if (gateway) return gateway
      }
      return undefined
    }).catch(() => undefined)
  } finally {
    clearInterval(timer)
    socket.close()
  }
}
