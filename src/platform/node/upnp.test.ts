// Against a stand-in on loopback. The lab's case `upnp` has a real router, and the search for it.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { gatewayAt } from './upnp-gateway.js'
import { PortMapping } from './upnp.js'

const HOSTS = ['127.0.0.1']
const PORTS = { tcp: 4401, web: 4400, udp: 4400 }
/** It is only ever passed on. */
const OUTSIDE = '11.0.0.1'

type Fields = Record<string, string>
interface Router {
  address?: string
  controlUrl?: string
  refuse?: (fields: Fields) => number | false
}

async function startRouter({ address = OUTSIDE, controlUrl = '/control', refuse }: Router) {
  const table = new Map<string, Fields>()
  const answer = (body: string): string => {
    const action = /<u:(\w+)/.exec(body)?.[1]
    const service = '<serviceType>urn:schemas-upnp-org:service:WANPPPConnection:1</serviceType>'
    if (!action) return `<root><service>${service}<controlURL>${controlUrl}</controlURL></service></root>`
    const fields: Fields = Object.fromEntries([...body.matchAll(/<New(\w+)>([^<]*)/g)].map(match => match.slice(1)))
    const code = action === 'AddPortMapping' && refuse?.(fields)
    if (code) return `<Envelope><errorCode>${code}</errorCode></Envelope>`
    if (action === 'AddPortMapping') table.set(`${fields.Protocol} ${fields.ExternalPort}`, fields)
    if (action === 'DeletePortMapping') table.delete(`${fields.Protocol} ${fields.ExternalPort}`)
    return `<Envelope><u:${action}Response><NewExternalIPAddress>${address}</NewExternalIPAddress></u:${action}Response></Envelope>`
  }
  const server = createServer((request, response) => void text(request).then(body => response.end(answer(body))))
  onTestFinished(() => void server.close())
  await once(server.listen(0, HOSTS[0]), 'listening')
  const location = new URL(`http://${HOSTS[0]}:${(server.address() as AddressInfo).port}/`)
  return { table, mapping: new PortMapping(PORTS, host => gatewayAt(location, host)) }
}

test('a port that is taken gives way to another, which a renewal keeps and unmapping frees', async () => {
  const refuse: Router['refuse'] = ({ Protocol, ExternalPort }) => Protocol === 'TCP' && ExternalPort === '4400' && 718
  const { table, mapping } = await startRouter({ refuse })
  const forwarded = await mapping.renew(HOSTS)
  expect(forwarded).toMatchObject({ host: OUTSIDE, udp: 4400 })
  table.clear()
  expect(await mapping.renew(HOSTS)).toEqual(forwarded)
  expect([...table.keys()]).toEqual([`TCP ${forwarded.web}`, 'UDP 4400'])
  for (const fields of table.values()) expect(fields).toMatchObject({ InternalPort: '4400', LeaseDuration: '600' })
  await mapping.unmap()
  expect(table.size).toBe(0)
})

test('a router that has only permanent leases gets one', async () => {
  const { table, mapping } = await startRouter({ refuse: ({ LeaseDuration }) => LeaseDuration !== '0' && 725 })
  await mapping.renew(HOSTS)
  expect(table.size).toBe(2)
})

test.each<[Router, string]>([
  [{ address: '100.64.0.2' }, 'has the private address 100.64.0.2'],
  [{ address: '\u009b2J' }, 'has no public address'],
  [{ address: '1'.repeat(300_000) }, 'has no public address'],
  [{ refuse: () => 606 }, 'refused to forward port 4400 (error 606)'],
  [{ controlUrl: 'http://127.0.0.2/' }, 'No router answered']
])('fault %# of a router is named, and nothing is mapped', async (router, message) => {
  const { table, mapping } = await startRouter(router)
  await expect(mapping.renew(HOSTS)).rejects.toThrow(message)
  expect(table.size).toBe(0)
})
