// Serves the browser client's static files and a public world's invite, and nothing else.
import { createReadStream, existsSync } from 'node:fs'
import { realpath, stat } from 'node:fs/promises'
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { dirname, extname, join, sep } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { fileURLToPath } from 'node:url'

const TEXT = 'text/plain; charset=utf-8'
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.txt': TEXT,
  '.json': 'application/json',
  '.map': 'application/json',
  '.webmanifest': 'application/manifest+json',
  '.wasm': 'application/wasm',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.webp': 'image/webp',
  '.ico': 'image/x-icon',
  '.woff2': 'font/woff2',
  '.glb': 'model/gltf-binary'
}
const HEADERS = { 'cache-control': 'no-cache', 'x-content-type-options': 'nosniff', 'referrer-policy': 'no-referrer' }
const NOT_BUILT = 'This peer is running, but the browser client is not built. Run "npm run build", then reload.\n'

/** Found from the package's root, which lies at another depth above this file once it is compiled. */
export function clientFolder(): string {
  let folder = dirname(fileURLToPath(import.meta.url))
  while (!existsSync(join(folder, 'package.json')) && dirname(folder) !== folder) folder = dirname(folder)
  return join(folder, 'dist', 'client')
}

export function servePage(folder: string, invite: () => string | undefined): RequestListener {
  return (request, response) => {
    answer(request, response, folder, invite()).catch(() => response.destroy())
  }
}

async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  folder: string,
  invite?: string
): Promise<void> {
  const say = (status: number, text: string, headers = {}): void => {
    response.writeHead(status, {
      ...HEADERS,
      ...headers,
      'content-type': TEXT,
      'content-length': Buffer.byteLength(text)
    })
    response.end(text)
  }
  if (request.method !== 'GET' && request.method !== 'HEAD')
    return say(405, 'Only GET and HEAD.\n', { allow: 'GET, HEAD' })
  const [path] = (request.url ?? '/').split('?')
  if (path === '/invite') return invite ? say(200, invite) : say(404, 'This peer has no invite for everyone.\n')
  const file = await findFile(folder, path === '/' ? '/index.html' : path)
  if (!file) return path === '/' ? say(503, NOT_BUILT) : say(404, 'Not found.\n')

  const headers = { ...HEADERS, etag: file.etag }
  if (request.headers['if-none-match'] === file.etag) return void response.writeHead(304, headers).end()
  const type = TYPES[extname(file.path)] ?? 'application/octet-stream'
  response.writeHead(200, { ...headers, 'content-type': type, 'content-length': file.size })
  if (request.method === 'HEAD') response.end()
  else await pipeline(createReadStream(file.path), response)
}

/** Undefined unless the path, with symbolic links followed, names a plain file inside the folder. */
async function findFile(
  folder: string,
  urlPath: string
): Promise<{ path: string; size: number; etag: string } | undefined> {
  try {
    const root = await realpath(folder)
    const parts = decodeURIComponent(urlPath).split(/[/\\]/)
    if (parts.some(part => part.startsWith('.'))) return undefined
    const path = await realpath(join(root, ...parts))
    const info = await stat(path)
    if (!path.startsWith(root + sep) || !info.isFile()) return undefined
    return { path, size: info.size, etag: `"${info.size}-${info.mtimeMs}"` }
  } catch {
    return undefined
  }
}
