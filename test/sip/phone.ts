// A scripted phone or PBX on loopback. It writes SIP as plain text, and shares no parser with the gateway.
import { randomUUID } from 'node:crypto'
import { createSocket, type Socket } from 'node:dgram'
import { once } from 'node:events'
import { onTestFinished } from 'vitest'
import { everyFrame, melody } from '../../src/gateways/sip/audio/frames.js'
import { readPacket, RtpWriter, samplesOf, type Law } from '../../src/gateways/sip/audio/rtp.js'

export const header = (message: string, name: string): string =>
  new RegExp(`^${name}: *(.*)`, 'im').exec(message)?.[1] ?? ''

/** The amplitude of that pitch, by one bin of a Fourier transform. */
export function levelOf(samples: ArrayLike<number>, hertz: number): number {
  let [real, imaginary] = [0, 0]
  for (let at = 0; at < samples.length; at++) {
    real += samples[at] * Math.cos((2 * Math.PI * hertz * at) / 8000)
    imaginary += samples[at] * Math.sin((2 * Math.PI * hertz * at) / 8000)
  }
  return (2 * Math.hypot(real, imaginary)) / samples.length
}

export async function listen(host: string, port = 0): Promise<Socket> {
  const socket = createSocket('udp4').bind(port, host)
  await once(socket, 'listening')
  onTestFinished(() => void socket.close())
  return socket
}

export class Phone {
  /** The gateway's SIP port, and where it takes this call's sound. */
  gateway = 0
  soundPort = 0
  /** All that has come, and the part of it that `next` has not taken. */
  readonly log: string[] = []
  readonly frames: Int16Array[] = []
  readonly payloadTypes = new Set<number>()
  readonly #unread: string[] = []
  readonly #writer = new RtpWriter()
  #dialog = { callId: '', to: '', cseq: 0 }
  #presses = 0

  constructor(
    readonly number: string,
    readonly sip: Socket,
    readonly rtp: Socket,
    readonly law: Law
  ) {
    sip.on('message', (datagram, { port }) => {
      this.gateway = port
      for (const list of [this.log, this.#unread]) list.push(String(datagram))
      sip.emit('read')
    })
    rtp.on('message', datagram => {
      const packet = readPacket(datagram)!
      this.payloadTypes.add(packet.type)
      this.frames.push(samplesOf(packet)!)
    })
  }

  get address(): string {
    return `${this.sip.address().address}:${this.sip.address().port}`
  }

  sdp({ direction = 'sendrecv', host = this.sip.address().address, port = this.rtp.address().port } = {}): string {
    const media = [`m=audio ${port} RTP/AVP 9 ${this.law} 96`, 'a=rtpmap:96 telephone-event/8000', `a=${direction}`]
    return ['v=0', `o=- 1 1 IN IP4 ${host}`, 's=-', `c=IN IP4 ${host}`, 't=0 0', ...media, ''].join('\r\n')
  }

  send(message: string | Uint8Array): void {
    this.sip.send(message, this.gateway, '127.0.0.1')
  }

  async next(pattern: RegExp): Promise<string> {
    for (;;) {
      const at = this.#unread.findIndex(message => pattern.test(message))
      if (at >= 0) return this.#unread.splice(at, 1)[0]
      await once(this.sip, 'read')
    }
  }

  /** The first INVITE of a new call. */
  invite(body = this.sdp(), dialled = 'world'): string {
    this.#dialog = { callId: randomUUID(), to: `<sip:${dialled}@127.0.0.1>`, cseq: 0 }
    return this.compose('INVITE', body)
  }

  compose(method: string, body = '', type = 'application/sdp'): string {
    const { callId, to } = this.#dialog
    const lines = [
      `${method} ${/<(.*)>/.exec(to)![1]} SIP/2.0`,
      `Via: SIP/2.0/UDP ${this.address};rport;branch=z9hG4bK${randomUUID()}`,
      `From: "Zoë Müller" <sip:${this.number}@${this.address}>;tag=${callId}`,
      `To: ${to}`,
      `Call-ID: ${callId}`,
      `CSeq: ${method === 'ACK' ? this.#dialog.cseq : ++this.#dialog.cseq} ${method}`
    ]
    return this.#finish(lines, body, type)
  }

  /** Resolves to the final response. */
  ask(request: string): Promise<string> {
    this.send(request)
    const branch = /branch=(\S+)/.exec(request)![1]
    return this.next(new RegExp(`^SIP/2.0 [2-6][^]*${branch}[^]*CSeq: ${header(request, 'CSeq')}`))
  }

  /** Sends an INVITE, and confirms it if it is accepted. */
  async call(invite = this.invite(), answer = ''): Promise<string> {
    const response = await this.ask(invite)
    if (!response.startsWith('SIP/2.0 200')) return response
    this.#dialog.to = header(response, 'To')
    this.takeSdp(response)
    this.send(this.compose('ACK', answer))
    return response
  }

  takeSdp(message: string): void {
    this.soundPort = Number(/m=audio (\d+)/.exec(message)![1])
  }

  hangUp(): Promise<string> {
    return this.ask(this.compose('BYE'))
  }

  reply(request: string, status: string, headers: string[] = [], body = ''): void {
    const copied = ['Via', 'From', 'Call-ID', 'CSeq'].map(name => `${name}: ${header(request, name)}`)
    const to = `To: ${header(request, 'To').replace(/;tag=.*/, '')};tag=${/;tag=(.*)/.exec(header(request, 'To'))?.[1] ?? 'far'}`
    this.send(this.#finish([`SIP/2.0 ${status}`, ...copied, to, ...headers], body, 'application/sdp'))
  }

  /** Until the test ends. The pitch must be a multiple of 50 Hz, so that its frames join up. */
  hum(hertz: number): void {
    const [frame] = melody([hertz], 20)
    onTestFinished(everyFrame(() => this.rtp.send(this.#writer.write(frame, this.law), this.soundPort, '127.0.0.1')))
  }

  /** As RFC 4733 has it: the start, and the end three times. */
  press(key: string): void {
    const timestamp = 1000 * ++this.#presses
    for (const isEnd of [0, 1, 1, 1]) {
      const packet = Buffer.from([
        0x80,
        96,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        7,
        '0123456789*#'.indexOf(key),
        isEnd << 7,
        1,
        0
      ])
      packet.writeUInt32BE(timestamp, 4)
      this.rtp.send(packet, this.soundPort, '127.0.0.1')
    }
  }

  /** The median over the last ten frames, as a share of a hum at full volume. */
  hears(hertz: number): number {
    const levels = this.frames.slice(-10).map(frame => levelOf(frame, hertz) / 3300)
    return levels.sort((a, b) => a - b)[5] ?? NaN
  }

  #finish(lines: string[], body: string, type: string): string {
    const contact = `Contact: <sip:${this.number}@${this.address}>`
    const about = [...(body ? [`Content-Type: ${type}`] : []), `Content-Length: ${body.length}`]
    return [...lines, contact, ...about, '', body].join('\r\n')
  }
}

export async function newPhone(number: string, gateway = 0, law: Law = 0, host = '127.0.0.1'): Promise<Phone> {
  return Object.assign(new Phone(number, await listen(host), await listen(host), law), { gateway })
}
