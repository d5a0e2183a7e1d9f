// Offer and answer (RFC 3264) for one stream of G.711.
import { randomInt } from 'node:crypto'
import { parse, write, type MediaDescription } from 'sdp-transform'
import type { Endpoint } from '../../udp.js'
import { FRAME_MS, SAMPLE_RATE } from '../audio/frames.js'
import { CODEC_NAMES, isLaw, PCMA, PCMU, type Law } from '../audio/rtp.js'

const EVENTS = 'telephone-event'
const USUAL_EVENT_TYPE = 101
const REVERSE = { sendrecv: 'sendrecv', sendonly: 'recvonly', recvonly: 'sendonly', inactive: 'inactive' } as const

/** What a phone has agreed to. */
export interface Terms {
  /** Where it says that it listens. */
  claimed: Endpoint
  law: Law
  /** The payload type of its keys, in what it sends. */
  eventType?: number
  direction: keyof typeof REVERSE
}

const typesOf = ({ payloads }: MediaDescription): number[] => String(payloads).split(' ').map(Number)

function isUsable(stream: MediaDescription): boolean {
  const { type, protocol, port } = stream
  return type === 'audio' && /^RTP\/AVPF?$/.test(protocol) && port > 0 && port < 2 ** 16 && typesOf(stream).some(isLaw)
}

function read(text: string): { streams: MediaDescription[]; chosen: MediaDescription; terms: Terms } | undefined {
  const session = parse(text)
  const chosen = session.media.find(isUsable)
  const host = (chosen?.connection ?? session.connection)?.ip
  if (!chosen || !host) return undefined
  const isEvents = ({ codec, rate }: MediaDescription['rtp'][0]): boolean =>
    String(codec).toLowerCase() === EVENTS && rate === SAMPLE_RATE
  const terms = {
    claimed: { host, port: chosen.port },
    law: typesOf(chosen).find(isLaw)!,
    eventType: chosen.rtp.find(isEvents)?.payload,
    // Older phones hold a call by that address.
    direction: host === '0.0.0.0' ? 'inactive' : (chosen.direction ?? session.direction ?? 'sendrecv')
  }
  return { streams: session.media, chosen, terms }
}

function refusalOf({ type, protocol, payloads }: MediaDescription): MediaDescription {
  return { type, protocol, payloads, port: 0, rtp: [], fmtp: [] }
}

export class Negotiation {
  terms?: Terms
  readonly #id = randomInt(2 ** 31)
  #version = 0
  #media: MediaDescription[] = []

  constructor(private readonly own: Endpoint) {}

  offer(): string {
    const audio = this.#audio([PCMU, PCMA], this.terms?.eventType ?? USUAL_EVENT_TYPE)
    // A later offer has all the streams of the last, in their order.
    return this.#describe(this.terms ? this.#media.map(stream => (stream.port ? audio : stream)) : [audio])
  }

  /** False if the answer is of no use. */
  accept(answer: string): boolean {
    const terms = read(answer)?.terms
    // Each side sends with the payload types that the other has named.
    if (terms) this.terms = { ...terms, eventType: this.terms?.eventType ?? USUAL_EVENT_TYPE }
    return terms !== undefined
  }

  /** Undefined, with nothing changed, if the offer has no G.711 over plain RTP. */
  answer(offer: string): string | undefined {
    const offered = read(offer)
    if (!offered) return undefined
    const { law, eventType, direction } = (this.terms = offered.terms)
    const audio = { ...this.#audio([law], eventType), protocol: offered.chosen.protocol, direction: REVERSE[direction] }
    return this.#describe(offered.streams.map(stream => (stream === offered.chosen ? audio : refusalOf(stream))))
  }

  #audio(laws: Law[], eventType: number | undefined): MediaDescription {
    const events = eventType === undefined ? [] : [eventType]
    const rtp = [...laws, ...events].map(payload => ({
      payload,
      codec: isLaw(payload) ? CODEC_NAMES[payload] : EVENTS,
      rate: SAMPLE_RATE
    }))
    return {
      type: 'audio',
      port: this.own.port,
      protocol: 'RTP/AVP',
      payloads: [...laws, ...events].join(' '),
      rtp,
      fmtp: events.map(payload => ({ payload, config: '0-11' })),
      ptime: FRAME_MS,
      direction: 'sendrecv'
    }
  }

  #describe(media: MediaDescription[]): string {
    if (JSON.stringify(media) !== JSON.stringify(this.#media)) this.#version++
    this.#media = media
    const { host } = this.own
    return write({
      version: 0,
      origin: {
        username: '-',
        sessionId: this.#id,
        sessionVersion: this.#version,
        netType: 'IN',
        ipVer: 4,
        address: host
      },
      name: '-',
      connection: { version: 4, ip: host },
      timing: { start: 0, stop: 0 },
      media
    })
  }
}
