// Sends the messages of messages.ts, and hands those that arrive to their handlers.
import { Malformed, Reader, type Delivery } from '../../overlay/index.js'
import type { Member } from '../wire/configurations.js'
import * as s from '../wire/schema.js'
import { Envelopes, type Credential } from './envelopes.js'
import { Reassembly } from './fragments.js'
import type { Address, Message, Plain, PlainHandlers, Sealed, SealedHandlers, Sender } from './messages.js'
import { isSealed, message } from './messages.js'
import type { Area, Needs } from './needs.js'
import { Router, WORLD_PAYLOAD } from './router.js'

/** A message that can wait this long shares a frame with poses. */
export const LAZY_MS = 300
/** Stands in for the age of a routed message, which carries none. */
const USUAL_HOP_MS = 50
/** Of what waits for the next `advance`. Each counts for 256 bytes more than it has. */
const MAX_INBOX_BYTES = 32 << 20

type Handler<From> = ((from: From, message: Message) => void) | undefined

type Parts = Needs<'overlay' | 'host' | 'proofs' | 'neighbours' | 'addressBook' | 'tiles' | 'sealer'>

export class Messenger {
  private readonly router: Router
  private readonly envelopes: Envelopes
  private readonly reassembly = new Reassembly()
  private inbox: Array<() => void> = []
  private inboxBytes = 0

  constructor(
    private readonly parts: Parts,
    private readonly handlers: () => { plain: PlainHandlers; sealed: SealedHandlers }
  ) {
    this.router = new Router(parts)
    this.envelopes = new Envelopes(parts, this.router, (member, own) =>
      this.inbox.push(() => s.unlessMalformed(() => handle(handlers().sealed, member, own)))
    )
  }

  get deadline(): number {
    return this.inbox.length > 0 || !this.envelopes.isIdle ? this.parts.now : this.router.deadline
  }

  /** To an area means to its tile's root, wherever that is. Nothing is sent to this peer itself. */
  send(to: Address | Area, said: Plain, patienceMs?: number): void
  /** To a member or a peer by its id; or to whoever's cell holds a point, given as an address of incarnation 0. */
  send(to: Member | Address, said: Sealed): void
  send(to: Member | Address | Area, said: Plain | Sealed, patienceMs = 0): void {
    if (isSealed(said)) this.envelopes.send(to as Member | Address, said)
    else this.router.send(to as Address | Area, said, patienceMs)
  }

  isBackedUp(to: Address): boolean {
    return this.router.isBackedUp(to)
  }

  /** Says whether the overlay's delivery is for the world, and not for the application. */
  deliver(delivery: Delivery): boolean {
    if (delivery.payload[0] !== WORLD_PAYLOAD || delivery.scope === 'range') return false
    const copy = { ...delivery, payload: new Uint8Array(delivery.payload) }
    this.enqueue(copy.payload, () => this.read(copy))
    return true
  }

  /** An envelope from a stream, whose other end has proved that it holds the key. */
  received(key: Uint8Array, body: Uint8Array): void {
    this.enqueue(body, () => this.open(body, { key }))
  }

  /** `handled` is called after each payload. */
  advance(handled: () => void): void {
    this.inboxBytes = 0
    for (const read of this.inbox.splice(0)) {
      read()
      handled()
    }
  }

  flush(): void {
    this.envelopes.flush()
    this.router.flush()
  }

  private enqueue({ length }: Uint8Array, read: () => void): void {
    if (this.inboxBytes > MAX_INBOX_BYTES) return
    this.inboxBytes += length + 256
    this.inbox.push(read)
  }

  /** What is malformed is dropped with the rest of its payload. */
  private read({ from, peerRecord, origin: [x, z], hops, ageMs, payload }: Delivery): void {
    const { overlay, now, tiles } = this.parts
    const transitMs = ageMs ?? hops * USUAL_HOP_MS
    let sender: Sender = { incarnation: from, x, z, transitMs, isFromAfar: false, isFirstHand: ageMs !== undefined }
    const reader = new Reader(payload)
    try {
      reader.u8()
      while (!reader.isDone) {
        const said = message.read(reader)
        if (said.kind === 'from') sender = { ...said.address, transitMs, isFromAfar: true, isFirstHand: false }
        else if (said.kind === 'forTile') {
          sender = { ...sender, isFromAfar: true }
          if (this.router.relay(tiles.at(said.tileId), said.relays, sender, payload.subarray(reader.offset))) return
        } else if (said.kind === 'fragment') {
          const whole = this.reassembly.add(now, `${sender.incarnation} ${sender.isFirstHand}`, said)
          if (whole) this.dispatch(sender, s.decode(message, whole))
        } else this.dispatch(sender, said)
      }
    } catch (error) {
      if (!(error instanceof Malformed)) throw error
      if (sender.isFirstHand && peerRecord) overlay.quarantine(now, peerRecord, 'forgery')
    }
  }

  private dispatch(from: Sender, said: Message): void {
    if (said.kind !== 'envelope') return handle(this.handlers().plain, from, said)
    const { body, signature } = said
    if (signature || from.isFirstHand) this.open(body, signature ? { signature } : { incarnation: from.incarnation })
  }

  private open(body: Uint8Array, credential: Credential): void {
    this.envelopes.open(body, credential, (from, said) => handle(this.handlers().sealed, from, said))
  }
}

function handle<From>(handlers: object, from: From, said: Message): void {
  const handler = (handlers as Record<string, Handler<From>>)[said.kind]
  if (!handler) throw new Malformed('a message that cannot come this way')
  handler(from, said)
}
