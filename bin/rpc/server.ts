// JSON-RPC 2.0, one message a line. Knows nothing of worlds.
import { once } from 'node:events'
import type { Writable } from 'node:stream'
import { LosslessNumber, parse as parseExactly } from 'lossless-json'
import { z } from 'zod'
import { INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR, RpcError, TIMED_OUT } from './errors.js'
import { readLines } from './lines.js'

const MAX_LINE_BYTES = 1 << 20
const MAX_BATCH_CALLS = 256
/** Past this many unanswered lines, input waits. */
const MAX_OPEN_LINES = 1024
/** Past this much unread output, notifications are dropped. */
const MAX_BACKLOG_BYTES = 4 << 20
/** Every call is answered within 30 s; this leaves room for a busy machine. */
const CALL_LIMIT_MS = 25_000

/** Legal in a JSON string, but some line readers split at them and terminals obey them. */
const RISKY_CHARACTERS = /[\u007f-\u009f\u2028\u2029]/g

const Id = z.union([z.string(), z.number(), z.instanceof(LosslessNumber), z.null()])
const HasId = z.object({ id: Id })
const Request = z.object({
  jsonrpc: z.literal('2.0'),
  method: z.string(),
  id: Id.optional(),
  // Some clients send null for none.
  params: z.custom(value => typeof value === 'object').optional()
})

export type Method = (params: unknown) => unknown
export type Methods = ReadonlyMap<string, Method>

export interface Channel {
  input: AsyncIterable<Uint8Array>
  output: Writable
  /** Hears of failed notifications, which JSON-RPC forbids answering. */
  warn: (text: string) => void
}

/** A result that its method has encoded itself. */
export class JsonText {
  constructor(readonly value: string) {}
}

function jsonOf(message: object): string {
  if (Array.isArray(message)) return `[${message.map(jsonOf).join()}]`
  const textOf = (part: unknown): string =>
    part instanceof JsonText || part instanceof LosslessNumber ? part.value : JSON.stringify(part)
  const fields = Object.entries(message).map(([name, part]) => `"${name}":${textOf(part)}`)
  return `{${fields.join()}}`
}

/** An id that a double may not hold keeps its digits. Parameters stay plain numbers. */
function parse(text: string): unknown {
  const message: unknown = JSON.parse(text)
  const requestsOf = (parsed: unknown): Array<{ id?: unknown } | null> =>
    [parsed].flat() as Array<{ id?: unknown } | null>
  let exact: ReturnType<typeof requestsOf> | undefined
  for (const [index, request] of requestsOf(message).entries()) {
    if (typeof request?.id !== 'number' || Number.isSafeInteger(request.id)) continue
    exact ??= requestsOf(parseExactly(text, null, { onDuplicateKey: ({ newValue }) => newValue }))
    request.id = exact[index]!.id
  }
  return message
}

function write(output: Writable, message: object): void {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  output.write(`${jsonOf(message).replace(RISKY_CHARACTERS, escape)}\n`)
}

function failure(id: z.infer<typeof Id>, { code, message, data }: RpcError): object {
  return { jsonrpc: '2.0', id, error: { code, message, data } }
}

function invalid(why: string, id: z.infer<typeof Id> = null): object {
  return failure(id, new RpcError(INVALID_REQUEST, why))
}

async function call(methods: Methods, name: string, params: unknown): Promise<unknown> {
  const method = methods.get(name)
  if (!method) {
    throw new RpcError(
      METHOD_NOT_FOUND,
      `no method "${name.slice(0, 80)}"; there are ${[...methods.keys()].join(', ')}`
    )
  }
  let timer: NodeJS.Timeout | undefined
  const limit = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new RpcError(TIMED_OUT, `${name} did not finish in time`)), CALL_LIMIT_MS)
  })
  try {
    return await Promise.race([limit, method(params)])
  } finally {
    clearTimeout(timer)
  }
}

async function answerMessage(message: unknown, methods: Methods, { warn }: Channel): Promise<object | undefined> {
  const request = Request.safeParse(message).data
  if (!request) {
    const why =
      'a request is an object with "jsonrpc": "2.0", a "method" string, a string or number as "id", and an object or list as "params"'
    return invalid(why, HasId.safeParse(message).data?.id)
  }
  const { id, method, params } = request
  try {
    const result = (await call(methods, method, params)) ?? null
    return id === undefined ? undefined : { jsonrpc: '2.0', id, result }
  } catch (thrown) {
    const error = thrown instanceof RpcError ? thrown : new RpcError(INTERNAL_ERROR, String(thrown))
    if (id !== undefined) return failure(id, error)
    warn(`a notification failed: ${error.message}`)
    return undefined
  }
}

async function answerLine(line: Buffer | null, methods: Methods, channel: Channel): Promise<object | undefined> {
  if (line === null) return invalid(`a line may hold ${MAX_LINE_BYTES} bytes at most`)
  let message: unknown
  try {
    // The decoder drops a byte order mark, and JSON counts a carriage return as white space.
    const text = new TextDecoder('utf-8', { fatal: true }).decode(line)
    if (text.trim() === '') return undefined
    message = parse(text)
  } catch (error) {
    const why = error instanceof TypeError ? 'UTF-8' : `JSON: ${(error as Error).message}`
    return failure(null, new RpcError(PARSE_ERROR, `the line is not ${why}`))
  }
  if (!Array.isArray(message)) return answerMessage(message, methods, channel)
  if (message.length === 0 || message.length > MAX_BATCH_CALLS) {
    return invalid(`a batch holds 1 to ${MAX_BATCH_CALLS} requests`)
  }
  const answers = await Promise.all(message.map(item => answerMessage(item, methods, channel)))
  return answers.some(Boolean) ? answers.filter(Boolean) : undefined
}

export function notify(output: Writable, method: string, params: object): void {
  if (output.writableLength < MAX_BACKLOG_BYTES) write(output, { jsonrpc: '2.0', method, params })
}

/** Calls start in the order they came, and may overlap. Resolves once input has ended and every call is answered. */
export async function serve(methods: Methods, channel: Channel): Promise<void> {
  const open = new Set<Promise<void>>()
  for await (const line of readLines(channel.input, MAX_LINE_BYTES)) {
    const answered = answerLine(line, methods, channel).then(answer => {
      open.delete(answered)
      return answer && write(channel.output, answer)
    })
    open.add(answered)
    if (open.size >= MAX_OPEN_LINES) await Promise.race(open)
    if (channel.output.writableNeedDrain) await once(channel.output, 'drain')
  }
  await Promise.all(open)
}
