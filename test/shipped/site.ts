// A static host that counts what it serves.
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { onTestFinished } from 'vitest'

/** For a bundler that writes no page. */
const PAGE = '<script type="module" src="main.js"></script>'

/** `/served` answers with the gzipped size of all that has been asked for so far. */
export async function serveSite(folder: string): Promise<string> {
  const served: Array<Buffer | string> = []
  const server = createServer(({ url = '/' }, response) => {
    if (url === '/served') return response.end(`${served.reduce((sum, body) => sum + gzipSync(body).length, 0)}`)
    const file = join(folder, url === '/' ? 'index.html' : url)
    if (!existsSync(file) && url !== '/') return response.writeHead(404).end()
    const body = existsSync(file) ? readFileSync(file) : PAGE
    served.push(body)
    return response.writeHead(200, { 'content-type': url === '/' ? 'text/html' : 'text/javascript' }).end(body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`
}
