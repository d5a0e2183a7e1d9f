// What peers say through a relay. It has no version, so that peers of different versions still meet and can say so.
import * as s from '../wire/schema.js'

export const MAX_ECHOES = 64
export const MAX_SETTINGS_BYTES = 1400
export const MAX_SIGNAL_BYTES = 1400

export const message = s.union({
  /** To all at the relay. */
  hello: {
    key: s.fixed(32),
    /** A random number that is good for about a minute. Whoever repeats it has heard this hello since it was sent. */
    ticket: s.u48,
    /** The tickets of the hellos that this one replies to. */
    echoes: s.list(s.u48, MAX_ECHOES),
    /** It is not in the world yet. */
    isSeeking: s.flag,
    /** One bit for each post that it holds. */
    posts: s.count,
    /** Its site, in metres. */
    x: s.i32,
    z: s.i32,
    /** Of its network settings, which come along if a hello that it replies to had older ones. */
    revision: s.wide,
    settings: s.optional(s.bytes(MAX_SETTINGS_BYTES))
  },
  /** These two go to one peer, and carry WebRTC's signals. */
  offer: { ticket: s.u48, signal: s.bytes(MAX_SIGNAL_BYTES) },
  answer: { signal: s.bytes(MAX_SIGNAL_BYTES) }
})

export type Message = s.Of<typeof message>
export type Hello = Extract<Message, { kind: 'hello' }>

/** An order of keys on which all peers agree. */
export const isBefore = (a: Uint8Array, b: Uint8Array): boolean => String(a) < String(b)
