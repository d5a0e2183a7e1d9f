// Calls the nearest who can hear, each on a connection of its own.
import type { OutgoingLine } from './lines.js'
import { chooseListeners, MAX_LISTENERS } from './range.js'
import type { Signalling } from './signalling.js'

const CONNECT_MS = 15_000
/** Exponential back-off before calling a peer again that hung up or never answered. */
const BACK_OFF_MS = { first: 2000, most: 60_000 }
const MAX_REMEMBERED = 256

interface Call<Line> {
  call: string
  line: Line
  upMs: number
}

export class OutgoingCalls<Line extends OutgoingLine> {
  readonly #calls = new Map<string, Call<Line>>()
  readonly #backOffs = new Map<string, { waitMs: number; untilMs: number }>()

  constructor(
    private readonly messenger: Signalling,
    private readonly openLine: () => Line,
    private readonly range: number,
    private readonly onUnreachable: (id: string) => void
  ) {
    messenger.on('answer', ({ id }, answer) => {
      const call = this.#calls.get(id)
      if (call?.call !== answer.call) return
      call.line.accept(answer.sdp).catch(() => this.#giveUp(id, call))
    })
    messenger.on(
      'hang-up',
      ({ id }, { call }) => this.#calls.get(id)?.call === call && this.#giveUp(id, this.#calls.get(id)!)
    )
  }

  get ids(): string[] {
    return [...this.#calls.keys()]
  }

  get lines(): Line[] {
    return [...this.#calls.values()].map(({ line }) => line)
  }

  /** `near` are all who may be called. */
  review(near: Array<{ id: string; metres: number }>): void {
    // A peer that has refused before does not displace a listener.
    const isDue = (id: string): boolean =>
      !this.#backOffs.has(id) ||
      this.#calls.has(id) ||
      (performance.now() > this.#backOffs.get(id)!.untilMs && this.#calls.size < MAX_LISTENERS)
    const candidates = near.filter(({ id }) => isDue(id))
    const chosen = chooseListeners(candidates, id => this.#calls.has(id), this.range)
    for (const [id, call] of this.#calls) if (!chosen.includes(id)) this.#end(id, call)
    for (const id of chosen) if (!this.#calls.has(id)) this.#begin(id)
    for (const [id, call] of this.#calls) {
      if (call.line.state === 'connected') {
        call.upMs = performance.now()
        this.#backOffs.delete(id)
      } else if (call.line.state === 'failed' || performance.now() - call.upMs > CONNECT_MS) {
        this.#giveUp(id, call)
        this.onUnreachable(id)
      }
    }
  }

  #begin(id: string): void {
    const call = { call: Math.random().toString(36).slice(2), line: this.openLine(), upMs: performance.now() }
    this.#calls.set(id, call)
    call.line
      .offer()
      .then(sdp => this.#calls.get(id) === call && this.messenger.send(id, 'call', { call: call.call, sdp }))
      .catch(() => this.#giveUp(id, call))
  }

  #end(id: string, { call, line }: Call<Line>): void {
    if (this.#calls.get(id)?.call !== call) return
    this.#calls.delete(id)
    line.close()
    this.messenger.hangUp(id, call)
  }

  #giveUp(id: string, call: Call<Line>): void {
    this.#end(id, call)
    const waitMs = Math.min(BACK_OFF_MS.most, 2 * (this.#backOffs.get(id)?.waitMs ?? BACK_OFF_MS.first / 2))
    if (this.#backOffs.size === MAX_REMEMBERED) this.#backOffs.clear()
    this.#backOffs.set(id, { waitMs, untilMs: performance.now() + waitMs })
  }
}
