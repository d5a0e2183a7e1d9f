import { once } from 'node:events'
import { mkdir, readdir, writeFile } from 'node:fs/promises'
import { createServer, request, type IncomingMessage } from 'node:http'
import { connect, type AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { eventually, namesSeenBy, scratchFolder, startPeer, unlistening } from '../../testing/peers.js'
import { clientFolder, servePage } from './page.js'

type Ask = (
  path: string,
  method?: string,
  headers?: Record<string, string>
) => Promise<IncomingMessage & { body: string }>

/** Not `fetch`, which would tidy the path. */
async function serve(folder: string, invite?: string, base?: string): Promise<Ask> {
  const server = createServer(servePage(folder, () => invite, base)).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  const { port } = server.address() as AddressInfo
  return async (path, method, headers) => {
    const asking = request({ host: '127.0.0.1', port, path, method, headers, agent: false }).end()
    const [response] = (await once(asking, 'response')) as [IncomingMessage]
    return Object.assign(response, { body: await text(response) })
  }
}

async function builtClient(): Promise<string> {
  const root = await scratchFolder()
  const folder = join(root, 'client')
  await mkdir(join(folder, 'assets'), { recursive: true })
  await writeFile(join(folder, 'index.html'), '<p>雪</p>')
  await writeFile(join(folder, 'assets', 'a b.js'), 'run()')
  await writeFile(join(root, 'client-secret.txt'), 'secret')
  await writeFile(join(folder, '.hidden'), 'secret')
  return folder
}

test('files are served with their types, to GET and HEAD only', async () => {
  const ask = await serve(await builtClient(), 'vorld1-abc')
  const page = await ask('/?name=Ada')
  expect(page).toMatchObject({
    statusCode: 200,
    body: '<p>雪</p>',
    headers: { 'content-type': 'text/html; charset=utf-8' }
  })
  expect(await ask('/assets/a%20b.js', 'HEAD')).toMatchObject({
    body: '',
    headers: { 'content-type': 'text/javascript; charset=utf-8', 'content-length': '5' }
  })
  expect((await ask('/', 'GET', { 'if-none-match': page.headers.etag ?? '' })).statusCode).toBe(304)
  expect((await ask('/invite')).body).toBe('vorld1-abc')
  expect((await ask('/', 'POST')).statusCode).toBe(405)
})

test('nothing outside the folder is served', async () => {
  const ask = await serve(await builtClient())
  const paths = [
    '/../client-secret.txt',
    '/%2e%2e%2fclient-secret.txt',
    '/..%5cclient-secret.txt',
    '/.hidden',
    '/assets',
    '/%00'
  ]
  for (const path of paths) expect([path, (await ask(path)).statusCode]).toEqual([path, 404])
  expect((await ask('/%zz')).statusCode).toBe(400)
})

test('the built client is served compressed to those who accept that, and no cache may keep a file unasked', async () => {
  const ask = await serve(clientFolder())
  const scripts = (await readdir(clientFolder(), { recursive: true })).filter(name => name.endsWith('.js'))
  const bytes = { gzip: 0, identity: 0 }
  for (const path of ['/', ...scripts.map(name => `/${name}`)]) {
    for (const encoding of ['gzip', 'identity'] as const) {
      const { headers } = await ask(path, 'HEAD', { 'accept-encoding': encoding })
      expect(headers['content-encoding'] ?? 'identity').toBe(encoding)
      expect(headers).toMatchObject({ 'cache-control': 'no-cache', vary: 'Accept-Encoding' })
      expect(headers['content-type']?.toLowerCase()).toBe(`text/${path === '/' ? 'html' : 'javascript'}; charset=utf-8`)
      bytes[encoding] += Number(headers['content-length'])
    }
  }
  expect(bytes.gzip).toBeLessThan(bytes.identity / 2)
})

test('below a public path, the page is found whether or not the proxy takes that path off', async () => {
  const ask = await serve(await builtClient(), 'vorld1-abc', '/world/')
  for (const path of ['/world/?a', '/']) expect((await ask(path)).body).toBe('<p>雪</p>')
  expect((await ask('/world/invite')).body).toBe('vorld1-abc')
  expect(await ask('/world?a')).toMatchObject({ statusCode: 308, headers: { location: '/world/?a' } })
})

test('a client that is not built says so', async () => {
  const ask = await serve(join(await scratchFolder(), 'missing'))
  expect(await ask('/')).toMatchObject({ statusCode: 503, body: expect.stringContaining('npm run build') })
  expect(clientFolder()).toBe(join(process.cwd(), 'dist', 'client'))
})

test('the page and WebSockets share a port, which outlives a malformed WebSocket and closes on silent ones', async () => {
  const peer = await startPeer({ name: 'host' })
  const url = new URL(peer.url ?? '')
  for (let i = 0; i < 3; i++) expect(await (await fetch(new URL('/invite', url))).text()).toBe(peer.invite)

  const [silent, rude] = [1, 2].map(() => connect(Number(url.port), url.hostname).on('error', () => {}))
  const upgrade = 'Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13'
  rude.write(`GET / HTTP/1.1\r\nHost: x\r\n${upgrade}\r\nSec-WebSocket-Key: ${btoa('0123456789abcdef')}\r\n\r\n`)
  expect(String(await once(rude, 'data'))).toContain('101')
  rude.write(new Uint8Array(16).fill(0xff))
  await once(rude.resume(), 'close')

  const visitor = await startPeer({ invite: url.href }, unlistening)
  await eventually(() => expect(namesSeenBy(visitor)).toEqual(['host']))
  await peer.leave()
  await eventually(() => expect(silent.resume().closed).toBe(true), 5000)
})

test('with servePage off there is no page', async () => {
  expect((await startPeer({ servePage: false })).url).toBeUndefined()
})
