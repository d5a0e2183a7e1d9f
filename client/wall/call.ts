// A screen's side of one connection to its leader.
import { describe } from '../../kit/voice/connection.js'
import type { Peer } from '../../src/browser.js'
import { LeaderClock } from './leader-clock.js'
import { encoded, Line } from './line.js'
import { Playback, type Shot } from './playback.js'
import { signallingOf, VERSION, type Frame, type Ping, type Pong } from './protocol.js'

const PING_MS = 30
/** The leader gathers its addresses for up to 2 s, and so does the screen. */
const ANSWER_MS = 6000
const CONNECT_MS = 12_000
/** For so long unanswered, a screen says that it waits; and then it hangs up. */
const SILENCE_MS = { notice: 1500, hangUp: 5000 }

export type Ending = 'silent' | 'unconnected' | 'full' | 'version'

export class Call {
  readonly ending: Promise<Ending>
  readonly #line: Line<Frame | Pong>
  readonly #clock = new LeaderClock()
  readonly #playback = new Playback()
  #ackedMs: number | null = null
  #pingedMs = -Infinity
  /** Only time in which it asks counts, since a hidden or frozen screen asks nothing. */
  #silentMs = 0

  constructor(peer: Pick<Peer, 'send' | 'on'>, to: { id: string; key: string }, iceServers: string[]) {
    const line = (this.#line = new Line(iceServers, message => this.#hear(message)))
    const [signalling, call] = [signallingOf(peer), Math.random().toString(36).slice(2)]
    let ending: Ending = 'silent'
    let timer = setTimeout(() => line.close(), ANSWER_MS)
    this.ending = new Promise<Ending>(resolve =>
      line.ended.addEventListener('abort', () => resolve(this.#ackedMs === null ? ending : 'silent'))
    ).finally(() => signalling.close())

    signalling.on('wall-answer', ({ id }, answer) => {
      if (id !== to.id || answer.call !== call) return
      ending = 'unconnected'
      clearTimeout(timer)
      timer = setTimeout(() => line.isOpen || line.close(), CONNECT_MS)
      line.connection.setRemoteDescription({ type: 'answer', sdp: answer.sdp }).catch(() => line.close())
    })
    signalling.on('wall-refusal', ({ id }, refusal) => {
      if (id !== to.id || refusal.call !== call) return
      ending = refusal.reason === 'full' ? 'full' : 'version'
      line.close()
    })
    describe(line.connection)
      .then(sdp => signalling.send(to.id, 'wall-call', { call, key: to.key, version: VERSION, sdp }))
      .catch(() => line.close())
  }

  get isSilent(): boolean {
    return this.#silentMs > SILENCE_MS.notice
  }

  /** Call it for each frame: it gives what the leader saw so long ago, once it has that. */
  shot(delayMs: number): Shot | undefined {
    const nowMs = performance.now()
    if (this.#line.isOpen && nowMs - this.#pingedMs >= PING_MS) {
      this.#silentMs += Math.min(nowMs - this.#pingedMs, SILENCE_MS.notice / 4)
      this.#pingedMs = nowMs
      // After the frame, or the answer would wait for it to be drawn, and the clock be off by half of that.
      setTimeout(() => this.#line.send(encoded({ screenMs: performance.now(), ackedMs: this.#ackedMs } satisfies Ping)))
      if (this.#silentMs > SILENCE_MS.hangUp) this.#line.close()
    }
    return this.#playback.at(this.#clock.at(nowMs) - delayMs)
  }

  #hear(message: Frame | Pong): void {
    this.#silentMs = 0
    if ('leaderMs' in message) return this.#clock.hear(message, performance.now())
    this.#ackedMs = message.ms
    this.#playback.push(message)
  }
}
