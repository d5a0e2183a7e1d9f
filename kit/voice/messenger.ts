// What pages say to each other beside chat: JSON with `page`, the version of these messages, and a `kind`.
import type { Peer, Sender } from '../../src/browser.js'

const VERSION = 1

/** The fields of each kind of message. All are strings. */
type Table = Record<string, readonly string[]>
type Message<Fields extends readonly string[]> = Record<Fields[number], string>

function parsed(data: unknown): Record<string, unknown> | undefined {
  try {
    return typeof data === 'string' && data.includes('"page"')
      ? (JSON.parse(data) as Record<string, unknown>)
      : undefined
  } catch {
    return undefined
  }
}

export class Messenger<Kinds extends Table> {
  readonly #stops: Array<() => void> = []

  constructor(
    private readonly peer: Pick<Peer, 'send' | 'on'>,
    private readonly kinds: Kinds,
    private readonly isBlocked: (id: string) => boolean = () => false
  ) {}

  /** Throws if that peer has gone. */
  send<Kind extends keyof Kinds>(to: string, kind: Kind, message: Message<Kinds[Kind]>): void {
    this.peer.send(JSON.stringify({ page: VERSION, kind, ...message }), { to })
  }

  on<Kind extends keyof Kinds>(kind: Kind, handle: (from: Sender, message: Message<Kinds[Kind]>) => void): void {
    const stop = this.peer.on('message', ({ from, data }) => {
      const message = this.isBlocked(from.id) ? undefined : parsed(data)
      if (message?.page !== VERSION || message.kind !== kind) return
      if (this.kinds[kind].every(field => typeof message[field] === 'string'))
        handle(from, message as Message<Kinds[Kind]>)
    })
    this.#stops.push(stop)
  }

  close(): void {
    for (const stop of this.#stops) stop()
  }
}
