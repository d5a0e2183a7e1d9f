// Joins a phone's sound and keys to its avatar.
import { metresBetween } from '../../../../kit/voice/bearing.js'
import { DEFAULT_RANGE, loudnessAt } from '../../../../kit/voice/range.js'
import type { Avatar, Bot, Peer, Vector3 } from '../../../api/types.js'
import { createBot } from '../../../peer/bot/bot.js'
import { melody, mix, SILENCE } from '../audio/frames.js'
import type { Media } from '../phone/media.js'
import { Keypad, type Place } from './places.js'
import { Voice, type VoiceSettings } from './voice.js'

const TONES = {
  arrived: melody([600, 800], 100),
  refused: melody([300, 0, 300, 0, 300], 100),
  muted: melody([800, 500], 60),
  unmuted: melody([500, 800], 60)
}

export interface CallerSettings extends VoiceSettings {
  places: () => Place[]
  /** Where to stand at a place. */
  spotAt: (position: Vector3) => Vector3
}

export class Caller {
  /** As of the last review. */
  avatar: Avatar
  /** What it says in this frame. */
  #frame: Int16Array = SILENCE
  /** Of all whom it sees, by id. */
  #loudness = new Map<string, number>()
  #tone = [...TONES.arrived]
  #isMuted = false
  #trips = 0
  readonly #voice: Voice
  readonly #keypad: Keypad
  readonly #bot: Bot

  constructor(
    private readonly peer: Peer,
    private readonly media: Media,
    private readonly settings: CallerSettings
  ) {
    this.avatar = peer.avatar
    this.#voice = new Voice(peer, settings)
    this.#bot = createBot(peer)
    this.#keypad = new Keypad(settings.places, place => void this.#goTo(place))
    media.listenToKeys(key => (key === '*' ? this.#toggleMute() : this.#keypad.press(key)))
  }

  review(): void {
    const phone = this.media.isOnHold ? 'held' : this.#isMuted ? 'muted' : 'open'
    if (phone !== this.avatar.props.phone) this.peer.setProps({ phone })
    this.avatar = this.peer.avatar
    const loudnessOf = (other: Avatar): number => loudnessAt(metresBetween(other, this.avatar), DEFAULT_RANGE)
    this.#loudness = new Map(this.peer.look({ objects: false }).peers.map(other => [other.id, loudnessOf(other)]))
    this.#voice.review(this.media.hasSpoken)
  }

  /** Connections stay up on hold, so that a call resumes at once. Its music is not passed on. */
  speak(frame: Int16Array): void {
    this.#frame = this.#isMuted || this.media.isOnHold ? SILENCE : frame
    this.#voice.say(this.#frame)
  }

  /** The next frame for the phone. `callers` are all of this gateway's, who have spoken theirs. */
  hear(callers: Caller[]): Int16Array {
    const others = callers.map(other => ({ frame: other.#frame, loudness: this.#loudness.get(other.peer.id) ?? 0 }))
    return mix([...this.#voice.listen(), ...others, { frame: this.#tone.shift() ?? SILENCE, loudness: 1 }])
  }

  close(): void {
    this.#keypad.stop()
    this.#bot.stop()
    this.#voice.close()
  }

  #toggleMute(): void {
    this.#isMuted = !this.#isMuted
    this.#tone = [...(this.#isMuted ? TONES.muted : TONES.unmuted)]
  }

  async #goTo(place: Place | undefined): Promise<void> {
    const trip = ++this.#trips
    const hasArrived = place && (await this.#travel(this.settings.spotAt(place[1])).catch(() => false))
    if (trip === this.#trips) this.#tone = [...(hasArrived ? TONES.arrived : TONES.refused)]
  }

  async #travel(goal: Vector3): Promise<boolean> {
    if (!this.peer.world.teleports) return this.#bot.goTo(goal)
    await this.peer.teleport(goal)
    return true
  }
}
