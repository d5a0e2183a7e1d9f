// One viewer's visit, from the start of its Chromium to the removal of its profile.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { ignore, within } from '../../src/async/signals.js'
import { messageOf } from '../terminal/printable.js'
import type { Session } from './chromium/devtools.js'
import type { Chromium } from './chromium/launch.js'
import { openSender, openWorld, type Visit } from './chromium/tabs.js'
import { InputReplay } from './input.js'
import { HEARTBEAT_MS, type News, type Report } from './pages/messages.js'
import { isAbroad, withCandidates } from './reach.js'

const ENTER_MS = 90_000
const CONNECT_MS = 30_000
const GOODBYE_MS = 1000
const CRASHED = 'The browser that drew your picture has crashed.'
const NO_PATH = 'The video found no way to you. It needs UDP to its host, or a TURN server.'

export interface Terms extends Visit {
  iceServers: RTCIceServer[]
  /** Whether the video may be offered at this address of the machine. */
  listensOn(address: string): boolean
  maxPixels: number
  idleSeconds: number
}

export class Viewer {
  /** Only its page learns it. */
  readonly id = randomUUID()
  private readonly ending = new AbortController()
  private readonly entered = Promise.withResolvers<void>()
  private readonly answered = Promise.withResolvers<string>()
  private deadline?: NodeJS.Timeout
  private tab?: Session
  private input?: InputReplay
  private isConnected = false

  constructor(
    private readonly chromium: Chromium,
    private readonly terms: Terms,
    private readonly tell: (news: News) => void
  ) {}

  get hasEnded(): boolean {
    return this.ending.signal.aborted
  }

  /** Resolves to the reason for its end, once nothing is left of it. */
  async run(): Promise<string> {
    const { signal } = this.ending
    const heartbeat = setInterval(() => this.tell({ type: 'alive' }), HEARTBEAT_MS)
    void this.chromium.ended.then(() => this.end(CRASHED))
    this.connect().catch((error: unknown) => this.end(`The stream did not start (${messageOf(error)}).`))
    await once(signal, 'abort')
    clearInterval(heartbeat)
    clearTimeout(this.deadline)
    this.tell({ type: 'end', reason: signal.reason })
    // Without a goodbye, others would see the avatar until they gave up on its heartbeat.
    const goodbye = { expression: 'window.vorld?.leave()', awaitPromise: true }
    await within(GOODBYE_MS, undefined, async () => this.tab?.send('Runtime.evaluate', goodbye)).catch(ignore)
    await this.chromium.stop()
    return signal.reason
  }

  /** Only the first counts. */
  answer(sdp: string): void {
    this.answered.resolve(sdp)
  }

  end(reason: string): void {
    this.ending.abort(reason)
  }

  private endIn(ms: number, reason: string): void {
    clearTimeout(this.deadline)
    if (!this.hasEnded) this.deadline = setTimeout(() => this.end(reason), ms)
  }

  private async connect(): Promise<void> {
    const { terms, id } = this
    const { iceServers } = terms
    const hear = (report: Report): void => this.hear(report)
    this.endIn(ENTER_MS, 'The world did not open in time.')
    this.tab = await openWorld(this.chromium.devTools, terms, hear)
    const sender = await openSender(this.chromium.devTools, hear)
    await this.entered.promise
    this.input = new InputReplay(this.tab, terms.size, terms.maxPixels)
    const offer = await sender.offer(iceServers)
    if (this.hasEnded) return
    const sdp = withCandidates(offer, (address, type) => type !== 'host' || terms.listensOn(address))
    this.tell({ type: 'offer', id, sdp, iceServers })
    this.endIn(CONNECT_MS, NO_PATH)
    // The viewer's checks show where it is. Only a host behind NAT must send first, and then to a public address.
    const answer = withCandidates(await this.answered.promise, address => iceServers.length > 0 && isAbroad(address))
    await sender.accept(answer)
  }

  private hear(report: Report): void {
    if (this.hasEnded) return
    switch (report.type) {
      case 'entered':
        return this.entered.resolve()
      case 'refused':
        return this.end(report.reason)
      case 'crashed':
        return this.end(CRASHED)
      case 'lost':
        return this.end(this.isConnected ? 'The video connection was lost.' : NO_PATH)
      case 'typing':
        return this.tell(report)
      case 'picture':
        return this.input?.keepSize(report)
      case 'connected':
        this.isConnected = true
        return this.stir()
      case 'input': {
        const fault = this.input?.take(performance.now(), report.text)
        return fault ? this.end(fault) : this.stir()
      }
    }
  }

  private stir(): void {
    const { idleSeconds } = this.terms
    this.endIn(1000 * idleSeconds, `Your place was freed, since you did nothing for ${idleSeconds} seconds.`)
  }
}
