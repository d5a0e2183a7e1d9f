// The thin page, and the two requests by which it becomes a viewer. They share the port of the stream's peer.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { join } from 'node:path'
import { z } from 'zod'
import { servePage } from '../../src/platform/node/page.js'
import { messageOf, warn } from '../terminal/printable.js'
import { checkOrigin, Refusal } from './admission.js'
import { pagesFolder } from './chromium/tabs.js'
import { parsed, SIZE } from './input.js'
import type { Application, News } from './pages/messages.js'
import type { Seats } from './seats.js'
import type { Viewer } from './viewer.js'

const MAX_BODY_BYTES = 32_768
const POLICY =
  "default-src 'self'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
/** A proxy must pass each line on at once. */
const UNBUFFERED = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' }

const APPLICATION = z.strictObject({ ...SIZE, hasTouch: z.boolean(), invite: z.string() })
const ANSWER = z.strictObject({ sdp: z.string() })

export interface Stream {
  /** Of the thin page. */
  readonly address: string
  seats: Pick<Seats, 'find' | 'settle'>
  admit(application: Application, tell: (news: News) => void): ReturnType<Seats['take']>
}

async function bodyOf<Value>(request: IncomingMessage, shape: z.ZodType<Value>): Promise<Value> {
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    throw new Refusal(413, `A request must state its length, of at most ${MAX_BODY_BYTES} bytes.`)
  const value = parsed(shape, Buffer.concat(await request.toArray().catch(() => [])).toString())
  if (value === undefined) throw new Refusal(400, 'This request is not valid.')
  return value
}

async function visit(stream: Stream, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const application = await bodyOf(request, APPLICATION)
  await stream.seats.settle()
  if (response.closed) return
  const { viewer, left } = stream.admit(application, news => {
    response.write(`${JSON.stringify(news)}\n`)
    // Its reader has stopped reading.
    if (response.writableLength > 32 * MAX_BODY_BYTES) response.destroy()
  })
  response.on('close', () => viewer.end('Its page was closed.'))
  response.writeHead(200, UNBUFFERED).flushHeaders()
  await left
  response.end()
}

async function answer(viewer: Viewer | undefined, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!viewer) throw new Refusal(404, 'There is no such viewer.')
  viewer.answer((await bodyOf(request, ANSWER)).sdp)
  response.writeHead(204).end()
}

/** `current` is undefined until the peer is in the world. `base` is the path of the public URL. */
export function serveStream(current: () => Stream | undefined, base?: string): RequestListener {
  const page = servePage(join(pagesFolder(), 'public'), () => undefined, base)

  const post = async (id: string | undefined, request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const stream = current()
    if (!stream) throw new Refusal(503, 'This stream is still joining its world. Try again shortly.')
    checkOrigin(request.headers, stream.address)
    return id ? answer(stream.seats.find(id), request, response) : visit(stream, request, response)
  }

  return (request, response) => {
    const path = request.method === 'POST' && /\/viewers(?:\/([\w-]+))?$/.exec(request.url!)
    if (!path) return page(request, response.setHeader('content-security-policy', POLICY))
    post(path[1], request, response).catch((error: unknown) => {
      if (!(error instanceof Refusal)) warn(`a viewer could not be let in: ${messageOf(error)}`)
      const { status, message } = error instanceof Refusal ? error : new Refusal(500, 'The stream did not start.')
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' }).end(message)
    })
  }
}
