// The library alone in real Chromium, on blank pages of this machine.
import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { fileURLToPath } from 'node:url'
import type { Page } from 'playwright-core'
import { build, type Rolldown } from 'vite'
import { onTestFinished } from 'vitest'
import { trimForBrowsers } from '../../scripts/bundle/trim.js'
import type * as Library from '../browser.js'
import { newProfile } from './browser.js'
import { trustedCertificate } from '../../experiments/bench/harness/certificates.js'

declare global {
  const library: typeof Library
  var peer: Library.Peer
  /** Every RTCPeerConnection that the page has made. */
  var made: Array<WeakRef<RTCPeerConnection>>
}

const LIBRARY = new URL('../browser.ts', import.meta.url)
const bundles = new Map<URL, Promise<string>>()

async function bundle(entry: URL): Promise<string> {
  const lib = {
    entry: fileURLToPath(entry),
    name: 'library',
    formats: ['iife' as const]
  }
  // Only React's development build mounts twice in StrictMode.
  const define = { 'process.env.NODE_ENV': '"development"' }
  const built = await build({
    configFile: false,
    logLevel: 'error',
    define,
    plugins: [trimForBrowsers()],
    build: { lib, write: false, minify: false }
  })
  return (built as Rolldown.RolldownOutput[])[0].output[0].code
}

function watchPeerConnections(): void {
  globalThis.made = []
  globalThis.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(configuration?: RTCConfiguration) {
      super(configuration)
      made.push(new WeakRef(this))
    }
  }
}

/**
 * `origin` has no port, and what `entry` exports is the global `library`. Returns a function that opens a tab there,
 * always in the same profile.
 */
export async function startChromium(origin: string, entry = LIBRARY): Promise<() => Promise<Page>> {
  if (!bundles.has(entry)) bundles.set(entry, bundle(entry))
  const script = await bundles.get(entry)
  const serve: RequestListener = ({ url }, response) => {
    response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript; charset=utf-8')
    response.end(url === '/' ? '<script src="library.js"></script>' : script)
  }
  const { protocol, hostname } = new URL(origin)
  const server =
    protocol === 'https:' ? createSecureServer(await trustedCertificate(hostname), serve) : createServer(serve)
  await once(server.listen(0, '127.0.0.1'), 'listening')

  onTestFinished(() => void server.close())
  const profile = await newProfile({})
  await profile.addInitScript(watchPeerConnections)
  return async () => {
    const page = await profile.newPage()
    await page.goto(`${origin}:${(server.address() as AddressInfo).port}/`)
    return page
  }
}

/** Resolves to the peer's id. */
export function enterIn(page: Page, options: Omit<Library.EnterOptions, 'signal'>): Promise<string> {
  return page.evaluate(async options => (globalThis.peer = await library.enterWorld(options)).id, options)
}
