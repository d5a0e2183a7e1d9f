// Meeting with no third party. A code is an invite with a WebRTC offer in place of contacts, and its answer goes back
// the same way, from one person to the other.
import { equalBytes, type Contact } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import type { Reach } from '../../net/node/reach.js'
import type { Signalling } from '../../net/webrtc/signalling.js'
import { MAX_SIGNAL_BYTES } from '../../rendezvous/messages.js'
import * as s from '../../wire/schema.js'
import { MAX_INVITE_BYTES, readInvite, writeInvite, type Invite } from './invite.js'
import { decodeToken, encodeToken } from './tokens.js'

const MINUTES = 10
export const CODE_LIFETIME_MS = MINUTES * 60_000

const layout = s.struct({
  inviteFormat: s.upTo(2),
  invite: s.bytes(MAX_INVITE_BYTES),
  /** Unix seconds, only so that a stale code is refused at once. */
  madeAt: s.wide,
  offer: s.bytes(MAX_SIGNAL_BYTES)
})

export interface Code extends Invite {
  offer: Uint8Array
}

export interface Answered {
  answer: string
  /** Resolves once the other end has taken the answer. */
  connected: Promise<Contact>
}

const refusal = (message: string): VorldError => new VorldError('bad-invite', message)

export function decodeCode(text: string): Code {
  return decodeToken('code', text, body => {
    const { inviteFormat, invite, madeAt, offer } = s.decode(layout, body)
    if (Date.now() - 1000 * madeAt > CODE_LIFETIME_MS)
      throw refusal(`The code is over ${MINUTES} minutes old, or one of your clocks is wrong; ask for a new one.`)
    return { ...readInvite(invite, inviteFormat), offer }
  })
}

export class Codes {
  constructor(
    private readonly signalling: Signalling,
    private readonly reach: Pick<Reach, 'goOutward'>,
    private readonly ownKey: Uint8Array
  ) {}

  async create(invite: Omit<Invite, 'contacts'>): Promise<string> {
    this.reach.goOutward()
    const { signal: offer } = await this.signalling.offer(CODE_LIFETIME_MS)
    const { format: inviteFormat, body } = writeInvite({ ...invite, contacts: [] })
    const madeAt = Math.floor(Date.now() / 1000)
    return encodeToken('code', 1, s.encode(layout, { inviteFormat, invite: body, madeAt, offer }))
  }

  async answer(code: Code): Promise<Answered> {
    const offer = s.unlessMalformed(() => this.signalling.readOffer(code.offer))
    if (!offer) throw refusal('The code was altered; ask for a new one.')
    if (equalBytes(offer.key, this.ownKey)) throw refusal('This is your own code; give it to the other person.')
    this.reach.goOutward()
    const session = await this.signalling.answer(offer, CODE_LIFETIME_MS)
    if (!session) throw refusal('This code has been answered already; ask for a new one.')
    const connected = session.connected.then(
      () => ({ key: offer.key, addresses: [] }),
      (cause: unknown) => {
        const message = `The connection failed, or the answer was not taken in ${MINUTES} minutes; ask for a new code.`
        throw new VorldError('unreachable', message, { cause })
      }
    )
    return { answer: encodeToken('answer', 1, session.signal), connected }
  }

  async accept(text: string): Promise<void> {
    const bytes = decodeToken('answer', text, body => body)
    const answer = s.unlessMalformed(() => this.signalling.readAnswer(bytes))
    if (!answer) throw refusal('This answers a code that was made elsewhere, or before a restart; make a new code.')
    const accepted = this.signalling.accept(answer)
    if (!accepted) throw refusal(`Its code has been used, or is over ${MINUTES} minutes old; make a new code.`)
    await accepted.connected.catch((cause: unknown) => {
      const message = `The other peer has gone, or WebRTC finds no path to it. ${accepted.obstacle}`
      throw new VorldError('unreachable', message, { cause })
    })
  }
}
