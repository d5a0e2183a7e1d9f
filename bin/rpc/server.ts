// JSON-RPC 2.0, one message a line. Knows nothing of worlds.
import type { Readable, Writable } from 'node:stream'
import { LosslessNumber, parse as parseExactly } from 'lossless-json'
import { INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR, RpcError, TIMED_OUT } from './errors.js'
import { lineSplitter } from './lines.js'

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

/** It drops a byte order mark. */
const UTF8 = new TextDecoder('utf-8', { fatal: true })

type Id = string | number | LosslessNumber | null
/** The JSON of an answer, if one is owed. Most calls end at once, and a promise would cost more than many of them. */
type Answer = string | undefined | Promise<string | undefined>

export type Method = (params: unknown) => unknown
export type Methods = ReadonlyMap<string, Method>

export interface Channel {
  input: Readable
  output: Writable
  /** Hears of failed notifications, which JSON-RPC forbids answering. */
  warn: (text: string) => void
}

/** A result that its method has encoded itself. */
export class JsonText {
  constructor(readonly value: string) {}
}

function textOf(part: unknown): string {
  return part instanceof JsonText || part instanceof LosslessNumber ? part.value : (JSON.stringify(part) ?? 'null')
}

/** An id that a double may not hold keeps its digits. Parameters stay plain numbers. */
function parse(text: string): unknown {
  const message: unknown = JSON.parse(text)
  const requestsOf = (parsed: unknown): Array<{ id?: unknown } | null> =>
    Array.isArray(parsed) ? parsed : [parsed as object]
  let exact: ReturnType<typeof requestsOf> | undefined
  requestsOf(message).forEach((request, index) => {
    if (typeof request?.id !== 'number' || Number.isSafeInteger(request.id)) return
    exact ??= requestsOf(parseExactly(text, null, { onDuplicateKey: ({ newValue }) => newValue }))
    request.id = exact[index]!.id
  })
  return message
}

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`

/** With `isOneOfMany`, the rest of this turn's lines share its system call. */
function write(output: Writable, json: string | undefined, isOneOfMany = false): void {
  if (json === undefined) return
  if (isOneOfMany && !output.writableCorked) {
    output.cork()
    process.nextTick(() => output.uncork())
  }
  output.write(`${json.replace(RISKY_CHARACTERS, escaped)}\n`)
}

function failure(id: Id, { code, message, data }: RpcError): string {
  return `{"jsonrpc":"2.0","id":${textOf(id)},"error":${textOf({ code, message, data })}}`
}

function invalid(why: string, id: Id = null): string {
  return failure(id, new RpcError(INVALID_REQUEST, why))
}

function isId(id: unknown): id is Id {
  return id === null || typeof id === 'string' || typeof id === 'number' || id instanceof LosslessNumber
}

function call(methods: Methods, name: string, params: unknown): unknown {
  const method = methods.get(name)
  if (!method) {
    throw new RpcError(
      METHOD_NOT_FOUND,
      `no method "${name.slice(0, 80)}"; there are ${[...methods.keys()].join(', ')}`
    )
  }
  const result = method(params)
  if (!(result instanceof Promise)) return result
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new RpcError(TIMED_OUT, `${name} did not finish in time`)), CALL_LIMIT_MS)
    void result.then(resolve, reject).then(() => clearTimeout(timer))
  })
}

function answerMessage(message: unknown, methods: Methods, { warn }: Channel): Answer {
  const { jsonrpc, id, method, params } = (message ?? {}) as Record<string, unknown>
  // Some clients send null for no parameters.
  const hasParams = params === undefined || typeof params === 'object'
  if (jsonrpc !== '2.0' || typeof method !== 'string' || !hasParams || !(id === undefined || isId(id))) {
    const why =
      'a request is an object with "jsonrpc": "2.0", a "method" string, a string or number as "id", and an object or list as "params"'
    return invalid(why, isId(id) ? id : null)
  }
  const succeed = (result: unknown): string | undefined =>
    id === undefined ? undefined : `{"jsonrpc":"2.0","id":${textOf(id)},"result":${textOf(result)}}`
  const fail = (thrown: unknown): string | undefined => {
    const error = thrown instanceof RpcError ? thrown : new RpcError(INTERNAL_ERROR, String(thrown))
    if (id !== undefined) return failure(id, error)
    warn(`a notification failed: ${error.message}`)
    return undefined
  }
  try {
    const result = call(methods, method, params)
    return result instanceof Promise ? result.then(succeed).catch(fail) : succeed(result)
  } catch (thrown) {
    return fail(thrown)
  }
}

function answerLine(line: Buffer | null, methods: Methods, channel: Channel): Answer {
  if (line === null) return invalid(`a line may hold ${MAX_LINE_BYTES} bytes at most`)
  let message: unknown
  try {
    // JSON counts a carriage return as white space.
    const text = UTF8.decode(line)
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
  return Promise.all(message.map(async item => answerMessage(item, methods, channel))).then(answers =>
    answers.some(Boolean) ? `[${answers.filter(Boolean).join()}]` : undefined
  )
}

export function notify(output: Writable, method: string, params: object): void {
  if (output.writableLength < MAX_BACKLOG_BYTES)
    write(output, `{"jsonrpc":"2.0","method":${textOf(method)},"params":${textOf(params)}}`)
}

/** Calls start in the order they came, and may overlap. Resolves once input has ended and every call is answered. */
export function serve(methods: Methods, channel: Channel): Promise<void> {
  const { input, output } = channel
  const waiting: Array<Buffer | null> = []
  const split = lineSplitter(MAX_LINE_BYTES, line => waiting.push(line))
  let open = 0
  let hasEnded = false
  return new Promise((resolve, reject) => {
    function proceed(): void {
      let taken = 0
      while (taken < waiting.length && open < MAX_OPEN_LINES && !output.writableNeedDrain) start(waiting[taken++])
      waiting.splice(0, taken)
      if (waiting.length > 0) input.pause()
      else if (hasEnded && open === 0) setImmediate(resolve)
      else if (input.isPaused()) input.resume()
    }
    function start(line: Buffer | null): void {
      const answer = answerLine(line, methods, channel)
      if (!(answer instanceof Promise)) return write(output, answer, waiting.length > 1)
      open++
      void answer.then(json => {
        write(output, json, --open > 0)
        proceed()
      })
    }
    function read(chunk?: Buffer): void {
      hasEnded = !chunk
      split(chunk)
      proceed()
    }
    input.on('data', read).on('end', read).on('error', reject)
    output.on('drain', proceed)
  })
}
