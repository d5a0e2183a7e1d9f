// The DevTools protocol on Chromium's debugging pipe: JSON messages, each ended by a zero byte.
import { EventEmitter } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js'

type Commands = ProtocolMapping.Commands
type Events = ProtocolMapping.Events

/** The browser, or one of its tabs. */
export interface Session {
  send<Method extends keyof Commands>(
    method: Method,
    ...params: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']>
  on<Name extends keyof Events>(name: Name, listener: (...params: Events[Name]) => void): void
}

interface Message {
  id?: number
  sessionId?: string
  method?: string
  params?: unknown
  result?: unknown
  error?: { message: string }
}

export class DevTools {
  private readonly events = new EventEmitter()
  private readonly calls = new Map<number, (answer: Message) => void>()
  private lastId = 0
  private isClosed = false

  constructor(
    private readonly output: Writable,
    input: Readable
  ) {
    let rest = ''
    input.setEncoding('utf8').on('data', (text: string) => {
      const messages = (rest + text).split('\0')
      rest = messages.pop()!
      for (const message of messages) this.receive(JSON.parse(message) as Message)
    })
    for (const pipe of [input, output]) pipe.on('error', () => this.close()).on('close', () => this.close())
  }

  /** Without an id, the browser's. */
  session(sessionId?: string): Session {
    return {
      send: (method, ...[params]) =>
        new Promise((resolve, reject) => {
          const id = ++this.lastId
          this.calls.set(id, ({ result, error }) =>
            error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result as never)
          )
          if (this.isClosed) this.close()
          else this.output.write(`${JSON.stringify({ id, sessionId, method, params })}\0`)
        }),
      on: (name, listener) => void this.events.on(`${sessionId} ${name}`, listener as (params: unknown) => void)
    }
  }

  /** Calls that wait are refused, and so are later ones. */
  close(): void {
    this.isClosed = true
    for (const id of this.calls.keys()) this.receive({ id, error: { message: 'Chromium has ended' } })
  }

  private receive(message: Message): void {
    const { id, sessionId, method, params } = message
    if (id === undefined) return void this.events.emit(`${sessionId} ${method}`, params)
    this.calls.get(id)?.(message)
    this.calls.delete(id)
  }
}
