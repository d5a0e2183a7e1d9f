// The ways from a page on HTTPS to a Node peer, in a Chromium that does not allow WebRTC-direct.
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { request as forward, type RequestListener } from 'node:http'
import { createServer, type Server } from 'node:https'
import { connect, type AddressInfo } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import type { Page } from 'playwright-core'
import { expect, onTestFinished, test, vi } from 'vitest'
import { proceedTo, trustedCertificate } from '../experiments/bench/harness/certificates.js'
import { clientFolder, servePage } from '../src/platform/node/page.js'
import { addBrowserFlags } from '../src/testing/browser.js'
import { entered, namesInView, newVisitor } from './pages.js'
import { freePort, scratchFolder, vorld } from './processes.js'
import { startPeer } from './rpc-peer.js'

addBrowserFlags('--force-fieldtrials=WebRTC-NoSdpMangleUfrag/Enabled/')

const tls = await trustedCertificate('localhost')
const newPage = async (): Promise<Page> => (await newVisitor({ hasWebGl: false })).newPage()
const portOf = (server: Server): number => (server.address() as AddressInfo).port

async function serve(listener: RequestListener): Promise<Server> {
  const server = createServer(tls, listener).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return server
}

async function startStaticHost(): Promise<string> {
  return `https://static.test:${portOf(await serve(servePage(clientFolder(), () => undefined)))}/`
}

/** Ends TLS for all below /world/, and adds no header. It takes that path off a page's requests, and not off a WebSocket's. */
async function startProxy(port: number): Promise<string> {
  const server = await serve(({ url = '', headers }, response) => {
    if (!url.startsWith('/world/')) return void response.writeHead(404).end()
    forward({ host: '127.0.0.1', port, path: url.slice('/world'.length), headers }, answer =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers))
    )
      .on('error', () => response.destroy())
      .end()
  })
  server.on('upgrade', ({ url, headers }, socket) => {
    if (url !== '/world/') return void socket.end('HTTP/1.1 404 Not Found\r\n\r\n')
    const peer = connect(port, '127.0.0.1')
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`)
    peer.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`)
    pipeline(socket, peer, socket, () => {})
  })
  return `https://localhost:${portOf(server)}/world`
}

/** The flags of a peer with this certificate. Peers that are started later trust it. */
function certify(): string[] {
  const folder = scratchFolder()
  const [cert, key] = ['cert.pem', 'key.pem'].map(name => join(folder, name))
  writeFileSync(cert, tls.cert)
  writeFileSync(key, tls.key)
  vi.stubEnv('NODE_EXTRA_CA_CERTS', cert)
  onTestFinished(() => void vi.unstubAllEnvs())
  return ['--tls-cert', cert, '--tls-key', key]
}

async function expectHostSeen(page: Page): Promise<void> {
  await entered(page)
  await expect.poll(() => namesInView(page)).toContain('host')
}

test('a visitor proceeds to an --https link once and joins there, and a static page says why it cannot', async () => {
  const flags = ['--data', scratchFolder(), '--name', 'host']
  const plain = await startPeer(flags)
  await plain.stop('SIGTERM')
  const secure = await startPeer([...flags, '--https'])
  expect(secure.ready.invite).toBe(plain.ready.invite)
  const page = await newPage()
  await proceedTo(page, secure.ready.url)
  await expectHostSeen(page)

  await secure.stop('SIGTERM')
  await startPeer([...flags, '--https'])
  await page.reload()
  await expectHostSeen(page)

  await page.goto(`${await startStaticHost()}#${plain.ready.invite}`)
  await expect.poll(() => page.innerText('#door')).toContain('This browser does not allow WebRTC-direct')
})

test.each(['a certificate of its own', 'a proxy'])(
  'with %s, a peer takes its page, a static page and Node',
  async way => {
    const [port, own] = [await freePort(), certify()]
    const url = way === 'a proxy' ? await startProxy(port) : `https://localhost:${port}`
    const flags = ['--name', 'host', '--host', '127.0.0.1', '--port', String(port), '--public-url', url]
    const host = await startPeer(way === 'a proxy' ? flags : [...flags, ...own])
    expect(host.ready.url).toBe(`${url}/#${host.ready.invite}`)

    const [page, guest] = await Promise.all([newPage(), startPeer(['--join', host.ready.url])])
    await expect.poll(() => guest.namesInView()).toEqual(['host'])
    expect((await guest.call('stats')).result).toMatchObject({ transports: { 'secure-websockets': 1 } })
    await page.goto(`${url}/`)
    await expectHostSeen(page)
    await page.goto(`${await startStaticHost()}#${await page.evaluate(() => window.vorld.invite)}`)
    await expectHostSeen(page)
  }
)

test('the doctor tries a public URL, and names what is wrong with it', async () => {
  const examine = async (path = ''): Promise<string> => {
    const port = await freePort()
    const url = (await startProxy(port)) + path
    const { stdout, stderr } = await vorld('doctor', '--port', String(port), '--public-url', url)
    return stdout + stderr
  }
  expect(await examine()).toMatch(/The certificate at localhost:\d+ is not accepted/)
  certify()
  const [right, wrong] = await Promise.all([examine(), examine('/other')])
  expect(right).toContain('leads to this peer')
  expect(wrong).toContain('passes no WebSocket on')
})
