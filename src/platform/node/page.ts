// Serves the browser client's static files and a public world's invite, and nothing else.
import { existsSync } from 'node:fs'
import type { RequestListener } from 'node:http'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const HEADERS = { 'cache-control': 'no-cache', 'x-content-type-options': 'nosniff', 'referrer-policy': 'no-referrer' }
const NOT_BUILT = 'This peer is running, but the browser client is not built. Run "npm run build", then reload.\n'

/** It lies at another depth above this file once that is compiled. */
export function packageFolder(): string {
  let folder = dirname(fileURLToPath(import.meta.url))
  while (!existsSync(join(folder, 'package.json')) && dirname(folder) !== folder) folder = dirname(folder)
  return folder
}

export const clientFolder = (): string => join(packageFolder(), 'dist', 'client')

/** Most peers are never asked for a file, so this loads at the first request. */
async function serveFiles(folder: string) {
  const { default: serveCompressed } = await import('express-static-gzip')
  return serveCompressed(folder, { serveStatic: { acceptRanges: false, redirect: false } })
}

/** `base` is the path of the public URL, which a proxy may or may not take off. */
export function servePage(folder: string, invite: () => string | undefined, base = '/'): RequestListener {
  let files: ReturnType<typeof serveFiles> | undefined
  return (request, response) => {
    const say = (status: number, text: string): void => {
      if (response.headersSent) return void response.destroy()
      response.removeHeader('content-encoding')
      const headers = { 'content-type': 'text/plain; charset=utf-8', 'content-length': Buffer.byteLength(text) }
      response.writeHead(status, headers).end(text)
    }
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value)
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      response.setHeader('allow', 'GET, HEAD')
      return say(405, 'Only GET and HEAD.\n')
    }
    const [asked, query] = (request.url ?? '/').split(/(?=\?)/)
    // The page's own links are relative.
    if (`${asked}/` === base) return void response.writeHead(308, { location: base + (query ?? '') }).end()
    const path = asked.startsWith(base) ? asked.slice(base.length - 1) : asked
    request.url = path
    if (path !== '/invite')
      return void (files ??= serveFiles(folder))
        .then(serveFile =>
          serveFile(Object.assign(request, { path: path === '/' ? '/index.html' : path }), response, () =>
            path === '/' ? say(503, NOT_BUILT) : say(404, 'Not found.\n')
          )
        )
        .catch(() => say(500, 'The page cannot be served.\n'))
    const text = invite()
    return text ? say(200, text) : say(404, 'This peer has no invite for everyone.\n')
  }
}
