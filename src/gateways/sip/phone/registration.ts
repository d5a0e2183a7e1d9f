// Keeps an extension registered at its PBX (RFC 3261, section 10).
import { randomUUID } from 'node:crypto'
import { URI, type IncomingResponse, type IncomingResponseMessage, type NameAddrHeader } from 'sip.js/lib/core/index.js'
import { backOffMs, type BackOff } from '../../../model/back-off.js'
import { reasonIn, resolve } from './addresses.js'
import type { Account, Agent } from './agent.js'

/** Short, since the refresh at half of it also finds a PBX that has restarted. */
const WANTED_SECONDS = 120
const MAX_SECONDS = 86_400
const RETRY: BackOff = { firstMs: 5000, maxMs: 120_000 }
/** A PBX blocks an address that keeps giving a wrong password. */
const RETRY_REFUSED: BackOff = { firstMs: 120_000, maxMs: 3_600_000 }

export class Registration {
  readonly #callId = randomUUID()
  #latest?: { cseq: number }
  #seconds = WANTED_SECONDS
  #failures = 0
  #timer?: NodeJS.Timeout
  #isStopped = false
  #told = ''

  constructor(
    private readonly agent: Agent,
    private readonly account: Account,
    private readonly tell: (text: string) => void
  ) {}

  /** Resolves once it is known where the PBX is, or that its name leads nowhere. */
  async renew(): Promise<void> {
    try {
      this.agent.pbx = await resolve(this.account.uri)
    } catch (error) {
      return this.#retry((error as Error).message, RETRY)
    }
    if (!this.#isStopped) this.#register(this.#seconds, ({ message }) => this.#hear(message))
  }

  stop(): void {
    this.#isStopped = true
    clearTimeout(this.#timer)
    if (this.#latest && this.#failures === 0) this.#register(0)
  }

  #register(seconds: number, onFinal?: (response: IncomingResponse) => void): void {
    const [{ agent }, { uri }] = [this, this.account]
    // SIP.js raises a request's number when it repeats it with a digest.
    const request = agent.compose('REGISTER', new URI('sip', '', uri.host, uri.port), {
      to: uri,
      callId: this.#callId,
      cseq: (this.#latest?.cseq ?? 0) + 1,
      headers: [`Expires: ${seconds}`]
    })
    this.#latest = request
    agent.transport.routes.set(this.#callId, agent.pbx!)
    agent.core.register(request, { onAccept: onFinal, onReject: onFinal, onRedirect: onFinal })
  }

  #hear(response: IncomingResponseMessage): void {
    const [status, least] = [response.statusCode!, Number(response.getHeader('min-expires'))]
    if (status === 423 && least > this.#seconds && least <= MAX_SECONDS) {
      this.#seconds = least
      this.#renewIn(0)
    } else if ([401, 403, 407].includes(status)) {
      this.#retry(`${reasonIn(response)}; check the user, and the password in VORLD_SIP_PASSWORD`, RETRY_REFUSED)
    } else if (status >= 300) {
      this.#retry(reasonIn(response), RETRY)
    } else {
      this.#failures = 0
      this.#report(`registered as ${this.account.uri.toString()}.`)
      this.#renewIn((1000 * this.#grantedIn(response)) / 2)
    }
  }

  /** The answer lists the extension's other phones too. */
  #grantedIn(response: IncomingResponseMessage): number {
    const { uri: own } = this.agent.core.configuration.contact
    const contacts = response
      .getHeaders('contact')
      .map((_, at) => response.parseHeader('contact', at) as NameAddrHeader)
    const contact = contacts.find(({ uri }) => uri.host === own.host && uri.port === own.port)
    const seconds = Number(contact?.getParam('expires') ?? response.getHeader('expires'))
    return seconds >= 1 ? Math.min(seconds, this.#seconds) : this.#seconds
  }

  #retry(reason: string, backOff: BackOff): void {
    this.#report(`cannot register as ${this.account.uri.toString()} (${reason}), and will try again.`)
    this.#renewIn(backOffMs(backOff, this.#failures++))
  }

  #renewIn(ms: number): void {
    if (!this.#isStopped) this.#timer = setTimeout(() => void this.renew(), ms)
  }

  #report(text: string): void {
    if (text !== this.#told && !this.#isStopped) this.tell((this.#told = text))
  }
}
