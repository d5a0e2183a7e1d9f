// The calls of one gateway: which are let in, and the one clock to which all their sound moves.
import { once } from 'node:events'
import { setImmediate as afterSockets, setTimeout as delay } from 'node:timers/promises'
import type { URI } from 'sip.js/lib/core/index.js'
import { REVIEW_MS } from '../../../kit/voice/calls.js'
import type { Peer, Vector3 } from '../../api/types.js'
import { ignore } from '../../async/signals.js'
import type { Endpoint } from '../udp.js'
import { everyFrame, FRAME_MS, SILENCE } from './audio/frames.js'
import { Caller } from './avatar/caller.js'
import { Entrance, type Arrival, type EntranceSettings } from './avatar/entrance.js'
import type { Ice } from './avatar/lines.js'
import { placeCalled, spotAt, type Place } from './avatar/places.js'
import { resolve } from './phone/addresses.js'
import type { Agent, Invitation } from './phone/agent.js'
import { Call, type CallSettings } from './phone/call.js'
import type { Media } from './phone/media.js'

/** A call that is over sooner, as a probe or a wrong number is, never appears in the world. */
const SETTLE_MS = 200

export interface ExchangeSettings extends CallSettings {
  maxCalls: number
  /** Whether avatars are named after their numbers. */
  showsNumbers: boolean
  /** The first is where callers appear. */
  places: () => Place[]
  entrance: EntranceSettings
  ice: () => Ice
  tell: (text: string) => void
}

/** Who is at the other end. */
interface Party {
  remote: Endpoint
  number: string
  name?: string
  at: Vector3
  onEnd?: (wasUp: boolean) => void
}

interface Line {
  call: Call
  media?: Media
  caller?: Caller
}

/** A number counts only with the host that vouches for it, so that no stranger can pose as a PBX's extension. */
const addressOf = ({ number, remote }: Pick<Party, 'number' | 'remote'>): string => `${number}@${remote.host}`

/** A failure, as for want of sockets, ends only its own call. */
function review({ call, caller }: Line): void {
  try {
    caller?.review()
    call.watch()
  } catch (error) {
    call.end((error as Error).message)
  }
}

export class Exchange {
  readonly #lines = new Set<Line>()
  /** Of callers' avatars, until they have left. */
  readonly #ids = new Set<string>()
  readonly #visits = new Set<Promise<void>>()
  readonly #entrance: Entrance
  #stopClock?: () => void
  #frames = 0
  #isClosed = false
  #hasWarned = false

  constructor(
    private readonly agent: Agent,
    private readonly world: Pick<Peer, 'decrees' | 'groundAt'>,
    private readonly settings: ExchangeSettings
  ) {
    this.#entrance = new Entrance(settings.entrance, id => this.#ids.has(id))
    agent.onInvite = invitation => this.#answer(invitation)
  }

  async dial(target: URI, called: Required<Pick<Party, 'name' | 'at' | 'onEnd'>>): Promise<void> {
    try {
      const party = { ...called, number: target.user!, remote: await resolve(target) }
      const refusal = this.#refusalOf(party)
      if (refusal) throw new Error(refusal.reason)
      void this.#connect(party, 'to').dial(target)
    } catch (error) {
      this.settings.tell(`cannot call ${target.toString()}: ${(error as Error).message}.`)
      called.onEnd(false)
    }
  }

  /** Hangs up, and resolves once every avatar has left. */
  async close(): Promise<void> {
    this.#isClosed = true
    for (const { call } of this.#lines) call.end('the gateway is stopping')
    await Promise.all(this.#visits)
  }

  #answer({ request, from, dialled }: Invitation): void {
    const places = this.settings.places()
    const isExtension = dialled === this.agent.core.configuration.aor.user
    const [, at] = (isExtension ? undefined : placeCalled(dialled, places)) ?? places[0]
    const party = { remote: from, number: request.message.from.uri.user ?? 'anonymous', at }
    const refusal = this.#refusalOf(party)
    if (!refusal) return void this.#connect(party, 'from').answer(request)
    request.reject({ statusCode: refusal.statusCode })
    this.settings.tell(`refused a call from ${addressOf(party)}: ${refusal.reason}.`)
  }

  #refusalOf(party: Party): { statusCode: number; reason: string } | undefined {
    if (this.#isClosed) return { statusCode: 503, reason: 'the gateway is stopping' }
    if (this.#lines.size >= this.settings.maxCalls) return { statusCode: 486, reason: 'all lines are busy' }
    const person = this.#entrance.personOf(addressOf(party))
    const isBanned = this.world.decrees().some(decree => 'ban' in decree && decree.ban === person)
    return isBanned ? { statusCode: 403, reason: 'that person is banned' } : undefined
  }

  #connect(party: Party, way: 'from' | 'to'): Call {
    const tell = (news: string): void => this.settings.tell(`the call ${way} ${addressOf(party)} ${news}.`)
    const ended = new AbortController()
    const call = new Call(this.agent, party.remote, this.settings, {
      onUp: media => {
        line.media = media
        const visit = this.#visit(line, party, tell, ended.signal)
          .catch((error: Error) => call.end(`it cannot enter the world (${error.message})`))
          .finally(() => this.#visits.delete(visit))
        this.#visits.add(visit)
      },
      onEnd: reason => {
        this.#lines.delete(line)
        if (this.#lines.size === 0) this.#stopClock?.()
        ended.abort()
        tell(`has ended: ${reason}`)
        party.onEnd?.(line.media !== undefined)
      }
    })
    const line: Line = { call }
    if (this.#lines.size === 0) this.#stopClock = everyFrame(() => this.#tick())
    this.#lines.add(line)
    return call
  }

  /** An avatar's life, until `signal` aborts. */
  async #visit(line: Line, party: Party, tell: (news: string) => void, signal: AbortSignal): Promise<void> {
    const { places, ice, showsNumbers } = this.settings
    const address = addressOf(party)
    const tag = showsNumbers
      ? party.number.replace(/[^\w+*#.-]/g, '').slice(0, 32)
      : this.#entrance.personOf(address).slice(0, 4)
    await delay(SETTLE_MS, undefined, { signal })
    // After a stall, its BYE may be waiting in the socket.
    await afterSockets()
    const avatar = (): Arrival => ({
      name: `${party.name ?? `Caller ${tag}`} (phone)`,
      at: this.#spotAt(party.at, line)
    })
    const peer = await this.#entrance.enter(address, avatar, signal)
    this.#ids.add(peer.id)
    try {
      signal.throwIfAborted()
      peer.on('expelled', ({ message }) => line.call.end(message))
      line.caller = new Caller(peer, line.media!, {
        places,
        ice,
        spotAt: position => this.#spotAt(position, line),
        isRemote: ({ id }) => !this.#ids.has(id),
        onUnreachable: () => this.#warnUnreachable()
      })
      tell(`is ${peer.avatar.name}, ${peer.id}`)
      await once(signal, 'abort')
      line.caller.close()
    } finally {
      await peer.leave().catch(ignore)
      this.#ids.delete(peer.id)
    }
  }

  #spotAt(position: Vector3, own: Line): Vector3 {
    const taken = [...this.#lines].flatMap(line => (line !== own && line.caller ? [line.caller.avatar.position] : []))
    const [x, y, z] = spotAt(position, taken)
    return [x, Math.max(y, this.world.groundAt(x, z)), z]
  }

  #warnUnreachable(): void {
    if (!this.#hasWarned)
      this.settings.tell("a caller's voice cannot reach someone near: that may need --host or --ice-server.")
    this.#hasWarned = true
  }

  #tick(): void {
    if (this.#frames++ % (REVIEW_MS / FRAME_MS) === 0) for (const line of this.#lines) review(line)
    const lines = [...this.#lines]
    const callers = lines.flatMap(({ caller }) => caller ?? [])
    for (const { media, caller } of lines) {
      const frame = media?.take() ?? SILENCE
      caller?.speak(frame)
    }
    for (const { media, caller } of lines) media?.send(caller?.hear(callers) ?? SILENCE)
  }
}
