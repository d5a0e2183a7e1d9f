import type { Peer, Sender, Vector3 } from '../../src/index.js'
import { wordsOf } from './words.js'

/** A bot answers a speaker who is this near, even if the line does not name it. */
const EARSHOT_METRES = 4
const ANSWER_EVERY_MS = 700
/** For this long after being addressed, a bot listens for that person's reply. */
const REPLY_MS = 60_000

export const metresBetween = (a: Vector3, b: Vector3): number => Math.hypot(a[0] - b[0], a[2] - b[2])

interface Listener {
  /** The word that it answers to. */
  name: string
  /** Whether a line that does not address it replies to what it has asked. */
  isReply(words: string[]): boolean
  answer(from: Sender, words: string[]): void
}

/** Answers chat that names the bot, is said beside it, or replies to it. Bots are ignored, or two would never stop. */
export function onAddressed(peer: Peer, listener: Listener): void {
  const talks = new Map<string, NodeJS.Timeout>()
  /** Throttles the answers: who was just answered, each with the last line that they have said since. */
  const resting = new Map<string, string[] | undefined>()

  const answer = (from: Sender, words: string[]): void => {
    resting.set(from.id, undefined)
    setTimeout(() => {
      const next = resting.get(from.id)
      resting.delete(from.id)
      if (next) answer(from, next)
    }, ANSWER_EVERY_MS).unref()
    listener.answer(from, words)
  }

  peer.on('chat', ({ from, text }) => {
    if (from.name.endsWith('(bot)')) return
    const words = wordsOf(text)
    const speaker = peer.look({ objects: false }).peers.find(({ id }) => id === from.id)
    const isNear = speaker && metresBetween(speaker.position, peer.avatar.position) < EARSHOT_METRES
    if (words.includes(listener.name) || isNear) {
      clearTimeout(talks.get(from.id))
      talks.set(from.id, setTimeout(() => talks.delete(from.id), REPLY_MS).unref())
    } else if (!talks.has(from.id) || !listener.isReply(words)) return
    if (resting.has(from.id)) resting.set(from.id, words)
    else answer(from, words)
  })
}

/** Drops a line that cannot be sent: small talk is not worth a retry. */
export function say(peer: Peer, text: string): void {
  try {
    peer.chat(text)
  } catch {}
}
