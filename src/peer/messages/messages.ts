// `chat` and `send`, and their arrival.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { Bucket, type PeerRecord, type Delivery, type Offence, type Rate } from '../../../overlay/index.js'
import type { SendOptions } from '../../api/types.js'
import { checkedVector, checkKeys, checkSize, checkText, refuse, shown } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import type { Person } from '../../identity/keys.js'
import { clock, type Arrival, type Driver } from '../driver/driver.js'
import type { PeerRecords } from '../driver/peer-records.js'
import { MAX_CHAT_BYTES, MAX_MESSAGE_BYTES, seal, unseal, type Letter } from './envelope.js'
import type { Events } from '../events/listeners.js'
import { CHAT_RATE, createInbox, SEND_RATE } from './inbox.js'
import { BoundedMap } from '../../model/bounded-map.js'

const MAX_WHEREABOUTS = 4096

export interface Messages {
  chat(text: string): void
  send(data: Uint8Array | string, options?: SendOptions): void
  receive(delivery: Arrival): void
  /** Notes where a peer is, so that a message can follow it once it is out of view. */
  saw(peerRecord: PeerRecord, x: number, z: number): void
}

interface Parts {
  world: Uint8Array
  person: Person
  peerRecords: PeerRecords
  driver: Driver
  events: Events
}

export function limiter(what: string, rate: Rate): () => void {
  const allowance = new Bucket(rate)
  return () => {
    if (allowance.take(clock())) return
    throw new VorldError(
      'too-fast',
      `Too many ${what}: at most ${rate.burst} at once, then ${rate.perSecond} a second.`
    )
  }
}

export function createMessages({ world, person, peerRecords, driver, events }: Parts): Messages {
  const whereabouts = new BoundedMap<string, { peerRecord: PeerRecord; near: [number, number] }>(MAX_WHEREABOUTS)
  const [chargeChat, chargeSend] = [limiter('chat lines', CHAT_RATE), limiter('messages', SEND_RATE)]
  const admit = createInbox()
  let sequence = 0

  const sealed = (
    kind: Letter['kind'],
    body: Uint8Array,
    scope: Delivery['scope'],
    withPeerRecord: boolean,
    to = 0
  ): Uint8Array =>
    seal(
      { kind, sequence: sequence++, body },
      { world, person, peerRecord: peerRecords.own, scope, to, withPeerRecord }
    )

  function check(isTaken: boolean, mayBeAlone: boolean): void {
    if (isTaken) return
    if (driver.overlay.stats.links > 0) {
      throw new VorldError('too-fast', 'The links are backed up with earlier messages; try again shortly.')
    }
    if (!mayBeAlone) throw new VorldError('unreachable', 'This peer has no links to send the message on.')
  }

  function toRange(kind: Letter['kind'], body: Uint8Array): void {
    const payload = sealed(kind, body, 'range', false)
    check(
      driver.drive((overlay, now) => overlay.sendToRange(now, payload)),
      true
    )
  }

  function toPeer(kind: Letter['kind'], body: Uint8Array, id: string): void {
    const seen = driver.overlay.look(clock()).find(({ peerRecord }) => peerRecord.id === id)
    if (seen) saw(seen.peerRecord, seen.position[0], seen.position[2])
    const known = id === peerRecords.own.id ? undefined : whereabouts.get(id)
    if (!known) throw new VorldError('unknown-peer', `No other peer with the id ${shown(id)} was seen or heard lately.`)
    chargeSend()
    const payload = sealed(kind, body, 'peer', !seen?.linked, known.peerRecord.incarnation)
    check(
      driver.drive((overlay, now) => overlay.sendToPeer(now, known.peerRecord.incarnation, payload, known.near)),
      false
    )
  }

  function blame({ peerRecord, isFirstHand }: Arrival, offence: Offence): void {
    if (peerRecord && isFirstHand) driver.drive((overlay, now) => overlay.quarantine(now, peerRecord, offence))
  }

  function saw(peerRecord: PeerRecord, x: number, z: number): void {
    whereabouts.set(peerRecord.id, { peerRecord, near: [x, z] })
  }

  return {
    saw,

    chat(text) {
      checkText('A chat line', text)
      const body = utf8ToBytes(text)
      checkSize('The chat line', body, MAX_CHAT_BYTES)
      chargeChat()
      toRange('chat', body)
    },

    send(data, options = {}) {
      if (typeof data !== 'string' && !(data instanceof Uint8Array)) refuse('A message', 'text or a Uint8Array', data)
      checkKeys('The options object', options, ['to'])
      const [kind, body] =
        typeof data === 'string' ? (['text', utf8ToBytes(data)] as const) : (['bytes', data] as const)
      checkSize('The message', body, MAX_MESSAGE_BYTES)
      if (typeof options.to === 'string') return toPeer(kind, body, options.to)
      const point = options.to === undefined ? undefined : checkedVector('The point to send to', options.to)
      chargeSend()
      if (!point) return toRange(kind, body)
      const payload = sealed(kind, body, 'point', true)
      check(
        driver.drive((overlay, now) => overlay.sendToPoint(now, [point[0], point[2]], payload)),
        false
      )
    },

    receive(delivery) {
      const opened = unseal(delivery, {
        world,
        ownIncarnation: peerRecords.own.incarnation,
        readPeerRecord: peerRecords.read
      })
      if (!opened) return blame(delivery, 'forgery')
      const { peerRecord, letter } = opened
      const admission = admit(clock(), delivery.from, letter, delivery.isFirstHand)
      if (admission === 'flood') blame(delivery, 'flood')
      if (admission !== 'admitted') return
      saw(peerRecord, ...delivery.origin)
      const from = { id: peerRecord.id, name: peerRecord.name }
      const text = (): string => new TextDecoder('utf-8', { ignoreBOM: true }).decode(letter.body)
      if (letter.kind === 'chat') events.emit('chat', { from, text: text() })
      else events.emit('message', { from, data: letter.kind === 'text' ? text() : letter.body.slice() })
    }
  }
}
