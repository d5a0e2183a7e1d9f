// Cards of a real peer's size. A signature is 64 random bytes, and a card is valid if it was issued here.
import { createCard, equalBytes, mix, type Card, type CardFields } from '../overlay/index.js'
import type { Random } from './chance.js'

/** The binary multiaddrs of a Node peer on IPv4: TCP, WebSocket, and WebRTC-direct with its certificate hash. */
const ADDRESS_BYTES = [8, 10, 48]

export class Cards {
  /** By the last bytes of the signature; a taken number passes to the next. */
  private readonly issued = new Map<number, Card>()

  constructor(private readonly random: Random) {}

  /** The key ends in the scrambled `index`, so that finding the peer behind a key needs no table. */
  first(index: number, name: string, isBrowser = false): Card {
    const key = this.bytes(32)
    new DataView(key.buffer).setInt32(28, index ^ mix(word(key, 0)), true)
    const addresses = isBrowser ? [] : ADDRESS_BYTES.map(length => this.bytes(length))
    return this.issue({ key, addresses, person: this.bytes(32), seat: 0, name, ...this.start() })
  }

  restarted(card: Card): Card {
    return this.issue({ ...card, ...this.start() })
  }

  renamed(card: Card, name: string): Card {
    return this.issue({ ...card, name, revision: card.revision + 1 })
  }

  /** Equal bytes give the same object, so a card costs its memory once however many peers hold it. */
  read(bytes: Uint8Array): Card | undefined {
    for (let slot = slotOf(bytes); ; slot++) {
      const card = this.issued.get(slot)
      if (card === undefined || equalBytes(card.bytes, bytes)) return card
    }
  }

  private start(): Pick<CardFields, 'incarnation' | 'revision'> {
    return { incarnation: Math.floor(this.random() * 2 ** 32), revision: 0 }
  }

  private issue(fields: CardFields): Card {
    const card = createCard(fields, () => this.bytes(64))
    let slot = slotOf(card.bytes)
    while (this.issued.has(slot)) slot++
    this.issued.set(slot, card)
    return card
  }

  private bytes(length: number): Uint8Array {
    const bytes = new Uint8Array(length)
    for (let i = 0; i < length; i++) bytes[i] = this.random() * 256
    return bytes
  }
}

/** The index that `Cards.first` hid in a key. */
export function indexOfKey(key: Uint8Array): number {
  return word(key, 28) ^ mix(word(key, 0))
}

function slotOf(bytes: Uint8Array): number {
  return word(bytes, bytes.length - 4) >>> 3
}

function word(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)
}
