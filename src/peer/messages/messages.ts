// `chat` and `send`, and their arrival.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { Bucket, type PeerRecord, type Delivery, type Offence, type Rate } from '../../../overlay/index.js'
import type { Peer } from '../../api/types.js'
import { checkedVector, checkKeys, checkSize, checkText, refuse, shown } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import type { Runtime } from '../../async/runtime.js'
import type { isSigned, Person } from '../../identity/keys.js'
import type { Arrival, Driver } from '../driver/driver.js'
import type { PeerRecords } from '../driver/peer-records.js'
import { MAX_CHAT_BYTES, MAX_MESSAGE_BYTES, encodeMessage, decodeMessage, type Message } from './envelope.js'
import type { Events } from '../events/listeners.js'
import type { Whereabouts } from '../explain/peers.js'
import { MessageCipher } from './cipher.js'
import { CHAT_RATE, createInbox, SEND_RATE } from './inbox.js'
import { BoundedMap } from '../../model/bounded-map.js'

const MAX_WHEREABOUTS = 4096

type Content = Omit<Message, 'sequence'>

interface Messages extends Pick<Peer, 'chat' | 'send'> {
  receive(delivery: Arrival): void
  /** Where each peer was last seen or heard. */
  remembered: () => Iterable<Whereabouts>
  /** Notes where a peer is, so that a message can follow it once it is out of view. */
  saw(peerRecord: PeerRecord, x: number, z: number): void
}

interface Parts {
  world: Uint8Array
  person: Person
  verify: typeof isSigned
  peerRecords: PeerRecords
  driver: Driver
  events: Events
}

export function limiter(what: string, rate: Rate, runtime: Runtime): () => void {
  const allowance = new Bucket(rate)
  return () => {
    if (allowance.take(runtime.now())) return
    throw new VorldError(
      'too-fast',
      `Too many ${what}: at most ${rate.burst} at once, then ${rate.perSecond} a second.`
    )
  }
}

export function createMessages({ world, person, verify, peerRecords, driver, events }: Parts): Messages {
  const { overlay, runtime } = driver
  const whereabouts = new BoundedMap<string, Whereabouts>(MAX_WHEREABOUTS)
  const [chargeChat, chargeSend] = [limiter('chat lines', CHAT_RATE, runtime), limiter('messages', SEND_RATE, runtime)]
  const admit = createInbox()
  const cipher = new MessageCipher(world, person, peerRecords.own.incarnation)
  let sequence = 0

  function encode(content: Content, scope: Delivery['scope'], withPeerRecord: boolean, to = 0): Uint8Array {
    const addressing = { world, person, peerRecord: peerRecords.own, scope, to, withPeerRecord }
    return encodeMessage({ ...content, sequence: sequence++ }, addressing)
  }

  /** `send` returns whether the overlay took the message. */
  function dispatch(mayBeAlone: boolean, send: (now: number) => boolean): void {
    if (driver.drive((_, now) => send(now))) return
    if (overlay.stats.links > 0) {
      throw new VorldError('too-fast', 'The links are backed up with earlier messages; try again shortly.')
    }
    if (!mayBeAlone) throw new VorldError('unreachable', 'This peer has no links to send the message on.')
  }

  function toRange(content: Content): void {
    dispatch(true, now => overlay.sendToRange(now, encode(content, 'range', false)))
  }

  function toPeer(content: Content, id: string): void {
    const seen = overlay.look(runtime.now()).find(({ peerRecord }) => peerRecord.id === id)
    if (seen) saw(seen.peerRecord, seen.position[0], seen.position[2])
    // A peer without an avatar is in no view.
    const near = seen ? undefined : overlay.neighbourhood().peers.find(({ peerRecord }) => peerRecord?.id === id)
    if (near?.peerRecord?.hasAvatar === false) saw(near.peerRecord, ...near.site)
    const known = id === peerRecords.own.id ? undefined : whereabouts.get(id)
    if (!known) throw new VorldError('unknown-peer', `No other peer with the id ${shown(id)} was seen or heard lately.`)
    chargeSend()
    const to = known.peerRecord.incarnation
    const sealed = { ...content, body: cipher.encrypt(known.peerRecord, sequence, content.body) }
    dispatch(false, now => overlay.sendToPeer(now, to, encode(sealed, 'peer', !seen?.linked, to), known.near))
  }

  function blame({ peerRecord, isFirstHand }: Arrival, offence: Offence): void {
    if (peerRecord && isFirstHand) driver.drive((_, now) => overlay.quarantine(now, peerRecord, offence))
  }

  function saw(peerRecord: PeerRecord, x: number, z: number): void {
    whereabouts.set(peerRecord.id, { peerRecord, near: [x, z] })
  }

  return {
    saw,
    remembered: () => whereabouts.values(),

    chat(text) {
      checkText('A chat line', text)
      const body = utf8ToBytes(text)
      checkSize('The chat line', body, MAX_CHAT_BYTES)
      chargeChat()
      toRange({ kind: 'chat', body })
    },

    send(data, options = {}) {
      if (typeof data !== 'string' && !(data instanceof Uint8Array)) refuse('A message', 'text or a Uint8Array', data)
      checkKeys('The options object', options, ['to'])
      const content: Content =
        typeof data === 'string' ? { kind: 'text', body: utf8ToBytes(data) } : { kind: 'bytes', body: data }
      checkSize('The message', content.body, MAX_MESSAGE_BYTES)
      if (typeof options.to === 'string') return toPeer(content, options.to)
      const point = options.to === undefined ? undefined : checkedVector('The point to send to', options.to)
      chargeSend()
      if (!point) return toRange(content)
      dispatch(false, now => overlay.sendToPoint(now, [point[0], point[2]], encode(content, 'point', true)))
    },

    receive(delivery) {
      const recipient = { world, ownIncarnation: peerRecords.own.incarnation, readPeerRecord: peerRecords.read }
      const opened = decodeMessage(delivery, recipient, verify)
      if (!opened) return blame(delivery, 'forgery')
      const { peerRecord, message } = opened
      const admission = admit(runtime.now(), delivery.from, message, delivery.isFirstHand)
      if (admission === 'flood') blame(delivery, 'flood')
      if (admission !== 'admitted') return
      const body = delivery.scope === 'peer' ? cipher.decrypt(peerRecord, message.sequence, message.body) : message.body
      if (!body) return blame(delivery, 'garbage')
      saw(peerRecord, ...delivery.origin)
      const from = { id: peerRecord.id, name: peerRecord.name }
      const text = (): string => new TextDecoder('utf-8', { ignoreBOM: true }).decode(body)
      if (message.kind === 'chat') events.emit('chat', { from, text: text() })
      else events.emit('message', { from, data: message.kind === 'text' ? text() : body.slice() })
    }
  }
}
