// SIP over UDP for SIP.js, whose transactions assume a reliable transport. This retransmits requests, and answers a
// repeated one as before (RFC 3261, section 17). It sends to no address that a header names.
import { IncomingRequestMessage, Timers, type IncomingResponseMessage, type Transport } from 'sip.js/lib/core/index.js'
import { BoundedMap } from '../../../model/bounded-map.js'
import type { Endpoint } from '../../udp.js'
import { MAX_TRANSACTIONS } from './limits.js'

export type Message = IncomingRequestMessage | IncomingResponseMessage

interface Served {
  from: Endpoint
  beganMs: number
  response?: string
}

interface Sent {
  to: Endpoint
  timer?: NodeJS.Timeout
  /** Of an INVITE that was refused. */
  ack?: string
}

/** Of what SIP.js has written, whose headers have their full names. */
function headOf(text: string): { callId: string; branch: string; method: string } {
  const header = (name: string): string => new RegExp(`\r\n${name}: (.*)`).exec(text)![1]
  const branch = /;\s*branch\s*=\s*([^\s;,]+)/i.exec(header('Via'))?.[1] ?? ''
  return { callId: header('Call-ID'), branch, method: header('CSeq').split(' ')[1] }
}

export class UdpTransport implements Transport {
  readonly protocol = 'UDP'
  /** Where the requests of each call go, by its Call-ID. */
  readonly routes = new Map<string, Endpoint>()
  /** The sender of the message that is being handled. */
  source?: Endpoint
  /** Both by branch and method. */
  readonly #served = new BoundedMap<string, Served>(MAX_TRANSACTIONS)
  readonly #sent = new BoundedMap<string, Sent>(MAX_TRANSACTIONS, ({ timer }) => clearTimeout(timer))

  constructor(private readonly transmit: (text: string, to: Endpoint) => void) {}

  /** Whether no request is being retransmitted. */
  get isIdle(): boolean {
    return [...this.#sent.values()].every(({ timer }) => timer === undefined)
  }

  send(text: string): Promise<void> {
    const { callId, branch, method } = headOf(text)
    if (text.startsWith('SIP/')) this.#respond(text, this.#served.get(`${branch} ${method}`))
    else this.#request(text, branch, method, this.routes.get(callId) ?? this.source)
    return Promise.resolve()
  }

  /** Calls `handle` unless the message is a repeat, or answers nothing that was sent there. */
  receive(message: Message, from: Endpoint, handle: () => void): void {
    const isNews =
      message instanceof IncomingRequestMessage ? this.#isNew(message, from) : this.#isAwaited(message, from)
    if (!isNews) return
    this.source = from
    try {
      handle()
    } finally {
      this.source = undefined
    }
  }

  close(): void {
    this.#sent.evictWhile(() => true)
  }

  #respond(text: string, served: Served | undefined): void {
    if (!served) return
    served.response = text
    this.transmit(text, served.from)
  }

  #request(text: string, branch: string, method: string, to: Endpoint | undefined): void {
    if (!to) return
    if (method === 'ACK') {
      const refused = this.#sent.get(`${branch} INVITE`)
      if (refused) refused.ack = text
      return this.transmit(text, to)
    }
    const sent: Sent = { to }
    const longestMs = method === 'INVITE' ? Infinity : Timers.T2
    const repeat = (waitMs: number, spentMs: number): void => {
      this.transmit(text, to)
      const again = (): void => repeat(Math.min(2 * waitMs, longestMs), spentMs + waitMs)
      sent.timer = spentMs + waitMs < Timers.TIMER_F ? setTimeout(again, waitMs) : undefined
    }
    this.#sent.set(`${branch} ${method}`, sent)
    repeat(Timers.T1, 0)
  }

  #isNew({ viaBranch, method }: IncomingRequestMessage, from: Endpoint): boolean {
    if (method === 'ACK') return true
    const [key, now] = [`${viaBranch} ${method}`, performance.now()]
    this.#served.evictWhile(({ beganMs }) => now - beganMs > Timers.TIMER_L)
    const served = this.#served.get(key)
    if (!served) this.#served.set(key, { from, beganMs: now })
    else if (served.response && served.from.host === from.host) this.transmit(served.response, served.from)
    return !served
  }

  #isAwaited({ viaBranch, method, statusCode = 0 }: IncomingResponseMessage, from: Endpoint): boolean {
    const sent = this.#sent.get(`${viaBranch} ${method}`)
    if (sent?.to.host !== from.host) return false
    if (statusCode >= 200 || method === 'INVITE') {
      clearTimeout(sent.timer)
      sent.timer = undefined
    }
    if (!sent.ack) return true
    if (statusCode >= 300) this.transmit(sent.ack, sent.to)
    return false
  }
}
