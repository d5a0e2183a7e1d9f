// Whom an avatar calls and answers. It uses nothing of the browser, since `vorld sip` runs it for each caller.
import type { Avatar, Peer } from '../../src/browser.js'
import { metresBetween } from './bearing.js'
import { IncomingCalls, type Heard } from './incoming-calls.js'
import type { IncomingLine, OutgoingLine } from './lines.js'
import { OutgoingCalls } from './outgoing-calls.js'
import { Signalling } from './signalling.js'
import type { VoiceOptions } from './types.js'

export const REVIEW_MS = 100

interface CallOptions<Out, In> extends Required<
  Pick<VoiceOptions, 'range' | 'listensTo' | 'speaksTo' | 'onUnreachable'>
> {
  openOutgoing: () => Out
  openIncoming: () => In
}

export class Calls<Out extends OutgoingLine, In extends IncomingLine> {
  readonly outgoing: OutgoingCalls<Out>
  readonly incoming: IncomingCalls<In>
  readonly #signalling: Signalling
  #inView?: Avatar[]

  constructor(
    private readonly peer: Peer,
    private readonly options: CallOptions<Out, In>
  ) {
    const { range, listensTo, onUnreachable, openOutgoing, openIncoming } = options
    // Speakers call only those who say this, and so never a bot.
    peer.setProps({ hears: true })
    this.#signalling = new Signalling(peer)
    this.outgoing = new OutgoingCalls(this.#signalling, openOutgoing, range, onUnreachable)
    this.incoming = new IncomingCalls(this.#signalling, openIncoming, range, id => {
      const speaker = this.#others.find(avatar => avatar.id === id)
      if (!speaker || !listensTo(speaker)) return undefined
      return { position: speaker.position, metres: metresBetween(speaker, peer.avatar) }
    })
  }

  /** To be called every `REVIEW_MS`. Begins and ends calls as avatars have moved, and lists those who are heard. */
  review(hasVoice: boolean): Array<Heard<In>> {
    this.#inView = undefined
    const self = this.peer.avatar
    const isListener = (avatar: Avatar): boolean => avatar.props.hears === true && this.options.speaksTo(avatar)
    const listeners = hasVoice ? this.#others.filter(isListener) : []
    this.outgoing.review(listeners.map(avatar => ({ id: avatar.id, metres: metresBetween(avatar, self) })))
    return this.incoming.review()
  }

  close(): void {
    this.outgoing.review([])
    this.incoming.close()
    this.#signalling.close()
    // A peer that has left refuses.
    try {
      this.peer.setProps({ hears: undefined })
    } catch {}
  }

  get #others(): Avatar[] {
    return (this.#inView ??= this.peer.look({ objects: false }).peers)
  }
}
