// Reads the world's messages. What is malformed is dropped with the rest of its payload.
import { Malformed, Reader, type Delivery } from '../../overlay/index.js'
import type { Core } from './wiring.js'
import { sealedLetter } from '../messaging/envelopes.js'
import { readTileId } from '../wire/fields.js'
import * as code from '../messaging/codes.js'
import { readAddress, type Address } from '../messaging/router.js'

/** A parcel does not count its time. */
const USUAL_HOP_MS = 50

export interface Sender extends Address {
  /** How long the payload was under way. */
  readonly transitMs: number
  /** It was meant for a tile's root, and so comes from outside the tile's tree. */
  readonly isFromAfar: boolean
  /** It came over the sender's own link, so the sender is who it says. */
  readonly isFirstHand: boolean
}

export function receive(core: Core, { from, peerRecord, origin, hops, ageMs, payload }: Delivery): void {
  const { mail, store } = core
  const transitMs = ageMs ?? hops * USUAL_HOP_MS
  let sender: Sender = {
    incarnation: from,
    x: origin[0],
    z: origin[1],
    transitMs,
    isFromAfar: false,
    isFirstHand: ageMs !== undefined
  }
  const reader = new Reader(payload)
  try {
    reader.u8()
    while (!reader.isDone) {
      const kind = reader.u8()
      if (kind === code.FROM) sender = { ...readAddress(reader), transitMs, isFromAfar: true, isFirstHand: false }
      else if (kind === code.FOR_TILE) {
        const [tile, relays] = [store.tileAt(readTileId(reader)), reader.u8()]
        sender = { ...sender, isFromAfar: true }
        if (mail.relay(tile, relays, sender, payload.subarray(reader.offset))) return
      } else read(core, kind, reader, sender)
    }
  } catch (error) {
    if (!(error instanceof Malformed)) throw error
    if (sender.isFirstHand && peerRecord) core.overlay.quarantine(core.now, peerRecord, 'forgery')
  }
}

function read(core: Core, kind: number, reader: Reader, sender: Sender): void {
  switch (kind) {
    case code.PUSH:
      return core.multicast.readPush(reader, sender)
    case code.RECEIPT:
      return core.receipts.readReceipt(reader, sender)
    case code.COMPARE:
      return core.antiEntropy.readCompare(reader, sender)
    case code.SPARE:
      return core.antiEntropy.readSpare(reader)
    case code.LIST:
      return core.antiEntropy.readList(reader, sender)
    case code.WANT:
      return core.stateTransfer.readWant(reader, sender)
    case code.PROOF:
      return core.stateTransfer.readProof(reader, sender)
    case code.TAKE:
      return core.stateTransfer.readTake(reader, sender)
    case code.CHECK:
      return core.handoff.readCheck(reader, sender)
    case code.HAVE:
      return core.handoff.readHave(reader)
    case code.HEADS:
      return core.log.readHeads(reader, sender)
    case code.FETCH:
      return core.log.readFetch(reader, sender)
    case code.EVENTS:
      return core.log.readEvents(reader, sender)
    case code.ASK:
      return core.requestServer.readAsk(reader)
    case code.ANSWER:
      return core.requestQueue.readAnswer(reader)
    case code.PROBE:
      return core.failureDetector.answer(sender)
    case code.HERE:
      return core.failureDetector.heard(sender)
    case code.SEEK:
      return core.lookout.readSeek(reader, sender)
    case code.FOUND:
      return core.lookout.readFound(reader, sender)
    case code.COUNT:
      return core.arrival.readCount(reader, sender)
    case code.COUNTED:
      return core.arrival.readCounted(reader, sender)
    case code.MOTION:
      return core.stripes.readMotion(reader, sender)
    case code.PIECE:
      return readPiece(core, reader, sender)
    case code.LETTER: {
      const { body, signature } = sealedLetter.read(reader)
      if (signature || sender.isFirstHand)
        core.keepers.receive(body, signature ? { signature } : { incarnation: sender.incarnation })
      return
    }
    default:
      throw new Malformed('an unknown message')
  }
}

function readPiece(core: Core, reader: Reader, sender: Sender): void {
  const whole = core.mail.pieces.read(core.now, `${sender.incarnation} ${sender.isFirstHand}`, reader)
  if (!whole) return
  if (whole[0] === code.PIECE) throw new Malformed('pieces of pieces')
  const inner = new Reader(whole)
  read(core, inner.u8(), inner, sender)
}
