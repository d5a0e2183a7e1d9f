// A caller's voice in the world. To a page it is like another page's.
import { Calls } from '../../../../kit/voice/calls.js'
import type { Heard } from '../../../../kit/voice/incoming-calls.js'
import { DEFAULT_RANGE } from '../../../../kit/voice/range.js'
import type { Avatar, Peer } from '../../../api/types.js'
import type { Source } from '../audio/frames.js'
import { PCMU, RtpWriter } from '../audio/rtp.js'
import { Earpiece, Mouthpiece, type Ice } from './lines.js'

export interface VoiceSettings {
  ice: () => Ice
  /** False for this gateway's other callers, who are mixed in with no connection. */
  isRemote: (avatar: Avatar) => boolean
  onUnreachable: () => void
}

export class Voice {
  readonly #writer = new RtpWriter()
  readonly #calls: Calls<Mouthpiece, Earpiece>
  #heard: Array<Heard<Earpiece>> = []

  constructor(peer: Peer, { ice, isRemote, onUnreachable }: VoiceSettings) {
    this.#calls = new Calls(peer, {
      range: DEFAULT_RANGE,
      listensTo: isRemote,
      speaksTo: isRemote,
      onUnreachable,
      openOutgoing: () => new Mouthpiece(ice(), this.#writer.ssrc),
      openIncoming: () => new Earpiece(ice())
    })
  }

  review(hasVoice: boolean): void {
    this.#heard = this.#calls.review(hasVoice)
  }

  say(frame: Int16Array): void {
    const { lines } = this.#calls.outgoing
    if (lines.length === 0) return this.#writer.skip(frame)
    const packet = this.#writer.write(frame, PCMU)
    for (const line of lines) line.send(packet)
  }

  /** The next frame of each who is heard. */
  listen(): Source[] {
    return this.#heard.map(({ line, loudness }) => ({ frame: line.buffer.take(), loudness }))
  }

  close(): void {
    this.#calls.close()
  }
}
