// Answers the calls of speakers who are in earshot.
import type { Vector3 } from '../../src/browser.js'
import type { IncomingLine } from './lines.js'
import { isInEarshot, loudnessAt, MAX_HEARD } from './range.js'
import type { Signalling } from './signalling.js'

/** The least time between two calls from one peer, which could otherwise flood a listener with connections. */
const RECALL_MS = 1000

interface Whereabouts {
  position: Vector3
  metres: number
}

export interface Heard<Line> {
  line: Line
  position: Vector3
  /** From 0 to 1. */
  loudness: number
}

interface Call<Line> {
  call: string
  beganMs: number
  line: Line
}

export class IncomingCalls<Line extends IncomingLine> {
  readonly #calls = new Map<string, Call<Line>>()

  constructor(
    private readonly messenger: Signalling,
    private readonly openLine: () => Line,
    private readonly range: number,
    /** Undefined for a speaker who is out of view, or unwanted. */
    private readonly find: (id: string) => Whereabouts | undefined
  ) {
    messenger.on('call', ({ id }, { call, sdp }) => this.#answer(id, call, sdp))
    messenger.on('hang-up', ({ id }, { call }) => this.#calls.get(id)?.call === call && this.#end(id))
  }

  get ids(): string[] {
    return [...this.#calls.keys()]
  }

  lineOf(id: string): Line | undefined {
    return this.#calls.get(id)?.line
  }

  /** Hangs up on those who are no longer welcome, and lists the rest. */
  review(): Array<Heard<Line>> {
    const heard: Array<Heard<Line>> = []
    for (const [id, { call, line }] of this.#calls) {
      const speaker = line.state !== 'failed' && this.#welcome(id)
      if (speaker) heard.push({ line, position: speaker.position, loudness: loudnessAt(speaker.metres, this.range) })
      else this.#hangUp(id, call)
    }
    return heard
  }

  close(): void {
    for (const [id, { call }] of this.#calls) this.#hangUp(id, call)
  }

  #welcome(id: string): Whereabouts | undefined {
    const speaker = this.find(id)
    return speaker && isInEarshot(speaker.metres, this.range) ? speaker : undefined
  }

  #answer(id: string, call: string, sdp: string): void {
    const [calls, beganMs] = [this.#calls, performance.now()]
    if (beganMs - (calls.get(id)?.beganMs ?? -Infinity) < RECALL_MS) return
    this.#end(id)
    if (!this.#welcome(id) || calls.size === MAX_HEARD || sdp.split('\nm=').length > 3)
      return this.messenger.hangUp(id, call)
    const made = { call, beganMs, line: this.openLine() }
    calls.set(id, made)
    made.line
      .answer(sdp)
      .then(answer => calls.get(id) === made && this.messenger.send(id, 'answer', { call, sdp: answer }))
      .catch(() => calls.get(id) === made && this.#hangUp(id, call))
  }

  #hangUp(id: string, call: string): void {
    this.#end(id)
    this.messenger.hangUp(id, call)
  }

  #end(id: string): void {
    this.#calls.get(id)?.line.close()
    this.#calls.delete(id)
  }
}
