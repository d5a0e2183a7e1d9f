// One telephone call, answered or dialled, from its INVITE to its BYE.
import { randomUUID } from 'node:crypto'
import {
  SessionState,
  type Body,
  type IncomingInviteRequest,
  type IncomingRequest,
  type IncomingResponse,
  type Session,
  type URI
} from 'sip.js/lib/core/index.js'
import type { Endpoint } from '../../udp.js'
import { MAX_CALL_MS, MAX_HOLD_MS, RING_MS } from './limits.js'
import { reasonIn } from './addresses.js'
import type { Agent } from './agent.js'
import { KEYS, Media } from './media.js'
import { openPair, type PortRange } from './rtp-ports.js'
import { Negotiation } from './sdp.js'

const NO_CODEC = 'it has no G.711 over plain RTP'

export interface CallSettings {
  /** The address to listen on, and the one to name. */
  host: string
  announced: string
  rtpPorts: PortRange
  silenceMs: number
}

interface Events {
  /** The phone has confirmed the call, which a forged source address cannot. */
  onUp: (media: Media) => void
  onEnd: (reason: string) => void
}

const sdpBody = (content: string): Body => ({ contentDisposition: 'session', contentType: 'application/sdp', content })

/** `application/dtmf-relay` has a line `Signal=5`, and `application/dtmf` only the key or its code. */
function keyIn({ message }: IncomingRequest): string | undefined {
  if (!/^application\/dtmf/i.test(message.getHeader('content-type') ?? '')) return undefined
  const signal = /^(?:signal *= *)?(\d+|[*#]) *$/im.exec(message.body)?.[1]
  return signal === '*' || signal === '#' ? signal : KEYS[Number(signal)]
}

export class Call {
  #line?: { media: Media; negotiation: Negotiation }
  #session?: Session
  #callId = ''
  /** Gives up a call that has not been answered. */
  #abandon?: (statusCode: number) => void
  #awaitsAnswer = false
  readonly #beganMs = performance.now()
  #heldMs = this.#beganMs
  #isUp = false
  #hasEnded = false

  constructor(
    private readonly agent: Agent,
    private readonly remote: Endpoint,
    private readonly settings: CallSettings,
    private readonly events: Events
  ) {}

  /** There is no provisional response, so a phone repeats its INVITE until it has the final one. */
  async answer(request: IncomingInviteRequest): Promise<void> {
    this.#abandon = statusCode => request.reject({ statusCode })
    request.delegate = { onCancel: () => this.end('it was cancelled', 487) }
    // A proxy may fork one call to several places here.
    if (this.agent.transport.routes.has(request.message.callId)) return this.end('it is here already', 482)
    if (!(await this.#open(request.message.callId))) return
    try {
      const body = this.#replyTo(request)
      if (body) this.#adopt(request.accept({ statusCode: 200, body }).session)
      else this.end(NO_CODEC, 488)
    } catch {
      this.end('its INVITE is malformed', 400)
    }
  }

  async dial(target: URI): Promise<void> {
    const callId = randomUUID()
    this.agent.called.add(this.remote.host)
    if (!(await this.#open(callId))) return
    const { negotiation } = this.#line!
    const refused = ({ message }: IncomingResponse): void => {
      this.#abandon = undefined
      this.end(reasonIn(message))
    }
    const invite = this.agent.compose('INVITE', target, { callId, body: sdpBody(negotiation.offer()) })
    const request = this.agent.core.invite(invite, {
      onReject: refused,
      onRedirect: refused,
      onAccept: response => {
        response.ack()
        // A second phone of a forked call, or one that answered as it was cancelled.
        if (this.#session || this.#hasEnded) return void response.session.bye()
        this.#adopt(response.session)
        if (negotiation.accept(response.message.body)) this.#confirm()
        else this.end(NO_CODEC)
      }
    })
    this.#abandon = () => request.cancel()
  }

  /** Ends the call if one of its times has run out. */
  watch(): void {
    const [now, { silenceMs }] = [performance.now(), this.settings]
    if (!this.#isUp) {
      if (now - this.#beganMs > RING_MS) this.end('no answer')
      return
    }
    const { media, negotiation } = this.#line!
    // A phone that only listens may send no RTCP either.
    const quietMs = negotiation.terms?.direction === 'sendrecv' ? silenceMs : Math.max(silenceMs, MAX_HOLD_MS)
    if (now - this.#beganMs > MAX_CALL_MS) this.end('it has lasted too long')
    else if (media.isOnHold && now - this.#heldMs > MAX_HOLD_MS) this.end('it was on hold for too long')
    else if (!media.isOnHold && now - media.heardMs > quietMs) this.end(`no sound came from ${this.remote.host}`)
    if (!media.isOnHold) this.#heldMs = now
  }

  /** `statusCode` refuses a call that has not been answered yet. */
  end(reason: string, statusCode = 503): void {
    if (this.#hasEnded) return
    this.#hasEnded = true
    if (!this.#session) this.#abandon?.(statusCode)
    else if (this.#session.sessionState === SessionState.Confirmed) this.#session.bye()
    this.#line?.media.close()
    this.agent.transport.routes.delete(this.#callId)
    this.events.onEnd(reason)
  }

  /** False if the call has ended meanwhile. */
  async #open(callId: string): Promise<boolean> {
    const { host, announced, rtpPorts } = this.settings
    this.agent.transport.routes.set((this.#callId = callId), this.remote)
    const sockets = await openPair(host, rtpPorts).catch((error: Error) => this.end(error.message))
    if (!sockets) return false
    const negotiation = new Negotiation({ host: announced, port: sockets[0].address().port })
    this.#line = { negotiation, media: new Media(sockets, this.remote.host, negotiation) }
    if (this.#hasEnded) this.#line.media.close()
    return !this.#hasEnded
  }

  /** An INVITE with no offer gets one, and its ACK has the answer. */
  #replyTo({ message }: IncomingRequest): Body | undefined {
    const { negotiation } = this.#line!
    this.#awaitsAnswer = message.body === ''
    const content = this.#awaitsAnswer ? negotiation.offer() : negotiation.answer(message.body)
    return content === undefined ? undefined : sdpBody(content)
  }

  #adopt(session: Session): void {
    const { media, negotiation } = this.#line!
    this.#session = session
    session.delegate = {
      onAck: ({ message }) => {
        // No BYE may be sent before the ACK.
        if (this.#hasEnded) session.bye()
        else if (this.#awaitsAnswer && !negotiation.accept(message.body)) this.end(NO_CODEC)
        else this.#confirm()
      },
      onAckTimeout: () => {
        session.bye()
        this.end('it was never confirmed')
      },
      onBye: request => {
        request.accept()
        session.dispose()
        this.end('it hung up')
      },
      onInvite: request => {
        media.heardMs = performance.now()
        const body = this.#replyTo(request)
        if (body) request.accept({ statusCode: 200, body, extraHeaders: [this.agent.contact] })
        else request.reject({ statusCode: 488 })
      },
      onInfo: request => {
        request.accept()
        const key = keyIn(request)
        if (key) media.press(key)
      }
    }
  }

  #confirm(): void {
    if (this.#isUp) return
    this.#isUp = true
    this.#line!.media.heardMs = performance.now()
    this.events.onUp(this.#line!.media)
  }
}
