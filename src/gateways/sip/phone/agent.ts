// A SIP user agent on one UDP port: SIP.js has the grammar, transactions, dialogs and digests.
import { randomUUID } from 'node:crypto'
import {
  DigestAuthentication,
  getBody,
  IncomingRequestMessage,
  LoggerFactory,
  Parser,
  URI,
  UserAgentCore,
  type Body,
  type IncomingInviteRequest,
  type OutgoingRequestMessage
} from 'sip.js/lib/core/index.js'
import { Bucket, KeyedBuckets } from '../../../../overlay/index.js'
import { textOf, type Endpoint } from '../../udp.js'
import { INVITE_RATE, MAX_MESSAGE_BYTES, MESSAGE_RATE } from './limits.js'
import { UdpTransport, type Message } from './transport.js'

/** An extension of a PBX. */
export interface Account {
  uri: URI
  /** The name that goes with the password. */
  login: string
  password?: string
}

export interface AgentOptions {
  /** Where others reach this agent. */
  address: Endpoint
  account?: Account
  transmit: (text: string, to: Endpoint) => void
  /** Whether that host may call, beside the PBX. */
  isWelcome: (host: string) => boolean
  warn: (text: string) => void
}

export interface Invitation {
  request: IncomingInviteRequest
  from: Endpoint
  /** The user part of the address that was called. */
  dialled: string
}

interface Composition {
  to?: URI
  callId?: string
  cseq?: number
  headers?: string[]
  body?: Body
}

const isWhole = (message: Message): boolean =>
  ['via', 'from', 'to', 'call-id', 'cseq'].every(name => message.hasHeader(name)) && Boolean(message.viaBranch)

/** Tells a phone behind NAT how it is seen (RFC 3581). */
function stamp({ headers }: IncomingRequestMessage, { host, port }: Endpoint): void {
  headers.Via[0].raw = headers.Via[0].raw.replace(/^([^,]*);rport(?=[;,]|$)/i, `$1;rport=${port};received=${host}`)
}

export class Agent {
  readonly core: UserAgentCore
  readonly transport: UdpTransport
  /** The header by which others reach this agent. */
  readonly contact: string
  /** The hosts that have been dialled. */
  readonly called = new Set<string>()
  /** Once its name has been resolved. */
  pbx?: Endpoint
  onInvite = ({ request }: Invitation): void => void request.reject({ statusCode: 503 })
  readonly #logs = Object.assign(new LoggerFactory(), { builtinEnabled: false })
  readonly #messages = new KeyedBuckets<string>(MESSAGE_RATE)
  readonly #invites = new Bucket(INVITE_RATE)
  #dialled = ''

  constructor(private readonly options: AgentOptions) {
    const { address, account, transmit } = options
    const uri = new URI('sip', account?.uri.user ?? 'vorld', address.host, address.port)
    const transport = (this.transport = new UdpTransport(transmit))
    this.contact = `Contact: <${uri.toString()}>`
    this.core = new UserAgentCore(
      {
        aor: account?.uri ?? uri,
        contact: { uri, pubGruu: undefined, tempGruu: undefined, toString: () => `<${uri.toString()}>` },
        displayName: 'Vorld',
        loggerFactory: this.#logs,
        hackViaTcp: false,
        routeSet: [],
        sipjsId: '',
        supportedOptionTags: [],
        supportedOptionTagsResponse: [],
        userAgentHeaderFieldValue: 'Vorld',
        viaForceRport: true,
        viaHost: textOf(address),
        // Whoever gets a digest can guess at the password, so only the PBX does.
        authenticationFactory: () =>
          account?.password !== undefined && textOf(transport.source!) === (this.pbx && textOf(this.pbx))
            ? new DigestAuthentication(this.#logs, undefined, account.login, account.password)
            : undefined,
        transportAccessor: () => transport
      },
      {
        onInvite: request => this.onInvite({ request, from: transport.source!, dialled: this.#dialled }),
        onMessage: request => void request.reject({ statusCode: 488 })
      }
    )
  }

  receive(datagram: Buffer, from: Endpoint): void {
    const isWelcome = from.host === this.pbx?.host || this.options.isWelcome(from.host)
    // Strangers get no answer at all, so a scanner finds nothing here.
    if (!isWelcome && !this.called.has(from.host)) return
    if (datagram.length > MAX_MESSAGE_BYTES || !this.#messages.take(performance.now(), from.host)) return
    const text = datagram.toString().trimStart()
    // Anything else is a keep-alive, or noise.
    if (!text.includes('SIP/2.0')) return
    try {
      this.#handle(text, from, isWelcome)
    } catch {
      this.options.warn(`A SIP message from ${from.host} cannot be read, and is ignored.`)
    }
  }

  /** A request outside any dialog. */
  compose(
    method: string,
    target: URI,
    { to = target, callId = randomUUID(), cseq = 1, headers = [], body }: Composition = {}
  ): OutgoingRequestMessage {
    const [from, options] = [this.core.configuration.aor, { callId, cseq, optionTags: [] }]
    return this.core.makeOutgoingRequestMessage(method, target, from, to, options, [this.contact, ...headers], body)
  }

  close(): void {
    this.core.dispose()
    this.transport.close()
  }

  #handle(text: string, from: Endpoint, isWelcome: boolean): void {
    const message = Parser.parseMessage(text, this.#logs.getLogger('parser'))
    if (!message || !isWhole(message)) throw new SyntaxError('It is no whole SIP message.')
    // This throws at a body with no type, as SIP.js would otherwise do only once the call is answered.
    getBody(message)
    if (!this.#mayBeHeard(message, isWelcome)) return
    this.transport.receive(message, from, () => {
      if (message instanceof IncomingRequestMessage) this.#serve(message, from)
      else this.core.receiveIncomingResponseFromTransport(message)
    })
  }

  /** One that was only called may go on with that call, but begin none. */
  #mayBeHeard(message: Message, isWelcome: boolean): boolean {
    if (!(message instanceof IncomingRequestMessage) || message.toTag) return true
    return isWelcome && (message.method !== 'INVITE' || this.#invites.take(performance.now()))
  }

  #serve(message: IncomingRequestMessage, from: Endpoint): void {
    stamp(message, from)
    const required = /^(ACK|CANCEL)$/.test(message.method) ? [] : message.getHeaders('require')
    if (required.length > 0) {
      this.core.replyStateless(message, { statusCode: 420, extraHeaders: [`Unsupported: ${required.join(', ')}`] })
      return
    }
    // SIP.js serves one user, and here any may be dialled.
    this.#dialled = message.ruri?.user ?? ''
    if (message.ruri) message.ruri.user = this.core.configuration.contact.uri.user
    this.core.receiveIncomingRequestFromTransport(message)
  }
}
