// What pages say to each other beside chat: JSON with `page`, the version of these messages, and a `kind`.
import type { Peer, Sender } from '../../src/browser.js'
import type { Shuns } from './block-list.js'

const VERSION = 1

interface Letters {
  /** A speaker offers a listener its voice. `call` tells one call from the next. */
  call: { call: string; sdp: string }
  answer: { call: string; sdp: string }
  'hang-up': { call: string }
  /** Text from `peer.offer`. */
  offer: { offer: string }
  /** The sender would swap this object of theirs, for one that the receiver chooses. */
  swap: { object: string }
  /** The sender has given the receiver an object, or paid them in a counter. Only the ledger is believed. */
  gift: { object: string }
  counter: { counter: string }
}

type Kind = keyof Letters

const FIELDS: { [K in Kind]: Array<keyof Letters[K]> } = {
  call: ['call', 'sdp'],
  answer: ['call', 'sdp'],
  'hang-up': ['call'],
  offer: ['offer'],
  swap: ['object'],
  gift: ['object'],
  counter: ['counter']
}

export interface Post {
  /** Throws if that peer has gone. */
  send<K extends Kind>(to: string, kind: K, letter: Letters[K]): void
  /** Also to a peer that may have gone. */
  hangUp(to: string, call: string): void
  on<K extends Kind>(kind: K, hear: (from: Sender, letter: Letters[K]) => void): void
}

function parsed(data: unknown): Record<string, unknown> | undefined {
  try {
    return typeof data === 'string' ? (JSON.parse(data) as Record<string, unknown>) : undefined
  } catch {
    return undefined
  }
}

export function openPost(peer: Peer, shuns: Shuns): Post {
  const send: Post['send'] = (to, kind, letter) => peer.send(JSON.stringify({ page: VERSION, kind, ...letter }), { to })
  return {
    send,
    hangUp(to, call) {
      try {
        send(to, 'hang-up', { call })
      } catch {}
    },
    on(kind, hear) {
      peer.on('message', ({ from, data }) => {
        const letter = shuns.isBlocked(from.id) ? undefined : parsed(data)
        if (letter?.page !== VERSION || letter.kind !== kind) return
        if (FIELDS[kind].every(field => typeof letter[field as string] === 'string'))
          hear(from, letter as Letters[typeof kind])
      })
    }
  }
}
